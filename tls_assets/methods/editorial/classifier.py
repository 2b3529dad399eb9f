"""Estimates the chance that a sentence is a publishable entry of a day. It learns from model-labelled sentences.

An entry must pass each question of the rubric in turn, so each question has a logistic regression, and their chances
multiply. A last regression tells milestones from minor events.
"""

import math
from collections.abc import Iterable

from tls_assets.methods.editorial.folds import LinearModel, unseen_weights

SCALE = 100
"""Weights are stored as whole hundredths."""


class EntryClassifier:
    """Judges the sentences of the story that has these marks."""

    def __init__(self, model: LinearModel, marks: Iterable[str]) -> None:
        self._columns = {name: n for n, name in enumerate(model["features"])}
        self._weights = unseen_weights(model, marks) / SCALE

    def chances(self, features: list[str]) -> tuple[float, float]:
        """Gives a sentence's chance of being publishable, and its chance of then telling a milestone."""
        known = [*sorted(map(self._columns.__getitem__, self._columns.keys() & features)), -1]
        odds = self._weights.take(known, axis=0).sum(axis=0).tolist()
        *passing, milestone = (1 / (1 + math.exp(-each)) for each in odds)
        return math.prod(passing), milestone
