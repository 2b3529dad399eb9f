"""Checks the table that a strategy returns against its stage's schema, and fills in the columns that it left out."""

import polars as pl

from tls_assets.errors import InputError

_NEEDED = {
    "snippets": ("article_id", "published", "date", "text"),
    "embeddings": ("snippet_id",),
    "examples": ("features", "label"),
    "clusters": ("date", "snippet_ids"),
    "milestones": ("cluster_id", "date", "sentences", "snippet_ids"),
    "timelines": ("date", "text"),
}
_ROW = pl.int_range(pl.len())
_DERIVED = {
    "snippets": {"snippet_id": _ROW, "origin": pl.lit("generated"), "mentions": pl.lit([], pl.List(pl.String))},
    "examples": {"weight": pl.lit(1.0)},
    "clusters": {"cluster_id": _ROW, "size": pl.col("snippet_ids").list.len()},
    "milestones": {"text": pl.col("sentences").list.join(" "), "origin": pl.lit("generated")},
    "timelines": {"position": _ROW.over("date"), "selected_by": pl.lit("rank")},
}


def conformed(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """Gives a frame the schema's columns, order and types. A column that the frame lacks is NULL."""
    if frame.schema == schema:
        return frame
    missing = {name: None for name in schema if name not in frame.columns}
    return frame.with_columns(**missing).select(schema.names()).cast(schema)


def stage_table(frame: object, asset: str, schema: pl.Schema) -> pl.DataFrame:
    """Checks what a strategy returned, and adds the columns that follow from those that it gave."""
    if not isinstance(frame, pl.DataFrame):
        raise InputError(f"should return a Polars frame, not {type(frame).__name__}")
    if frame.schema == schema:
        return frame
    if frame.is_empty():
        return pl.DataFrame(schema=schema)
    if asset == "timelines" and "sentences" in frame.columns:
        # Rows of `milestones`: each of their sentences becomes a row of the timeline.
        frame = frame.with_columns(text="sentences").explode("text").sort("date", maintain_order=True)
    if missing := [name for name in _NEEDED.get(asset, ()) if name not in frame.columns]:
        raise InputError(f"returned no column {missing[0]!r}. {asset} needs {', '.join(_NEEDED[asset])}")
    derived = {name: value for name, value in _DERIVED.get(asset, {}).items() if name not in frame.columns}
    try:
        return conformed(frame.with_columns(**derived), schema)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"returned a column of the wrong type: {str(error).splitlines()[0]}") from None
