"""Commands that write what people read: export and report."""

from pathlib import Path

import click

from tls_assets import api
from tls_assets.cli import options
from tls_assets.errors import InputError, closest
from tls_assets.output import printable


@click.command()
@click.argument("experiment")
@options.dataset
@options.topics
@options.timeline_format
@click.option(
    "--output", "-o", type=options.PATH, metavar="DIR", help="Write a file for each timeline into this folder."
)
@options.workspace
def export(
    experiment: str,
    dataset: str | None,
    topics: tuple[str, ...],
    style: str,
    output: Path | None,
    workspace: Path | None,
) -> None:
    """Print an experiment's timelines, with their sources."""
    from tls_assets.corpus.timeline_folders import file_stems
    from tls_assets.files import write_whole
    from tls_assets.report.formats import SUFFIXES, formatted
    from tls_assets.report.stored import stored_timelines
    from tls_assets.warehouse.datasets import Datasets

    opened, dataset = api.open_dataset(workspace, dataset)
    found = stored_timelines(opened, dataset, [experiment], topics)
    for topic in sorted(set(topics) - {each.id.topic for each in found}):
        raise InputError(
            f"{experiment} has no timeline for {topic!r}. {closest(topic, Datasets(opened).topics(dataset))}"
        )
    if not found:
        raise InputError(f"{experiment!r} has no timeline on {dataset}")
    if changed := sorted({kind for each in found for kind in each.chain.lapsed}):
        click.echo(printable(f"Warning: {experiment} is out of date. Changed since: {', '.join(changed)}."), err=True)
    if output is None:
        if style == "tilse" and len(found) > 1:
            raise InputError(f"tilse's format holds one timeline, and there are {len(found)}. Add --output DIR")
        click.echo(formatted([each.timeline for each in found], style))
        return
    stems = file_stems(Datasets(opened).topics(dataset))
    for task, timeline in ((each.id, each.timeline) for each in found):
        name = stems[task.topic] + ("" if task.reference is None else f".{task.reference}")
        path = output / f"{name}.{SUFFIXES.get(style, style)}"
        write_whole(path, f"{formatted([timeline], style)}\n".encode())
        click.echo(path)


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
