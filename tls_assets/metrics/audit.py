"""How well a score tells same from different events, against labels."""

import logging
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tls_assets.corpus.decoding import json_lines, read_text
from tls_assets.corpus.tables import Columns, read_table
from tls_assets.errors import InputError, closest
from tls_assets.metrics.rouge import prf

log = logging.getLogger(__name__)

NO_TOPIC = "news"

_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "1.0", "same"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "0.0", "different"), False
)
_COLUMNS = Columns(
    {
        "a": ("a", "predicted text", "prediction"),
        "b": ("b", "reference text", "reference"),
        "same": ("same", "label"),
        "topic": ("topic",),
    },
    optional=("topic",),
)


@dataclass(frozen=True)
class LabelledPair:
    topic: str
    prediction: str
    reference: str
    same: bool

    @property
    def texts(self) -> tuple[str, str, str]:
        """As a judge is asked about them."""
        return self.topic.replace("_", " ") or NO_TOPIC, self.reference, self.prediction


def parse_label(value: Any, place: str) -> bool:
    if (answer := _ANSWERS.get(str(value).strip().lower())) is None:
        raise InputError(f"{place}: `same` should be yes or no, not {value!r}")
    return answer


def read_pairs(path: Path) -> list[LabelledPair]:
    """JSON Lines or CSV. `a` is the predicted text, and `b` the reference's."""
    is_table = path.suffix.lower() in (".csv", ".tsv")
    rows = read_table(read_text(path), path, _COLUMNS) if is_table else json_lines(path)
    pairs, blank = [], 0
    for line, raw in rows:
        place = f"{path}, line {line}"
        row = {key.lower(): value for key, value in raw.items()} if isinstance(raw, dict) else {}
        if "same" not in row or not all(isinstance(row.get(side), str) and row[side].strip() for side in "ab"):
            raise InputError(f"{place}: a pair needs the texts `a` and `b`, and `same`")
        if row["same"] == "":
            blank += 1
            continue
        pairs.append(LabelledPair(str(row.get("topic") or ""), row["a"], row["b"], parse_label(row["same"], place)))
    if not pairs:
        raise InputError(f"{path}: holds no labelled pair")
    if blank:
        log.warning(f"{path}: {blank} pairs with no label skipped")
    return pairs


def of_topics(pairs: Sequence[LabelledPair], topics: Sequence[str], source: str) -> list[LabelledPair]:
    """All of them, where no topic is named."""
    known = {pair.topic for pair in pairs}
    if unknown := [topic for topic in topics if topic not in known]:
        raise InputError(f"{source}: no pair has the topic {unknown[0]!r}. {closest(unknown[0], known)}")
    return [pair for pair in pairs if not topics or pair.topic in topics]


def classification(same: np.ndarray, said: np.ndarray) -> dict[str, float]:
    hits = int((same & said).sum())
    scores = prf(hits, said.sum(), hits, same.sum())
    accuracy = float((same == said).mean())
    return {"accuracy": accuracy, "precision": scores["precision"], "recall": scores["recall"], "f1": scores["f_score"]}


def auc(same: np.ndarray, scores: np.ndarray) -> float | None:
    """None unless both kinds of pair are there."""
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(same, scores)) if 0 < same.sum() < len(same) else None


def best_threshold(same: np.ndarray, scores: np.ndarray) -> float:
    """The lowest of those with the best F1."""
    thresholds, positions = np.unique(scores, return_inverse=True)
    said, hits = (np.bincount(positions, weights)[::-1].cumsum()[::-1] for weights in (None, same))
    return float(thresholds[np.argmax(hits / (said + same.sum()))])


def held_out(same: np.ndarray, scores: np.ndarray, topics: Sequence[str]) -> dict[str, float] | None:
    """Each topic under the threshold that is best on the others. None with one topic."""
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
) -> dict[str, Any]:
    """Pairs without a verdict are counted, and left out for the judge and the baseline alike."""
    known = [n for n, probability in enumerate(probabilities) if probability is not None]
    same, topics = np.array([pairs[n].same for n in known], bool), [pairs[n].topic for n in known]
    scores, cosines = np.array([probabilities[n] for n in known], float), cosines[known]
    baseline = held_out(same, cosines, topics)
    return {
        **classification(same, scores >= threshold),
        "auc": auc(same, scores),
        "threshold": threshold,
        "pairs": len(pairs),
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
    """Cohen's. None when both always give the same one answer, where chance explains everything."""
    a, b = np.array(first, bool), np.array(second, bool)
    chance, whole = int(a.sum() * b.sum() + (~a).sum() * (~b).sum()), len(a) ** 2
    return (int((a == b).sum()) * len(a) - chance) / (whole - chance) if chance < whole else None


def correlation(first: Sequence[float], second: Sequence[float], *, ranks: bool = False) -> float | None:
    """Pearson's, or Spearman's. None when either side is constant."""
    from scipy.stats import pearsonr, spearmanr

    if len(set(first)) < 2 or len(set(second)) < 2:
        return None
    with warnings.catch_warnings(action="ignore"):
        return float((spearmanr if ranks else pearsonr)(np.array(first, float), np.array(second, float)).statistic)
