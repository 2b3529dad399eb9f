"""Commands that read articles: summarize and import."""

from pathlib import Path
from typing import Any

import click

from tls_assets.cli import options
from tls_assets.output import printable, table_text


@click.command()
@click.argument("articles", type=options.PATH)
@click.option("--keywords", multiple=True, metavar="WORD", help="Take only articles with this word. May be repeated.")
@options.query
@options.edits
@click.option("--method", default="editorial", show_default=True, metavar="M", help="A preset or a TOML file.")
@click.option("--dates", type=click.IntRange(1), metavar="L", help="How many dates. Default: 5 to 25, by the coverage.")
@click.option("--sentences", type=click.IntRange(1), metavar="K", help="The most for each date. Default: 1.")
@click.option("--from", "from_", metavar="DAY", help="Leave out earlier articles and events.")
@click.option("--to", metavar="DAY", help="The cut-off: no stage sees a later article.")
@options.timeline_format
@options.settings
@options.reading
@options.workspace
def summarize(articles: Path, style: str, root: Path | None, **chosen: Any) -> None:
    """Print a timeline of ARTICLES: a table, JSON, a feed, a database's export, or a folder. Needs no workspace."""
    from tls_assets.pipeline import summarizing
    from tls_assets.report.formats import formatted

    click.echo(formatted([summarizing.summarize(articles, **chosen)], style))


@click.command("import")
@click.argument("path", type=options.PATH, required=False)
@click.option("--name", required=True, help="The dataset's name. Importing under a name again replaces its contents.")
@click.option("--add", "extend", is_flag=True, help="Add to the dataset, and keep what it has.")
@click.option("--keywords", type=options.PATH, metavar="FILE", help="JSON that maps topics to lists of keywords.")
@click.option(
    "--keyword", "words", multiple=True, metavar="WORD", help="Take only articles with this word. May be repeated."
)
@options.query
@options.edits
@click.option("--topic", metavar="T", help="The topic of your own articles. Default: the dataset's name.")
@click.option(
    "--reference", "references", multiple=True, type=options.PATH, metavar="FILE", help="A timeline to score against."
)
@options.reading
@options.workspace
def import_(
    path: Path | None,
    name: str,
    extend: bool,
    keywords: Path | None,
    words: tuple[str, ...],
    query: str | None,
    edits: Path | None,
    topic: str | None,
    references: tuple[Path, ...],
    root: Path | None,
    **reading: Any,
) -> None:
    """Register a dataset: your own articles, or a benchmark in the news-tls layout or in T17's.

    With no PATH, it adds only the references or the edits.
    """
    from tls_assets.corpus.readers.records import Reading
    from tls_assets.pipeline.importing import import_part

    report = import_part(root, path, name, extend, keywords, words, topic, references, Reading(**reading), query, edits)
    topics = report.topics.values()
    click.echo(
        printable(f"{name}: {len(topics)} topics, {sum(each.articles for each in topics)} articles and ")
        + f"{sum(len(each.references) for each in topics)} references in {report.layout}"
        + ("" if report.changed else " (unchanged)")
    )
    rows = [(each.name, each.articles, len(each.references), ", ".join(each.keywords)) for each in topics]
    click.echo(table_text(["topic", "articles", "references", "keywords"], rows))
    for each in (each for each in topics if each.edits):
        click.echo(printable(f"{each.name}: has edits, which the relation `edits` lists"))
    for line in report.note_lines():
        click.echo(line)
    if bare := [each.name for each in topics if each.references and each.articles and not each.keywords]:
        click.echo(
            printable(f"Warning: no keywords for {', '.join(bare)}. Published scores use them: see --keywords."),
            err=True,
        )
