"""A story's sentences as a matrix of words, with how much each sentence and article has to do with the story."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from tls_assets.methods.common.collection import Collection, list_matrix, summing, unit_rows
from tls_assets.methods.editorial.words import word_ids
from tls_assets.methods.strategy import Given
from tls_assets.text.calendar import WEEKDAY_NAMES
from tls_assets.text.keywords import keyword_pattern


class Story(Collection):
    """Holds the sentences of a task's articles, and the words of each."""

    def __init__(self, given: Given) -> None:
        super().__init__(given)
        self.keywords = given.keywords
        self.vocabulary: np.ndarray = self._terms.explode().fill_null(0).unique().sort().to_numpy()
        self.present = self.word_matrix(self._terms)
        """Sentences by words: 1 where the sentence holds the word."""
        self.is_english: np.ndarray = self._frame["language"].fill_null("en").eq("en").to_numpy()
        self.is_title: np.ndarray = self._frame["sentence"].is_null().to_numpy()
        self.snippet_ids: np.ndarray = self._frame["snippet_id"].to_numpy()
        self._times = self._frame["mentions"].list.join(" ").fill_null("")

    def named_times(self, row: int) -> tuple[str, ...]:
        """Lists the days, months and years that a sentence names, such as "2010-04-20" and "2010-04"."""
        return tuple(self._times[row].split())

    def names_time(self, rows: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Says for each of these sentences whether it names the month or year that stands beside it in `times`."""
        pairs = pl.DataFrame({"named": self._frame["mentions"].gather(rows), "time": times})
        return pairs.select(pl.col("named").list.contains(pl.col("time"))).to_series().to_numpy()

    def word_matrix(self, lists: pl.Series) -> Any:
        """Turns lists of the story's word ids into rows like those of `present`."""
        import pyarrow as pa
        import pyarrow.compute as pc

        columns = pc.index_in(lists.rechunk().to_arrow().flatten(), pa.array(self.vocabulary)).fill_null(0)
        lengths = lists.list.len().to_numpy()
        matrix = list_matrix(columns.to_numpy().copy(), lengths, len(self.vocabulary), np.float32)
        matrix.data[:] = 1
        return matrix

    def weighted(self, matrix: Any) -> Any:
        """Scales rows of words to length 1, with the words that run through the whole story counting least."""
        scaled = matrix.tocsr().astype(np.float64)
        scaled.data *= self._weights[scaled.indices]
        return unit_rows(scaled)

    def share_of_articles(self, word: str) -> float:
        """Gives the share of the articles that hold a word, in any of its forms."""
        return max((self._share_by_id.get(n, 0.0) for n in word_ids(word)), default=0.0)

    @cached_property
    def _share_by_id(self) -> dict[int, float]:
        return dict(zip(self.vocabulary.tolist(), self.shares.tolist(), strict=True))

    @cached_property
    def _weights(self) -> np.ndarray:
        # Two events of one day share "on Monday", and are no more alike for that.
        is_day = np.isin(self.vocabulary, word_ids(" ".join([*WEEKDAY_NAMES, "yesterday today tonight"])))
        return np.asarray(np.log(1 + 1 / (self.shares + 0.05)) * (1 - 0.7 * self.shares**2) * np.where(is_day, 0.3, 1))

    @cached_property
    def shares(self) -> np.ndarray:
        """The share of the articles that hold each word."""
        return np.asarray(self.in_articles(np.arange(len(self.texts))).sum(axis=0) / len(self.article_published))

    @cached_property
    def typicality(self) -> np.ndarray:
        """How common each sentence's words are in the story, where 1 is an average sentence."""
        mean = (self.present @ self.shares) / (np.diff(self.present.indptr) + 3)
        return np.asarray(mean / max(mean.mean(), 1e-9))

    @cached_property
    def names_story(self) -> np.ndarray:
        """Whether each sentence holds a keyword. In a story without keywords, all count as if they did."""
        if not self.keywords:
            return np.ones(len(self.texts), bool)
        return self.texts.str.contains(keyword_pattern(self.keywords, endings=True)).to_numpy()

    @cached_property
    def density(self) -> np.ndarray:
        """The share of each article's sentences that name the story, discounted if they are few."""
        return np.bincount(self.article, self.names_story) / (np.diff(self.article_rows) + 2)

    @cached_property
    def relevance(self) -> np.ndarray:
        """Each article's `density`, as a multiple of the story's mean."""
        return np.asarray(self.density / max(self.density.mean(), 1e-9))

    @cached_property
    def opens_on_story(self) -> np.ndarray:
        """Whether each article names the story in its headline or its first two sentences."""
        return np.bincount(self.article, self.names_story & (self.position < 2)) > 0

    def in_articles(self, rows: np.ndarray) -> Any:
        """Returns an articles-by-words matrix, with 1 where one of these rows of the article holds the word."""
        found = summing(self.article[rows], len(self.article_published)) @ self.present[rows]
        found.data[:] = 1
        return found
