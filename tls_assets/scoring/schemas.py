"""The tables that the scoring stages store."""

import polars as pl

JUDGE = "judge"
"""The judge's name where it stands among labellers."""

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
VERDICTS = pl.Schema(
    {
        **ALIGNMENTS,
        # The judge's answer under the threshold, a person's newest, and the one of the two that counts.
        "verdict": pl.Boolean(),
        "label": pl.Boolean(),
        "approved": pl.Boolean(),
        # Whether the scores count this pair as its reference milestone's match.
        "matched": pl.Boolean(),
        # The judge and the labellers who answered, and those by whose answers alone it would be the match.
        "answered_by": pl.List(pl.String),
        "matched_by": pl.List(pl.String),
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
