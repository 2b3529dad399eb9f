"""A dataset's parts: articles, the corpus that holds them, and topics with their references."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import polars as pl

from tls_assets.files import digest
from tls_assets.timeline import Timeline

CORPUS = pl.Schema(
    {
        "article_id": pl.String(),
        "published": pl.Date(),
        "title": pl.String(),
        "text": pl.String(),
        # The dataset's own sentences and, for each, its date tags. NULL where the dataset has none.
        "sentences": pl.List(pl.String),
        "tags": pl.List(pl.List(pl.String)),
        "url": pl.String(),
        # NULL for English.
        "language": pl.String(),
        # Why `published` may be wrong, where the file leaves that open. NULL for a day that the file states plainly.
        "doubtful_day": pl.String(),
    }
)
WHOLE_TEXT = pl.concat_str("title", "text", separator="\n", ignore_nulls=True)
TIMELINE = pl.Schema({"date": pl.Date(), "sentences": pl.List(pl.String)})


class Article(NamedTuple):
    """One row of a corpus."""

    article_id: str
    published: date
    title: str | None
    text: str
    sentences: list[str] | None = None
    tags: list[list[str]] | None = None
    url: str | None = None
    language: str | None = None
    doubtful_day: str | None = None


@dataclass
class Topic:
    """One story: its articles, its reference timelines, and a count of what was dropped as they were read."""

    name: str
    keywords: list[str]
    corpus: pl.DataFrame
    references: list[Timeline]
    notes: Counter[str] = field(default_factory=Counter)


def story_label(name: str, keywords: list[str]) -> str:
    """Gives what a prompt calls a topic: its name if that holds a keyword, as an entity's does, else the keywords."""
    name = name.replace("_", " ")
    spelled = " " in name and any(keyword in name.lower() for keyword in keywords)
    return name if spelled or not keywords else " ".join(keywords)


def corpus_frame(articles: Iterable[Article], notes: Counter[str]) -> pl.DataFrame:
    """Makes a corpus of articles: in order of publication, each once, under ids that are unique within the topic."""
    kept: dict[str, Article] = {}
    seen: set[str] = set()
    for article in articles:
        content = digest([article.published, article.title, article.text.split()])
        if not article.text.strip() and not article.title:
            notes["empty articles dropped"] += 1
        elif content in seen:
            notes["repeated articles dropped"] += 1
        else:
            seen.add(content)
            name = article.article_id or content[:12]
            if name in kept:
                name = f"{name}~{content[:8]}"
            kept[name] = article._replace(article_id=name)
    ordered = sorted(kept.values(), key=lambda article: article.published)
    return pl.DataFrame([tuple(article) for article in ordered], schema=CORPUS, orient="row")


def published_within(corpus: pl.DataFrame, first: date | None, last: date | None) -> pl.DataFrame:
    """Selects the articles between two days, either of which may be open."""
    return corpus.filter(pl.col("published").is_between(first or date.min, last or date.max))


def timeline_frame(timeline: Timeline) -> pl.DataFrame:
    """Turns a timeline into the table that stores it."""
    return pl.DataFrame({"date": list(timeline), "sentences": list(timeline.values())}, schema=TIMELINE).sort("date")


def as_timeline(frame: pl.DataFrame) -> Timeline:
    """Turns a stored table back into a timeline."""
    return dict(frame.select("date", "sentences").iter_rows())
