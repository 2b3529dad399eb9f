"""Groups the sentences that tell one happening into an event. This is the method's one finder of repeats."""

from collections import defaultdict
from typing import Any

import numpy as np

from tls_assets.methods.common.collection import summing, unit_rows
from tls_assets.methods.editorial.candidates import Candidate
from tls_assets.methods.editorial.story import Story

# News of one event runs for days in changing words. Months later, only nearly the same words are the same event.
_DAYS_APART, _ENOUGH_ALIKE = [0, 1, 3, 7, 30], [0.17, 0.2, 0.28, 0.4, 0.6]
_IF_BOTH_DATED, _IF_BOTH_NEWS = 1.5, 2.4
"""The factors by which two sentences must be more alike, where there is a sign that they tell different events."""
_NEWS_DAYS, _SURELY = 3, 3


class Events:
    """A story's candidate sentences, grouped into events.

    `days` and `vectors` have an item for each event, and the other arrays have one for each candidate.
    """

    def __init__(self, story: Story, candidates: list[Candidate]) -> None:
        self.candidates = candidates
        self.rows = np.array([each.row for each in candidates])
        self.chances = np.array([each.chance for each in candidates])
        words = story.weighted(story.present[self.rows])
        self.lengths = np.diff(words.indptr)
        self.is_headline: np.ndarray = story.position[self.rows] < 0
        self.likeness: np.ndarray = (words @ words.T).toarray()
        """The cosine of each pair of candidates."""
        self.event = _clustered(self._sameness_of_sentences(story))
        members = defaultdict(list)
        for event, candidate in zip(self.event.tolist(), candidates, strict=True):
            members[event].append(candidate)
        self.days = np.array([_likeliest_day(members[event]) for event in range(len(members))])
        self.vectors: Any = unit_rows((summing(self.event, len(members)) * self.chances).tocsr() @ words)

    def sameness(self) -> np.ndarray:
        """Returns a matrix of how alike each two events are, by words and dates. Near 1, they may be one event."""
        return _sameness((self.vectors @ self.vectors.T).toarray(), np.abs(self.days[:, None] - self.days))

    def total(self, values: np.ndarray) -> np.ndarray:
        """Adds up a value of the candidates for each event."""
        return np.bincount(self.event, values, len(self.days))

    def highest(self, values: np.ndarray) -> np.ndarray:
        """Finds each event's highest value among those of its candidates."""
        found = np.full(len(self.days), -np.inf)
        np.maximum.at(found, self.event, values)
        return found

    def _sameness_of_sentences(self, story: Story) -> np.ndarray:
        days, names_day = np.array([(each.day, each.names_day) for each in self.candidates]).T
        gap, article, opens = np.abs(days[:, None] - days), story.article[self.rows], story.position[self.rows] < 1
        same = _sameness(self.likeness, gap)
        same[(gap > 0) & _both(names_day > 0)] /= _IF_BOTH_DATED
        # Two similar reports weeks apart are usually two events, such as two lost appeals.
        same[(gap > 7) & _both(opens & (story.published[self.rows] <= days + _NEWS_DAYS))] /= _IF_BOTH_NEWS
        # An article's headline and lead tell the same news, though in other words.
        same[(gap == 0) & (article[:, None] == article) & _both(opens)] += _SURELY / 2
        return same


def _sameness(likeness: np.ndarray, days_apart: np.ndarray) -> np.ndarray:
    enough = np.interp(np.arange(_DAYS_APART[-1] + 1), _DAYS_APART, _ENOUGH_ALIKE)
    return np.asarray(likeness / enough.take(days_apart, mode="clip"))


def _both(flags: np.ndarray) -> np.ndarray:
    return np.asarray(flags[:, None] & flags)


def _clustered(sameness: np.ndarray) -> np.ndarray:
    """Numbers the groups whose members have a mean sameness of at least 1, by average linkage."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if len(sameness) < 2:
        return np.zeros(len(sameness), int)
    distances = _SURELY - squareform(sameness, checks=False).clip(max=_SURELY).round(6)
    return np.asarray(fcluster(linkage(distances, "average"), _SURELY - 1, "distance") - 1)


def _likeliest_day(members: list[Candidate]) -> int:
    """Chooses an event's day by a weighted vote of its sentences, in which one that names its day counts most."""
    votes = dict.fromkeys(sorted(each.day for each in members), 0.0)
    for each in members:
        votes[each.day] += each.chance * (3 if each.names_day else 1)
        if not each.names_day and each.day - 1 in votes:
            votes[each.day - 1] += each.chance * 0.8
    return max(votes, key=lambda day: round(votes[day], 9))
