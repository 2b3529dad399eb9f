"""Timeline ROUGE (Martschat and Markert 2017) and Date-F1, equal to tilse with Perl ROUGE."""

import string
from collections.abc import Sequence
from datetime import date
from itertools import filterfalse
from typing import Any

import numpy as np

from tls_assets.metrics.overlap import Overlap, Summaries
from tls_assets.metrics.terms import Tokenizer, terms
from tls_assets.timeline import Timeline

VARIANTS = ("concat", "agreement", "align", "align+", "align+ m:1")
WINDOW_DAYS = 2

Pairs = tuple[np.ndarray, np.ndarray]
"""Indices of predicted dates, and of the reference dates that they are aligned with."""

# tilse drops a token that is `in` this string, which any run of neighbouring marks is.
_MARKS = string.punctuation
_IS_PUNCTUATION = {_MARKS[i:j] for i in range(len(_MARKS)) for j in range(i + 1, len(_MARKS) + 1)}.__contains__


def f_score(precision: float, recall: float, beta: float = 1) -> float:
    """Returns the harmonic mean of precision and recall, in which recall weighs `beta` times as much."""
    denominator = beta**2 * precision + recall
    return (1 + beta**2) * precision * recall / denominator if denominator else 0.0


def prf(precise: float, predicted: float, recalled: float, expected: float) -> dict[str, float]:
    """Returns precision (`precise / predicted`), recall (`recalled / expected`) and their F."""
    precision = float(precise / predicted) if predicted else 0.0
    recall = float(recalled / expected) if expected else 0.0
    return {"precision": precision, "recall": recall, "f_score": f_score(precision, recall)}


def signature(references: int, tokenizer: Tokenizer) -> str:
    """Returns the text that names all the settings behind a ROUGE score."""
    return f"rouge:1.5.5|as:tilse-0.2.1|tokenizer:{tokenizer}|stem:yes|stop:yes|references:{references}|version:1"


def timeline_rouge(prediction: Timeline, references: Sequence[Timeline], tokenizer: Tokenizer) -> dict[str, Any]:
    """Scores a timeline: every variant's ROUGE-1 and -2, Date-F1, and the windowed mean of "Beyond Moment"."""
    predicted, expected = sorted(prediction), sorted(set().union(*references))
    texts = [prediction[day] for day in predicted]
    reference_texts = [[reference.get(day, []) for day in expected] for reference in references]
    counted = Summaries(
        [terms(text, tokenizer) for text in texts],
        [[terms(text, tokenizer) for text in reference] for reference in reference_texts],
    )
    raw = Summaries([*map(_raw_tokens, texts)], [[*map(_raw_tokens, reference)] for reference in reference_texts])
    gap = np.abs(_ordinals(predicted)[:, None] - _ordinals(expected)[None, :])
    weight = 1 / (gap + 1)
    alignments = _alignments(gap, 1 - weight, _f_matrix(raw.by_date(1)))

    scores: dict[str, Any] = {variant: {} for variant in (*VARIANTS, "window")}
    for n in (1, 2):
        whole, dated = counted.concatenated(n), counted.by_date(n)
        hits = whole.hits.sum()
        scores["concat"][f"rouge_{n}"] = prf(hits, whole.predicted.sum(), hits, whole.reference.sum())
        credit = weight * dated.hits
        for variant, (for_precision, for_recall) in alignments.items():
            scores[variant][f"rouge_{n}"] = prf(
                credit[for_precision].sum(), dated.predicted.sum(), credit[for_recall].sum(), dated.reference.sum()
            )
        scores["window"][f"rouge_{n}"] = _window_mean(gap, dated)
    shared = int((gap == 0).sum())
    scores["date_f1"] = prf(shared, len(predicted), shared, len(expected))
    return scores


def _raw_tokens(sentences: list[str]) -> list[str]:
    return list(filterfalse(_IS_PUNCTUATION, " ".join(sentences).split()))


def _ordinals(days: list[date]) -> np.ndarray:
    return np.array([day.toordinal() for day in days], dtype=np.int64)


def _precision_recall(overlap: Overlap) -> tuple[np.ndarray, np.ndarray]:
    return overlap.hits / np.maximum(overlap.predicted, 1)[:, None], overlap.hits / np.maximum(overlap.reference, 1)


def _f_matrix(overlap: Overlap) -> np.ndarray:
    # Ties between alignments hang on the last bit, so the order of operations is tilse's.
    precision, recall = _precision_recall(overlap)
    return np.divide(2 * precision * recall, precision + recall, out=np.zeros_like(recall), where=overlap.hits > 0)


def _alignments(gap: np.ndarray, date_cost: np.ndarray, similarity: np.ndarray) -> dict[str, tuple[Pairs, Pairs]]:
    """Aligns the dates as each variant does, once for precision and once for recall."""
    same_day: Any = np.nonzero(gap == 0)
    if not gap.size:
        return dict.fromkeys(VARIANTS[1:], (same_day, same_day))
    cost = date_cost * (1 - similarity)
    rows, columns = np.arange(gap.shape[0]), np.arange(gap.shape[1])
    return {
        "agreement": (same_day, same_day),
        "align": _one_to_one(date_cost),
        "align+": _one_to_one(cost),
        "align+ m:1": ((rows, cost.argmin(axis=1)), (cost.argmin(axis=0), columns)),
    }


def _one_to_one(cost: np.ndarray) -> tuple[Pairs, Pairs]:
    """Pairs dates one to one at the least cost, once from each side as tilse does: equal optima can differ in score."""
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(cost), linear_sum_assignment(cost.T)[::-1]


def _window_mean(gap: np.ndarray, overlap: Overlap) -> dict[str, float]:
    """Averages ROUGE over the predicted dates within the window of a reference date, each against its nearest."""
    rows = np.flatnonzero((gap <= WINDOW_DAYS).any(axis=1))
    if not rows.size:
        return prf(0, 0, 0, 0)
    pairs = rows, gap[rows].argmin(axis=1)
    matrices = (*_precision_recall(overlap), _f_matrix(overlap))
    return {name: float(m[pairs].mean()) for name, m in zip(("precision", "recall", "f_score"), matrices, strict=True)}
