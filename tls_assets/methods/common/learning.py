"""Makes the examples that rankers learn from, and trains the rankers."""

import json
from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from tls_assets.errors import InputError
from tls_assets.methods.conforming import conformed
from tls_assets.methods.strategy import Strategy
from tls_assets.methods.tables import EXAMPLES, RANKERS, table


def examples_table(learner: str, features: np.ndarray, labels: ArrayLike) -> pl.DataFrame:
    """Makes the `examples` table from one task's rows of features and their labels."""
    if not len(features):
        return table([], EXAMPLES)
    frame = pl.DataFrame({"features": features.astype(float), "label": np.asarray(labels, float)})
    return conformed(frame.with_columns(learner=pl.lit(learner), weight=1.0), EXAMPLES)


def unit_columns(features: np.ndarray) -> np.ndarray:
    """Scales each feature to length 1 within its task, since counts grow with a collection."""
    lengths = np.linalg.norm(features, axis=0)
    return features / np.where(lengths > 0, lengths, 1)


def fit(examples: pl.DataFrame, strategies: Iterable[Strategy]) -> pl.DataFrame:
    """Trains each of the strategies' learners on its own examples, and returns the `rankers` table."""
    rows = []
    for strategy, learner in ((each, learner) for each in strategies for learner in each.learners()):
        own = examples.filter(pl.col("learner") == learner)
        if own["label"].n_unique() < 2:
            raise InputError(
                f'the other topics give too few examples to train {learner!r}. Set rankers.source = "shipped"'
            )
        features, labels = own["features"].list.to_array(len(own["features"][0])).to_numpy(), own["label"].to_numpy()
        rows.append({"learner": learner, "model": json.dumps(strategy.fit(learner, features, labels, own))})
    return table(rows, RANKERS)
