import csv
import json
import tracemalloc
from datetime import date

import pytest
from scripted import DEMO, demo_articles, write_topic

import tls_assets
from tls_assets.methods.common.collection import as_date
from tls_assets.methods.editorial.classifier import FAULTS, MILESTONE, MINOR, Classifier, Labelled, trained
from tls_assets.methods.editorial.reports import Report

THURSDAY = date(2022, 9, 8)
MILL = [
    (
        "2022-09-07",
        "Fire destroys Varne mill",
        "A fire destroyed the Varne paper mill on Monday, killing four workers. Crews fought the blaze.",
    ),
    (
        "2022-09-08",
        "Four dead in mill fire",
        "Four workers died when a fire destroyed the paper mill in Varne on Monday. The roof fell in at dusk.",
    ),
    (
        "2022-09-14",
        "Mill owner arrested",
        "Police arrested Ines Toft, the owner of the mill, on Tuesday on suspicion of arson. She denied it.",
    ),
    (
        "2022-09-21",
        "Why the mill matters",
        "The mill has always been the heart of this town. Perhaps we should ask what it is for.",
    ),
    (
        "2022-10-04",
        "Ruling on bail is expected",
        "A ruling on bail for the mill owner is expected on Thursday. Her lawyers are hopeful.",
    ),
    (
        "2022-10-07",
        "Court frees mill owner on bail",
        "A judge released the mill owner Ines Toft on bail on Thursday. She surrendered her passport.",
    ),
    (
        "2022-11-16",
        "Mayor quits over mill",
        "The mayor of Varne, Aldo Renn, resigned on Tuesday over missed inspections of the mill. A vote follows.",
    ),
]


def summary(rows, **options):
    records = [{"date": day, "title": title, "text": text} for day, title, text in rows]
    return tls_assets.summarize(records, "mill", method="editorial", **options)


@pytest.fixture(scope="module")
def mill():
    return summary(MILL)


def test_each_event_is_told_once_on_its_own_day_and_nothing_else_is(mill):
    assert [*map(str, mill)] == ["2022-09-05", "2022-09-13", "2022-10-06", "2022-11-15"]
    assert all("day" not in text for (text,) in mill.values())


def test_a_lead_that_says_who_and_why_wins_over_a_short_headline(mill):
    assert mill[date(2022, 9, 13)] == ["Police arrested Ines Toft, the owner of the mill, on suspicion of arson."]


def test_an_entry_cites_every_article_that_reports_it(mill):
    assert {source.title for source in mill.sources[date(2022, 9, 5)]} == {MILL[0][1], MILL[1][1]}
    assert [source.title for source in mill.sources[date(2022, 9, 13)]] == [MILL[2][1]]


def test_an_editor_sees_where_to_look(tls, tmp_path):
    rows = [*MILL, ("2022-12-01", None, "He rejected the offer for the mill. It was too low. Talks go on.")]
    path = tmp_path / "mill.json"
    path.write_text(json.dumps([{"date": day, "title": title, "text": text} for day, title, text in rows]))
    fire, *_, offer = entries = tls("summarize", path, "--format", "json").json
    assert fire["confidence"] > 0.8 > offer["confidence"]
    assert (fire["doubtful"], offer["doubtful"], len(fire["alternatives"])) == (False, True, 2)
    first, *_, last = csv.DictReader(tls("summarize", path, "--format", "csv").out.splitlines(keepends=True))
    assert (first["alternatives"].split("\n"), last["doubtful"]) == (fire["alternatives"], "true")
    page = tls("summarize", path, "--format", "html").out
    assert page.count(">doubtful<") == sum(entry["doubtful"] for entry in entries)
    assert fire["alternatives"][1] in page


def test_news_that_names_no_day_joins_the_event_of_the_day_before():
    again = ("2022-09-14", None, "Ines Toft, who owns the mill, has been arrested by police on suspicion of arson.")
    timeline = summary([("2022-09-13", *MILL[2][1:]), again, MILL[6]])
    assert [*map(str, timeline)] == ["2022-09-13", "2022-11-15"]
    assert len(timeline.sources[date(2022, 9, 13)]) == 2


def test_a_like_event_months_later_is_a_new_one():
    lost = "The mill owner Ines Toft lost her appeal against extradition at the {} court on Tuesday."
    rows = [("2023-01-11", None, lost.format("high")), ("2023-06-14", None, lost.format("supreme"))]
    assert [*map(str, summary([*MILL[:3], *rows]))][-2:] == ["2023-01-10", "2023-06-13"]


@pytest.mark.parametrize("when", ["on 28 March that year", "on a Sunday", "on Friday week"])
def test_an_event_whose_day_is_unknown_does_not_take_its_articles(when):
    assert Report.of(f"A fire destroyed the Varne paper mill {when}.", THURSDAY).is_vague
    assert not Report.of("A fire destroyed the Varne paper mill on Monday, 5 September.", THURSDAY).is_vague


def test_a_day_in_a_side_clause_does_not_date_the_main_one():
    text = "Police have arrested Ines Toft, whose paper mill burned down on Monday."
    assert list(summary([("2022-09-08", None, text)], dates=3)) == [THURSDAY]


@pytest.mark.parametrize(
    ("sentence", "days"),
    [
        ("Police arrested the owner on Wednesday after the mill burned on Monday.", [7]),
        ("After the mill burned on Monday, police arrested the owner yesterday.", [7]),
        ("The owner, who fled on Monday, was arrested on Wednesday.", [7]),
        ("The owner was arrested, police said on Wednesday.", [7]),
        ("Police said that the owner was arrested on Tuesday.", [6]),
        ("Four workers died when the mill burned on Monday.", [5]),
        ("The owner has been charged over the fire at the mill on 1 September.", []),
        ("The mill has been shut since Monday.", []),
        ("The owner agreed to return on 12 September.", []),
        ("Sept 5 - The mill burns down.", [5]),
    ],
)
def test_the_day_of_a_sentences_own_event(sentence, days):
    assert [as_date(day).day for day in Report.of(sentence, THURSDAY).days] == days


def test_a_story_that_gave_labels_is_judged_without_them():
    labels = [*FAULTS, MINOR, MILESTONE] * 4
    labelled = [Labelled(f"s{n}", f"{n:010}", ["plain"], label) for n in range(6) for label in labels]
    labelled += [Labelled(f"s{n}", f"{n:010}", ["mark"], FAULTS[0]) for n in (1, 2) for _ in range(3)]
    stored = trained(labelled + [Labelled("s0", f"{0:010}", ["mark"], MINOR)] * 200)
    own, other = (Classifier(stored, keys).chances(["mark"])[0] for keys in ([f"{0:010}"], []))
    assert own < 0.3 < 0.5 < other


def test_it_is_the_same_with_and_without_a_reference(tls, tmp_path):
    reference = [[str(day), ["Something."]] for day in ("2018-06-16", "2018-06-30", "2018-07-05", "2018-07-18")]
    settings = ("task.dates=6", "task.start=2018-06-16", "task.end=2018-07-18", "rankers.source=shipped")
    for name, references in (("scored", [reference]), ("unscored", [])):
        write_topic(tmp_path / name / "t", demo_articles(), references)
        tls.add(name, name)
        tls.compute("editorial", *settings, dataset=name)
    query = "SELECT date, text, confidence, doubtful, alternatives FROM timelines WHERE dataset = '{}' ORDER BY date"
    scored, unscored = (tls.sql(query.format(name)) for name in ("scored", "unscored"))
    assert scored == unscored
    assert len(scored) == 6
    for _, text, confidence, doubtful, alternatives in scored:
        assert doubtful == (confidence < 0.8)
        assert text not in alternatives
    assert max(len(row[-1]) for row in scored) == 2


def test_it_finds_the_demos_events(tls):
    tls.add(DEMO)
    tls.compute("editorial")
    assert tls.one("SELECT date_f1 FROM leaderboard") > 0.8
    assert tls.one("SELECT method FROM main_comparison") == "editorial"


def test_the_cascades_model_stages_can_follow(tls, server, tmp_path):
    tls.add(DEMO)
    tls.compute(server.experiment(tmp_path / "e.toml", "cascade"), "clusters.strategy=events", "judge.enabled=false")
    rows = "FROM timelines JOIN milestones USING (cluster_id) WHERE origin = 'generated'"
    assert tls.one(f"SELECT count(*) {rows}") >= 4
    assert tls.one(f"SELECT count(confidence) {rows}") == 0


def test_a_stray_date_costs_no_memory():
    tracemalloc.start()
    timeline = summary([("1500-01-01", None, "The mill was built."), *MILL])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert date(2022, 9, 5) in timeline
    assert peak < 20e6
