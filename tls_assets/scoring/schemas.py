"""The tables that the scoring stages store."""

import polars as pl

ALIGNMENTS = pl.Schema(
    {
        "pair": pl.String(),
        "reference_index": pl.Int32(),
        "predicted_index": pl.Int32(),
        "reference_date": pl.Date(),
        "predicted_date": pl.Date(),
        "reference_text": pl.String(),
        "predicted_text": pl.String(),
        "cosine": pl.Float64(),
        "probability": pl.Float64(),
        "text_probability": pl.Float64(),
    }
)
TRACES = pl.Schema(
    {
        "pair": pl.String(),
        "reference_date": pl.Date(),
        "among": pl.String(),
        "text": pl.String(),
        "probability": pl.Float64(),
        "stage": pl.String(),
        "article_id": pl.String(),
        "published": pl.Date(),
        "sentence": pl.Int32(),
        "source": pl.String(),
    }
)
METRICS = pl.Schema({"metric": pl.String(), "value": pl.Float64(), "signature": pl.String()})
