"""A steady refresh: when a topic's articles change, the timeline that it had becomes an input of the next one."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from tls_assets.pipeline.citations import timeline_sources
from tls_assets.pipeline.graph import Held
from tls_assets.pipeline.registry import Partition
from tls_assets.warehouse.ledger import StageLedger
from tls_assets.warehouse.results import Results
from tls_assets.warehouse.topics import StoredTopic
from tls_assets.warehouse.workspace import Workspace


def _marker(workspace: Workspace, partition: Partition) -> Path:
    return workspace.root / "experiments" / f"{partition.id}.steady"


def set_steady(workspace: Workspace, partitions: Sequence[Partition], steady: bool | None) -> None:
    """The choice lasts, so that the sensor's refreshes are steady too. None leaves it as it is."""
    for partition in partitions:
        if steady:
            workspace.keep_json(_marker(workspace, partition), str(partition))
        elif steady is not None:
            workspace.spares.discard(_marker(workspace, partition))


def held_timelines(
    workspace: Workspace, partition: Partition, topics: Mapping[str, StoredTopic], results: Results
) -> Held:
    held: dict[tuple[str, int | None], str] = {}
    if not _marker(workspace, partition).exists():
        return held
    for topic, rows in StageLedger(workspace, "timelines", partition.spec.name, partition.dataset).current().items():
        for row in rows:
            behind = {each["asset"]: each["content"] for each in row["behind"]}
            if topic in topics and behind.get("corpus", topics[topic].corpus) != topics[topic].corpus:
                tables = {
                    asset: results.read(asset, behind[asset]) for asset in ("snippets", "milestones", "timelines")
                }
                held[topic, row["reference"]] = results.put("held", _with_sources(tables))
            elif "held" in behind:
                held[topic, row["reference"]] = behind["held"]
    return held


def _with_sources(tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    sources = timeline_sources(tables).group_by("date", "position").agg(sources=pl.struct("article_id", text="snippet"))
    return tables["timelines"].join(sources, on=["date", "position"], how="left", maintain_order="left")
