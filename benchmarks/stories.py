"""The stories that entries are labelled on, and the third of them that is set aside from training and tuning."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import polars as pl
from shared import data

from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.dataset import Topic
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.sources import Part
from tls_assets.corpus.story import story

_WIKINEWS_ASIDE = {"iran": ["iran", "soleimani"], "biden": ["biden"], "india": ["india"], "navalny": ["navalny"]}
_WIKINEWS = {"covid": ["covid-19", "coronavirus", "sars-cov-2"], "trump": ["trump"], "police": ["police"], "rest": []}


def set_aside(names: list[str]) -> list[str]:
    """Every third topic of a benchmark, by name."""
    return sorted(names)[1::3]


def stories(*, aside: bool) -> Iterator[Topic]:
    keywords = json.loads(data("t17-keywords.json").read_bytes())
    for folders in (["t17-raw"], ["entities", "entities-large"]):
        topics = [
            topic
            for folder in folders
            for topic in Part(str(data(folder))).read(keywords if folder == "t17-raw" else {})[1]
        ]
        apart = set_aside([topic.name for topic in topics])
        yield from (replace(topic, references=[]) for topic in topics if (topic.name in apart) == aside)
    articles = read_articles(data("wikinews/wikinews_2020.csv"), Reading(), Counter())
    apart = [story(f"wikinews-{name}", articles, words, None, Counter()) for name, words in _WIKINEWS_ASIDE.items()]
    # The stories share articles, so those of a story that is set aside are in none of the others.
    rest = articles.join(pl.concat(topic.corpus for topic in apart), on="article_id", how="anti")
    yield from (
        apart
        if aside
        else (story(f"wikinews-{name}", rest, words, None, Counter()) for name, words in _WIKINEWS.items())
    )
