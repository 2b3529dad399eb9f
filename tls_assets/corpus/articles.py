"""From records to a corpus: dates read, texts cleaned, and all that is dropped counted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, time
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from tls_assets.corpus.dataset import Article, corpus_frame
from tls_assets.corpus.days import AmbiguousDateError, Spelling, time_zone
from tls_assets.corpus.readers.columns import from_mappings
from tls_assets.corpus.readers.fields import as_text, body_of, title_of
from tls_assets.corpus.readers.folders import read_files
from tls_assets.corpus.readers.parquet import frame_records
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.errors import InputError
from tls_assets.text.languages import ENGLISH, language_code
from tls_assets.text.sentences import split_sentences

Articles = str | PathLike[str] | pl.DataFrame | Iterable[Mapping[str, Any]]

_YEARS = range(1500, 2200)
_NO_DATE = datetime(1970, 1, 1, tzinfo=UTC)
"""Unix time 0, which is what programs write when they have no date."""


def read_articles(source: Articles, reading: Reading, notes: Counter[str]) -> pl.DataFrame:
    reading.check()
    name = "articles"
    if isinstance(source, str | PathLike):
        name = str(source)
        groups = read_files(Path(source).expanduser(), reading, notes)
    elif isinstance(source, pl.DataFrame):
        groups = {name: frame_records(source, reading, name)}
    elif isinstance(source, Iterable) and not isinstance(source, Mapping):
        groups = {name: from_mappings(((f"article {n}", row) for n, row in enumerate(source, 1)), reading, name)}
    else:
        raise InputError(f"articles: expected a path, records or a Polars frame, not {type(source).__name__}")
    undated: list[str] = []
    articles = [
        article
        for group, records in groups.items()
        for article in _articles(records, _days(records, group, reading, notes), reading, undated, notes)
    ]
    if undated:
        notes[f"undated articles dropped (the first: {undated[0]})"] += len(undated)
    # Sorted, so that neither the order of rows nor the kind of file changes the result.
    corpus = corpus_frame(sorted(articles, key=lambda each: (each.published, each.title or "", each.text)), notes)
    if corpus.is_empty():
        dropped = "".join(f"; {count} {note}" for note, count in notes.items())
        raise InputError(f"{name}: holds no article with a date and a text{dropped}")
    if bare := int((corpus["text"] == "").sum()):
        notes["articles have a headline and no body"] += bare
    return corpus


def _articles(
    records: list[Record], days: list[date | None], reading: Reading, undated: list[str], notes: Counter[str]
) -> Iterator[Article]:
    language = language_code(reading.language or ENGLISH)
    for record, day in zip(records, days, strict=True):
        place = record.place
        title = title_of(record.title, record.outlet, place)
        body = body_of(list(record.texts), title.text, language, place)
        if not body.text and not title.text:
            kind = "placeholder" if title.was_placeholder or body.was_placeholder else "empty"
            notes[
                "articles cut off within their first sentence dropped" if body.was_cut else f"{kind} articles dropped"
            ] += 1
        elif not day:
            undated.append(place + (f", {str(record.date)[:40]!r}" if record.date else ""))
        else:
            if body.was_cut:
                notes["articles are cut off, and only their whole sentences are kept"] += 1
            url = as_text(record.url, place)
            article = Article(as_text(record.id, place) or url, day, title.text or None, body.text, url=url or None)
            if language != ENGLISH:
                notes[
                    f"articles in {language!r} are dated by publication alone: only English dates are read in text"
                ] += 1
                article = article._replace(sentences=split_sentences(body.text, language), language=language)
            yield article


def _days(records: list[Record], source: str, reading: Reading, notes: Counter[str]) -> list[date | None]:
    spelling = Spelling.of((record.date for record in records), source, reading.day_first)
    moments = [_moment(record, spelling) for record in records]
    if reading.timezone:
        zone = time_zone(reading.timezone)
        # A source that stamps everything at midnight knows only days.
        timed = any(moment.time() != time() for moment in moments if moment)
        if unmoved := sum(not (timed and moment.tzinfo) for moment in moments if moment):
            notes["dates lack a time or a zone, and are not moved by --timezone"] += unmoved
        moments = [moment.astimezone(zone) if moment and timed and moment.tzinfo else moment for moment in moments]
    return [moment.date() if moment else None for moment in moments]


def _moment(record: Record, spelling: Spelling) -> datetime | None:
    try:
        moment = spelling.moment(record.date, record.place)
    except AmbiguousDateError:
        raise InputError(
            f"{record.place}: {record.date!r} could be day/month or month/day, and the other dates don't settle which. "
            "Pass --day-first or --month-first"
        ) from None
    except InputError:
        return None
    return moment if moment.year in _YEARS and moment != _NO_DATE else None
