"""The tables that pass between stages. Every strategy of a stage returns the same columns."""

from collections.abc import Iterable
from typing import Any

import polars as pl

Row = dict[str, Any]
"""One row of a table below, by column name, as Polars gives it."""

_IDS = pl.List(pl.Int32)
_WHEN = {"date": pl.Date(), "precision": pl.String()}
"""The columns that hold a `Period`: its first day, and "day", "month" or "year". A NULL precision means a day."""

SNIPPETS = pl.Schema(
    {
        "snippet_id": pl.Int32(),
        "article_id": pl.String(),
        "published": pl.Date(),
        **_WHEN,
        "date_source": pl.String(),
        "text": pl.String(),
        "origin": pl.String(),
        "sentence": pl.Int32(),
        "source": pl.String(),
        "grounding": pl.Float32(),
        "who": pl.String(),
        "what": pl.String(),
        "mentions": pl.List(pl.String),
        "language": pl.String(),
    }
)
"""Dated statements: events that a model wrote, or the articles' own sentences and titles."""
EMBEDDINGS = pl.Schema(
    {
        "snippet_id": pl.Int32(),
        "vector": pl.List(pl.Float32),
        "dated_vector": pl.List(pl.Float32),
        "terms": _IDS,
        "shapes": pl.List(pl.UInt8),
    }
)
"""Each snippet as an encoder's vector, or as the ids of its terms. Only earlier releases filled `shapes`."""
EXAMPLES = pl.Schema(
    {
        "learner": pl.String(),
        "features": pl.List(pl.Float64),
        "label": pl.Float64(),
        "weight": pl.Float64(),
        "word": pl.Int32(),
        "story": pl.Int64(),
    }
)
"""What a task teaches a ranker: rows of features, each with a label from the task's reference."""
RANKERS = pl.Schema({"learner": pl.String(), "model": pl.String()})
"""Trained models, each as JSON of plain numbers."""
_FOR_REVIEW = {"confidences": pl.List(pl.Float64), "alternatives": pl.List(pl.String)}
"""What a method that judges its entries adds: each sentence's chance of being publishable, and its alternatives."""
CLUSTERS = pl.Schema(
    {
        "cluster_id": pl.Int32(),
        **_WHEN,
        "size": pl.Int32(),
        "score": pl.Float64(),
        "snippet_ids": _IDS,
        "sentences": pl.List(pl.String),
        "cited": _IDS,
        **_FOR_REVIEW,
    }
)
"""Groups of snippets. `cluster_id` is the rank, from 0. A strategy may propose `sentences`, and say what it `cited`."""
MILESTONES = pl.Schema(
    {
        "cluster_id": pl.Int32(),
        **_WHEN,
        "size": pl.Int32(),
        "text": pl.String(),
        "sentences": pl.List(pl.String),
        "origin": pl.String(),
        "snippet_ids": _IDS,
        "score": pl.Float64(),
        "merged_into": pl.Int32(),
        **_FOR_REVIEW,
    }
)
"""The sentences that tell each of the top clusters, and the snippets that they cite.

Only earlier releases filled `merged_into`.
"""
TIMELINES = pl.Schema(
    {
        **_WHEN,
        "position": pl.Int32(),
        "text": pl.String(),
        "cluster_id": pl.Int32(),
        "selected_by": pl.String(),
        "confidence": pl.Float64(),
        "doubtful": pl.Boolean(),
        "alternatives": pl.List(pl.String),
        "cites": _IDS,
    }
)
"""The chosen milestones, one sentence a row. `position` counts a date's sentences from 0."""


def table(rows: Iterable[Row], schema: pl.Schema) -> pl.DataFrame:
    """Makes a table with these columns. A column that a row leaves out is NULL."""
    return pl.DataFrame([[row.get(name) for name in schema] for row in rows], schema=schema, orient="row")


def snippets_table(rows: Iterable[Row]) -> pl.DataFrame:
    """Makes the `snippets` table. A `snippet_id` is its row's position, which later stages index by."""
    return table(rows, SNIPPETS).with_columns(snippet_id=pl.int_range(pl.len(), dtype=pl.Int32))


def clusters_table(ranked: Iterable[Row]) -> pl.DataFrame:
    """Makes the `clusters` table from rows that are in order of rank."""
    return table(ranked, CLUSTERS).with_columns(cluster_id=pl.int_range(pl.len(), dtype=pl.Int32))
