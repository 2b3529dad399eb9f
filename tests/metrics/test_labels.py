"""A person's labels: the sheet, and what importing it does to the scores."""

import csv
import json
import tarfile
from datetime import date, timedelta
from pathlib import Path

import pytest
from scripted import completion, write_topic

DAYS = [date(2020, 1, 1) + timedelta(10 * n) for n in range(4)]
EVENTS = ["Divers locate twelve boys.", "Engineers install pumps.", "Monks lead prayers.", "Schools reopen nearby."]
ENTRIES = ["Divers locate the boys.", "Engineers order pumps.", "Clergy hold a vigil.", "Prices rise sharply."]


def add_story(tls, folder, events=EVENTS, entries=ENTRIES):
    reference, timeline = (
        [[str(day), [text]] for day, text in zip(DAYS, own, strict=False)] for own in (events, entries)
    )
    write_topic(folder / "d" / "t", [("2020-01-01", "Boys enter a cave.")], [reference])
    write_topic(folder / "theirs" / "t", [], [timeline])
    tls.add("d")


@pytest.fixture
def judged(tls, server, tmp_path):
    """The judge approves the first two days' entries, and wrongly so the second."""
    add_story(tls, tmp_path)
    more = '[selection]\nstrategy = "files"\npath = "theirs"\n'
    experiment = server.experiment(tmp_path / "e.toml", more=more)
    server.script = lambda body: completion(0.6) if body["messages"][-1]["content"].count("pumps") == 2 else None
    return lambda *settings, name="e": tls.compute(experiment, "judge.enabled=true", *settings, name=name)


def export(tls, name, *options):
    assert tls("labels", "export", "e", name, *options).code == 0
    with Path(name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def fill(tls, rows, same, by="Ana"):
    Path("filled.csv").write_text("pair,same\n" + "".join(f"{row['pair']},{same(row)}\n" for row in rows))
    outcome = tls("labels", "import", "filled.csv", "--by", by)
    assert outcome.code == 0, outcome.err
    return outcome


def truth(row):
    return row["reference_date"] == row["predicted_date"] and row["reference_text"] in (EVENTS[0], EVENTS[2])


def test_labels_overrule_the_judge_in_every_experiment_with_their_pairs(tls, server, judged):
    judged()
    judged("judge.epsilon=3", name="other")
    assert tls.one("SELECT list(outcome ORDER BY date) FROM reference_events WHERE experiment = 'e'") == [
        *("found", "found", "missed", "missed")
    ]
    few, asked = export(tls, "few.csv"), len(server.requests)
    assert {(EVENTS[1], ENTRIES[1]), (EVENTS[2], ENTRIES[2])} <= {
        (r["reference_text"], r["predicted_text"]) for r in few
    }
    assert EVENTS[0] not in {row["reference_text"] for row in few}
    assert len(few) < len(export(tls, "all.csv", "--all")) / 2 == 8

    fill(tls, few, truth)
    assert len(server.requests) == asked
    events = "SELECT DISTINCT date, outcome, matched_by FROM reference_events WHERE outcome <> 'missed' ORDER BY date"
    assert tls.sql(events) == [(DAYS[0], "found", "judge"), (DAYS[2], "found", "label")]
    assert tls.sql("SELECT value FROM metrics WHERE metric = 'overruled_verdicts'") == [(2,), (2,)]
    assert not tls.sql("FROM leaderboard WHERE contains(flags, 'out of date')")
    explained = tls("explain", "e", "--metric", "sa_score", "--topic", "t").out
    assert "Yes label" in explained and "2 verdicts overruled by labels" in explained
    assert not {row["pair"] for row in few} & {row["pair"] for row in export(tls, "next.csv")}

    fill(tls, few, lambda row: "no", by="Ben")
    assert tls.sql("SELECT DISTINCT sa_score, ce FROM leaderboard") == [(0.25, 1)]
    counted = "SELECT source, ce, labelled FROM content_equivalence WHERE experiment = 'e' ORDER BY source"
    assert tls.sql(counted) == [("Ana", 1, len(few)), ("Ben", 0, len(few)), ("judge", 2, 16)]
    ana, _ = tls("labels", "report", "e", "--format", "json").json
    assert (ana["ce"], ana["judge_ce"], ana["pairs"]) == (1, 2, 16)

    settings = ("--set", f"judge.base_url={server.url}", "--set", "judge.model=scripted", "--topic", "cave boys")
    files = tls("score", "theirs/t/timelines.jsonl", "d/t/timelines.jsonl", "--semantic", *settings, "--json").json
    assert (files["semantic"]["sa_score"], files["semantic"]["overruled_verdicts"]) == (0.25, 1)


def test_each_source_is_counted_under_the_experiments_matching(tls, judged):
    judged("judge.matching=bipartite")
    rows = export(tls, "all.csv", "--all")
    fill(tls, rows, lambda row: row["predicted_text"] == ENTRIES[0])
    assert tls.sql("SELECT source, ce, dace FROM content_equivalence ORDER BY 1") == [("Ana", 1, 1), ("judge", 2, 2)]
    scores = "SELECT metric, value FROM metrics WHERE metric IN ('ce', 'ce_best') ORDER BY 1"
    assert tls.sql(scores) == [("ce", 1), ("ce_best", 4)]


def test_a_label_on_a_repeated_text_is_for_its_own_dates(tls, judged, tmp_path):
    add_story(tls, tmp_path, ["Wins the race."] * 2, ["Ruiz comes first."])
    judged()
    fill(tls, export(tls, "all.csv", "--all"), lambda row: row["reference_date"] == row["predicted_date"])
    assert tls.sql("SELECT ce, dace FROM leaderboard") == [(1, 1)]


def test_a_sheet_comes_back_after_its_results_were_deleted(tls, judged, tmp_path):
    judged()
    rows = export(tls, "sheet.csv")
    add_story(tls, tmp_path, entries=["Rain falls."])
    judged()
    assert tls("gc", "--delete", "--superseded", "--calls").code == 0
    assert not tls.sql(f"FROM alignments_history WHERE pair = '{rows[0]['pair']}'")
    fill(tls, rows, truth)
    add_story(tls, tmp_path)
    judged()
    assert tls.one("SELECT value FROM metrics WHERE metric = 'overruled_verdicts'") == 2

    Path("odd.csv").write_text("pair,same\np0123456789abcde,yes\n")
    refused = tls("labels", "import", "odd.csv", "--by", "Ana")
    assert refused.code == 2 and "line 2: no alignment" in refused.err


def test_an_import_starts_no_other_work(tls, judged, tmp_path):
    judged()
    rows = export(tls, "sheet.csv")
    (tmp_path / "theirs" / "t" / "timelines.jsonl").write_text(json.dumps([[str(DAYS[0]), ["Rain falls."]]]))
    assert "out of date until you run it again" in fill(tls, rows, truth).err
    assert tls.sql("SELECT sa_score, contains(flags, 'out of date') FROM leaderboard") == [(0.5, True)]


def test_an_earlier_releases_scores_keep_their_verdicts(tls, tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "warehouse" / "format-2.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    (tmp_path / "workspace").rename(tls.root)
    assert tls("sql", "FROM tasks").code == 0
    scored = tls.sql("SELECT experiment, topic, ce FROM task_scores WHERE ce > 0 ORDER BY ALL")
    matched = "SELECT experiment, topic, count(*) FROM reference_events WHERE outcome IN ('found', 'misdated')"
    assert tls.sql(f"{matched} GROUP BY ALL ORDER BY ALL") == scored != []
    before = json.loads((tmp_path / "relations.json").read_text())["content_equivalence"]
    now = tls.sql("SELECT experiment, source, ce, dace, labelled, pairs FROM content_equivalence")
    assert sorted(now) == sorted((row["experiment"], *list(row.values())[4:]) for row in before)


def test_asking_for_a_semantic_metric_without_a_judge_says_how_to_get_one(tls, tmp_path):
    add_story(tls, tmp_path)
    for name in "ab":
        tls.compute("editorial", name=name)
    for command in (["compare", "a", "b"], ["explain", "a"]):
        assert "--set judge.enabled=true" in tls(*command, "--metric", "sa_rouge1").err
        assert "Did you mean 'date_f1'" in tls(*command, "--metric", "datef1").err
