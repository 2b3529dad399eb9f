import json
import unicodedata

import pytest
from messages import warns
from scripted import demo_reference, write_dataset

import tls_assets
from tls_assets.errors import InputError


def write(path, timeline):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(timeline))


def test_a_folder_is_scored_as_the_leaderboard_scores_it(tls, server, tmp_path):
    write_dataset(tmp_path / "d")
    write(tmp_path / "theirs" / "T0.json", demo_reference()[:3])
    write(tmp_path / "theirs" / "t1.jsonl", demo_reference()[2:])
    judge = {"judge.base_url": server.url, "judge.model": "scripted"}
    flags = [part for key, value in judge.items() for part in ("--set", f"{key}={value}")]
    scores = tls_assets.score("theirs", tmp_path / "d", semantic=True, settings=judge)
    assert scores == tls("score", "theirs", "d", "--semantic", *flags, "--json").json
    assert [task["topic"] for task in scores["tasks"]] == ["t0", "t1"]
    tls.add("d")
    tls.compute("datewise", "selection.strategy=files", "selection.path=theirs", "judge.kind=llm", *flags[1::2])
    ours = scores["align+ m:1"]["rouge_1"]["f_score"], scores["semantic"]["sa_score"], scores["semantic"]["sa_date_f1"]
    assert tls.sql("SELECT ar1, sa_score, sa_date_f1 FROM leaderboard") == [pytest.approx(ours)]


def test_folders_of_plain_files_are_paired_by_name(tmp_path):
    short, whole = demo_reference()[:3], demo_reference()
    for name, timeline in {"a.1": whole, "a.2": short, "run_1": short, "run_2": whole, "left": whole}.items():
        write(tmp_path / "references" / f"{name}.json", timeline)
    for name, timeline in {"a": short, "run_1": short, "run_2": short}.items():
        write(tmp_path / "ours" / f"{name}.json", timeline)
    with warns("left unscored: left"):
        tasks = tls_assets.score(tmp_path / "ours", tmp_path / "references")["tasks"]
    recalls = [(task["topic"], task["date_f1"]["recall"]) for task in tasks]
    assert recalls == [("a", 0.5), ("a", 1), ("run_1", 1), ("run_2", 0.5)]

    with pytest.raises(InputError, match="one folder of references"):
        tls_assets.score(tmp_path / "ours", tmp_path / "references" / "left.json")
    write(tmp_path / "ours" / "lefd.json", short)
    with pytest.raises(InputError, match=r"lefd\.json: .* has no topic of this name"):
        tls_assets.score(tmp_path / "ours", tmp_path / "references")


def test_accents_score_alike_however_they_are_stored():
    text = "Zoë Ibáñez left the café."
    scores = tls_assets.score({"2021-05-03": [unicodedata.normalize("NFD", text)]}, {"2021-05-03": [text]})
    assert scores["concat"]["rouge_1"]["f_score"] == 1


def test_words_that_a_tag_hides_from_rouge_are_pointed_out():
    with warns('the prediction has "<" in 1 sentences'):
        scores = tls_assets.score(
            {"2021-05-03": ["Ferry sank.<q>Tugs arrived."]}, {"2021-05-03": ["Ferry sank. Tugs arrived."]}
        )
    assert scores["concat"]["rouge_1"]["recall"] == 0.5
