"""Counts the clipped n-gram matches between every predicted and every reference summary, in one sparse product."""

from itertools import chain, count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array


class Overlap(NamedTuple):
    """The counts from which ROUGE's precision and recall follow."""

    hits: np.ndarray
    """Predicted dates by reference dates: matches clipped for each reference, then added."""
    predicted: np.ndarray
    """The n-grams of each predicted date, times the number of references."""
    reference: np.ndarray


class Summaries:
    """Holds the tokens of each date of a prediction, and of each reference on all the references' dates."""

    def __init__(self, predicted: list[list[str]], references: list[list[list[str]]]) -> None:
        texts = [*predicted, *chain.from_iterable(references)]
        self._rows, self._columns, self._references = len(predicted), len(references[0]), len(references)
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        # A token's id is the position at which it was first seen.
        ids: dict[str, int] = {}
        self._tokens = np.fromiter(map(ids.setdefault, chain.from_iterable(texts), count()), np.int64, lengths.sum())
        self._text = np.repeat(np.arange(len(texts)), lengths)

    def by_date(self, n: int) -> Overlap:
        """Counts the n-grams that each predicted date shares with each date of the references."""
        return self._overlap(self._text, n, self._rows, self._columns)

    def concatenated(self, n: int) -> Overlap:
        """Counts the n-grams that the whole prediction shares with the whole references."""
        timeline = np.where(self._text < self._rows, 0, 1 + (self._text - self._rows) // max(1, self._columns))
        return self._overlap(timeline, n, 1, 1)

    def _overlap(self, text: np.ndarray, n: int, rows: int, columns: int) -> Overlap:
        grams, size = self._tokens, len(self._tokens) + 1
        if n == 2:
            within = text[1:] == text[:-1]
            grams = np.unique((grams[:-1] * size + grams[1:])[within], return_inverse=True)[1]
            text = text[1:][within]
        # min(a, b) is the size of {1..a} & {1..b}: numbering an n-gram's occurrences turns clipping into a product.
        keys = np.sort(text * size + grams)
        position = np.arange(len(keys))
        occurrence = position - np.maximum.accumulate(np.where(np.diff(keys, prepend=-1) != 0, position, 0))
        text, grams = np.divmod(keys, size)
        totals = np.bincount(grams, minlength=size)
        feature = (np.cumsum(totals) - totals)[grams] + occurrence

        split = np.searchsorted(text, rows)
        row, column = text[:split], (text[split:] - rows) % max(1, columns)
        left = csr_array((np.ones(len(row)), (row, feature[:split])), shape=(rows, size))
        right = csr_array((np.ones(len(column)), (feature[split:], column)), shape=(size, columns))
        predicted = np.bincount(row, minlength=rows) * self._references
        return Overlap((left @ right).toarray(), predicted, np.bincount(column, minlength=columns))
