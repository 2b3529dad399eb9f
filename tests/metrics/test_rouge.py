import hashlib
import io
import json
import random
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from messages import warns

from tls_assets import InputError, score
from tls_assets.metrics.rouge import VARIANTS
from tls_assets.metrics.terms import irregular_forms, stop_words, terms
from tls_assets.tilse.data import timelines
from tls_assets.tilse.evaluation import dates, rouge

DAY = date(2020, 3, 1)
WORDS = [
    "oil",
    "spill",
    "beaches",
    "closed",
    "ministers",
    "agreement",
    "children",
    "gave",
    "rising",
    "prices",
    "the",
    "of",
    ",",
    "--",
]


def numbers(scores, variants=(*VARIANTS, "date_f1")):
    def walk(value):
        return [n for key in sorted(value) for n in walk(value[key])] if isinstance(value, dict) else [value]

    return walk({variant: scores[variant] for variant in variants})


def timeline(chance):
    days = chance.sample(range(30), chance.randint(1, 8))
    return {DAY + timedelta(day): ["storm damage " + " ".join(chance.choices(WORDS, k=6))] for day in days}


def test_equal_to_tilse_on_cases_of_our_own():
    """Their expected scores are those of tilse 0.2.1 with ROUGE-1.5.5."""
    assert_equal_to_tilse(Path(__file__).with_name("tilse-scores.jsonl"), 4)


@pytest.mark.filterwarnings("ignore")
def test_equal_to_tilse_with_perl_rouge(shared):
    assert_equal_to_tilse(shared / "golden" / "timeline-rouge.jsonl", 91)


def assert_equal_to_tilse(path, count):
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    assert len(cases) == count
    for case in cases:
        ours = score(dict(case["prediction"]), [dict(reference) for reference in case["references"]])
        # Where tilse fails on a variant, the case has no figure for it.
        expected = case["expected"]
        assert numbers(ours, expected) == pytest.approx(numbers(expected, expected), abs=1e-9, rel=0), case["name"]


def test_word_lists_are_those_of_tilse():
    def checksum(lines):
        return hashlib.sha256("".join(f"{line}\n" for line in sorted(lines)).encode()).hexdigest()[:16]

    assert checksum(stop_words()) == "6b547abd7dc531e2"
    assert checksum(f"{word} {base}" for word, base in irregular_forms().items()) == "6f0d68735d349bc1"


def test_terms():
    assert terms(["The parliament's environmental statements <b>gone", "denied 1,100"]) == [
        *("parliam", "environ", "statem", "deny", "1", "100")
    ]


@pytest.mark.parametrize("seed", range(25))
def test_bounds_copies_and_order(seed):
    chance = random.Random(seed)
    prediction, references = timeline(chance), [timeline(chance) for _ in range(chance.randint(1, 3))]
    scores = score(prediction, references)
    assert all(0 <= number <= 1 for number in numbers(scores, (*VARIANTS, "date_f1", "window")))
    assert set(numbers(score(prediction, [prediction]), (*VARIANTS, "date_f1", "window"))) == {1.0}
    backwards = [dict(reversed(each.items())) for each in (prediction, *references[::-1])]
    assert score(backwards[0], backwards[1:]) == scores


def test_a_shift_is_weighted_and_the_window_cuts_off():
    reference = {DAY: ["oil spill"]}
    for days, window in ((2, 1), (3, 0)):
        scores = score({DAY + timedelta(days): ["oil spill"]}, [reference])
        assert scores["align+ m:1"]["rouge_1"]["f_score"] == pytest.approx(1 / (days + 1))
        assert scores["window"]["rouge_1"]["f_score"] == window


def test_degenerate_input():
    reference = {DAY: ["oil spill"]}
    with warns("empty"):
        assert set(numbers(score({}, [reference]))) == {0}
    with warns("no word"):
        assert score({DAY: []}, [reference])["date_f1"]["f_score"] == 1
    assert score({datetime(2020, 3, 1, 9): ["oil spill"]}, [reference]) == score(reference, [reference])
    with pytest.raises(InputError, match="list of sentences"):
        score({DAY: "oil spill"}, [reference])
    with pytest.raises(InputError, match="reference is empty"):
        score(reference, [{}])


def test_other_scripts_need_the_unicode_tokenizer():
    text = {DAY: ["地震发生在凌晨", "Нефть разлилась"]}
    with warns("not to be English"):
        assert score(text, [text])["concat"]["rouge_1"]["f_score"] == 0
    seeing = score(text, [text], tokenizer="unicode")
    assert set(numbers(seeing)) == {1}
    assert "tokenizer:unicode" in seeing["signature"]


def test_a_tilse_script_moves_over():
    prediction = timelines.Timeline({DAY: ["oil spill reaches beaches"]})
    truth = timelines.GroundTruth([timelines.Timeline.from_file(io.StringIO("2020-03-02\noil spill\n" + "-" * 32))])
    evaluator = rouge.TimelineRougeEvaluator(measures=["rouge_1"])
    assert evaluator.evaluate_align_date_content_costs_many_to_one(prediction, truth) == {
        "rouge_1": {"precision": 0.25, "recall": 0.5, "f_score": pytest.approx(1 / 3)}
    }
    assert evaluator.evaluate_all(prediction, truth)["agreement"]["rouge_1"]["recall"] == 0
    assert truth.get_dates() == {date(2020, 3, 2)}


def test_tilse_dates_and_equality():
    own = timelines.Timeline({DAY: ["oil spill"], date(2020, 3, 5): ["well capped"]})
    assert own == timelines.Timeline.from_file(io.StringIO(str(own))) != timelines.Timeline({DAY: ["oil spill"]})
    assert timelines.Timeline({DAY: [" oil spill "]}) in {timelines.Timeline({DAY: ["oil spill"]})}
    truth = timelines.GroundTruth([timelines.Timeline({day: ["x"]}) for day in (DAY, date(2021, 1, 1), date.max)])
    assert dates.evaluate_dates(own, truth) == {"precision": 0.5, "recall": 1 / 3, "f_score": pytest.approx(0.4)}
    assert dates.evaluate_dates(timelines.Timeline({}), truth)["f_score"] == 0
