"""What `reference_events` says became of each reference event."""

import json

import pytest
from scripted import completion, kind, write_topic

TOLD = {
    "found": "Divers locate twelve boys sheltering underground.",
    "misdated": "Engineers install powerful drainage pumps.",
    "not selected": "Monks lead evening prayers outside.",
    "not extracted": "Helicopters survey limestone chimneys overhead.",
    "not found": "Parliament passes tourism legislation.",
}
DAYS = ["2018-07-01", "2018-07-10", "2018-07-20", "2018-07-25", "2018-07-30"]
OUTCOMES = "SELECT list(outcome ORDER BY date) FROM reference_events"


def add_story(tls, folder, days=DAYS):
    articles = [
        *(("2018-07-01", f"{TOLD['found']} Take {n}.") for n in range(3)),
        *(("2018-07-12", f"{TOLD['misdated']} Take {n}.") for n in range(2)),
        ("2018-07-20", f"{TOLD['not selected']} Then it rained."),
        ("2018-07-25", f"Schools reopen nearby. {TOLD['not extracted']}"),
    ]
    write_topic(folder / "d" / "t", articles, [[[day, [text]] for day, text in zip(days, TOLD.values(), strict=True)]])
    tls.add("d")


def test_each_missed_event_is_put_down_to_its_stage(tls, server, tmp_path):
    add_story(tls, tmp_path)
    experiment, settings = server.experiment(tmp_path / "e.toml"), ("task.dates=2", "selection.n=1")
    tls.compute(experiment, *settings, "judge.kind=matcher")
    assert tls.one(OUTCOMES) == list(TOLD)
    assert tls.sql("SELECT stage, text FROM missed_events ORDER BY date") == list(TOLD.items())[1:]
    cited = "SELECT article_id, published::VARCHAR, sentence, source FROM missed_events WHERE stage = 'not extracted'"
    assert tls.sql(cited) == [("6", "2018-07-25", 1, TOLD["not extracted"])]
    assert tls.one("SELECT model FROM lineage WHERE asset = 'traces'") == "matcher"
    assert tls.compute(experiment, *settings, "judge.kind=matcher", "judge.threshold=0.8")["traces"]["computed"] == 0

    tls.compute(experiment, *settings)
    assert tls.one(OUTCOMES) == ["found", "misdated", "missed", "missed", "missed"]
    tls.compute(experiment, *settings, "judge.trace=true")
    assert tls.one(OUTCOMES) == list(TOLD)
    tls.compute(experiment, *settings, "judge.enabled=false")
    assert tls.one(OUTCOMES) == ["date found", *["date missed"] * 4]
    assert tls.sql("SELECT DISTINCT matched_by, source FROM reference_events") == [("dates", None)]

    add_story(tls, tmp_path, [*DAYS[:-1], "2018-07-31"])
    assert tls.one(OUTCOMES) is None


def test_an_extractive_method_passes_over_a_day_or_a_sentence(tls, server, tmp_path):
    events = [TOLD["not extracted"], TOLD["not selected"]]
    articles = [*((DAYS[0], f"Boys enter the cave number {n}.") for n in range(4)), *zip(DAYS, events, strict=False)]
    write_topic(tmp_path / "d" / "t", articles, [[[day, [text]] for day, text in zip(DAYS, events, strict=False)]])
    tls.add("d")
    tls.compute(
        server.experiment(tmp_path / "e.toml", "pubcount"), "task.dates=1", "judge.kind=llm", "judge.trace=true"
    )
    assert tls.one(OUTCOMES) == ["not extracted", "not selected"]


def test_an_event_that_its_milestone_leaves_out_was_merged(tls, server, tmp_path):
    event = "Divers found the boys alive in the cave."
    write_topic(
        tmp_path / "d" / "t", [("2018-07-02", event), ("2018-07-02", f"British {event}")], [[["2018-07-02", [event]]]]
    )
    tls.add("d")
    server.script = lambda body: completion({"milestone": "Hope returns."}) if kind(body) == "milestone" else None
    tls.compute(server.experiment(tmp_path / "e.toml"), "judge.trace=true")
    assert tls.sql("SELECT stage FROM missed_events") == [("merged",)]


def test_no_stage_is_claimed_for_a_registered_system(tls, server, tmp_path):
    add_story(tls, tmp_path)
    (tmp_path / "theirs.json").write_text(json.dumps([[DAYS[0], [TOLD["found"]]]]))
    files = ("selection.strategy=files", "selection.path=theirs.json")
    tls.compute(server.experiment(tmp_path / "e.toml"), *files, "judge.kind=llm", "judge.trace=true")
    assert tls.one(OUTCOMES) == ["found", *["missed"] * 4]


def test_outcomes_agree_with_the_scores_where_the_judge_overlooks_a_sentence(tls, server, tmp_path):
    event = TOLD["found"]
    articles = [(DAYS[0], f"{TOLD['misdated']} {event}")]
    write_topic(tmp_path / "d" / "t", articles, [[[DAYS[0], [f"{event} All live."]]]], keywords=[])
    tls.add("d")
    server.script = lambda body: completion("No") if "pumps" in body["messages"][-1]["content"] else None
    settings = ("task.sentences=2", "judge.kind=llm", "judge.trace=true")
    tls.compute(server.experiment(tmp_path / "e.toml", "pubcount"), *settings)
    assert tls.sql("SELECT outcome, evidence, sentence FROM reference_events") == [("overlooked", event, 1)]
    assert tls.one("SELECT sa_score FROM leaderboard") == 0


@pytest.mark.parametrize(
    ("published", "text", "stage"),
    [
        ("2018-07-26", "Helicopters survey limestone chimneys overhead.", "not selected"),
        ("2011-07-25", "Helicopters survey limestone chimneys overhead.", "not found"),
        ("2021-07-25", "Helicopters survey limestone chimneys overhead.", "not found"),
        ("2018-05-01", "Helicopters survey limestone chimneys overhead on 25 July 2018.", "not found"),
        ("2021-07-25", "Helicopters surveyed limestone chimneys overhead in July 2018.", "not selected"),
    ],
)
def test_evidence_is_near_in_time_or_names_the_time(tls, server, tmp_path, published, text, stage):
    articles = [*((DAYS[0], f"Boys enter the cave number {n}.") for n in range(4)), (published, text)]
    articles.append((DAYS[3], "Limestone prices fall."))
    events = [[DAYS[0], ["Boys enter the cave."]], ["2018-07-25", [TOLD["not extracted"]]], ["2022-01-01", ["Rain."]]]
    write_topic(tmp_path / "d" / "t", articles, [[["2010-01-01", ["Snow."]], *events]], keywords=[])
    tls.add("d")
    server.script = lambda body: completion("No") if "prices" in body["messages"][-1]["content"] else None
    settings = ("task.dates=1", "judge.kind=llm", "judge.trace=true")
    tls.compute(server.experiment(tmp_path / "e.toml", "pubcount"), *settings)
    shown = "SELECT stage, evidence, published::VARCHAR, probability > 0.5, nearest FROM missed_events"
    nothing = ("Limestone prices fall.", DAYS[3], False, ["Limestone prices fall."])
    expected = nothing if stage == "not found" else (text, published, True, None)
    assert tls.sql(f"{shown} WHERE date = '2018-07-25'") == [(stage, *expected)]


def test_no_stage_is_claimed_where_a_label_denies_what_ended_the_search(tls, server, tmp_path):
    add_story(tls, tmp_path)
    tls.compute(server.experiment(tmp_path / "e.toml"), "task.dates=2", "selection.n=1", "judge.trace=true")
    cited = "SELECT published::VARCHAR, source FROM missed_events WHERE stage = 'misdated'"
    assert tls.sql(cited) == [("2018-07-12", TOLD["misdated"])]
    pair = tls.one(f"SELECT pair FROM verdicts WHERE matched AND reference_date = '{DAYS[0]}'")
    (tmp_path / "sheet.csv").write_text(f"pair,same\n{pair},no\n")
    assert tls("labels", "import", "sheet.csv", "--by", "Ana").code == 0
    assert tls.one(OUTCOMES)[0] == "missed"
