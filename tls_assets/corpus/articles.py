"""Turns a user's files into a corpus: records are read, cleaned and dated, and all that is dropped is counted."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from tls_assets.corpus.dataset import Article, corpus_frame
from tls_assets.corpus.oddities import warn_of_misreading
from tls_assets.corpus.publication_days import Stamp, local_days, stamps_of
from tls_assets.corpus.readers.fields import address_of, as_text, body_of, shared_endings, title_of
from tls_assets.corpus.readers.folders import read_files
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.corpus.readers.rows import from_mappings
from tls_assets.errors import InputError
from tls_assets.text.languages import ENGLISH, language_code, languages_of
from tls_assets.text.sentences import split_sentences

log = logging.getLogger(__name__)

Articles = str | PathLike[str] | pl.DataFrame | Iterable[Mapping[str, Any]]
"""What a user can give as articles: the path of a file or a folder, a frame, or records."""


def read_articles(source: Articles, reading: Reading, notes: Counter[str]) -> pl.DataFrame:
    """Reads a user's articles as a corpus. `notes` counts what is dropped or changed on the way."""
    reading.check()
    name = str(source) if isinstance(source, str | PathLike) else "articles"
    found: list[tuple[Article, Stamp]] = []
    for group, records in _records(source, reading, notes).items():
        read = list(_articles(records, stamps_of(records, group, reading), reading, notes))
        warn_of_misreading(group, [article for article, _ in read])
        found += read
    if not found:
        dropped = "".join(f"; {count} {note}" for note, count in notes.items())
        raise InputError(f"{name}: holds no article with a date and a text{dropped}")
    days = local_days([stamp for _, stamp in found], [article.text for article, _ in found], reading.timezone, notes)
    dated = [
        article._replace(published=day, doubtful_day=stamp.doubt)
        for (article, stamp), day in zip(found, days, strict=True)
    ]
    # Sorted, so that neither the order of rows nor the kind of file changes the result.
    dated.sort(key=lambda article: (article.published, article.title or "", article.text))
    corpus = corpus_frame(_with_languages(dated, reading.language), notes)
    if bare := int((corpus["text"] == "").sum()):
        notes["articles have a headline and no body"] += bare
    return corpus


def _records(source: Articles, reading: Reading, notes: Counter[str]) -> dict[str, list[Record]]:
    if isinstance(source, str | PathLike):
        return read_files(Path(source).expanduser(), reading, notes)
    source = source.iter_rows(named=True) if isinstance(source, pl.DataFrame) else source
    if isinstance(source, Iterable) and not isinstance(source, Mapping):
        numbered = ((f"article {n}", row) for n, row in enumerate(source, 1))
        return {"articles": from_mappings(numbered, reading, "articles")}
    raise InputError(f"articles: expected a path, records or a Polars frame, not {type(source).__name__}")


def _articles(
    records: list[Record], stamps: list[Stamp | None], reading: Reading, notes: Counter[str]
) -> Iterator[tuple[Article, Stamp]]:
    """Cleans each record, and drops one that has no text or no date."""
    undated, outlets = "", shared_endings(records)
    for record, stamp in zip(records, stamps, strict=True):
        title = title_of(record, outlets)
        body = body_of(record, title.text, language_code(reading.language or ENGLISH))
        if stamp and (body.text or title.text):
            if body.was_cut:
                notes["articles are cut off, and only their whole sentences are kept"] += 1
            url = address_of(record)
            name = record.name or as_text(record.id, record.place) or url or ""
            yield Article(name, stamp.moment.date(), title.text or None, body.text, url=url), stamp
            continue
        if body.text or title.text:
            undated = undated or record.place + (f", {str(record.date)[:40]!r}" if record.date else "")
            notes[f"undated articles dropped (the first: {undated})"] += 1
        elif body.was_cut:
            notes["articles cut off within their first sentence dropped"] += 1
        else:
            kind = "placeholder" if title.was_placeholder or body.was_placeholder else "empty"
            notes[f"{kind} articles dropped"] += 1
        if record.name:
            lacking = "no date, and its name has none" if body.text or title.text else "no text"
            log.warning(f"Skipped {record.place}: it has {lacking}")


def _with_languages(articles: list[Article], named: str | None) -> Iterator[Article]:
    """Marks each article that is not in English with its language, and splits it by that language's rules."""
    openings = [f"{article.title or ''}\n{article.text[:1000]}" for article in articles]
    languages = [language_code(named)] * len(articles) if named else languages_of(openings)
    if not named and (others := Counter(language for language in languages if language != ENGLISH)):
        log.info(f"Languages found: {', '.join(f'{code} ({n})' for code, n in others.most_common())}")
    for article, language in zip(articles, languages, strict=True):
        if language == ENGLISH:
            yield article
        else:
            yield article._replace(sentences=split_sentences(article.text, language), language=language)
