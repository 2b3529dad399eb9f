"""Builds a dataset as ENTITIES was built (Gholipour Ghalandari and Ifrim 2020, section 4), from timeline pages."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import polars as pl

from tls_assets.corpus.benchmarks import guardian, news_tls
from tls_assets.corpus.benchmarks.layouts import read_keywords
from tls_assets.corpus.benchmarks.timeline_page import Page, read_page
from tls_assets.corpus.dataset import Article, Topic, corpus_frame
from tls_assets.errors import InputError
from tls_assets.files import write_json, write_whole
from tls_assets.text.dates import date_mentions
from tls_assets.text.keywords import keyword_pattern

Search = Callable[[list[str], date, date], Iterable[Article]]
"""Finds the articles that may hold one of the keywords, between two days."""


@dataclass(frozen=True)
class Limits:
    """The sizes that a topic must have to be kept. The defaults are the paper's."""

    min_entries: int = 5
    min_mentioned: float = 0.5
    min_articles: int = 100
    max_articles: int = 3000


def build_dataset(
    pages: Sequence[Path],
    output: Path,
    *,
    limits: Limits,
    articles: Path | None = None,
    keywords: Path | None = None,
    person: bool = True,
    api_url: str | None = None,
    pause: float = 1.0,
) -> Iterator[str]:
    """Writes a topic into `output` for each saved timeline page, and yields the lines of a report as it goes."""
    given = read_keywords(keywords) if keywords else {}
    own_keywords = {name.replace("_", " ").lower(): words for name, words in given.items()}
    files = _article_files(articles) if articles else []
    # The API matches more loosely than the keywords do, but not ten times as much.
    api = guardian.Guardian(output / ".downloads", api_url or guardian.API, pause, most=10 * limits.max_articles)
    counts = [Counter[str]() for _ in pages]
    # Every page is read before any search, so that a bad one doesn't stop the work halfway.
    read = [read_page(path, notes) for path, notes in zip(pages, counts, strict=True)]
    if repeated := [title for title, count in Counter(page.title.lower() for page in read).items() if count > 1]:
        raise InputError(f"two pages have the title {repeated[0]!r}, and one topic would overwrite the other")
    for page, notes in zip(read, counts, strict=True):
        title = page.title.lower()
        # Most sentences name a person by the surname alone.
        words = own_keywords.get(title) or list(dict.fromkeys([title, *title.split()[-1:]] if person else [title]))
        try:
            topic = _topic(page, words, _local_search(files, notes) if articles else api.search, notes)
        except guardian.TooManyResultsError as error:
            yield f"{page.title}: left out: {error}. Narrow it with --keywords or --no-person"
            continue
        if reason := _rejection(topic, limits):
            yield f"{topic.name}: left out: {reason}"
        else:
            _write(topic, output)
            yield f"{topic.name}: {len(topic.corpus)} articles, {len(topic.references[0])} entries"
        yield from (f"  {count} {note}" for note, count in notes.items())


def _article_files(path: Path) -> list[Path]:
    files = [file for file in sorted(path.rglob("*.jsonl*")) if file.name != "timelines.jsonl"]
    if path.is_dir() and not files:
        raise InputError(f"{path}: holds no .jsonl or .jsonl.gz file of articles")
    return files or [path]


def _local_search(files: list[Path], notes: Counter[str]) -> Search:
    return lambda *_: (article for file in files for article in news_tls.read_articles(file, notes))


def _topic(page: Page, keywords: list[str], search: Search, notes: Counter[str]) -> Topic:
    """Makes a topic of the articles that hold a keyword, and of the page's entries that lie near one of them."""
    first, last = min(page.timeline), max(page.timeline)
    margin = timedelta(round((last - first).days / 10))
    start, end = first - margin, last + margin
    pattern = keyword_pattern(keywords)
    articles = []
    for article in search(keywords, start, end):
        if not pl.Series([article.text]).str.contains(pattern).item():
            notes["articles without a keyword in their body dropped"] += 1
        elif not start <= article.published <= end:
            notes["articles outside the time span dropped"] += 1
        else:
            articles.append(article)
    corpus = corpus_frame(articles, notes)

    published = set(corpus["published"])
    timeline = {}
    for day, summary in page.timeline.items():
        if not published or not min(published) <= day <= max(published):
            notes["entries before the first or after the last article dropped"] += 1
        elif not any(day + timedelta(gap) in published for gap in range(-2, 3)):
            notes["entries with no article within 2 days dropped"] += 1
        else:
            timeline[day] = summary
    name = re.sub(r"[^\w-]+", "_", page.title).strip("_")[:100] or "topic"
    return Topic(name, keywords, corpus, [timeline], notes)


def _rejection(topic: Topic, limits: Limits) -> str | None:
    """Says why the paper would leave the topic out, if it would."""
    days, articles = set(topic.references[0]), len(topic.corpus)
    if not limits.min_articles <= articles < limits.max_articles:
        return f"{articles} articles, outside {limits.min_articles} to {limits.max_articles - 1}"
    if len(days) < max(1, limits.min_entries):
        return f"{len(days)} entries, under {limits.min_entries}"
    texts = topic.corpus.select("text", "published").iter_rows()
    mentioned = {mention.day for text, published in texts for mention in date_mentions(text, published)}
    share = len(days & mentioned) / len(days)
    if share < limits.min_mentioned:
        return f"{share:.0%} of its dates are mentioned, under {limits.min_mentioned:.0%}"
    return None


def _write(topic: Topic, folder: Path) -> None:
    rows = topic.corpus.select("article_id", "published", "title", "text").iter_rows()
    lines = (
        json.dumps({"id": name, "time": str(day), "title": title, "text": text}) + "\n"
        for name, day, title, text in rows
    )
    entries = [[f"{day}T00:00:00", summary] for day, summary in topic.references[0].items()]
    write_json(folder / topic.name / "keywords.json", topic.keywords)
    write_json(folder / topic.name / "timelines.jsonl", entries)
    write_whole(folder / topic.name / "articles.jsonl.gz", gzip.compress("".join(lines).encode(), mtime=0))
