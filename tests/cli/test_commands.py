import csv
import json
import subprocess
import sys

import dagster as dg
import duckdb
import pytest
from scripted import DEMO, completion, demo_reference, kind, write_dataset

from tls_assets.defs.instance import open_instance
from tls_assets.warehouse.workspace import Workspace

REFERENCE = DEMO / "Thai_cave_rescue" / "timelines.jsonl"


def judge(server):
    return "--set", f"judge.base_url={server.url}", "--set", "judge.model=scripted"


def test_from_articles_to_the_leaderboard_through_dagster(tls, server, tmp_path):
    tls.add(DEMO, "demo")
    assert tls("init").code == 0
    experiment = server.experiment(tmp_path / "mine.toml", "experiments/fs-llm-tls.toml")
    first = tls("run", experiment)
    assert first.code == 0, first.err
    assert "2018-06-23  Twelve boys" in first.out and "sa_score" in first.out
    assert "generator: scripted=weights-a@unreported:127.0.0.1:" in first.err

    with (tmp_path / "prompts" / "milestones.txt").open("a") as prompt:
        prompt.write("SHOUT")
    report = tls("run", experiment, "--set", "selection.n=1", "--json").json
    assert report["assets"]["snippets"] == {"computed": 0, "reused": 1, "model_calls": 0}
    assert (report["assets"]["milestones"]["computed"], report["assets"]["timelines"]["model_calls"]) == (1, 0)

    with duckdb.connect(tls.root / "tls.duckdb", read_only=True) as connection:
        names = connection.sql("SELECT experiment FROM leaderboard WHERE sa_score > 0 ORDER BY ALL").fetchall()
    assert names == [("mine",), ("mine[selection.n=1]",)]

    server.script = lambda body: completion(0.01) if kind(body) == "verdict" else None
    stopped = tls("run", experiment, "--set", "judge.revision=weak")
    assert (stopped.code, "said No" in stopped.err, "Traceback" in stopped.err) == (1, True, False)
    with open_instance(Workspace()) as instance:
        assert [run.status.value for run in instance.get_runs()] == ["FAILURE", "SUCCESS", "SUCCESS"]
        latest = instance.get_latest_materialization_event(dg.AssetKey("metrics")).asset_materialization
        assert latest.partition == "mine(selection.n=1)@demo"
        plotted = latest.metadata["AR-1 of mine[selection.n=1] on demo"].value
        assert plotted == pytest.approx(report["scores"][0]["ar1"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run", "datwise"), "Did you mean 'datewise'"),
        (("run", "datewise", "--dataset", "x"), "no dataset is named 'x'"),
        (("run", "datewise", "--topic", "thai_cave"), "no topic 'thai_cave'"),
        (("plan", "fs-llm-tls", "--set", "prompts.snippets=none.txt"), "none.txt: No such file"),
        (("sql", "FROM nothing"), "nothing does not exist"),
        (("sql", "FROM tasks", "--workspace", "elsewhere"), "no workspace here"),
        (("import", "nowhere", "--name", "x"), "no such file or folder"),
        (("explain", "x"), "has not been run"),
        (("score", "a.txt", "b.txt"), "a.txt: No such file"),
    ],
)
def test_bad_input_exits_with_2(tls, arguments, message):
    tls.add(DEMO)
    outcome = tls(*arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_text_stays_text_in_every_format(tls):
    tls.add(DEMO)
    query = r"SELECT '=A1|<b>50%_\x' AS text, -1 AS n"
    assert tls("sql", query, "--format", "json").json == [{"text": r"=A1|<b>50%_\x", "n": -1}]
    assert tls("sql", query, "--format", "csv").out == "text,n\n'=A1|<b>50%_\\x,-1\n"
    assert r"=A1\|\<b\>50%\_\\x" in tls("sql", query, "--format", "markdown").out
    assert r"50\%\_\textbackslash{}x" in tls("sql", query, "--format", "latex").out


def test_score_loads_nothing_heavy():
    code = (
        f"import sys; from tls_assets.cli import main; main(['score', *[{str(REFERENCE)!r}] * 2]); print(*sys.modules)"
    )
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "1.0000" in out
    assert not {"torch", "dagster", "polars", "duckdb"} & set(out.split())


def test_score_averages_a_result_file_as_the_field_does(tls, server, tmp_path):
    write_dataset(tmp_path / "d")
    results = [[{}, {}, demo_reference()[:3]], [{}, {}, demo_reference()]]
    (tmp_path / "r.json").write_text(json.dumps({"results": results}))
    scores = tls("score", "r.json", "d", "--semantic", *judge(server), "--json").json
    precision, recall = (1 + 5 / 6) / 2, (0.5 + 1) / 2
    assert scores["date_f1"]["f_score"] == pytest.approx(2 * precision * recall / (precision + recall))
    assert scores["tasks"][1]["semantic"]["sa_score"] == 1
    assert "judge:scripted" in scores["semantic"]["signature"]
    assert "as many references" in tls("score", "r.json", REFERENCE).err


def test_another_system_stands_on_the_leaderboard(tls, tmp_path):
    tls.add(write_dataset(tmp_path / "d"))
    (tmp_path / "theirs").mkdir()
    for n in range(2):
        (tmp_path / "theirs" / f"T{n}.jsonl").write_text(json.dumps(demo_reference()[: 6 - n]))
    assert tls("register", "theirs", "--name", "copy", "--json").json["scores"][0]["ar1"] == 1
    tls.compute("clust", name="ours")
    tls.compute("clust", name="again")
    tls.compute("clust", "rouge.tokenizer=unicode", name="unicode")
    rows = {
        (row["b"], row["by"]): row
        for row in tls("compare", "ours", "again", "copy", "unicode", "--metric", "ar1", "--format=json").json
        if row["a"] == "ours"
    }
    assert (rows["again", "task"]["p"], rows["copy", "topic"]["p"]) == (1, 0.5)
    assert "too few topics" in rows["copy", "topic"]["flags"]
    assert "signatures differ" in rows["unicode", "task"]["flags"]
    (tmp_path / "theirs" / "t9.txt").write_text("2020-01-01\nx")
    assert (
        "t9.txt: the dataset has no topic"
        in tls("plan", "datewise", "--set", "selection.strategy=files", "--set", "selection.path=theirs").err
    )


def test_audit_judge(tls, server, tmp_path):
    pairs = [
        ("ferry sinks", "ferry sinks today", True),
        ("minister quits", "chief resigns", True),
        ("storm hits", "vote held", False),
    ]
    lines = [json.dumps({"a": a, "b": b, "same": same, "topic": topic}) for a, b, same in pairs for topic in "xy"]
    (tmp_path / "pairs.jsonl").write_text("\n".join(lines))
    result = tls("audit-judge", "pairs.jsonl", *judge(server), "--json").json
    assert [result[name] for name in ("precision", "recall", "auc")] == [1, 0.5, 0.75]
    assert result["cosine"]["auc"] == 1
    assert "cosine, threshold from other topics" in tls("audit-judge", "pairs.jsonl", *judge(server)).out


def test_a_labelling_sheet_goes_out_and_comes_back(tls, server, tmp_path):
    tls.add(DEMO)
    tls.compute(server.experiment(tmp_path / "e.toml"))
    assert tls("labels", "export", "e", "sheet.csv", "--all").code == 0
    said = dict(tls.sql("SELECT pair, approved FROM verdicts"))
    by_judge = tls.sql("SELECT ce, dace FROM leaderboard")
    with (tmp_path / "sheet.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    for labeller, label in (("agrees", lambda pair: "YES" if said[pair] else "n"), ("refuses", lambda pair: "no")):
        with (tmp_path / "filled.csv").open("w", encoding="cp1252") as file:
            csv.writer(file, delimiter=";").writerows([header, *([*row[:-1], label(row[0])] for row in rows)])
        assert "30 pairs labelled" in tls("labels", "import", "filled.csv", "--by", labeller).out
    agrees, refuses = tls("labels", "report", "e", "--format", "json").json
    assert [(agrees["ce"], agrees["dace"])] == by_judge
    assert (agrees["kappa"], refuses["kappa"], refuses["ce"], refuses["judge_ce"]) == (1, 0, 0, agrees["ce"])
