"""The semantic-alignment metrics of "Beyond Moment", section 4.1. Scores are pure functions of stored verdicts."""

import sys
from collections.abc import Callable, Sequence
from datetime import date
from typing import Literal, NamedTuple, get_args

import numpy as np

from tls_assets.metrics.rouge import f_score
from tls_assets.text.cleaning import as_prose
from tls_assets.timeline import Timeline

Milestone = tuple[date, str]
Unit = Literal["date", "sentence"]
Matching = Literal["best", "bipartite"]


class Pair(NamedTuple):
    """A milestone of the reference beside a predicted one, with the judge's verdict and a person's label."""

    reference_index: int
    predicted_index: int
    reference_date: date
    predicted_date: date
    reference_text: str
    predicted_text: str
    cosine: float
    probability: float | None = None
    """The judge's probability that both tell the same event, or None where it gave no verdict."""
    text_probability: float | None = None
    """The probability from the two texts alone, before the matcher weighed their dates."""
    pair: str = ""
    """The id that labels refer to."""
    label: bool | None = None

    @property
    def days_apart(self) -> int:
        """The number of days between the two dates."""
        return abs((self.reference_date - self.predicted_date).days)

    def verdict(self, threshold: float) -> bool | None:
        """Says whether the judge takes both for the same event. None means that it gave no verdict."""
        return None if self.probability is None else self.probability >= threshold

    def approved(self, threshold: float) -> bool | None:
        """Says whether the pair counts as the same event: by its label if it has one, and else by the verdict."""
        return self.verdict(threshold) if self.label is None else self.label


def milestones(timeline: Timeline, unit: Unit) -> list[Milestone]:
    """Lists a timeline's milestones in order of date: one for each date's summary, or one for each sentence."""
    texts = [(day, [" ".join(timeline[day])] if unit == "date" else timeline[day]) for day in sorted(timeline)]
    return [(day, text.strip()) for day, summary in texts for text in summary if text.strip()]


def ranked_pairs(
    predicted: list[Milestone], expected: list[Milestone], encode: Callable[[list[str]], np.ndarray]
) -> list[list[Pair]]:
    """Pairs each reference milestone with every predicted one, highest cosine first. Ties go to the earlier date."""
    if not predicted or not expected:
        return []
    vectors = encode([as_prose(text) for _, text in expected + predicted]).astype(np.float64)
    # Rounded, so that equal texts tie exactly.
    cosine = (vectors[: len(expected)] @ vectors[len(expected) :].T).clip(0, 1).round(6)
    return [
        [
            Pair(j, i, expected[j][0], predicted[i][0], expected[j][1], predicted[i][1], float(cosine[j, i]))
            for i in np.argsort(-cosine[j], kind="stable").tolist()
        ]
        for j in range(len(expected))
    ]


def match(approved: Sequence[Pair], matching: Matching) -> list[Pair]:
    """Chooses the approved pairs that count: each reference milestone's most similar, or the best one-to-one set."""
    if matching == "best" or not approved:
        return list({pair.reference_index: pair for pair in sorted(approved, key=_weight)}.values())
    from scipy.optimize import linear_sum_assignment

    by_index = {(pair.reference_index, pair.predicted_index): pair for pair in approved}
    weights = np.zeros(np.max(list(by_index), axis=0) + 1)
    for index, pair in by_index.items():
        weights[index] = _weight(pair)
    chosen = zip(*linear_sum_assignment(weights, maximize=True), strict=True)
    return [by_index[index] for index in chosen if index in by_index]


def _weight(pair: Pair) -> float:
    """Weighs a pair by its cosine. The nearer date and then position break ties, so that a copy matches itself."""
    return pair.cosine + 1e-7 / (1 + pair.days_apart) + 1e-11 / (1 + abs(pair.reference_index - pair.predicted_index))


def matching_scores(matched: Sequence[Pair], predicted: int, expected: int, epsilon: int) -> dict[str, float | None]:
    """Computes the metrics of one matching. `predicted` and `expected` count milestones: the paper's M and K."""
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
    """Computes each pair's ROUGE-1 and ROUGE-2 F with rouge-score."""
    if not pairs:
        return []
    from absl.logging import get_absl_handler
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score.tokenizers import DefaultTokenizer

    # When Dagster sets up `logging`, rouge-score's logger closes its stream, which may be a notebook's or pytest's.
    get_absl_handler().python_handler.stream = sys.__stderr__
    # Left to choose its tokenizer, the scorer logs that it did, which sets up the root logger.
    scorer = RougeScorer(["rouge1", "rouge2"], tokenizer=DefaultTokenizer(use_stemmer=True))
    results = [scorer.score(pair.reference_text, pair.predicted_text) for pair in pairs]
    return [{n: float(result[f"rouge{n}"].fmeasure) for n in (1, 2)} for result in results]


def signed_scores(
    pairs: Sequence[Pair], predicted: int, expected: int, threshold: float, epsilon: int, main: Matching, signature: str
) -> list[tuple[str, float | None, str]]:
    """Lists each metric's name, value and signature under both matchings. The second has its name as a suffix."""
    approved = [pair for pair in pairs if pair.approved(threshold)]
    counts = {
        "candidate_pairs": len(pairs),
        "labelled_pairs": sum(pair.label is not None for pair in pairs),
        "overruled_verdicts": sum(pair.approved(threshold) != pair.verdict(threshold) for pair in pairs),
        "unknown_verdicts": sum(pair.approved(threshold) is None for pair in pairs),
    }
    rows: list[tuple[str, float | None, str]] = []
    for matching in get_args(Matching):
        scores = matching_scores(match(approved, matching), predicted, expected, epsilon)
        named = scores | counts if matching == main else {f"{name}_{matching}": v for name, v in scores.items()}
        rows += [(name, value, f"{signature}|matching:{matching}") for name, value in named.items()]
    return rows
