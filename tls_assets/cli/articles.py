"""The commands that read articles: summarize, import and build-entities."""

from pathlib import Path
from typing import Any

import click

from tls_assets import api
from tls_assets.cli import options
from tls_assets.output import printable, table_text


@click.command()
@click.argument("articles", type=options.PATH)
@options.choice_of_articles
@options.edits
@click.option("--method", metavar="M", help="A preset or a TOML file. Default: editorial, or with a model cascade.")
@options.model
@options.batch
@click.option(
    "--dates",
    type=click.IntRange(1),
    metavar="L",
    help="How many dates. Default: 12 to 25, by the days covered, and no more than there are articles.",
)
@click.option("--sentences", type=click.IntRange(1), metavar="K", help="The most for each date. Default: 1.")
@click.option("--from", "from_", metavar="DAY", help="The first day that an entry may have. All articles are read.")
@click.option("--to", metavar="DAY", help="The last such day. To hide later articles, set task.cutoff.")
@options.timeline_format
@options.timeline_output
@options.settings
@options.reading
def summarize(style: str, output: Path | None, force: bool, **chosen: Any) -> None:
    """Print a timeline of ARTICLES: a table, JSON, a feed, a database's export, or a folder. Needs no workspace."""
    from tls_assets.report.exporting import write_timelines

    write_timelines({chosen["articles"].stem: api.summarize(**chosen)}, style, output, force=force)


@click.command("import")
@click.argument("path", type=options.PATH, required=False)
@click.option("--name", required=True, help="The dataset's name.")
@click.option("--add", is_flag=True, help="Add to the dataset, and keep what it has.")
@click.option("--replace", is_flag=True, help="Replace the dataset, even if that drops articles of other files.")
@options.choice_of_articles
@options.edits
@click.option("--topic", metavar="T", help="The topic of your own articles. Default: the dataset's name.")
@click.option("--reference", multiple=True, type=options.PATH, metavar="FILE", help="A timeline to score against.")
@options.reading
@options.workspace
def import_(**chosen: Any) -> None:
    """Register a dataset: your own articles, or a benchmark in the news-tls layout or in T17's.

    With no PATH, it adds only the references or the edits.
    """
    report = api.import_files(**chosen)
    topics = report.topics.values()
    click.echo(
        printable(f"{report.name}: {len(topics)} topics, {sum(each.articles for each in topics)} articles and ")
        + f"{sum(len(each.references) for each in topics)} references in {report.layout}"
        + ("" if report.changed else " (unchanged)")
    )
    rows = [(each.name, each.articles, len(each.references), ", ".join(each.keywords)) for each in topics]
    click.echo(table_text(["topic", "articles", "references", "keywords"], rows))
    for line in report.note_lines():
        click.echo(line)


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
def build_entities(min_entries: int, min_mentioned: float, min_articles: int, max_articles: int, **chosen: Any) -> None:
    """Build a dataset as ENTITIES was built, from saved timeline pages (HTML or text), for `tls import`."""
    from tls_assets.corpus.benchmarks.entities import Limits, build_dataset

    for line in build_dataset(limits=Limits(min_entries, min_mentioned, min_articles, max_articles), **chosen):
        click.echo(printable(line))
