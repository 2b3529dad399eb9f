"""Loads the shipped models, and picks for a story the weights that were trained without it.

The stories that gave labels are dealt into folds, and the package ships one member of each model for every fold,
trained without it. A story that gave labels is recognised by its sentences, under any name, and is scored by the member
that never saw it. Any other story is scored by the mean of all members.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from functools import cache
from pathlib import Path
from typing import TypedDict

import numpy as np
import polars as pl

WEIGHTS = Path(__file__).with_name("weights")
FOLDS = 6
MARK_LENGTH = 10
"""A sentence's mark is this many characters of its key."""


class Member(TypedDict):
    """The weights that were trained without one fold, and the marks of that fold's sentences."""

    weights: list[list[float]]
    left_out: str


class LinearModel(TypedDict):
    """A model as it is stored. Each member has a row of weights for each question, with the intercept last."""

    features: list[str]
    members: list[Member]


def sentence_key(sentence: str, published: date) -> str:
    """Hashes a sentence and its day, in the same way however the sentence was tokenised or decoded."""
    letters = re.sub("[^a-z0-9]", "", sentence.lower())
    return hashlib.sha256(f"{published} {letters}".encode()).hexdigest()[:16]


def story_marks(snippets: pl.DataFrame) -> set[str]:
    """Hashes the first sentence of each article, so that a story that the models were trained on can be recognised."""
    leads = snippets.filter(pl.col("sentence") == 0).select("text", "published")
    return {sentence_key(*lead)[:MARK_LENGTH] for lead in leads.iter_rows()}


@cache
def shipped(name: str) -> LinearModel:
    """Reads a model that ships with the package."""
    model: LinearModel = json.loads((WEIGHTS / f"{name}.json").read_bytes())
    return model


def unseen_weights(model: LinearModel, marks: Iterable[str]) -> np.ndarray:
    """Gives the weights, by feature and question, that were trained without the story that has these marks."""
    fold_of = {mark: n for n, member in enumerate(model["members"]) for mark in member["left_out"].split()}
    own = Counter(fold_of[mark] for mark in sorted(marks) if mark in fold_of)
    members = [model["members"][own.most_common(1)[0][0]]] if own else model["members"]
    return np.asarray(np.mean([member["weights"] for member in members], axis=0).T.copy())
