"""TRAN2013 (Tran et al. 2013), the baseline that learns to rank sentences."""

from datetime import date
from typing import Literal

import numpy as np
import polars as pl
from pydantic import Field

from tls_assets.corpus.dataset import as_timeline
from tls_assets.methods.classical.day_summaries import day_summaries
from tls_assets.methods.classical.summarizers import centrality, greedy, rouge_1
from tls_assets.methods.classical.tf_idf import AFTER_TERMS
from tls_assets.methods.common.collection import Collection, as_day
from tls_assets.methods.common.learning import examples_table
from tls_assets.methods.strategy import Given, Strategy, needs

_EXAMPLES_A_DAY = 150


class Tran2013(Strategy):
    """Takes each day's k best sentences, by a regression that predicts their ROUGE-1 against that day's reference."""

    strategy: Literal["regression"] = "regression"
    pool: int = Field(1, ge=1)
    """Milestones are made for this many times l dates."""

    needs = needs("snippets embeddings clusters rankers keywords window l k")
    follows = AFTER_TERMS

    def learner(self) -> str:
        return "sentences-regression"

    def examples(self, given: Given) -> pl.DataFrame:
        collection = Collection(given, "first")
        features, labels = [], []
        for when, expected in as_timeline(given["reference"]).items():
            day = as_day(when)
            rows = np.union1d(collection.mentioning(day), collection.published_between(day, day, 0))
            if len(eligible := np.flatnonzero(collection.has_keyword[rows])):
                sample = eligible[:: -(-len(eligible) // _EXAMPLES_A_DAY)]
                features.append(_features(collection, rows, day)[sample])
                labels += [rouge_1([text], expected) for text in collection.texts.gather(rows[sample])]
        return examples_table(self.learner(), np.concatenate(features) if features else np.zeros(0), labels)

    def run(self, given: Given) -> pl.DataFrame:
        collection = Collection(given, "first")

        def choose(rows: np.ndarray, when: date) -> list[int]:
            scores = given.predict(self.learner(), _features(collection, rows, as_day(when)))
            return greedy(collection.vectors[rows], collection.has_keyword[rows], given.sentences, lambda _: scores)

        return day_summaries(given, collection, self.pool, choose)


def _features(collection: Collection, rows: np.ndarray, day: int) -> np.ndarray:
    """Describes each of a day's sentences by its length, place, names, numbers, quotes, centrality and timing."""
    vectors, texts = collection.vectors[rows], collection.texts.gather(rows)
    length, weight, central = collection.counts[rows].sum(axis=1), vectors.sum(axis=1), centrality(vectors)
    return np.column_stack(
        [
            np.log1p(length),
            np.minimum(length, 100) / 100,
            1 / (2 + collection.position[rows]),
            np.log1p(texts.str.count_matches(r" [A-Z][a-z]").to_numpy()),
            texts.str.contains(r"\d").to_numpy(),
            texts.str.contains('["“]|``').to_numpy(),
            weight / np.maximum(length, 1),
            central / (central.max() or 1),
            np.isin(rows, collection.mentioning(day)),
            collection.published[rows] > day,
        ]
    )
