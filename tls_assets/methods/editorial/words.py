"""The strategy `words`, which gives each sentence as the stemmed words that ROUGE counts."""

import zlib
from typing import Literal

import polars as pl

from tls_assets.methods.common.pieces import Pieces
from tls_assets.methods.conforming import conformed
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import EMBEDDINGS, table
from tls_assets.metrics.terms import terms


def stems(text: str) -> list[str]:
    """Lists the stems of a text's words, without the stop words."""
    return terms([text], "standard" if text.isascii() else "unicode")


def word_ids(text: str) -> list[int]:
    """Lists a number for each of a text's stems. It is a hash, so every story has the same numbers."""
    return [zlib.crc32(stem.encode()) >> 1 for stem in stems(text)]


def word_lists(texts: pl.Series) -> pl.Series:
    """Gives the `word_ids` of many texts at once."""
    import pyarrow as pa

    if texts.is_empty():
        return pl.Series(dtype=pl.List(pl.Int32))
    pieces = Pieces(texts)
    ids = [word_ids(piece) for piece in pieces.distinct.to_pylist()]
    return pieces.by_sentence(pa.array(ids, pa.large_list(pa.int32())))


class Words(Strategy):
    """Stores the numbers of each snippet's words, in place of an encoder's vector."""

    strategy: Literal["words"] = "words"

    version = 2
    needs = needs("snippets")

    def run(self, given: Given) -> pl.DataFrame:
        snippets = given["snippets"]
        if snippets.is_empty():
            return table([], EMBEDDINGS)
        return conformed(snippets.select("snippet_id", terms=word_lists(snippets["text"])), EMBEDDINGS)
