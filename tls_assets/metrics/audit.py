"""Reads labelled pairs, and measures against them how well a judge tells the same event from another."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tls_assets.corpus.columns import Columns
from tls_assets.corpus.days import day_order, parse_day
from tls_assets.corpus.tables import read_table
from tls_assets.errors import InputError, closest
from tls_assets.metrics.judge import TextPair
from tls_assets.metrics.rouge import prf
from tls_assets.output import counted
from tls_assets.text.decoding import json_lines

log = logging.getLogger(__name__)

NO_TOPIC = "news"

Audit = dict[str, Any]
"""The figures that `tls audit-judge --json` prints."""

_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "1.0", "same"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "0.0", "different"), False
)
_DATES = ("a_date", "b_date")
_COLUMNS = Columns(
    {
        "a": ("a", "predicted text", "prediction"),
        "b": ("b", "reference text", "reference"),
        "same": ("same", "label"),
        "topic": ("topic",),
        "a_date": ("a date", "predicted date"),
        "b_date": ("b date", "reference date"),
    },
    optional=("topic", *_DATES),
)


@dataclass(frozen=True)
class LabelledPair:
    """Two texts with the answer to whether they tell the same event, and the days between them if they are dated."""

    topic: str
    prediction: str
    reference: str
    same: bool
    gap: int | None = None

    @property
    def texts(self) -> TextPair:
        """The pair as a judge is asked about it."""
        return TextPair(self.topic.replace("_", " ") or NO_TOPIC, self.reference, self.prediction, self.gap)


def parse_label(value: object, place: str) -> bool:
    """Reads a yes or a no, in any of the ways that people and spreadsheets write one."""
    if (answer := _ANSWERS.get(str(value).strip().lower())) is None:
        raise InputError(f"{place}: `same` should be yes or no, not {value!r}")
    return answer


def read_pairs(path: Path) -> list[LabelledPair]:
    """Reads labelled pairs from JSON Lines or CSV. `a` is the predicted text, and `b` the reference's."""
    if path.suffix.lower() in (".csv", ".tsv"):
        rows: list[tuple[str, Mapping[str, object]]] = [*read_table(path, _COLUMNS)]
    else:
        rows = [(f"{path}, line {line}", _under_our_names(record)) for line, record in json_lines(path)]
    # A spreadsheet saves dates in its own country's order, which any one of the file's dates may settle.
    day_first = day_order([str(row.get(name)) for _, row in rows for name in _DATES])
    pairs = []
    for place, row in rows:
        prediction, reference = (text.strip() if isinstance(text, str) else "" for text in map(row.get, "ab"))
        if "same" not in row or not prediction or not reference:
            raise InputError(f"{place}: a pair needs the texts `a` and `b`, and `same`")
        if row["same"] != "":
            days = [parse_day(row[name], place, day_first) for name in _DATES if row.get(name)]
            if len(days) == 1:
                raise InputError(f"{place}: a pair needs both `a_date` and `b_date`, or neither")
            gap = abs((days[0] - days[1]).days) if days else None
            same = parse_label(row["same"], place)
            pairs.append(LabelledPair(str(row.get("topic") or ""), prediction, reference, same, gap))
    if not pairs:
        raise InputError(f"{path}: holds no labelled pair")
    if blank := len(rows) - len(pairs):
        log.warning(f"{path}: {counted(blank, 'pair')} with no label skipped")
    return pairs


def _under_our_names(record: object) -> dict[str, object]:
    """Renames the fields of a JSON record as the columns of a table would be."""
    if not isinstance(record, dict):
        return {}
    values = list(record.values())
    return {name: values[found[0]] for name, found in _COLUMNS.candidates(list(record)).items() if found}


def of_topics(pairs: Sequence[LabelledPair], topics: Sequence[str], source: str) -> list[LabelledPair]:
    """Keeps the pairs of these topics, or all pairs if no topic is named."""
    known = {pair.topic for pair in pairs}
    if unknown := [topic for topic in topics if topic not in known]:
        raise InputError(f"{source}: no pair has the topic {unknown[0]!r}. {closest(unknown[0], known)}")
    return [pair for pair in pairs if not topics or pair.topic in topics]


def classification(same: np.ndarray, said: np.ndarray) -> dict[str, float]:
    """Computes the accuracy, precision, recall and F1 of the answers in `said`."""
    hits = int((same & said).sum())
    scores = prf(hits, said.sum(), hits, same.sum())
    accuracy = float((same == said).mean())
    return {"accuracy": accuracy, "precision": scores["precision"], "recall": scores["recall"], "f1": scores["f_score"]}


def auc(same: np.ndarray, scores: np.ndarray) -> float | None:
    """Computes the area under the ROC curve. It is None unless both kinds of pair are there."""
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(same, scores)) if 0 < same.sum() < len(same) else None


def best_threshold(same: np.ndarray, scores: np.ndarray) -> float:
    """Finds the lowest threshold that gives the best F1."""
    thresholds, positions = np.unique(scores, return_inverse=True)
    said, hits = (np.bincount(positions, weights)[::-1].cumsum()[::-1] for weights in (None, same))
    return float(thresholds[np.argmax(hits / (said + same.sum()))])


def held_out(same: np.ndarray, scores: np.ndarray, topics: Sequence[str]) -> dict[str, float] | None:
    """Classifies each topic's pairs by the threshold that is best on the other topics. It is None with one topic."""
    names = np.array(topics)
    if len(set(topics)) < 2:
        return None
    said = np.zeros(len(same), bool)
    for name in set(topics):
        own = names == name
        said[own] = scores[own] >= best_threshold(same[~own], scores[~own])
    return classification(same, said)


def audit(
    pairs: Sequence[LabelledPair], probabilities: Sequence[float | None], cosines: np.ndarray, threshold: float
) -> Audit:
    """Measures a judge's probabilities, and plain cosine, against labels. Pairs without a verdict are only counted."""
    known = [n for n, probability in enumerate(probabilities) if probability is not None]
    same, topics = np.array([pairs[n].same for n in known], bool), [pairs[n].topic for n in known]
    scores, cosines = np.array([probabilities[n] for n in known], float), cosines[known]
    baseline = held_out(same, cosines, topics)
    return {
        **classification(same, scores >= threshold),
        "auc": auc(same, scores),
        "threshold": threshold,
        "pairs": len(pairs),
        "dated": sum(pair.gap is not None for pair in pairs),
        "unknown": len(pairs) - len(known),
        "best_threshold": best_threshold(same, scores),
        "threshold_from_other_topics": held_out(same, scores, topics),
        "cosine": {
            **(baseline or classification(same, cosines >= best_threshold(same, cosines))),
            "auc": auc(same, cosines),
            "threshold_from": "other topics" if baseline else "these pairs",
        },
    }


def kappa(first: Sequence[bool], second: Sequence[bool]) -> float | None:
    """Computes Cohen's kappa. It is None when both always give the same one answer, which chance explains."""
    a, b = np.array(first, bool), np.array(second, bool)
    chance, whole = int(a.sum() * b.sum() + (~a).sum() * (~b).sum()), len(a) ** 2
    return (int((a == b).sum()) * len(a) - chance) / (whole - chance) if chance < whole else None
