"""What the UI shows of a step: its table, what made it, and the way from a score back to the articles."""

from itertools import groupby
from textwrap import shorten
from typing import Any
from urllib.parse import urlencode

import dagster as dg
import polars as pl

from tls_assets.corpus.dataset import CORPUS
from tls_assets.defs import pages
from tls_assets.defs.resources import INPUTS_TAG
from tls_assets.files import digest
from tls_assets.metrics.averaging import HEADLINE, TITLES
from tls_assets.output import table_text
from tls_assets.pipeline.run import Run, Step
from tls_assets.report.pages import prose
from tls_assets.report.short_names import short_names
from tls_assets.report.stored import stored_timelines
from tls_assets.warehouse.catalogue import literal, records

Metadata = dict[str, Any]

DATA_VERSION_TAG = "dagster/data_version"

_ROWS, _CELL = 8, 300
_OWN = "experiment = $1 AND dataset = $2"
_LEADERBOARD = "SELECT *, experiment = $1 AS is_own FROM leaderboard WHERE dataset = $2 ORDER BY tasks DESC, ar1 DESC"
_TASK_SCORES = f"""
    SELECT * REPLACE (array_to_string(flags, '; ') AS flags) FROM task_scores WHERE {_OWN} ORDER BY topic, reference
"""
_TIMELINE = "timeline of"
_LINKED = {"timelines": "timelines and source sentences", "verdicts": "verdicts"}


def columns(schema: pl.Schema, *leading: str) -> dg.TableSchema:
    """Describes a relation's columns for the UI: the `leading` ones, and then those of its stored table."""
    named = [(name, "Int32" if name == "reference" else "String") for name in leading]
    return dg.TableSchema(
        [dg.TableColumn(name, kind) for name, kind in [*named, *((n, str(t)) for n, t in schema.items())]]
    )


def _preview(frame: pl.DataFrame) -> dg.MetadataValue:
    shown = frame.head(_ROWS).select(name for name, kind in frame.schema.items() if not kind.is_nested())
    rows = [
        [
            shorten(prose(value[: 2 * _CELL]), _CELL, placeholder=" …") if isinstance(value, str) else value
            for value in row
        ]
        for row in shown.rows()
    ]
    return dg.MetadataValue.md(table_text(shown.columns, rows, "markdown"))


def of_import(run: Run, asset: str) -> dg.MaterializeResult:
    """Describes `corpus`, `tasks` or `reference_timelines` as a run has read it."""
    topics, metadata = [run.dataset[topic] for topic in run.topics], Metadata()
    contents: dict[str, list[Any]] = {
        "corpus": [topic.corpus for topic in topics],
        "tasks": [task for topic in topics for task in topic.tasks.values()],
        "reference_timelines": [content for topic in topics for content in topic.references.values()],
    }
    if asset == "corpus":
        read = len(set(run.reimported) & set(run.topics))
        metadata = {
            "dagster/partition_row_count": sum(topic.articles for topic in topics),
            "dagster/column_schema": columns(CORPUS, "dataset", "topic"),
            "preview": _preview(run.results.head("corpus", topics[0].corpus)),
            "computed": read,
            "reused": len(topics) - read,
            "model_calls": 0,
        }
    return dg.MaterializeResult(
        asset_key=asset, data_version=dg.DataVersion(digest(contents[asset])), metadata=metadata
    )


def of_step(context: dg.AssetExecutionContext, run: Run, asset: str) -> dg.MaterializeResult:
    """Describes an asset that a run has brought up to date, with what people read first."""
    step = run.steps[asset]
    name, dataset = run.partition.spec.name, run.partition.dataset
    metadata: Metadata = {}
    if first := next(iter(step.records.values()), None):
        if asset == "metrics":
            metadata |= _scores(run) | _links(context) | _models_and_prompts(run, *run.experiment.stages)
        elif asset == "timelines":
            metadata |= _timelines_as_before(context, run, step) or _timelines(run)
        elif asset == "verdicts":
            metadata |= _verdicts(run)
        else:
            metadata["preview"] = _preview(run.results.head(asset, first.content))
        metadata |= _models_and_prompts(run, asset) | {
            "recipe": dg.MetadataValue.json(run.experiment.stages[asset].recipe),
            "first_computed_in": dg.MetadataValue.dagster_run(first.run_id),
        }
    where = f"experiment = {literal(name)} AND dataset = {literal(dataset)} AND asset = '{asset}'"
    metadata |= step.tally | {
        "dagster/partition_row_count": sum(record.rows for record in step.records.values()),
        "config": run.graph.recipes.config,
        "lineage": f"SELECT * FROM lineage WHERE {where}",
    }
    return dg.MaterializeResult(data_version=_data_version(step), metadata=metadata)


def _rows(run: Run, sql: str) -> list[pages.Row]:
    return records(run.workspace, sql, [run.partition.spec.name, run.partition.dataset])


def _task(run: Run, topic: str, reference: int | None) -> str:
    return f"{topic}, reference {reference}" if len(run.dataset[topic].tasks) > 1 else topic


def _data_version(step: Step) -> dg.DataVersion:
    return dg.DataVersion(digest([record.content for record in step.records.values()]))


def _last_event(context: dg.AssetExecutionContext, asset: str) -> list[dg.EventLogRecord]:
    """Finds this partition's last materialization of an asset, if it has one."""
    wanted = dg.AssetRecordsFilter(asset_key=dg.AssetKey(asset), asset_partitions=[context.partition_key])
    return list(context.instance.fetch_materializations(wanted, limit=1).records)


def _timelines_as_before(context: dg.AssetExecutionContext, run: Run, step: Step) -> Metadata:
    """Returns the pages of the last event, if nothing has changed. Making them anew means reading every article."""
    for event in _last_event(context, "timelines"):
        made, by = event.asset_materialization, context.instance.get_run_by_id(event.run_id)
        same = made and (made.tags or {}).get(DATA_VERSION_TAG) == _data_version(step).value
        if made and same and by and by.tags.get(INPUTS_TAG) == run.status.inputs:
            return {name: page for name, page in made.metadata.items() if name.startswith(_TIMELINE)}
    return {}


def _timelines(run: Run) -> Metadata:
    found = stored_timelines(run.workspace, run.partition.dataset, [run.partition.spec.name], (), as_scored=False)
    return {
        f"{_TIMELINE} {_task(run, each.id.topic, each.id.reference)}": dg.MetadataValue.md(
            pages.timeline_page(each.timeline)
        )
        for each in found
    }


def _verdicts(run: Run) -> Metadata:
    rows = _rows(run, f"FROM verdicts WHERE {_OWN} ORDER BY topic, reference, reference_index, cosine DESC")
    return {
        f"verdicts on {_task(run, *task)}": dg.MetadataValue.md(pages.verdicts_page(list(own)))
        for task, own in groupby(rows, lambda row: (row["topic"], row["reference"]))
    }


def _scores(run: Run) -> Metadata:
    board, tasks = _rows(run, _LEADERBOARD), _rows(run, _TASK_SCORES)
    (own,) = (row for row in board if row["is_own"])
    label = short_names([row["experiment"] for row in board])
    board = [row | {"experiment": label[row["experiment"]]} for row in board]
    return {
        "scores": f"{pages.scores_line(own)}, on {own['tasks']} of {own['tasks_total']} tasks",
        "flags": own["flags"] or "none",
        "scores by task": dg.MetadataValue.md(pages.scores_page(tasks, "topic", "reference")),
        "leaderboard": dg.MetadataValue.md(pages.scores_page(board, "experiment", "tasks")),
        # The UI draws one line through all numbers of one name, so each experiment has names of its own.
        **{f"{TITLES[metric]} of {run.partition}": own[metric] for metric in HEADLINE if own[metric] is not None},
    }


def _links(context: dg.AssetExecutionContext) -> Metadata:
    """Makes Markdown links to the last materializations of the assets behind a score, pinned to their times."""
    links = {}
    for asset, words in _LINKED.items():
        for event in _last_event(context, asset):
            if event.asset_materialization and "recipe" in event.asset_materialization.metadata:
                # The page lists only the 100 events up to `asOf`, and opens the newest if `time` is not among them.
                time = int(event.timestamp * 1000)
                place = urlencode({"view": "events", "asOf": time + 1, "time": time})
                links[words] = dg.MetadataValue.md(f"[Open the {words}](/assets/{asset}?{place})")
    return links


def _models_and_prompts(run: Run, *assets: str) -> Metadata:
    """Lists the models and prompts of these stages."""
    stages = {asset: run.experiment.stages[asset] for asset in assets}
    used = {str(each) for stage in stages.values() for each in (stage.model, stage.encoder)}
    return {role: model for role, model in run.experiment.models().items() if model in used or len(assets) > 1} | {
        f"prompt of {asset}": dg.MetadataValue.md(pages.prompt_page(stage.prompt.text))
        for asset, stage in stages.items()
        if stage.prompt
    }
