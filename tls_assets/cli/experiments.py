"""The commands about experiments: run, plan, register and init."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tls_assets import api
from tls_assets.cli import options
from tls_assets.output import json_text, printable, table_text

if TYPE_CHECKING:
    from tls_assets.defs.launching import Finished

_SHOWN = (
    "experiment tasks tasks_total ar1 ar2 date_f1 sa_score sa_date_f1 sa_rouge1 sa_rouge2 sta_rouge1 sta_rouge2 flags"
)
_experiment = options.together(
    click.argument("experiment"),
    options.dataset,
    options.topics,
    options.settings,
    options.model,
    options.batch,
    click.option("--name", help="The experiment's name. Default: the preset's or file's, with its settings."),
    click.option("--retry-fallbacks", is_flag=True, help="Ask the model again about whatever fell back."),
    options.as_json,
    options.workspace,
)


@click.command()
@_experiment
@click.option("--dask", metavar="ADDRESS", help="Run topics on this Dask scheduler's workers. Default: $TLS_DASK.")
@click.option(
    "--steady/--afresh", default=None, help="From now on, hold earlier entries when articles change; or no longer."
)
def run(as_json: bool, **chosen: Any) -> None:
    """Bring EXPERIMENT, a preset or a TOML file, up to date and print its scores."""
    _print_run(api.launch(**chosen), as_json)


@click.command()
@_experiment
def plan(as_json: bool, **chosen: Any) -> None:
    """Say what `tls run` would compute, why, and at what cost. Computes nothing."""
    from tls_assets.pipeline.planner import duration

    plans = [
        {"experiment": experiment, "dataset": dataset, "assets": {row["asset"]: row for row in rows}}
        for (experiment, dataset), rows in groupby(
            api.plan(**chosen).to_dicts(), lambda row: (row["experiment"], row["dataset"])
        )
    ]
    if as_json:
        click.echo(json_text({"assets": _summed(plans), "plans": plans}))
        return
    for each in plans:
        rows = [
            [
                asset,
                row["computed"] if row["exact"] else f"up to {row['computed']}",
                row["reused"],
                row["model_calls"],
                duration(row["seconds"]) + ("" if row["timed"] else ", a guess"),
                "; ".join(row["reasons"]),
            ]
            for asset, row in each["assets"].items()
            if row["stale"] or row["reused"]
        ]
        state = "" if any(row["stale"] for row in each["assets"].values()) else ": up to date"
        click.echo(printable(f"{each['experiment']} on {each['dataset']}{state}"))
        click.echo(table_text(["asset", "compute", "reuse", "model calls", "time", "why"], rows) + "\n")


@click.command()
@click.argument("path", type=options.PATH)
@click.option("--name", required=True, help="The system's name on the leaderboard.")
@options.dataset
@options.settings
@options.batch
@options.as_json
@options.workspace
def register(path: Path, settings: tuple[str, ...], as_json: bool, **chosen: Any) -> None:
    """Score another system as an experiment. PATH has a file for each topic, or is a news-tls result file."""
    from_files = ["selection.strategy=files", f"selection.path={path}"]
    _print_run(api.launch("datewise", settings=[*from_files, *settings], **chosen), as_json)


@click.command()
@click.argument("folder", type=options.PATH, default=".")
def init(folder: Path) -> None:
    """Copy the prompts into FOLDER, with experiment files that use them. Existing files are left as they are."""
    from tls_assets.experiment.templates import write_editable_files

    for path, is_new in write_editable_files(folder).items():
        click.echo(f"{'wrote' if is_new else 'kept '} {path}")
    click.echo(f"Edit them, then: tls run {folder / 'experiments' / 'fs-llm-tls.toml'}", err=True)


def _summed(reports: Iterable[dict[str, Any]]) -> dict[str, dict[str, int]]:
    """Adds up each asset's counts over the experiments of a sweep."""
    first, *others = [report["assets"] for report in reports]
    counts = ("computed", "reused", "model_calls")
    return {asset: {n: sum(each[asset][n] for each in (first, *others)) for n in counts} for asset in first}


def _print_run(finished: "Finished", as_json: bool) -> None:
    from tls_assets.report.formats import entry_line

    scores = finished.scores.to_dicts()
    if as_json:
        click.echo(json_text({"assets": _summed(finished.runs), "runs": finished.runs, "scores": scores}))
        return
    if timeline := finished.only_timeline():
        click.echo("".join(f"{entry.period}  {entry_line(entry, printable)}\n" for entry in timeline))
    if scores:
        shown = [column for column in _SHOWN.split() if any(row[column] is not None for row in scores)]
        click.echo(table_text(shown, [[row[column] for column in shown] for row in scores]))
    else:
        click.echo("No scores: these topics have no reference. `tls export` gives their timelines.", err=True)
