"""The asset checks. Each reads a partition's current results, so it computes nothing. One that fails only warns."""

import logging
from collections.abc import Iterator
from typing import Any

import dagster as dg
import polars as pl

from tls_assets.defs.partitions import PARTITION_TAG, partition_for
from tls_assets.defs.resources import Pipeline, logged
from tls_assets.pipeline.computing import GROUNDED
from tls_assets.pipeline.graph import Graph, Node
from tls_assets.pipeline.status import stored_recipes
from tls_assets.stages import SECTIONS
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.ledger import StageLedger
from tls_assets.warehouse.results import Record, Results

log = logging.getLogger(__name__)

Context = dg.AssetCheckExecutionContext

_FALLBACK_LIMIT = 0.05
_UNGROUNDED_LIMIT = 0.05
_SCORE_TOLERANCE = 0.005
_WATCHED = ["ar1", "ar2", "date_f1", "sa_score", "sa_date_f1"]


class _Current:
    """One asset's current results: for the run's partition, or else for the one that was materialized last."""

    def __init__(self, context: Context, pipeline: Pipeline, asset: str) -> None:
        self._context, self.asset, self.workspace = context, asset, pipeline.open_workspace(context.instance)
        self.results = Results(self.workspace)
        if not (key := context.run.tags.get(PARTITION_TAG)):
            if not (last := context.instance.fetch_materializations(dg.AssetKey(asset), limit=1).records):
                raise dg.Failure(f"{asset} has not been materialized, so there is nothing to check")
            key = str(last[0].partition_key)
        self.partition = partition_for(self.workspace, key)
        self.ledger = StageLedger(self.workspace, asset, self.partition.spec.name, self.partition.dataset)
        rows = (row for rows in self.ledger.current().values() for row in rows if row["key"])
        self.records: dict[Node, Record] = {
            Node(asset, row["dataset"], row["topic"], row["reference"]): record
            for row in rows
            if (record := self.results.record(row["key"], quiet=True))
        }

    def total(self, count: str) -> int:
        return sum(record.counts.get(count, 0) for record in self.records.values())

    def result(self, problem: str | None, **figures: Any) -> dg.AssetCheckResult:
        """Returns a check's result, which has passed unless there is a problem to log."""
        if problem:
            with logged(self._context):
                log.warning(f"{self.asset}: {problem}")
        severity = dg.AssetCheckSeverity.WARN
        return dg.AssetCheckResult(
            asset_key=self.asset, passed=not problem, severity=severity, description=problem, metadata=figures
        )


def _selected(context: Context, pipeline: Pipeline) -> Iterator[_Current]:
    return (_Current(context, pipeline, key.asset_key.path[0]) for key in sorted(context.selected_asset_check_keys))


def _listed(items: list[str]) -> str:
    return "; ".join(items[:5]) + (f"; and {len(items) - 5} more" if len(items) > 5 else "")


@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec("not_empty", asset=asset, description="Every topic or task has rows.")
        for asset in SECTIONS
        if asset != "embeddings"
    ],
    can_subset=True,
)
def not_empty(context: Context, pipeline: Pipeline) -> Iterator[dg.AssetCheckResult]:
    """Checks that every topic or task has rows."""
    for current in _selected(context, pipeline):
        empty = [str(node) for node, record in current.records.items() if not record.rows]
        yield current.result(f"no rows in {_listed(empty)}" if empty else None, empty=len(empty))


@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec(
            "fallback_rate", asset=asset, description=f"Under {_FALLBACK_LIMIT:.0%} of replies fell back."
        )
        for asset in (*SECTIONS, "alignments", "traces")
        if asset != "embeddings"
    ],
    can_subset=True,
)
def fallback_rate(context: Context, pipeline: Pipeline) -> Iterator[dg.AssetCheckResult]:
    """Checks that few of the model's replies fell back."""
    for current in _selected(context, pipeline):
        fallbacks, questions = current.total("fallbacks"), current.total("questions")
        rate = fallbacks / max(1, questions)
        yield current.result(
            f"{fallbacks} of {questions} replies fell back" if rate >= _FALLBACK_LIMIT else None, rate=rate
        )


@dg.asset_check(asset="snippets", description="Snippets use their articles' words.")
def grounded(context: Context, pipeline: Pipeline) -> dg.AssetCheckResult:
    """Checks that few snippets stray from their articles."""
    current = _Current(context, pipeline, "snippets")
    ungrounded, rows = current.total("ungrounded"), sum(record.rows for record in current.records.values())
    problem = f"{ungrounded} of {rows} snippets have under {GROUNDED:.0%} of their words in their article"
    return current.result(problem if ungrounded > _UNGROUNDED_LIMIT * rows else None, ungrounded=ungrounded)


@dg.asset_check(asset="timelines", description="Every date lies in its task's window.")
def in_window(context: Context, pipeline: Pipeline) -> dg.AssetCheckResult:
    """Checks that no timeline has a date outside its task's window."""
    current, outside = _Current(context, pipeline, "timelines"), 0
    if recipes := stored_recipes(current.workspace, current.partition):
        graph = Graph(recipes, current.partition.dataset, Datasets(current.workspace).topics, current.results)
        for node in (node for topic in graph.topics() for node in graph.nodes("timelines", topic)):
            if record := current.records.get(node):
                days = current.results.read("timelines", record.content)["date"].unique()
                outside += int((~days.is_between(*graph.task(node)["window"])).sum())
    return current.result(f"{outside} dates lie outside their task's window" if outside else None, outside=outside)


@dg.asset_check(asset="metrics", description=f"No headline score moved by over {_SCORE_TOLERANCE} in this run.")
def scores_steady(context: Context, pipeline: Pipeline) -> dg.AssetCheckResult:
    """Compares the scores that this run entered with those that they replaced."""
    current, moved = _Current(context, pipeline, "metrics"), []
    rows = [row for entry in current.ledger.newest_first() for row in entry if row["run_id"] != context.run.run_id]
    before = {(row["topic"], row["reference"]): row["content"] for row in reversed(rows)}
    for node, record in current.records.items():
        earlier = before.get((node.topic, node.reference))
        if earlier and earlier != record.content and current.results.is_whole("metrics", earlier, quiet=True):
            old, new = (current.results.read("metrics", content) for content in (earlier, record.content))
            both = old.join(new, on="metric", suffix="_now", maintain_order="left").filter(
                pl.col("metric").is_in(_WATCHED), (pl.col("value") - pl.col("value_now")).abs() > _SCORE_TOLERANCE
            )
            for row in both.to_dicts():
                ruler = "" if row["signature"] == row["signature_now"] else " (under another signature)"
                moved.append(f"{row['metric']} of {node.topic} {row['value']:.3f} -> {row['value_now']:.3f}{ruler}")
    return current.result(f"scores moved: {_listed(moved)}" if moved else None, moved=len(moved))
