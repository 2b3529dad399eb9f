"""The table of stages. Each is a Dagster asset, a folder of stored results and a relation in DuckDB."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

from tls_assets.methods import tables
from tls_assets.scoring import schemas


@dataclass(frozen=True)
class Stage:
    """What holds of a stage in every experiment."""

    schema: pl.Schema
    group: Literal["method", "training", "evaluation"]
    per_task: bool = True
    """False where all tasks of a topic share one result."""
    section: str | None = None
    """The section of an experiment's file that chooses its strategy. The other stages are set up from those."""
    needs_reference: bool = False


STAGES = {
    "snippets": Stage(tables.SNIPPETS, "method", per_task=False, section="snippets"),
    "embeddings": Stage(tables.EMBEDDINGS, "method", per_task=False, section="embeddings"),
    "examples": Stage(tables.EXAMPLES, "training", needs_reference=True),
    "rankers": Stage(tables.RANKERS, "training", per_task=False),
    "clusters": Stage(tables.CLUSTERS, "method", section="clusters"),
    "milestones": Stage(tables.MILESTONES, "method", section="milestones"),
    "timelines": Stage(tables.TIMELINES, "method", section="selection"),
    "alignments": Stage(schemas.ALIGNMENTS, "evaluation", needs_reference=True),
    "verdicts": Stage(schemas.VERDICTS, "evaluation", needs_reference=True),
    "traces": Stage(schemas.TRACES, "evaluation", needs_reference=True),
    "metrics": Stage(schemas.METRICS, "evaluation", needs_reference=True),
}
"""Every stage by the name of its asset, in the order in which they are computed."""

SECTIONS = {asset: stage.section for asset, stage in STAGES.items() if stage.section}
"""The stages of a method, each with its section."""
