import json
from collections import Counter
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scripted import DEMO, batch_output, completion, kind, waiting_requests, write_topic

from tls_assets.errors import AwaitingAnswers
from tls_assets.methods.fs_llm_tls.event_clustering import Hdbscan
from tls_assets.methods.strategy import Given
from tls_assets.methods.tables import snippets_table

REFERENCE = [["2018-07-01", ["The boys are found."]], ["2018-07-28", ["The cave closes."]]]


@pytest.fixture
def experiment(server, tmp_path):
    return server.experiment(tmp_path / "e.toml")


def test_hdbscan_joins_by_meaning_and_parts_by_time():
    day = date(2020, 1, 1)
    # Degrees on a circle, and days: two tight groups within reach of each other, a copy, a later repeat and a stray.
    points = [(0, 0), (5, 0), (9, 1), (9, 1), (60, 0), (64, 0), (66, 0), (0, 40), (180, 0)]
    snippets = snippets_table({"date": day + timedelta(gap), "text": str(angle)} for angle, gap in points)
    angles = np.radians([angle for angle, _ in points])
    embeddings = pl.DataFrame({"vector": np.column_stack([np.cos(angles), np.sin(angles)]).tolist()})
    inputs = {"snippets": snippets, "embeddings": embeddings, "window": (day, day + timedelta(99)), "keywords": ()}
    clusters = Hdbscan().run(Given(inputs, Counter()))
    assert clusters["snippet_ids"].to_list() == [[0, 1, 2, 3], [4, 5, 6], [7], [8]]
    assert clusters["date"][0] == day


@pytest.mark.parametrize("preset", ["fs-llm-tls", "llm-tls"])
def test_topics_with_no_one_and_identical_snippets(tls, server, tmp_path, preset):
    write_topic(tmp_path / "d" / "none", [], [REFERENCE])
    write_topic(tmp_path / "d" / "one", [("2018-07-02", "The boys were found.")], [REFERENCE])
    write_topic(
        tmp_path / "d" / "ten", [("2018-07-02", f"The boys were found. Take {n}.") for n in range(10)], [REFERENCE]
    )
    write_topic(tmp_path / "d" / "unscored", [("2018-07-02", "The boys were found.")])
    tls.add("d")
    tls.compute(server.experiment(tmp_path / "e.toml", preset))
    assert tls.sql("SELECT topic, text FROM timelines ORDER BY topic") == [
        ("one", "The boys were found."),
        ("ten", "The boys were found"),
        ("unscored", "The boys were found."),
    ]
    # LLM-TLS drops exact repeats, where FS-LLM-TLS counts them.
    assert tls.one("SELECT size FROM clusters WHERE topic = 'ten'") == (10 if preset == "fs-llm-tls" else 1)
    assert tls.sql("SELECT topic, sa_score FROM task_scores ORDER BY topic") == [
        ("none", 0),
        ("one", 0.5),
        ("ten", 0.5),
    ]


def test_a_useless_generator_falls_back_and_is_counted(tls, server, experiment):
    server.script = lambda body: None if kind(body) == "verdict" else completion("Sorry.")
    tls.add(DEMO)
    tls.compute(experiment, "generator.max_fallback_rate=1")
    assert tls.sql("SELECT origin, count(*) FROM snippets GROUP BY ALL") == [("fallback", 11)]
    assert tls.one("SELECT fallbacks FROM costs WHERE asset = 'snippets'") == 12
    assert tls.sql("SELECT selected_by, count(*) FROM timelines GROUP BY ALL ORDER BY ALL") == [
        ("fill", 3),
        ("size", 3),
    ]


def test_an_impossible_date_becomes_the_publication_day(tls, server, experiment):
    event = {"who": "", "what": "", "when": "1960-60-60", "snippet": "Boys found in the cave."}
    server.script = lambda body: completion({"events": [event]}) if kind(body) == "events" else None
    tls.add(DEMO)
    tls.compute(experiment, "judge.enabled=false")
    assert tls.sql("SELECT DISTINCT date_source, date = published FROM snippets") == [("published", True)]


def test_an_invented_further_event_is_dropped(tls, server, experiment, tmp_path):
    told = ["Divers locate the boys.", "Rain floods the cave.", "Soldiers rescue the boys."]
    events = [{"who": "", "what": "", "when": "2018-07-02", "snippet": snippet} for snippet in told]
    server.script = lambda body: completion({"events": events}) if kind(body) == "events" else None
    write_topic(tmp_path / "d" / "t", [("2018-07-02", "Divers found the boys. Rain had flooded the cave.")])
    tls.add("d")
    tls.compute(experiment)
    assert tls.sql("SELECT text, sentence FROM snippets") == [(told[0], 0), (told[1], 1)]
    assert tls.one("SELECT counts['ungrounded_events_dropped'] FROM lineage WHERE asset = 'snippets'") == 1


def test_a_small_context_takes_rounds_and_two_passes(tls, server, experiment, tmp_path):
    subjects = ["budget", "storm", "strike", "wedding", "trial", "flood", "vote", "fire"]
    filler = "and people talked about it at length for a long time afterwards " * 2
    repeats = [("2018-07-01", f"The boys were found in the cave {filler} {n}") for n in range(30)]
    others = [(f"2018-07-{day:02d}", f"A {subjects[day % 8]} number {day} {filler}") for day in range(2, 29)]
    write_topic(tmp_path / "d" / "t", repeats + others, [REFERENCE])
    tls.add("d")
    settings = (
        "generator.context=900",
        "task.dates=5",
        "clusters.day_cost=1",
        "snippets.max_events=1",
        "judge.enabled=false",
    )
    tls.compute(experiment, *settings)
    read = " ".join(body["messages"][-1]["content"] for body in server.asked("milestone"))
    assert all(f"afterwards {n}\n" in read for n in range(30))
    assert len(server.asked("milestone")) > 2 and len(server.asked("picks")) > 2
    assert tls.sql("SELECT selected_by, count(DISTINCT date) FROM timelines GROUP BY ALL ORDER BY ALL") == [
        ("model", 3),
        ("size", 2),
    ]
    assert tls.one("SELECT count(*) FROM lineage WHERE counts['cut_to_fit'] > 0") == 0


def test_llm_tls_checks_only_open_pairs_of_one_day(tls, server, tmp_path):
    same = [("2018-07-02", f"Divers find the boys alive{end}") for end in ("", " today", " at last")]
    write_topic(tmp_path / "d" / "t", [*same, ("2018-07-03", "Divers find the boys alive")], [REFERENCE])
    tls.add("d")
    tls.compute(server.experiment(tmp_path / "e.toml", "llm-tls"), "judge.enabled=false")
    assert tls.sql("SELECT size, day(date) FROM clusters ORDER BY cluster_id") == [(3, 2), (1, 3)]
    assert len(server.asked("verdict")) == 2


def test_of_two_equally_central_events_llm_tls_takes_the_first(tls, server, tmp_path):
    news = ["Divers find the boys alive", "Rain floods the cave", "Pumps drain the cave", "Doctors treat the boys"]
    pairs = [(f"2018-07-0{n + 2}", text + end) for n, text in enumerate(news) for end in ("", " at last")]
    write_topic(tmp_path / "d" / "t", pairs, [REFERENCE])
    tls.add("d")
    tls.compute(server.experiment(tmp_path / "e.toml", "llm-tls"), "judge.enabled=false")
    assert tls.sql("SELECT size, snippet_ids FROM milestones ORDER BY date") == [(2, [n]) for n in (0, 2, 4, 6)]


def test_through_batch_files_pair_checks_of_a_day_go_in_one_round(tls, tmp_path):
    same = [("2018-07-02", f"Divers find the boys alive{end}") for end in ("", " today", " at last")]
    write_topic(tmp_path / "d" / "t", same, [REFERENCE])
    tls.add("d")
    folder = tmp_path / "batch"
    settings = (f"generator.batch={folder}", "generator.model=scripted", "judge.enabled=false")
    for stage in ("snippets", "clusters"):
        with pytest.raises(AwaitingAnswers):
            tls.compute("llm-tls", *settings)
        answers = [json.dumps(batch_output(request)) for request in waiting_requests(folder)]
        (folder / f"{stage}.jsonl").write_text("\n".join(answers))
    tls.compute("llm-tls", *settings)
    assert tls.sql("SELECT size FROM clusters") == [(3,)]
