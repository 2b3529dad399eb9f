"""The semantic-alignment metrics of "Beyond Moment", section 4.1. Scores are pure functions of stored verdicts."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from tls_assets.metrics.rouge import f_score
from tls_assets.text.cleaning import as_prose
from tls_assets.timeline import Timeline

Milestone = tuple[date, str]


class Pair(NamedTuple):
    reference_index: int
    predicted_index: int
    reference_date: date
    predicted_date: date
    reference_text: str
    predicted_text: str
    cosine: float
    probability: float | None = None

    @property
    def days_apart(self) -> int:
        return abs((self.reference_date - self.predicted_date).days)


def milestones(timeline: Timeline, unit: str) -> list[Milestone]:
    texts = [(day, [" ".join(timeline[day])] if unit == "date" else timeline[day]) for day in sorted(timeline)]
    return [(day, text.strip()) for day, summary in texts for text in summary if text.strip()]


def candidates(
    predicted: list[Milestone], expected: list[Milestone], encode: Callable[[list[str]], np.ndarray], count: int
) -> list[Pair]:
    """For each reference milestone, the predicted ones of highest cosine. Ties go to the earlier date."""
    if not predicted or not expected:
        return []
    vectors = encode([as_prose(text) for _, text in expected + predicted]).astype(np.float64)
    # Rounded, so that equal texts tie exactly.
    cosine = (vectors[: len(expected)] @ vectors[len(expected) :].T).clip(0, 1).round(6)
    return [
        Pair(j, i, expected[j][0], predicted[i][0], expected[j][1], predicted[i][1], float(cosine[j, i]))
        for j in range(len(expected))
        for i in np.argsort(-cosine[j], kind="stable")[:count].tolist()
    ]


def match(pairs: Sequence[Pair], threshold: float, matching: str) -> list[Pair]:
    approved = [pair for pair in pairs if pair.probability is not None and pair.probability >= threshold]
    if matching == "best":
        return list({pair.reference_index: pair for pair in sorted(approved, key=_weight)}.values())
    if not approved:
        return []
    from scipy.optimize import linear_sum_assignment

    by_index = {(pair.reference_index, pair.predicted_index): pair for pair in approved}
    weights = np.zeros(np.max(list(by_index), axis=0) + 1)
    for index, pair in by_index.items():
        weights[index] = _weight(pair)
    chosen = zip(*linear_sum_assignment(weights, maximize=True), strict=True)
    return [by_index[index] for index in chosen if index in by_index]


def _weight(pair: Pair) -> float:
    """The cosine. Below its precision, the nearer date and then position break ties, so that a copy matches itself."""
    return pair.cosine + 1e-7 / (1 + pair.days_apart) + 1e-11 / (1 + abs(pair.reference_index - pair.predicted_index))


def semantic_scores(matched: Sequence[Pair], predicted: int, expected: int, epsilon: int) -> dict[str, float | None]:
    """`predicted` and `expected` count the milestones of each side: the paper's M and K."""
    dated = [pair for pair in matched if pair.days_apart == 0]
    precision = len({pair.predicted_index for pair in dated}) / max(1, predicted)
    recall = len(dated) / max(1, expected)
    scores: dict[str, float | None] = {
        "sa_score": len(matched) / max(1, expected),
        "sa_date_f1": f_score(precision, recall),
        "sa_date_p": precision,
        "sa_date_r": recall,
        "ce": len(matched),
        "dace": len(dated),
    }
    overlaps = _rouge(matched)
    for n in (1, 2):
        for name, limit in (("sa", None), ("sta", epsilon)):
            values = [
                f[n] for pair, f in zip(matched, overlaps, strict=True) if limit is None or pair.days_apart <= limit
            ]
            scores[f"{name}_rouge{n}"] = sum(values) / len(values) if values else None
            scores[f"{name}_rouge{n}_all"] = sum(values) / max(1, expected)
    return scores


def _rouge(pairs: Sequence[Pair]) -> list[dict[int, float]]:
    if not pairs:
        return []
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score.tokenizers import DefaultTokenizer

    # Left to choose its tokenizer, the scorer logs that it did, which sets up the root logger.
    scorer = RougeScorer(["rouge1", "rouge2"], tokenizer=DefaultTokenizer(use_stemmer=True))
    results = [scorer.score(pair.reference_text, pair.predicted_text) for pair in pairs]
    return [{n: float(result[f"rouge{n}"].fmeasure) for n in (1, 2)} for result in results]


def signed_scores(
    pairs: Sequence[Pair], predicted: int, expected: int, threshold: float, epsilon: int, main: str, signature: str
) -> list[tuple[str, float | None, str]]:
    """Name, value and signature under both matchings. The one that isn't `main` has its name as a suffix."""
    rows: list[tuple[str, float | None, str]] = []
    for matching in ("best", "bipartite"):
        signed = f"{signature}|matching:{matching}"
        scores = semantic_scores(match(pairs, threshold, matching), predicted, expected, epsilon)
        rows += [(name if matching == main else f"{name}_{matching}", value, signed) for name, value in scores.items()]
        if matching == main:
            rows.append(("unknown_verdicts", sum(pair.probability is None for pair in pairs), signed))
    return rows
