"""The stories that `editorial` is trained on, those that are set aside from it, and their must-haves."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache

import polars as pl
from set_aside import ASIDE, ENTITIES, HERE
from shared import data

from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.dataset import Topic
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.sources import Part
from tls_assets.corpus.story import story
from tls_assets.methods.common.sentences import Sentences
from tls_assets.methods.editorial.words import Words
from tls_assets.methods.strategy import Given

_WIKINEWS_ASIDE = {"iran": ["iran", "soleimani"], "biden": ["biden"], "india": ["india"], "navalny": ["navalny"]}
_WIKINEWS = {"covid": ["covid-19", "coronavirus", "sars-cov-2"], "trump": ["trump"], "police": ["police"], "rest": []}
SET_ASIDE = {topic for topics in ASIDE.values() for topic in topics}


@cache
def must_haves() -> dict[str, list[dict]]:
    """Reads the events that any editor would insist on, by story."""
    paths = (data("importance/must-have.json"), HERE / "must_haves.json", HERE / "invented" / "must_haves.json")
    return {name: events for path in paths for name, events in json.loads(path.read_bytes()).items()}


def told(name: str, entries: Iterable[tuple[date, str]]) -> list[bool]:
    """Says for each of a story's must-haves whether an entry within three days of it matches all its patterns."""
    entries = list(entries)
    return [
        any(
            abs((date.fromisoformat(event["date"]) - day).days) <= 3
            and all(re.search(pattern, text, re.I) for pattern in event["patterns"])
            for day, text in entries
        )
        for event in must_haves().get(name, [])
    ]


def inputs(topic: Topic) -> dict:
    """Computes what the pool reads of a topic, with a window that hides no article."""
    found = {"corpus": topic.corpus, "keywords": topic.keywords, "window": (date.min, date.max)}
    found["snippets"] = Sentences().run(Given(found, Counter()))
    found["embeddings"] = Words().run(Given(found, Counter()))
    return found


def benchmark_stories(*, aside: bool) -> Iterator[Topic]:
    """Yields the topics of T17 and ENTITIES that are set aside, or the others."""
    keywords = json.loads(data("t17-keywords.json").read_bytes())
    for folder in ("t17-raw", *ENTITIES):
        topics = Part(str(data(folder))).read(keywords if folder == "t17-raw" else {})[1]
        yield from (topic for topic in topics if (topic.name in SET_ASIDE) == aside)


def stories(*, aside: bool) -> Iterator[Topic]:
    """Yields the stories of the benchmarks and of Wikinews that are set aside, or the others."""
    yield from benchmark_stories(aside=aside)
    articles = read_articles(data("wikinews/wikinews_2020.csv"), Reading(), Counter())
    apart = [story(f"wikinews-{name}", articles, words, None, Counter()) for name, words in _WIKINEWS_ASIDE.items()]
    # The stories share articles, so those of a story that is set aside are in none of the others.
    rest = articles.join(pl.concat(topic.corpus for topic in apart), on="article_id", how="anti")
    yield from (
        apart
        if aside
        else (story(f"wikinews-{name}", rest, words, None, Counter()) for name, words in _WIKINEWS.items())
    )
