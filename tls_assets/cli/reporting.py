"""Commands that write what people read: export and report."""

from pathlib import Path
from typing import Any

import click

from tls_assets import api
from tls_assets.cli import options


@click.command()
@click.argument("experiment")
@options.dataset
@options.topics
@options.timeline_format
@options.timeline_output
@options.workspace
def export(style: str, output: Path | None, force: bool, **chosen: Any) -> None:
    """Print an experiment's timelines with their sources and the newest edits, or write them to files."""
    from tls_assets.report.exporting import write_timelines

    write_timelines(api.timelines(**chosen), style, output, force=force)


@click.command()
@click.argument("experiments", nargs=-1, metavar="[EXPERIMENT]...")
@click.option("--dataset", metavar="NAME", help="Only this dataset.")
@options.topics
@click.option("--output", "-o", type=options.PATH, default="report.html", show_default=True, metavar="FILE")
@click.option(
    "--figures", type=options.PATH, metavar="DIR", help="Also write figures (PDF, SVG) and tables (LaTeX) here."
)
@options.workspace
def report(
    experiments: tuple[str, ...],
    dataset: str | None,
    topics: tuple[str, ...],
    output: Path,
    figures: Path | None,
    workspace: Path | None,
) -> None:
    """Write one HTML file with the timelines, their sources, their scores and what they missed."""
    from tls_assets.report.chapters import chapters
    from tls_assets.report.writing import write_report

    write_report(chapters(api.open_workspace(workspace), dataset, experiments, topics), output, figures)
    click.echo(output)
