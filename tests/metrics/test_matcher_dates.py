"""How the default judge weighs the gap between two entries, on its real encoder."""

import json
from datetime import date, timedelta

import numpy as np
import pytest
from messages import warns
from scripted import demo_reference

import tls_assets
from tls_assets.metrics.matcher.dates import dated_candidates, prefer_timely
from tls_assets.metrics.semantic import Pair
from tls_assets.period import Period

DAY = date(2003, 7, 27)
WON, TOLD = "Ana Ruiz wins the national road race.", "Ruiz won the national road race on Sunday."


def sa_score(prediction, reference, **options):
    return tls_assets.score(prediction, reference, semantic=True, **options)["semantic"]["sa_score"]


@pytest.mark.parametrize(("days", "expected"), [(0, 1), (31, 1), (-31, 1), (45, 1), (365, 0), (-1500, 0)])
@pytest.mark.parametrize("text", [WON, TOLD])
def test_a_race_is_not_taken_for_that_of_another_year(text, days, expected):
    assert sa_score({DAY + timedelta(days): [text]}, {DAY: [WON]}) == expected


def test_a_preview_does_not_hide_the_rightly_dated_report():
    prediction = {DAY - timedelta(3): ["Ana Ruiz wins the national road race, say the forecasts."], DAY: [TOLD]}
    scores = tls_assets.score(prediction, {DAY: [WON]}, semantic=True)["semantic"]
    assert (scores["ce"], scores["dace"]) == (1, 1)


@pytest.mark.parametrize("seed", range(5))
def test_preferring_the_timely_entry_never_loses_an_event(seed):
    draw = np.random.default_rng(seed)
    pairs = [Pair(j, i, DAY, DAY, "", "", 0.5, draw.random() ** 3) for j in range(30) for i in range(5)]
    lowered = prefer_timely(pairs, draw.integers(-35, 36, len(pairs)).tolist(), 0.3)
    before, after = ([pair.reference_index for pair in own if pair.verdict(0.3)] for own in (pairs, lowered))
    assert set(before) == set(after) and len(after) < len(before)


def test_a_language_model_stays_blind_to_dates(server):
    settings = {"judge.base_url": server.url, "judge.model": "scripted"}
    assert sa_score({DAY + timedelta(1500): [TOLD]}, {DAY: [WON]}, settings=settings) == 1
    assert "200" not in json.dumps([body["messages"] for body in server.requests])


@pytest.mark.parametrize("days", [-30, 20, 31])
def test_a_shift_of_the_whole_timeline_changes_no_candidate_and_no_gap(days):
    def judged(shift):
        entries = [DAY + timedelta(n) for n in (-45, -25, 0, 9, 20, 60)]
        ranked = [
            [Pair(j, i, entries[j], entries[i] + timedelta(shift), "", "", 0.9 if i == j else 0.5) for i in order]
            for j, order in ((2, [2, 0, 5, 1, 3, 4]), (3, [3, 5, 0, 1, 2, 4]), (4, [0, 5, 1, 2, 3, 4]))
        ]
        return {(pair.reference_index, pair.predicted_index, gap) for pair, gap in dated_candidates(ranked, 2, {})}

    assert judged(days) >= judged(0) >= {(4, 4, 0), (2, 0, -45)}


def test_the_entry_of_the_same_day_is_always_a_candidate():
    reference = {DAY: ["Ruiz is sentenced to five years in prison."]}
    alike = {DAY - timedelta(n): [f"Ruiz could be sentenced to {n} years in prison."] for n in range(2, 9)}
    assert sa_score(alike | {DAY: ["Amid cheers outside, a judge jailed the cyclist for five years."]}, reference) == 1


def test_an_entry_dated_to_a_year_is_near_each_of_its_days():
    year = Period.parse("2003")
    ranked = [[Pair(0, 0, DAY, year.first, WON, TOLD, 0.9)]]
    assert [gap for _, gap in dated_candidates(ranked, 5, {year.first: year})] == [0]


def test_a_copy_with_every_event_denied_scores_nothing():
    reference = {DAY: ["Parliament approves a new tax on sugar."], DAY + timedelta(9): ["Ruiz resigns as mayor."]}
    denied = {DAY: ["Parliament does not approve a new tax on sugar."], DAY + timedelta(9): ["Ruiz does not resign."]}
    assert sa_score(denied, reference) == 0
    assert sa_score(dict(demo_reference()), dict(demo_reference())) == 1


def test_an_audit_weighs_dates_where_pairs_have_them(tls, tmp_path):
    rows = [f"{TOLD};{WON};{same};{day};27/07/2003" for same, day in (("yes", "01/08/2003"), ("no", "25/07/2004"))]
    (tmp_path / "dated.csv").write_text("\n".join(["a;b;same;Predicted date;Reference date", *rows]))
    (tmp_path / "undated.csv").write_text("\n".join(["a;b;same;x;y", *rows]))
    dated, undated = (tls("audit-judge", name, "--json").json for name in ("dated.csv", "undated.csv"))
    assert (dated["accuracy"], dated["dated"], undated["accuracy"], undated["dated"]) == (1, 2, 0.5, 0)

    (tmp_path / "half.jsonl").write_text(json.dumps({"a": TOLD, "b": WON, "same": True, "a_date": "2003-07-27"}))
    refused = tls("audit-judge", "half.jsonl")
    assert refused.code == 2 and "line 1: a pair needs both" in refused.err


def test_scoring_files_warns_of_a_timeline_much_longer_than_its_reference():
    with warns("much longer than its reference"):
        assert sa_score({DAY: [TOLD], DAY + timedelta(400): ["Rain falls."]}, {DAY: [WON]}) == 1
