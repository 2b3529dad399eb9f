"""The text oracle, which reads the reference."""

from collections import Counter
from datetime import date
from typing import Literal

import numpy as np
import polars as pl

from tls_assets.corpus.dataset import as_timeline
from tls_assets.methods.classical.day_summaries import day_summaries
from tls_assets.methods.classical.summarizers import greedy, unigram_f
from tls_assets.methods.classical.tf_idf import AFTER_TERMS
from tls_assets.methods.common.collection import Collection
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.metrics.terms import terms


class TextOracle(Strategy):
    """Greedily chooses the sentences of highest ROUGE-1 F against the reference, which gives an upper bound."""

    strategy: Literal["oracle"] = "oracle"

    needs = needs("snippets embeddings clusters reference keywords window l k")
    follows = AFTER_TERMS

    def run(self, given: Given) -> pl.DataFrame:
        collection, reference = Collection(given), as_timeline(given["reference"])

        def choose(rows: np.ndarray, when: date) -> list[int]:
            # A day that the reference lacks is scored against its nearest, so that is the one to aim at.
            expected = Counter(terms(reference[min(reference, key=lambda day: abs(day - when))]))
            allowed = collection.has_keyword[rows]
            bags = [
                Counter(terms([text] if ok else []))
                for text, ok in zip(collection.texts.gather(rows), allowed, strict=True)
            ]

            def gain(chosen: list[int]) -> np.ndarray:
                summary = sum((bags[n] for n in chosen), Counter[str]())
                return np.array([unigram_f(summary + bag, expected) if bag else 0 for bag in bags])

            return greedy(collection.vectors[rows], allowed, given.sentences, gain)

        return day_summaries(given, collection, 1, choose)
