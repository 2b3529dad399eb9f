from datetime import date, timedelta
from itertools import chain

import numpy as np
import pytest
from messages import warns

from tls_assets.analysis.labels import SHEET
from tls_assets.metrics import semantic
from tls_assets.metrics.audit import best_threshold, classification, kappa, read_pairs
from tls_assets.metrics.judge import TextPair
from tls_assets.metrics.significance import compare, holm, pearson

DAY = date(2020, 1, 1)


def pair(j, i, cosine, probability, gap=0, texts=("oil spills", "oil spill")):
    return semantic.Pair(j, i, DAY, DAY + timedelta(gap), *texts, cosine, probability)


def test_scores_by_hand():
    pairs = [
        pair(0, 0, 0.9, 0.2),
        pair(0, 1, 0.8, 0.9),
        pair(1, 1, 0.7, 0.9, gap=3, texts=("oil leak", "oil spill")),
        pair(2, 0, 0.5, None),
    ]
    rows = {name: value for name, value, _ in semantic.signed_scores(pairs, 2, 4, 0.5, 2, "best", "s")}
    assert (rows["sa_score"], rows["ce"], rows["dace"], rows["unknown_verdicts"]) == (0.5, 2, 1, 1)
    assert rows["sa_date_f1"] == pytest.approx(2 * 0.5 * 0.25 / 0.75)
    assert (rows["sa_rouge1"], rows["sa_rouge1_all"]) == (0.75, 1.5 / 4)
    assert (rows["sta_rouge1"], rows["sta_rouge1_all"]) == (1, 1 / 4)
    assert rows["sa_score_bipartite"] == 0.25


def test_no_match_has_no_mean():
    scores = semantic.matching_scores([], 0, 3, 2)
    assert (scores["sa_score"], scores["sa_rouge1"], scores["sa_rouge1_all"]) == (0, None, 0)


@pytest.mark.parametrize("unit", ["date", "sentence"])
@pytest.mark.parametrize("matching", ["best", "bipartite"])
def test_a_copy_scores_one_even_with_repeated_text(unit, matching):
    own = semantic.milestones(
        {DAY: ["talks fail", "talks fail"], DAY + timedelta(5): ["talks fail", "talks fail"]}, unit
    )
    ranked = semantic.ranked_pairs(own, own, lambda texts: np.ones((len(texts), 1)))
    scores = semantic.matching_scores(semantic.match([*chain(*ranked)], matching), len(own), len(own), 2)
    assert scores["sa_score"] == scores["sa_date_f1"] == scores["sta_rouge2"] == 1


def test_significance():
    scores = np.random.default_rng(0).random((20, 2))
    tasks = [str(n) for n in range(20)]
    same = compare(scores, scores, tasks, 1000, 0)
    assert (same.p, same.low, same.high) == (1, 0, 0)
    better = compare(scores + 0.1, scores, tasks, 1000, 0)
    assert better.p < 0.01 and 0 < better.low < better.first - better.second < better.high
    assert better == compare(scores + 0.1, scores, tasks, 1000, 0)
    by_topic = compare(scores + 0.1, scores, [str(n % 4) for n in range(20)], 1000, 0)
    assert by_topic.p == by_topic.smallest_p == 2 / 16
    assert holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])


def test_agreement():
    assert kappa([True, True, False, False], [True, False, False, False]) == 0.5
    assert kappa([True], [True]) is None
    assert pearson([True, False, False], [0.9, 0.1, 0.1]) == pytest.approx(1)
    assert pearson([1, 1], [1, 2]) is None


def test_a_partly_filled_sheet_gives_its_labelled_pairs(tmp_path):
    rows = [
        ";".join(SHEET),
        *(f"p1;Ana_Ruiz;2020-01-01;Resigns.;2020-01-03;{end}" for end in ("Ruiz quits.;Yes", "Ruiz stays.;")),
    ]
    (tmp_path / "sheet.csv").write_text("\n".join(rows), encoding="utf-8-sig")
    with warns("1 pair with no label"):
        (only,) = read_pairs(tmp_path / "sheet.csv")
    assert (only.texts, only.same) == (TextPair("Ana Ruiz", "Resigns.", "Ruiz quits.", 2), True)


@pytest.mark.parametrize("seed", range(5))
def test_no_threshold_beats_the_best(seed):
    draw = np.random.default_rng(seed)
    scores = draw.random(60).round(1)
    same = draw.random(60) < scores
    best = classification(same, scores >= best_threshold(same, scores))["f1"]
    assert best == pytest.approx(max(classification(same, scores >= each)["f1"] for each in scores))
