"""A day's sentences, chosen greedily for the F that its words' probabilities lead us to expect."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tls_assets.methods.cascade.words import Evidence, word_ids
from tls_assets.methods.common.collection import as_date
from tls_assets.text.trimming import trimmed

_CONSIDERED, _FOR_EACH_SENTENCE = 16, 5
_UNSEEN = 1.4
"""An entry is this many times as long as the words that we predict for it."""
_PHRASES = 0.7
_LEANS_ON_CONTEXT = re.compile(
    r"\W*(?:He|She|It|They|We|I|His|Her|Its|Their|Our|But|And|Or|So|Yet|This|That|These|Those|However|Meanwhile|Also|Both)\b"
    r"|The \w+ (?:came|comes|followed|follows)\b"
)
_NO_STATEMENT = re.compile(
    r"^\W*[a-z]|\?\W*$|[:,]$|https?://|www\.|\||©|\b(?:Photograph|Photo|Image|File photo):|^By [A-Zt]"
)
_FEWEST_WORDS, _MOST_WORDS = 5, 60


@dataclass(frozen=True)
class Candidate:
    row: int
    words: list[int]
    fitness: float


def choose(
    e: Evidence, day: int, rows: np.ndarray, chances: dict[int, float], k: int, spare: int
) -> tuple[list[int], float]:
    """The rows of the entry's k sentences and `spare` more, and the F expected of those k. `chances` is by column."""
    return choose_among(e, _candidates(e, day, roughly_ranked(e, rows, chances, k)[: considered(k)]), chances, k, spare)


def considered(k: int) -> int:
    return _CONSIDERED + _FOR_EACH_SENTENCE * k


def roughly_ranked(e: Evidence, rows: np.ndarray, chances: dict[int, float], k: int) -> np.ndarray:
    by_column = np.zeros(len(e.vocabulary))
    by_column[list(chances)] = list(chances.values())
    rough = (e.present[rows] @ by_column) / (e.lengths[rows] + _UNSEEN * by_column.sum() / k + 1e-9)
    return np.asarray(rows[np.argsort(-rough.round(9), kind="stable")])


def choose_among(
    e: Evidence, candidates: list[Candidate], chances: dict[int, float], k: int, spare: int
) -> tuple[list[int], float]:
    open_, length = list(candidates), _UNSEEN * sum(chances.values())
    chance = dict(zip(e.vocabulary[list(chances)].tolist(), chances.values(), strict=True))
    phrases = _phrase_chances(open_, chance)
    chosen: list[int] = []
    hits = size = expected = 0.0
    while open_ and len(chosen) < k + spare:
        gains = [
            each.fitness
            * (
                sum(chance.get(word, 0) for word in dict.fromkeys(each.words))
                + _PHRASES * sum(phrases.get(pair, 0) for pair in pairwise(each.words))
            )
            for each in open_
        ]
        part = length * (len(chosen) + 1) / k + 1e-9
        n = max(range(len(open_)), key=lambda n: round((hits + gains[n]) / (size + len(open_[n].words) + part), 9))
        taken = open_.pop(n)
        chosen.append(taken.row)
        hits, size = hits + gains[n], size + len(taken.words)
        expected = 2 * hits / (size + length + 1e-9) if len(chosen) <= k else expected
        chance |= dict.fromkeys(taken.words, 0.0)
        phrases |= dict.fromkeys(pairwise(taken.words), 0.0)
        told = set(taken.words)
        open_ = [each for each in open_ if len(told.intersection(each.words)) < 0.8 * len(set(each.words))]
    return chosen, expected


def _candidates(e: Evidence, day: int, rows: np.ndarray) -> list[Candidate]:
    found = []
    for row, (sentence, mentions) in zip(rows.tolist(), e.with_mentions(rows), strict=True):
        text = trimmed(sentence, as_date(day), as_date(e.published[row]))
        days = {mention for mention in mentions if len(mention) == 10}
        fitness = (
            (0.8 if _LEANS_ON_CONTEXT.match(text) else 1)
            * (0.85 if '"' in text or "“" in text else 1)
            * (0.85 if days and str(as_date(day)) not in days else 1)
            * (0.4 if _NO_STATEMENT.search(text) or not _FEWEST_WORDS <= len(text.split()) <= _MOST_WORDS else 1)
        )
        found.append(Candidate(row, word_ids(text), fitness))
    return found


def _phrase_chances(candidates: list[Candidate], chance: dict[int, float]) -> dict[tuple[int, int], float]:
    """Two words are likely to be neighbours in the entry if both are likely, and they mostly come together here."""
    alone = Counter(word for each in candidates for word in set(each.words))
    together = Counter(pair for each in candidates for pair in set(pairwise(each.words)))
    return {
        (a, b): min(chance.get(a, 0), chance.get(b, 0)) * (count - 0.5) / (min(alone[a], alone[b]) + 1)
        for (a, b), count in together.items()
    }
