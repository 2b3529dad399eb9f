"""The report's leaderboard, its paired tests, and its way into a paper."""

import json
import re
import shutil
import subprocess

import lxml.html
import pytest
from processes import light_experiment
from scripted import DEMO, write_topic

from tls_assets.output import latex_text
from tls_assets.report.short_names import short_names

EVENTS = {"2018-07-01": "Divers find twelve boys.", "2018-07-05": "Pumps drain water.", "2018-07-09": "Medics cheer."}
SERVER = "generator.base_url=http://127.0.0.1:8000/v1,judge.base_url=http://127.0.0.1:8000/v1"


@pytest.fixture
def systems(tls, tmp_path):
    """On eight topics: `close` beats `good` on t0 and loses on two, `poor` loses on all, and `part` ran only t0."""
    for n in range(8):
        write_topic(tmp_path / "d" / f"t{n}", EVENTS.items(), [[[day, [text]] for day, text in EVENTS.items()]])
    tls.add("d")
    right = {"good": [2, 3, 3, 2, 2, 2, 2, 2], "close": [3, 2, 2, 2, 2, 2, 2, 2], "poor": [1] * 8, "part": [3]}
    for name, counts in right.items():
        (tmp_path / name).mkdir()
        for n, count in enumerate(counts):
            (tmp_path / name / f"t{n}.json").write_text(json.dumps(dict(list(EVENTS.items())[:count])))
        tls.compute("datewise", "selection.strategy=files", f"selection.path={name}", name=name)


def reported(tls, tmp_path, *options):
    outcome = tls("report", "--figures", "paper", *options)
    assert outcome.code == 0, outcome.err
    return lxml.html.fromstring((tmp_path / "report.html").read_text())


def rows(page, caption):
    """A best cell starts with a star."""
    return {
        row[0].text.strip(): ["*" * len(cell.xpath("b")) + cell.text_content() for cell in row[1:]]
        for row in page.xpath(f"//table[starts-with(caption, '{caption}')]/tbody/tr")
    }


def test_leads_are_tested_as_compare_does_and_a_partial_run_is_not_best(tls, tmp_path, systems):
    page = reported(tls, tmp_path)
    ar1 = {name: f"{score:.3f}" for name, score in tls.sql("SELECT experiment, ar1 FROM leaderboard")}
    assert [(name, cells[0]) for name, cells in rows(page, "Scores on").items()] == [
        ("good", f"*{ar1['good']}"),
        ("close", ar1["close"]),
        ("poor", f"{ar1['poor']}‡"),
        ("part", "1.000"),
    ]
    assert re.search(r"AR-1: good leads close by 0\.\d+\. That is not significant", page.text_content())
    compared = {
        (row["a"], row["b"], row["by"]): row["p_holm"] for row in tls("compare", "--metric=ar1", "--format=json").json
    }
    tested = rows(page, "Paired tests of AR-1")
    assert tested["poor"][2] == f"*{compared['good', 'poor', 'task']:.3f}"
    assert tested["close"][3] == f"{compared['close', 'good', 'topic']:.3f}"
    for file in ("d-leaderboard.tex", "d-AR-1.svg"):
        assert "part of the dataset: 1 of 8 tasks" in (tmp_path / "paper" / file).read_text()

    downloads = page.xpath("//a/@download")
    assert len(set(downloads)) == len(downloads)
    assert set(downloads) <= {path.name for path in (tmp_path / "paper").iterdir()}

    page = reported(tls, tmp_path, "--topic", "t0")
    assert {name: cells[2] for name, cells in rows(page, "Scores on").items()} == {
        "close": "*1.000",
        "part": "*1.000",
        "good": "0.800",
        "poor": "0.500",
    }
    assert "part of the dataset" not in page.text_content()
    assert "0.800" in (tmp_path / "paper" / "d-t0-leaderboard.tex").read_text()
    page = reported(tls, tmp_path, "--topic", "t1", "--topic", "t2")
    assert list(rows(page, "Scores on")) == ["good", "close", "poor"]
    assert rows(page, "Paired tests of Date-F1")["close"][:2] == ["0.200", ""]
    assert "too few tasks to tell" in page.text_content()


@pytest.mark.parametrize(
    "expected",
    [
        {f"fs-llm-tls[{SERVER}]": "fs-llm-tls", "datewise[clusters.ranker=size]": "datewise (ranker=size)"},
        {"datewise[clusters.candidates=pm,clusters.ranker=size]": "datewise (candidates=pm, ranker=size)"},
        {"fs-llm-tls": "fs-llm-tls", f"fs-llm-tls[{SERVER}]": "fs-llm-tls (server=127.0.0.1:8000)"},
        {f"e[{SERVER},judge.model=org/big,selection.n={n}]": f"e (n={n})" for n in (0.25, 0.5)},
        {f"e[generator.model={org}/m]": f"e (model={org}/m)" for org in "ab"},
        {f"e[prompts.judge=/home/some/one/{file}]": f"e (judge prompt={file})" for file in ("a.txt", "b.txt")},
        {f"{'x' * 40}{n}{'y' * 40}": f"{'x' * 32}…{'y' * 31} #{n}" for n in (1, 2)},
    ],
)
def test_experiments_are_labelled_by_what_differs(expected):
    assert short_names(list(expected)) == expected


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on PATH")
def test_tables_and_figures_fit_a_two_column_article(tls, server, tmp_path):
    tls.add(DEMO)
    tls.compute(server.experiment(tmp_path / "e.toml"), name=f"fs-llm-tls[{SERVER},selection.n=0.5]")
    tls.compute(tmp_path / "e.toml", "selection.n=1", name=f"fs-llm-tls[{SERVER},selection.n=1]")
    tls.compute(light_experiment(server, tmp_path / "light.toml"), name=r"*50% of \input{x}_&_α Москва 中" + "W" * 60)
    page = reported(tls, tmp_path)
    assert list(rows(page, "Scores by n")) == ["n = 0.5", "n = 1"]
    for table in ("d-leaderboard.tex", "d-n-sweep.tex"):
        latex = (tmp_path / "paper" / table).read_text()
        assert all(column in latex for column in ("SA-R1", "SA-R2", "STA-R1", "CE & DACE", "DACE are the judge's"))
    (sizes, *_) = (tmp_path / "paper").glob("d-cluster-sizes*.svg")
    assert all(words in sizes.read_text() for words in ("Snippets in the cluster", "tasks filled"))
    command = ["pdflatex", "-halt-on-error", "article.ltx"]
    log = subprocess.run(command, cwd=tmp_path / "paper", capture_output=True, text=True, errors="replace").stdout
    assert "Output written on article.pdf" in log, log
    assert "Overfull" not in log
    assert "d-leaderboard.tex" in log.replace("\n", "")
    assert "d-AR-1.pdf" in log.replace("\n", "")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on PATH")
def test_pdflatex_takes_any_character(tmp_path):
    characters = [chr(n) for n in (*range(32, 0x500), *range(0x2010, 0x2200), 0x4E2D, 0x1F600)]
    body = "\n\n".join(map(latex_text, characters))
    (tmp_path / "a.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    log = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True).stdout
    assert b"Output written" in log, log[-600:]
    assert (latex_text("α=1, Dvořák"), "Moskva" in latex_text("Москва")) == (r"$\alpha$=1, Dvořák", True)


def test_a_reused_folder_loses_its_stale_files_and_keeps_the_users(tls, tmp_path):
    tls.add(DEMO)
    for name in ("pubcount", "clust"):
        tls.compute(name, name=name)
    reported(tls, tmp_path)
    folder = tmp_path / "paper"
    (sizes,) = folder.glob("d-cluster-sizes-clust.svg")
    assert "Articles in the cluster" in sizes.read_text()
    sizes.write_text("<svg>my own colours</svg>")
    (folder / "mine.tex").write_text("Mine.")
    reported(tls, tmp_path, "pubcount")
    assert tls("report", "pubcount", "--figures", "fresh").code == 0
    fresh = {path.name for path in (tmp_path / "fresh").iterdir()}
    assert {path.name for path in folder.iterdir()} == fresh | {"mine.tex", sizes.name}


def test_a_timeline_much_longer_than_its_reference_is_not_ranked(tls, tmp_path):
    write_topic(tmp_path / "d" / "t", EVENTS.items(), [[[day, [text]] for day, text in EVENTS.items()]])
    tls.add("d")
    padded = {f"2018-07-{day:02}": "It is so." for day in range(1, 10)} | EVENTS
    for name, timeline in {"long": padded, "short": list(EVENTS.items())[:1], "fair": list(EVENTS.items())[:2]}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "t.json").write_text(json.dumps(dict(timeline)))
        tls.compute("datewise", "selection.strategy=files", f"selection.path={name}", name=name)
    flag = "much longer than its reference"
    board = [("fair", None, True), ("short", None, True), ("long", flag, False)]
    assert tls.sql("SELECT experiment, flags, ranked FROM leaderboard") == board
    assert tls.one("SELECT arg_max(experiment, ar1) FROM leaderboard") == "long"
    row = tls("compare", "long", "fair", "--format=json").json[0]
    assert (row["flags"], row["p"], row["significant"]) == (flag, None, False)
    scores = rows(reported(tls, tmp_path), "Scores on")
    assert [(name, cells[0].startswith("*")) for name, cells in scores.items()] == [
        ("fair", True),
        ("short", False),
        ("long", False),
    ]


def test_exported_files_register_under_any_topic_name(tls, tmp_path):
    topics = ["Thai cave", "Thai-cave", "Thai cave 2", "ถ้ำหลวง"]
    for n, topic in enumerate(topics):
        write_topic(
            tmp_path / "d" / topic,
            [(day, f"The cave boys {text}") for day, text in EVENTS.items()],
            [[[day, [text]] for day, text in list(EVENTS.items())[: 1 + n % 3]]],
        )
    tls.add("d")
    tls.compute("pubcount")
    assert tls("export", "e", "--format", "tilse", "-o", "out").code == 0
    tls.compute("datewise", "selection.strategy=files", "selection.path=out", name="again")
    scores = "SELECT topic, ar1, date_f1 FROM task_scores WHERE experiment = '{}' ORDER BY topic"
    assert len(tls.sql(scores.format("e"))) == len(topics)
    assert tls.sql(scores.format("again")) == tls.sql(scores.format("e"))


def test_an_untitled_article_is_cited_by_its_opening_words(tls, tmp_path):
    text = "-RRB- Divers found the cave boys alive 1\\/2 a mile in"
    write_topic(tmp_path / "d" / "t", [("2018-07-02", text)], [[["2018-07-02", [text]]]])
    tls.add("d")
    tls.compute("pubcount")
    page = reported(tls, tmp_path)
    assert page.xpath("//cite/text()") == [") Divers found the cave boys alive 1/2 a mile in"]
    assert "-RRB-" not in page.text_content()
