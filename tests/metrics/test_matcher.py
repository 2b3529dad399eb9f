"""The shipped matcher, on its real encoder."""

import json

import pytest
from messages import warns
from scripted import DEMO, demo_reference

import tls_assets
from tls_assets.errors import InputError
from tls_assets.experiment.loading import specs
from tls_assets.metrics.judge import JUDGE_PROMPT
from tls_assets.metrics.matcher.excerpts import excerpts

EVENTS = {
    "Parliament approves a new tax on sugar.": {
        "reworded": "Lawmakers passed the sugar levy on Tuesday, officials said.",
        "negated": "Parliament does not approve a new tax on sugar.",
        "preview": "Parliament is expected to approve a new tax on sugar next week.",
    },
    "Resigns as mayor of Lyon.": {
        "reworded": "Ruiz stepped down as Lyon's mayor last night after a revolt by councillors.",
        "negated": "Ruiz refuses to resign as mayor of Lyon.",
        "preview": "Ruiz may resign as mayor of Lyon, her aides say.",
    },
    "A jury convicts the captain of manslaughter. He had denied steering the ferry onto rocks.": {
        "reworded": "The ferry's captain was found guilty of manslaughter.",
        "negated": "A jury acquits the captain of manslaughter.",
        "preview": "The captain will go on trial for manslaughter on Monday.",
    },
}


def write_pairs(path, same):
    rows = [
        {"a": text, "b": reference, "same": kind in same, "topic": "Ana Ruiz" if "Ruiz" in text else "news"}
        for reference, versions in EVENTS.items()
        for kind, text in versions.items()
    ]
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_it_takes_a_rewording_and_rejects_a_negation_or_a_preview(tls, tmp_path):
    result = tls("audit-judge", write_pairs(tmp_path / "pairs.jsonl", {"reworded"}), "--json").json
    assert (result["accuracy"], result["trained_on"]) == (1, 0)
    assert result["signature"].startswith("judge:matcher@")


def test_a_refitted_head_learns_its_labels_and_says_what_it_has_seen(tls, tmp_path):
    pairs = write_pairs(tmp_path / "pairs.jsonl", {"reworded", "preview"})
    pairs.write_text("\n".join([pairs.read_text()] * 8))
    trained = tls("train-judge", pairs, "--json").json
    assert trained["recall"] > trained["before"]["recall"] == 0.5
    audited = tls("audit-judge", pairs, "--set", "judge.head=judge-head.json", "--json")
    assert (audited.json["recall"], audited.json["trained_on"]) == (1, 72)
    assert "was trained on" in audited.err
    assert audited.json["signature"].startswith(trained["signature"].partition("|")[0])
    with warns("trained on the reference entries of 1 of these 1 dates"):
        timeline = {"2020-01-01": [next(iter(EVENTS))]}
        tls_assets.score(timeline, [timeline], semantic=True, settings={"judge.head": "judge-head.json"})

    for arguments, cause in [
        ((pairs, "--output", pairs), "is no head"),
        ((write_pairs(tmp_path / "no.jsonl", set()),), "labelled yes and"),
        ((pairs, "--set", f"judge.head={pairs}"), "not a head"),
        ((), "either"),
    ]:
        refused = tls("train-judge", *arguments)
        assert refused.code == 2 and cause in refused.err


def test_in_a_run_it_is_a_judge_like_any_other(tls):
    tls.add(DEMO)
    matcher = ("judge.kind=matcher", "judge.candidates=2", "judge.trace=false")
    calls = tls.compute("clust", *matcher)["alignments"]["model_calls"]
    assert calls == tls.one("SELECT count(*) FROM alignments") >= 12
    assert tls.one("SELECT sa_score > 0 AND starts_with(sa_signature, 'judge:matcher@') FROM leaderboard")
    assert tls.one("SELECT count(*) FROM alignments AS a JOIN calls ON text_probability = calls.probability") >= calls
    assert tls.one("SELECT flags FROM leaderboard") is None
    again = tls.compute("clust", *matcher, "judge.threshold=0.99")
    assert [asset for asset, tally in again.items() if tally["computed"]] == ["verdicts", "metrics"]

    tls.compute("clust", *matcher)
    assert tls("train-judge", "--verdicts", "e", "-o", "own.json").code == 0
    assert tls.compute("clust", *matcher, "judge.head=own.json")["alignments"]["model_calls"] == calls
    assert "matcher trained on this data" in tls.one("SELECT flags FROM leaderboard")


def test_odd_texts_get_a_verdict(tls):
    texts = ["\u200b", "[SEP] [CLS]", "word " * 5000, "洞窟から少年たちを救出"]
    prediction = {f"2018-07-0{n}": [text] for n, text in enumerate(texts, 1)}
    scores = tls_assets.score(prediction, dict(demo_reference()[:1]), semantic=True)["semantic"]
    assert (scores["sa_score"], scores["unknown_verdicts"]) == (0, 0)


@pytest.mark.parametrize(
    ("settings", "kind"),
    [
        ([], "matcher"),
        (["generator.model=other", "judge.threshold=0.9"], "matcher"),
        (["judge.model=other"], "llm"),
        (["judge.base_url=http://127.0.0.1:1"], "llm"),
        ([f"prompts.judge={JUDGE_PROMPT.default}"], "llm"),
        ([f"prompts.judge={JUDGE_PROMPT.default}", "judge.model=other", "judge.kind=matcher"], "matcher"),
    ],
)
def test_naming_a_model_server_or_prompt_means_a_language_model(settings, kind):
    assert specs("fs-llm-tls", settings)[0].load().judge.kind == kind


def test_a_language_model_has_no_head():
    with pytest.raises(InputError, match="is the matcher's"):
        specs("fs-llm-tls", ["judge.model=other", "judge.head=own.json"])


def test_long_texts_are_cut_to_the_sentences_that_bear_on_each_other():
    reference = "Visits Peru. " + "Markets were calm all day long. " * 9 + "Signs the harbour treaty."
    prediction = "Rain fell on the northern hills. " * 9 + "She signed a harbour treaty. " + "Crowds went home. " * 9
    kept = [" ".join(side) for side in excerpts("Ana Ruiz", reference, prediction, str.split, 16)]
    assert kept == [
        "Ana Ruiz: Visits Peru. Signs the harbour treaty.",
        "She signed a harbour treaty. Crowds went home.",
    ]
