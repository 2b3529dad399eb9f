"""Commands about experiments: run, plan and register."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tls_assets.cli import options
from tls_assets.output import json_text, printable, table_text

if TYPE_CHECKING:
    from tls_assets.pipeline.registry import Partition
    from tls_assets.warehouse.workspace import Workspace

_SHOWN = (
    "experiment tasks tasks_total ar1 ar2 date_f1 sa_score sa_date_f1 sa_rouge1 sa_rouge2 sta_rouge1 sta_rouge2 flags"
)
_experiment = options.together(
    click.argument("experiment"),
    options.dataset,
    options.topics,
    options.settings,
    options.name,
    click.option("--retry-fallbacks", is_flag=True, help="Ask the model again about whatever fell back."),
)


def _summed(reports: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    counts = ("computed", "reused", "model_calls")
    return {
        asset: {count: sum(report["assets"][asset][count] for report in reports) for count in counts}
        for asset in reports[0]["assets"]
    }


@click.command()
@_experiment
@click.option("--dask", metavar="ADDRESS", help="Run topics on this Dask scheduler's workers. Default: $TLS_DASK.")
@click.option(
    "--steady/--afresh", default=None, help="From now on, hold earlier entries when articles change; or no longer."
)
@options.as_json
@options.workspace
def run(
    experiment: str,
    dataset: str | None,
    topics: tuple[str, ...],
    settings: tuple[str, ...],
    name: str | None,
    retry_fallbacks: bool,
    dask: str | None,
    steady: bool | None,
    as_json: bool,
    root: Path | None,
) -> None:
    """Bring EXPERIMENT, a preset or a TOML file, up to date and print its scores."""
    from tls_assets.pipeline.registry import partitions_of
    from tls_assets.pipeline.steady import set_steady
    from tls_assets.warehouse.workspace import Workspace

    workspace = Workspace(root)
    partitions = partitions_of(workspace, experiment, dataset, topics, settings, name)
    set_steady(workspace, partitions, steady)
    _run_and_print(workspace, partitions, topics, as_json, dask, retry_fallbacks)


@click.command()
@_experiment
@options.as_json
@options.workspace
def plan(
    experiment: str,
    dataset: str | None,
    topics: tuple[str, ...],
    settings: tuple[str, ...],
    name: str | None,
    retry_fallbacks: bool,
    as_json: bool,
    root: Path | None,
) -> None:
    """Say what `tls run` would compute, why, and at what cost. Computes nothing."""
    from dataclasses import asdict

    from tls_assets.llm.identity import Identities
    from tls_assets.pipeline import planner
    from tls_assets.pipeline.freshness import up_to_date_flags
    from tls_assets.pipeline.registry import partitions_of

    workspace = up_to_date_flags(root)
    identities, reports = Identities(workspace.models), []
    for partition in partitions_of(workspace, experiment, dataset, topics, settings, name):
        assets = planner.plan(workspace, partition, identities, retry_fallbacks=retry_fallbacks)[1]
        reports.append({"experiment": partition.spec.name, "assets": {a: asdict(p) for a, p in assets.items()}})
        if as_json:
            continue
        rows = [
            [
                asset,
                f"{'' if p.exact else 'up to '}{p.computed}",
                p.reused,
                p.model_calls,
                planner.duration(p.seconds) + ("" if p.timed else ", a guess"),
                "; ".join(p.reasons),
            ]
            for asset, p in assets.items()
            if p.stale or p.reused
        ]
        click.echo(printable(partition.key + ("" if any(p.stale for p in assets.values()) else ": up to date")))
        click.echo(table_text(["asset", "compute", "reuse", "model calls", "time", "why"], rows) + "\n")
    if as_json:
        click.echo(json_text({"assets": _summed(reports), "plans": reports}))


@click.command()
@click.argument("path", type=options.PATH)
@click.option("--name", required=True, help="The system's name on the leaderboard.")
@options.dataset
@options.settings
@options.as_json
@options.workspace
def register(
    path: Path, name: str, dataset: str | None, settings: tuple[str, ...], as_json: bool, root: Path | None
) -> None:
    """Score another system as an experiment. PATH has a file for each topic, or is a news-tls result file."""
    from tls_assets.pipeline.registry import partitions_of
    from tls_assets.warehouse.workspace import Workspace

    workspace = Workspace(root)
    files = ("selection.strategy=files", f"selection.path={path}")
    _run_and_print(workspace, partitions_of(workspace, "datewise", dataset, (), (*files, *settings), name), (), as_json)


def _run_and_print(
    workspace: "Workspace",
    partitions: list["Partition"],
    topics: tuple[str, ...],
    as_json: bool,
    dask: str | None = None,
    retry_fallbacks: bool = False,
) -> None:
    from tls_assets.api import leaderboard_rows
    from tls_assets.defs.launching import launch_all

    reports = launch_all(workspace, partitions, topics, dask, retry_fallbacks)
    scores = leaderboard_rows(workspace, partitions).to_dicts()
    if as_json:
        click.echo(json_text({"assets": _summed(reports), "runs": reports, "scores": scores}))
        return
    if len(partitions) == 1:
        _print_timeline(workspace, partitions[0], topics)
    if scores:
        shown = [column for column in _SHOWN.split() if any(row[column] is not None for row in scores)]
        click.echo(table_text(shown, [[row[column] for column in shown] for row in scores]))
    else:
        click.echo(
            "No scores: these topics have no reference. The timelines are in the relation `timelines`.", err=True
        )


def _print_timeline(workspace: "Workspace", partition: "Partition", topics: tuple[str, ...]) -> None:
    """Where the run made just one."""
    from tls_assets.text.cleaning import as_prose
    from tls_assets.warehouse.catalogue import query
    from tls_assets.warehouse.datasets import Datasets

    stored = Datasets(workspace).topics(partition.dataset)
    tasks = [topic for topic in set(topics) or stored for _ in stored[topic].tasks]
    if len(tasks) != 1:
        return
    sql = """SELECT date, string_agg(text, ' ' ORDER BY position) FROM timelines
             WHERE experiment = ? AND dataset = ? AND topic = ? GROUP BY date ORDER BY date"""
    for day, text in query(workspace, sql, [partition.spec.name, partition.dataset, tasks[0]])[1]:
        click.echo(f"{day}  {printable(as_prose(text or ''))}")
    click.echo()
