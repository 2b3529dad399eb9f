"""Recognises a benchmark's layout, and reads it one topic at a time."""

from collections.abc import Iterator
from pathlib import Path

from tls_assets.corpus.benchmarks import news_tls, t17
from tls_assets.corpus.dataset import Topic
from tls_assets.corpus.timeline_folders import visible
from tls_assets.errors import InputError
from tls_assets.text.decoding import parse_json, read_text


def margin_days(path: Path) -> int:
    """Gives the days by which windows are widened: seven for a folder named "entities", as in news-tls."""
    return 7 if path.name == "entities" else 0


def read_benchmark(path: Path, keywords: dict[str, list[str]]) -> tuple[str, Iterator[Topic]] | None:
    """Gives the layout's name and the topics of a dataset's or a topic's folder, or None if it is no benchmark."""
    if not path.is_dir():
        return None
    folders = [folder for folder in visible(path) if folder.is_dir()]
    if _is_news_tls_topic(path) or (path / "InputDocs").is_dir():
        folders = [path]
    if any((folder / "InputDocs").is_dir() for folder in folders):
        layout = "the T17 layout"
        topics = (t17.read_topic(name, outlets) for name, outlets in t17.group_outlets(folders, keywords).items())
    elif any(map(_is_news_tls_topic, folders)):
        layout = "the news-tls layout"
        topics = (news_tls.read_topic(folder) for folder in folders)
    else:
        return None
    return layout, (_with_keywords(topic, keywords) for topic in topics)


def _is_news_tls_topic(folder: Path) -> bool:
    """Tells whether a folder holds articles in news-tls's layout, or references alone."""
    names = {path.name for path in visible(folder)}
    return bool(news_tls.articles_file(folder)) or names - {"keywords.json"} == {"timelines.jsonl"}


def _with_keywords(topic: Topic, keywords: dict[str, list[str]]) -> Topic:
    topic.keywords = next(
        (words for name, words in keywords.items() if name.lower() == topic.name.lower()), topic.keywords
    )
    return topic


def read_keywords(path: Path) -> dict[str, list[str]]:
    """Reads a JSON file that maps topics to their keywords."""
    mapping = parse_json(read_text(path), path)
    if not isinstance(mapping, dict):
        raise InputError(f'{path}: expected topics with their keywords, such as {{"spill": ["oil", "spill"]}}')
    return {topic: news_tls.keyword_list(words, f"{path}, topic {topic!r}") for topic, words in mapping.items()}
