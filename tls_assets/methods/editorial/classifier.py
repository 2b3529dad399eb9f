"""Estimates the chance that a sentence is a publishable entry of a day. It learns from model-labelled sentences.

An entry must pass each question of the rubric in turn, so each question has a logistic regression, and their chances
multiply. A last regression tells milestones from minor events.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tls_assets.methods.common.collection import list_matrix
from tls_assets.methods.editorial.folds import FOLDS, MARK_LENGTH, LinearModel, Member, unseen_weights

FAULTS = ("not an event", "off-topic", "wrong date", "needs context")
MINOR, MILESTONE, UNRANKED = "minor", "milestone", "publishable"
"""The labels of publishable sentences. Some were labelled without asking which of the first two they are."""
_SCALE = 100
"""Weights are stored as whole hundredths."""
_STRENGTH, _FEWEST_STORIES, _FEWEST_SENTENCES = 0.12, 3, 5
_WORD_SCALE = 0.5
"""A word counts this much beside another feature, since a sentence's dozens of words would drown the rest."""


@dataclass(frozen=True)
class Labelled:
    """A training sentence: its story, its `sentence_key`, its features and its label."""

    story: str
    key: str
    features: list[str]
    label: str


class EntryClassifier:
    """Judges the sentences of the story that has these marks."""

    def __init__(self, model: LinearModel, marks: Iterable[str]) -> None:
        self._columns = {name: n for n, name in enumerate(model["features"])}
        self._weights = unseen_weights(model, marks) / _SCALE

    def chances(self, features: list[str]) -> tuple[float, float]:
        """Gives a sentence's chance of being publishable, and its chance of then telling a milestone."""
        known = [*sorted(map(self._columns.__getitem__, self._columns.keys() & features)), -1]
        odds = self._weights.take(known, axis=0).sum(axis=0).tolist()
        *passing, milestone = (1 / (1 + math.exp(-each)) for each in odds)
        return math.prod(passing), milestone


def train_classifier(labelled: Sequence[Labelled]) -> LinearModel:
    """Fits the regressions once for each fold of the stories, leaving that fold out."""
    from sklearn.linear_model import LogisticRegression

    stories = defaultdict(list)
    for each in labelled:
        for name in set(each.features):
            stories[name].append(each.story)
    # A word of only one or two stories would teach their subject.
    names = sorted(
        name
        for name, found in stories.items()
        if len(set(found)) >= _FEWEST_STORIES and len(found) >= _FEWEST_SENTENCES
    )
    scale = np.array([_WORD_SCALE if name.startswith("word=") else 1 for name in names])
    columns = {name: n for n, name in enumerate(names)}
    known = [sorted({columns[name] for name in each.features if name in columns}) for each in labelled]
    held = list_matrix(np.concatenate(known, dtype=np.int32), np.array([*map(len, known)]), len(names), np.float64)
    matrix = (held * scale).tocsr()
    labels = np.array([each.label for each in labelled])
    folds = np.unique([each.story for each in labelled], return_inverse=True)[1] % FOLDS
    members = []
    for fold in range(FOLDS):
        rows, weights = folds != fold, []
        for fault in (*FAULTS, MINOR):
            model = LogisticRegression(C=_STRENGTH, solver="liblinear").fit(matrix[rows], labels[rows] != fault)
            weights.append((np.append(model.coef_[0] * scale, model.intercept_) * _SCALE).round().astype(int).tolist())
            rows &= (labels != fault) & ((labels != UNRANKED) | (fault != FAULTS[-1]))
        left_out = sorted({each.key[:MARK_LENGTH] for each, own in zip(labelled, folds, strict=True) if own == fold})
        members.append(Member(weights=weights, left_out=" ".join(left_out)))
    return LinearModel(features=names, members=members)
