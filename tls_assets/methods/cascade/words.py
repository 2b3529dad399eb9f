"""Sentences as the words that ROUGE counts, under ids that are the same in every topic."""

import zlib
from functools import cached_property
from typing import Any, Literal

import numpy as np
import polars as pl

from tls_assets.methods.common.collection import Collection, list_matrix, summing
from tls_assets.methods.common.pieces import Pieces
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import EMBEDDINGS, table
from tls_assets.metrics.terms import terms
from tls_assets.text.keywords import keyword_pattern

AFTER_WORDS = {"snippets": ("sentences",), "embeddings": ("words",)}
CAPITALISED, NUMBER, PAST_FORM = 1, 2, 4


def word_ids(text: str) -> list[int]:
    """Hashes, so that what was learned of a word in other topics can be looked up."""
    return [zlib.crc32(term.encode()) >> 1 for term in terms([text], "standard" if text.isascii() else "unicode")]


class Words(Strategy):
    strategy: Literal["words"] = "words"

    needs = needs("snippets")

    def run(self, given: Given) -> pl.DataFrame:
        import pyarrow as pa

        snippets = given["snippets"]
        if snippets.is_empty():
            return table([], EMBEDDINGS)
        pieces = Pieces(snippets["text"])
        distinct = pieces.distinct.to_pylist()
        ids = [word_ids(piece) for piece in distinct]
        shapes = [[_shape(piece)] * len(found) for piece, found in zip(distinct, ids, strict=True)]
        columns = {
            "vector": None,
            "dated_vector": None,
            "terms": pieces.by_sentence(pa.array(ids, pa.large_list(pa.int32()))),
            "shapes": pieces.by_sentence(pa.array(shapes, pa.large_list(pa.uint8()))),
        }
        return snippets.select("snippet_id", **columns).cast(EMBEDDINGS)


def _shape(piece: str) -> int:
    word = piece.strip("\"'“”‘’()[],.;:")
    return CAPITALISED * word[:1].isupper() | NUMBER * word[:1].isdigit() | PAST_FORM * word.endswith("ed")


class Evidence(Collection):
    """A task's sentences, with which words each holds and how much each article has to do with the story."""

    def __init__(self, given: Given) -> None:
        import pyarrow.compute as pc

        super().__init__(given)
        self.keywords = given.keywords
        self._worded = self._frame.select("text", "mentions").rechunk()
        held = given["embeddings"][self.offset : self.offset + len(self.texts)]
        flat = held["terms"].rechunk().to_arrow().flatten()
        vocabulary = flat.unique().sort()
        self.vocabulary: np.ndarray = vocabulary.to_numpy()
        self.lengths: np.ndarray = held["terms"].list.len().to_numpy().astype(np.int64)
        columns = pc.index_in(flat, vocabulary).to_numpy(zero_copy_only=False, writable=True)
        shapes = held["shapes"].rechunk().to_arrow().flatten().to_numpy()
        occurrences = np.bincount(columns)
        self.share_with_shape = {
            shape: np.bincount(columns[shapes & shape > 0], minlength=len(vocabulary)) / occurrences
            for shape in (CAPITALISED, NUMBER, PAST_FORM)
        }
        """Of each word's occurrences."""
        self.present = list_matrix(columns, self.lengths, len(vocabulary), np.float32)
        self.present.data[:] = 1

    def columns(self, text: str) -> np.ndarray:
        """A text's words in order, as columns of `present`. Words that no sentence holds are left out."""
        ids = np.array(word_ids(text), np.int64)
        at = np.searchsorted(self.vocabulary, ids).clip(max=len(self.vocabulary) - 1)
        return at[self.vocabulary[at] == ids] if len(self.vocabulary) else ids[:0]

    def with_mentions(self, rows: np.ndarray) -> list[tuple[str, list[str]]]:
        return self._worded[rows].rows()

    @cached_property
    def is_english(self) -> np.ndarray:
        """A sentence without a language is."""
        return self._frame["language"].fill_null("en").eq("en").to_numpy()

    @cached_property
    def month_mentions(self) -> dict[str, np.ndarray]:
        """The rows that name each month, such as "2010-04", without a day."""
        pairs = self._frame.select(row=pl.int_range(pl.len()), month="mentions").explode("month")
        by_month = pairs.filter(pl.col("month").str.len_bytes() == 7).group_by("month").agg("row")
        return {month: np.array(rows) for month, rows in by_month.iter_rows()}

    @cached_property
    def shares(self) -> np.ndarray:
        """For each word, the share of the articles that hold it."""
        return np.asarray(self.in_articles(np.arange(len(self.texts))).sum(axis=0) / len(self.article_published))

    @cached_property
    def names_story(self) -> np.ndarray:
        if not self.keywords:
            return np.ones(len(self.texts), bool)
        return self.texts.str.contains(keyword_pattern(self.keywords, endings=True)).to_numpy()

    @cached_property
    def density(self) -> np.ndarray:
        """For each article, the share of its sentences that name the story, discounted if they are few."""
        return np.bincount(self.article, self.names_story) / (np.diff(self.article_rows) + 2)

    @cached_property
    def opens_on_story(self) -> np.ndarray:
        return np.bincount(self.article, self.names_story & (self.position < 2)) > 0

    def in_articles(self, rows: np.ndarray) -> Any:
        """Articles by words: 1 where one of these rows of the article holds the word."""
        found = summing(self.article[rows], len(self.article_published)) @ self.present[rows]
        found.data[:] = 1
        return found
