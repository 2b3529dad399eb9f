"""Commands that write files for a user to work on: init and build-entities."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from tls_assets.cli import options
from tls_assets.errors import InputError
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
    from tls_assets.corpus.benchmarks import entities as topics
    from tls_assets.corpus.benchmarks import guardian, news_tls
    from tls_assets.corpus.benchmarks.layouts import read_keywords
    from tls_assets.corpus.benchmarks.timeline_page import read_page
    from tls_assets.corpus.dataset import Article

    own = {
        name.replace("_", " ").lower(): words for name, words in (read_keywords(keywords) if keywords else {}).items()
    }
    files = (sorted(articles.rglob("*.jsonl*")) if articles.is_dir() else [articles]) if articles else []
    files = [file for file in files if file == articles or file.name != "timelines.jsonl"]
    if articles and not files:
        raise InputError(f"{articles}: holds no .jsonl or .jsonl.gz file of articles")
    # The API matches more loosely than the keywords do, but not ten times as much.
    api = guardian.Guardian(output / ".downloads", api_url or guardian.API, pause, most=10 * limits["max_articles"])
    counts: list[Counter[str]] = [Counter() for _ in pages]
    # Every page is read before any search, so that a bad one doesn't stop the work halfway.
    read = [read_page(path, notes) for path, notes in zip(pages, counts, strict=True)]
    if repeated := [title for title, count in Counter(page.title.lower() for page in read).items() if count > 1]:
        raise InputError(f"two pages have the title {repeated[0]!r}, and one topic would overwrite the other")
    for page, notes in zip(read, counts, strict=True):

        def local(*_: Any, notes: Counter[str] = notes) -> Iterator[Article]:
            return (article for file in files for article in news_tls.read_articles(file, notes))

        words = own.get(page.title.lower()) or topics.default_keywords(page.title, person=person)
        try:
            topic = topics.build_topic(page, words, local if articles else api.search, notes)
        except guardian.TooManyResultsError as error:
            click.echo(printable(f"{page.title}: left out: {error}. Narrow it with --keywords or --no-person"))
            continue
        if reason := topics.rejection(topic, topics.Limits(**limits)):
            click.echo(printable(f"{topic.name}: left out: {reason}"))
        else:
            topics.write_topic(topic, output)
            click.echo(printable(f"{topic.name}: {len(topic.corpus)} articles, {len(topic.references[0])} entries"))
        for note, count in notes.items():
            click.echo(f"  {count} {note}")
