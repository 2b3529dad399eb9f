"""Reads the news-tls layout: a folder for each topic, with raw or preprocessed articles."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tls_assets.corpus.dataset import Article, Topic, corpus_frame
from tls_assets.corpus.days import day_order, parse_day
from tls_assets.corpus.timeline_files import read_timelines
from tls_assets.errors import InputError
from tls_assets.limits import check_length
from tls_assets.text.decoding import json_lines, parse_json, read_text

_FILES = ("articles.preprocessed.jsonl.gz", "articles.preprocessed.jsonl", "articles.jsonl.gz", "articles.jsonl")


def articles_file(folder: Path) -> Path | None:
    """Finds a topic's file of articles, the preprocessed one first."""
    return next((folder / name for name in _FILES if (folder / name).is_file()), None)


def keyword_list(value: Any, place: str) -> list[str]:
    """Checks a list of keywords, and puts them in lower case."""
    if not isinstance(value, list) or not all(isinstance(word, str) for word in value):
        raise InputError(f'{place}: expected a list of keywords, such as ["oil", "spill"]')
    return [word.strip().lower() for word in value if word.strip()]


def read_topic(folder: Path) -> Topic:
    """Reads a topic's articles, keywords and references."""
    notes: Counter[str] = Counter()
    keywords, timelines, articles = folder / "keywords.json", folder / "timelines.jsonl", articles_file(folder)
    if articles is None:
        notes["articles file missing"] += 1
    return Topic(
        name=folder.name,
        keywords=keyword_list(parse_json(read_text(keywords), keywords), str(keywords)) if keywords.is_file() else [],
        corpus=corpus_frame(read_articles(articles, notes) if articles else [], notes),
        references=read_timelines(timelines, notes) if timelines.is_file() else [],
        notes=notes,
    )


def read_articles(path: Path, notes: Counter[str]) -> Iterator[Article]:
    """Streams a file of articles. Their text stays as it is, since published scores rest on it."""
    day_first = None
    for number, record in json_lines(path):
        place = f"{path}, line {number}"
        if not isinstance(record, dict):
            raise InputError(f'{place}: expected an object with "time" and "text"')
        record = {key.strip().lower(): value for key, value in record.items()}
        if missing := [key for key in ("time", "text") if key not in record]:
            raise InputError(f'{place}: the article has no "{missing[0]}"')
        text, title = record["text"] or "", record.get("title") or ""
        if not isinstance(text, str) or not isinstance(title, str):
            raise InputError(f'{place}: "text" and "title" should be strings')
        if not record["time"]:
            notes["undated articles dropped"] += 1
            continue
        check_length(text, place)
        sentences = tags = None
        if record.get("sentences"):
            try:
                sentences = [str(sentence["raw"]).strip() for sentence in record["sentences"]]
                tags = [_tags(sentence["tokens"]) for sentence in record["sentences"]]
            except (KeyError, TypeError, ValueError, IndexError):
                raise InputError(f'{place}: "sentences" should hold "raw" and "tokens", as in news-tls') from None
        url = record["url"] if isinstance(record.get("url"), str) else None
        name = "" if record.get("id") is None else str(record["id"])
        # The file is streamed, so only an earlier line can settle whether 02/07 is in July.
        day_first = day_order([str(record["time"])]) if day_first is None else day_first
        yield Article(
            name, parse_day(record["time"], place, day_first), title.strip() or None, text, sentences, tags, url
        )


def _tags(tokens: dict[str, Any]) -> list[str]:
    """Lists a sentence's HeidelTime values. A year alone is stored as 1 January, and only its format tells."""
    time, form = tokens["keys"].index("time"), tokens["keys"].index("time_format")
    values = (
        token[time][: 10 if "%d" in token[form] else 7 if "%m" in token[form] else 4]
        for token in tokens["data"]
        if token[time]
    )
    return list(dict.fromkeys(values))
