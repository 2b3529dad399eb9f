"""Section 4 of Gholipour Ghalandari and Ifrim 2020, from a page and a source of articles to a news-tls topic."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from tls_assets.corpus.benchmarks.timeline_page import Page
from tls_assets.corpus.dataset import Article, Topic, corpus_frame
from tls_assets.files import write_json, write_whole
from tls_assets.text.dates import date_mentions

Search = Callable[[list[str], date, date], Iterable[Article]]


@dataclass(frozen=True)
class Limits:
    min_entries: int = 5
    min_mentioned: float = 0.5
    min_articles: int = 100
    max_articles: int = 3000


def default_keywords(title: str, *, person: bool) -> list[str]:
    """The title, and for a person the surname too, which is how most sentences name them."""
    return list(dict.fromkeys([title.lower(), *(title.lower().split()[-1:] if person else [])]))


def build_topic(page: Page, keywords: list[str], search: Search, notes: Counter[str]) -> Topic:
    first, last = min(page.timeline), max(page.timeline)
    margin = timedelta(round((last - first).days / 10))
    start, end = first - margin, last + margin
    exact = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, keywords))})(?!\w)", re.I)
    articles = []
    for article in search(keywords, start, end):
        if not exact.search(article.text):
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


def rejection(topic: Topic, limits: Limits) -> str | None:
    """Why the paper would leave the topic out, if it would."""
    days, articles = set(topic.references[0]), len(topic.corpus)
    if not limits.min_articles <= articles < limits.max_articles:
        return f"{articles} articles, outside {limits.min_articles} to {limits.max_articles - 1}"
    if len(days) < max(1, limits.min_entries):
        return f"{len(days)} entries, under {limits.min_entries}"
    texts = topic.corpus.select("text", "published").iter_rows()
    share = len(days & {mention.day for text, published in texts for mention in date_mentions(text, published)}) / len(
        days
    )
    if share < limits.min_mentioned:
        return f"{share:.0%} of its dates are mentioned, under {limits.min_mentioned:.0%}"
    return None


def write_topic(topic: Topic, folder: Path) -> None:
    rows = topic.corpus.select("article_id", "published", "title", "text").iter_rows()
    lines = (
        json.dumps({"id": name, "time": str(day), "title": title, "text": text}) + "\n"
        for name, day, title, text in rows
    )
    entries = [[f"{day}T00:00:00", summary] for day, summary in topic.references[0].items()]
    write_json(folder / topic.name / "keywords.json", topic.keywords)
    write_json(folder / topic.name / "timelines.jsonl", entries)
    write_whole(folder / topic.name / "articles.jsonl.gz", gzip.compress("".join(lines).encode(), mtime=0))
