"""A task's sentences as arrays and sparse matrices, for the methods that use no language model."""

from collections import defaultdict
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Literal, SupportsInt, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from tls_assets.methods.strategy import Given

if TYPE_CHECKING:
    from scipy.sparse import sparray

Sparse: TypeAlias = "sparray"
"""A sparse matrix. SciPy is imported only where one is made, since it is slow to load."""

Mentions = Literal["all", "first"]
"""Which days a sentence mentions: all that it names or, as in news-tls, only its first date if that is a day."""

_EPOCH = date(1970, 1, 1).toordinal()
NO_ROWS = np.zeros(0, np.int64)


def as_date(day: SupportsInt) -> date:
    """Turns a day number, counted from 1970 as in Polars, into a date."""
    return date.fromordinal(int(day) + _EPOCH)


def as_day(when: date) -> int:
    """Turns a date into its day number, counted from 1970 as in Polars."""
    return when.toordinal() - _EPOCH


def unit_rows(matrix: Sparse) -> Sparse:
    """Scales each row of a CSR matrix to length 1, in place."""
    sizes = np.diff(matrix.indptr)
    lengths = np.sqrt(np.add.reduceat(matrix.data**2, matrix.indptr[:-1][sizes > 0]))
    matrix.data /= np.repeat(np.where(lengths > 0, lengths, 1), sizes[sizes > 0])
    return matrix


def row_sum(matrix: Sparse, rows: np.ndarray | list[int] | slice) -> np.ndarray:
    """Adds up some rows of a CSR matrix. On small matrices, SciPy's own indexing costs more than the sum."""
    chosen = np.zeros(matrix.shape[0])
    chosen[rows] = 1
    weights = matrix.data * np.repeat(chosen, np.diff(matrix.indptr))
    return np.bincount(matrix.indices, weights, matrix.shape[1])


def tf_idf(counts: Sparse, fitted_on: np.ndarray | None = None) -> Sparse:
    """Weights term counts by scikit-learn's default TF-IDF. Terms that the fitted rows lack get no weight."""
    fitted = counts if fitted_on is None else counts[fitted_on]
    frequency = np.bincount(fitted.indices, minlength=counts.shape[1])
    idf = np.where(frequency > 0, np.log((1 + fitted.shape[0]) / (1 + frequency)) + 1, 0)
    weighted = counts.copy()
    weighted.data *= idf[weighted.indices]
    return unit_rows(weighted)


def list_matrix(columns: np.ndarray, lengths: np.ndarray, width: int, kind: type) -> Sparse:
    """Counts the column numbers in each of several lists, given end to end, as a matrix. It reorders `columns`."""
    from scipy.sparse import csr_array, get_index_dtype

    # SciPy would widen the columns to match wider starts.
    starts = np.append(0, np.cumsum(lengths, dtype=np.int64)).astype(get_index_dtype(maxval=len(columns)))
    counts = csr_array((np.ones(len(columns), kind), columns, starts), shape=(len(lengths), width))
    counts.sum_duplicates()
    return counts


def summing(groups: np.ndarray, size: int) -> Sparse:
    """Makes the matrix that, multiplied from the left, adds up the rows of each group."""
    from scipy.sparse import csr_array

    at = (groups.astype(np.int32), np.arange(len(groups), dtype=np.int32))
    return csr_array((np.ones(len(groups)), at), shape=(size, len(groups)))


class Collection:
    """The sentences and titles of a task's articles, one row each, in order of publication. Days are day numbers."""

    def __init__(self, given: Given, mentions: Mentions = "all", *, whole: bool = False) -> None:
        """Takes the articles published in the task's window, or all if `whole` or if a user chose the window."""
        self.start, self.end = map(as_day, given.window)
        published = given["snippets"]["published"].to_physical().to_numpy()
        whole = whole or "all_articles" in given.inputs
        first, last = (0, len(published)) if whole else np.searchsorted(published, [self.start, self.end + 1]).tolist()
        self._frame = given["snippets"][first:last]
        self._terms = given["embeddings"]["terms"][first:last]
        self._keywords, self._mentions = given.keywords, mentions
        self.offset: int = first
        """The snippet id of the first row."""
        self.texts = self._frame["text"]
        self.published = published[first:last]
        self.article = self._frame["article_id"].rle_id().to_numpy().astype(np.int64)
        self.position = self._frame["sentence"].fill_null(-1).to_numpy()
        """Each row's place in its article. A title has -1, or 0 if there are only titles."""
        if (self.position < 0).all():
            self.position = self.position + 1
        self.body = np.flatnonzero(self.position >= 0)
        self.article_rows = np.append(np.flatnonzero(np.diff(self.article, prepend=-1)), len(self.article))
        """The first row of each article, followed by the number of rows."""
        self.article_published = self.published[self.article_rows[:-1]]

    def ids(self, rows: ArrayLike) -> list[int]:
        """Turns row numbers into snippet ids."""
        return list((np.asarray(rows, np.int64) + self.offset).tolist())

    def rows(self, ids: list[int]) -> np.ndarray:
        """Turns snippet ids into row numbers, and leaves out those of articles outside the window."""
        rows = np.array(ids, np.int64) - self.offset
        return rows[(rows >= 0) & (rows < len(self.texts))]

    @cached_property
    def has_keyword(self) -> np.ndarray:
        """Whether each row holds a keyword, even inside another word, as news-tls tests it."""
        if not self._keywords:
            return np.ones(len(self.texts), bool)
        texts = self.texts if "".join(self._keywords).isascii() else self.texts.str.to_lowercase()
        return texts.str.contains_any(list(self._keywords), ascii_case_insensitive=True).to_numpy()

    @cached_property
    def has_keyword_as_word(self) -> np.ndarray:
        """Whether each row holds a keyword as a word, with or without an ending such as -s or -ed."""
        if not self._keywords:
            return self.has_keyword
        pattern = rf"(?i)\b(?:{'|'.join(map(pl.escape_regex, self._keywords))})(?:s|es|ed|ing)?\b"
        return self.texts.str.contains(pattern).to_numpy()

    @cached_property
    def counts(self) -> Sparse:
        """The count of each term in each row."""
        columns = self._terms.rechunk().to_arrow().flatten().to_numpy(zero_copy_only=False, writable=True)
        return list_matrix(columns, self._terms.list.len().to_numpy(), columns.max(initial=0) + 1, np.float64)

    @cached_property
    def vectors(self) -> Sparse:
        """Each row's TF-IDF vector, of length 1. The weights are fitted without the titles."""
        return tf_idf(self.counts, self.body if 0 < len(self.body) < len(self.texts) else None)

    @cached_property
    def mentions(self) -> tuple[np.ndarray, np.ndarray]:
        """Every mention of a day, as one array of rows and one of days."""
        values = pl.col("mentions").list.head(1) if self._mentions == "first" else pl.col("mentions")
        pairs = self._frame.select(row=pl.int_range(pl.len()), value=values).explode("value")
        day = pl.col("value").str.to_date("%Y-%m-%d", strict=False).to_physical()
        days = pairs.filter(pl.col("value").str.len_bytes() == 10).select("row", day).drop_nulls()
        return days["row"].to_numpy(), days["value"].to_numpy()

    @cached_property
    def sentence_days(self) -> np.ndarray:
        """Each row's day as tilse gives it: the first day of its first date mention, or else its day of publication."""
        first = (pl.col("mentions").list.first() + "-01-01").str.head(10).str.to_date("%Y-%m-%d", strict=False)
        return self._frame.select(first.fill_null(pl.col("published")).to_physical()).to_series().to_numpy()

    @cached_property
    def _by_day(self) -> dict[int, list[int]]:
        by_day = defaultdict(list)
        for row, day in zip(*(array.tolist() for array in self.mentions), strict=True):
            by_day[day].append(row)
        return by_day

    def mentioning(self, day: int) -> np.ndarray:
        """Returns the rows that mention a day."""
        return np.array(self._by_day.get(day, ()), np.int64)

    def published_between(self, first: int, last: int, lead: int) -> np.ndarray:
        """Returns the first `lead` sentences of each article published on these days, or all if `lead` is 0."""
        return self.leads(np.arange(*np.searchsorted(self.published, [first, last + 1])), lead)

    def leads(self, rows: np.ndarray, lead: int) -> np.ndarray:
        """Keeps the rows that are among their article's first `lead` sentences, or all sentences if `lead` is 0."""
        return rows[(self.position[rows] >= 0) & (self.position[rows] < (lead or np.inf))]

    def of_articles(self, articles: np.ndarray) -> np.ndarray:
        """Returns all rows of these articles."""
        return np.concatenate([NO_ROWS, *(np.arange(self.article_rows[n], self.article_rows[n + 1]) for n in articles)])

    def titles(self, rows: np.ndarray) -> np.ndarray:
        """Returns the rows of the titles of the articles that these rows are in."""
        first = np.unique(self.article_rows[self.article[rows]])
        return first[self.position[first] < 0]
