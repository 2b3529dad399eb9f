"""Ranks a story's events by how much they matter, and the sentences of each by how well they tell it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tls_assets.methods.editorial.folds import LinearModel, unseen_weights
from tls_assets.methods.editorial.grouping import Events
from tls_assets.methods.editorial.importance_features import Features

# All of these are in log odds.
_FOR_QUALITY, _FOR_LENGTH, _FOR_ANOTHER_DAY = 2.3, 0.6, 1.0
_FOR_OTHER_SENTENCES, _FOR_A_REPEAT, _FOR_A_TAKEN_DAY = 0.3, 0.45, 0.3
_FOR_A_HEADLINE, _FOR_A_MISSING_WORD, _FULL_HEADLINE = 0.5, 0.35, 7
_GOOD_ENOUGH = 0.9
"""The chance above which sentences count alike, so that the best told of them wins and not the safest."""
_FORGIVEN, _FORGIVEN_FROM = 0.8, 150
_SHORT_ENOUGH = 9
"""The number of words, without stop words, under which a sentence gains nothing by being shorter."""


class Ranked(NamedTuple):
    """An event with its score from 0 to 1, and the numbers of its candidates, the best first."""

    event: int
    score: float
    candidates: list[int]


def importance(features: Features, model: LinearModel, marks: Iterable[str]) -> np.ndarray:
    """Gives each candidate's log odds of telling a main event, by a model that never saw the story of these marks."""
    weights = unseen_weights(model, marks)[:, 0]
    return np.asarray(np.column_stack([features[name] for name in model["features"]]) @ weights[:-1] + weights[-1])


def rank_events(events: Events, odds: np.ndarray, count: int) -> list[Ranked]:
    """Ranks the best `count` events greedily. Each pick lowers the scores of similar events and those on its day."""
    is_late = np.array([each.day for each in events.candidates]) != events.days[events.event]
    quality, length = (events.chances / _GOOD_ENOUGH).clip(max=1), (events.lengths / _SHORT_ENOUGH).clip(min=1)
    merit = odds + _FOR_QUALITY * np.log(quality) - _FOR_LENGTH * np.log(length) - _FOR_ANOTHER_DAY * is_late
    # A headline such as "Owner arrested" is publishable, but its lead says who and why.
    terse = events.is_headline * (_FOR_A_HEADLINE + _FOR_A_MISSING_WORD * (_FULL_HEADLINE - events.lengths).clip(0))
    order = np.lexsort(((terse - merit).round(9), events.event))
    members = np.split(order, np.flatnonzero(np.diff(events.event[order])) + 1)
    best = events.highest(merit)
    worth = best + _FOR_OTHER_SENTENCES * (np.log(events.total(np.exp(merit))) - best)
    flaw = -_FOR_QUALITY * np.log(quality[[own[0] for own in members]])
    repeats, repeated, ranked = _FOR_A_REPEAT * events.sameness().clip(max=1.5) ** 2, np.zeros(len(worth)), []
    score = 1.0
    for place in range(min(count, len(worth))):
        # Further down, an event is there for a model or a person to reword, so a weak sentence matters less.
        left = (worth - repeated + flaw * _FORGIVEN * min(place / _FORGIVEN_FROM, 1)).round(9)
        event = int(left.argmax())
        score = min(score, round(float(1 / (1 + np.exp(-left[event]))), 6))
        ranked.append(Ranked(event, score, members[event].tolist()))
        repeated = np.maximum(repeated, repeats[event])
        worth[events.days == events.days[event]] -= _FOR_A_TAKEN_DAY
        worth[event] = -np.inf
    return ranked
