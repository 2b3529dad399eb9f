"""Commands that write files for a user to work on: init and build-entities."""

from pathlib import Path
from typing import Any

import click

from tls_assets.cli import options
from tls_assets.files import write_whole
from tls_assets.output import printable


@click.command()
@click.argument("folder", type=options.PATH, default=".")
@options.workspace
def init(folder: Path, root: Path | None) -> None:
    """Copy the prompts into FOLDER, with experiment files that use them. Existing files are left as they are."""
    from tls_assets.experiment.templates import editable_files

    for name, text in editable_files().items():
        path = folder / name
        click.echo(f"{'kept ' if path.exists() else 'wrote'} {path}")
        write_whole(path, text.encode(), replace=False)
    click.echo(f"Edit them, then: tls run {folder / 'experiments' / 'fs-llm-tls.toml'}", err=True)


@click.command("build-entities")
@click.argument("pages", type=options.PATH, nargs=-1, required=True, metavar="PAGE...")
@click.option("--output", type=options.PATH, required=True, metavar="DIR", help="The dataset's folder.")
@click.option("--articles", type=options.PATH, metavar="PATH", help="A local collection. Default: the Guardian's API.")
@click.option("--keywords", type=options.PATH, metavar="FILE", help="JSON that maps titles to their own keywords.")
@click.option("--person/--no-person", default=True, help="Whether a title's last word is a keyword too.")
@click.option("--min-entries", default=5, show_default=True)
@click.option("--min-mentioned", default=0.5, show_default=True, help="The share of dates that articles must mention.")
@click.option("--min-articles", default=100, show_default=True)
@click.option("--max-articles", default=3000, show_default=True)
@click.option("--api-url", metavar="URL", help="Another address for the content API.")
@click.option("--pause", type=click.FloatRange(0), default=1.0, show_default=True, help="Seconds between requests.")
@options.workspace
def build_entities(
    pages: tuple[Path, ...],
    output: Path,
    articles: Path | None,
    keywords: Path | None,
    person: bool,
    api_url: str | None,
    pause: float,
    root: Path | None,
    **limits: Any,
) -> None:
    """Build a dataset as ENTITIES was built, from saved timeline pages (HTML or text), for `tls import`."""
    from tls_assets.corpus.benchmarks.entities import Limits, build_dataset

    for line in build_dataset(
        pages,
        output,
        limits=Limits(**limits),
        articles=articles,
        keywords=keywords,
        person=person,
        api_url=api_url,
        pause=pause,
    ):
        click.echo(printable(line))
