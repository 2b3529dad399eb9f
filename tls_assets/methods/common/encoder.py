"""Embeds snippets with a sentence encoder."""

from typing import Literal

import numpy as np
import polars as pl

from tls_assets.llm.settings import DEFAULT_ENCODER
from tls_assets.methods.conforming import conformed
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import EMBEDDINGS, table
from tls_assets.period import Period

AFTER_ENCODER = {"embeddings": ("encoder",)}


class Encoder(Strategy):
    """Turns each snippet into a vector of length 1 with a sentence-transformers model."""

    strategy: Literal["encoder"] = "encoder"
    model: str = DEFAULT_ENCODER
    dated: bool = False
    """Whether each text is also embedded with its date in front, as LLM-TLS does to find neighbours."""

    needs = needs("snippets")

    def encoder(self) -> str:
        return self.model

    def run(self, given: Given) -> pl.DataFrame:
        snippets = given["snippets"]
        if snippets.is_empty():
            return table([], EMBEDDINGS)
        rows = snippets.select("date", "precision", "text").iter_rows()
        dated = [f"{Period.of(day, precision).isoformat()}: {text}" for day, precision, text in rows]
        vector = pl.Series(given.encode(snippets["text"].to_list()))
        dated_vector = pl.Series(given.encode(dated)) if self.dated else None
        return conformed(snippets.select("snippet_id", vector=vector, dated_vector=dated_vector), EMBEDDINGS)


def dense(embeddings: pl.DataFrame, column: str = "vector") -> np.ndarray:
    """Returns an encoder's vectors as a matrix whose row numbers are snippet ids."""
    if embeddings.is_empty():
        return np.zeros((0, 1), np.float32)
    return embeddings[column].list.to_array(len(embeddings[column][0])).to_numpy()
