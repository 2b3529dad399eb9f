"""Turns rows into records. A column is known by its name, and where that doesn't tell, by what it holds."""

import ast
import json
import logging
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from tls_assets.corpus.days import day_in_path, written_dates
from tls_assets.corpus.readers.layout import SENTENCE_END
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.corpus.tables import Columns, is_of_another_thing, plain, with_whole_date
from tls_assets.errors import InputError
from tls_assets.limits import ARTICLE_CHARACTERS

log = logging.getLogger(__name__)

_HOLDS_THE_VALUE = ("paragraphs", "sections", "text", "content", "rendered", "main", "value", "$t", "#text", "$date")
_SENTENCE = re.compile(r"(?:\b[^\W\dA-Z_]+,? ){3}.{0,400}?[.!?…]|[^\W\da-zA-Z_]{8}[。！？]")
_NOT_PUBLICATION = re.compile(
    r"(?i)scrap|crawl|seen|download|fetch|retriev|collect|access|modif|updat|ingest|(?<!up)load|saved"
)
_NOT_THE_PAGE = re.compile(r"(?i)image|img|thumb|photo|pic|video|icon|logo|author|feed|rss|comment")
_SINGLE_FIELDS = ("date", "rough_date", "title", "url", "id", "outlet")
_SAMPLE, _DEPTH, _SHORTEST_CUT = 200, 3, 80

_Row = dict[str, Any]
_Keys = dict[str, list[str]]
"""For each field of a record, the columns that may hold it, best first."""


def from_cells(header: list[str], rows: Iterable[tuple[str, list[Any]]], reading: Reading, source: str) -> list[Record]:
    """Turns a table's rows into records. Of two columns with one name, the first counts."""
    first = {name: header.index(name) for name in header}
    named = ((place, {name: cells[index] for name, index in first.items()}) for place, cells in rows)
    return from_mappings(named, reading, source)


def from_mappings(rows: Iterable[tuple[str, Any]], reading: Reading, source: str) -> list[Record]:
    """Turns mappings into records. They may differ in their keys, so the columns are chosen from those of all."""
    flat = []
    for place, row in rows:
        if not isinstance(row, Mapping):
            raise InputError(f'{place}: expected an object such as {{"date": ..., "text": ...}}')
        flat.append((place, with_whole_date(_flattened(row))))
    return _records(flat, reading, source) if flat else []


def _flattened(row: Mapping[Any, Any], depth: int = _DEPTH) -> dict[str, Any]:
    """Brings nested fields to the top, under names such as `fields.bodyText`."""
    row = {key: _structure(value) for key, value in row.items()}
    flat = {str(key): _unwrapped(value, depth) for key, value in row.items()}
    for key, inner in row.items():
        if depth and isinstance(inner, Mapping):
            flat |= {f"{key}.{name}": value for name, value in _flattened(inner, depth - 1).items()}
    return flat


def _structure(value: Any) -> Any:
    """Parses a cell that holds a list or an object, which pandas saves as Python would print it."""
    if isinstance(value, str) and value.startswith(("{'", "['", '{"', '["')) and len(value) < ARTICLE_CHARACTERS:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return parse(value)
    return value


def _unwrapped(value: Any, depth: int) -> Any:
    """Takes a value out of a wrapper such as `{"rendered": ...}`, or joins its sections and paragraphs."""
    if isinstance(value, Mapping):
        key = next((key for key in _HOLDS_THE_VALUE if key in value), None)
        return _unwrapped(value[key], depth - 1) if key and depth else None
    if isinstance(value, list | tuple):
        parts = (_unwrapped(part, depth) for part in value if not isinstance(part, list | tuple))
        return "\n\n".join(part for part in parts if isinstance(part, str))
    return value


def _records(rows: list[tuple[str, _Row]], reading: Reading, source: str) -> list[Record]:
    keys = _keys([row for _, row in rows], reading, source)
    texts = [_with_cuts_marked([row.get(key) for _, row in rows]) for key in keys["text"] + keys["summary"]]
    rough_source = f"the column {keys['rough_date'][0]!r}" if keys["rough_date"] else ""

    def cells(row: _Row) -> _Row:
        filled = {name: [row[key] for key in keys[name] if row.get(key) not in (None, "")] for name in _SINGLE_FIELDS}
        return {name: values[0] for name, values in filled.items() if values}

    return [
        Record(place, texts=[column[n] for column in texts], rough_source=rough_source, **cells(row))
        for n, (place, row) in enumerate(rows)
    ]


def _keys(rows: list[_Row], reading: Reading, source: str) -> _Keys:
    """Chooses the columns of each field, and refuses a table that gives no date, or neither text nor title."""
    header, columns = list(dict.fromkeys(key for row in rows for key in row)), reading.columns
    if columns.find(header) is None:
        raise columns.missing(source, header)
    keys = {name: [header[index] for index in found] for name, found in columns.candidates(header).items()}
    sample = rows[:: -(-len(rows) // _SAMPLE)]
    known = {key for found in keys.values() for key in found}
    others = [key for key in header if key not in known and not is_of_another_thing(key)]

    def holding(test: Callable[[Any], object], among: Iterable[str]) -> list[str]:
        filled = {key: [row[key] for row in sample if row.get(key)] for key in among}
        return [key for key, values in filled.items() if 2 * sum(bool(test(each)) for each in values) > len(values)]

    if not keys["url"]:
        keys["url"] = holding(_is_address, (key for key in others + keys["outlet"] if not _NOT_THE_PAGE.search(key)))
    keys["title"] = keys["title"] or [key for key in others if plain(key).endswith(("headline", "title"))][:1]
    keys["rough_date"] = []
    if not reading.date_column:
        dates = keys["date"] + holding(_is_date, others)
        # GDELT's "seendate" lies within minutes of publication.
        keys["rough_date"] = [key for key in dates if _NOT_PUBLICATION.search(key) and plain(key) != "seendate"]
        stated = [key for key in dates if key not in keys["rough_date"]]
        # A column "time" may hold only the clock, and "day" only the weekday.
        usable = holding(lambda value: _is_date(value) or re.fullmatch(r"[\d.]{5,}", str(value)), stated)
        if unnamed := [key for key in usable[:1] if key in others]:
            log.warning(f"{source}: took the dates from {unnamed[0]!r}. To choose, pass --date-column")
        keys["date"] = unnamed or [key for key in usable or stated if key not in others]
    if reading.text_column:
        keys["summary"] = []
    else:
        keys["text"] += _unnamed_text(others, keys, sample, source)
    dated = keys["date"] or keys["rough_date"] or holding(day_in_path, keys["url"])
    for name, found in (("date", dated), ("text", keys["text"] or keys["summary"] or keys["title"])):
        if not found:
            raise Columns({name: columns.names[name]}, (), columns.advice).missing(source, header)
    return keys


def _is_address(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"(?:https?://[^/\s]+|www\.[^/\s]+|)[/?]\S+", value))


def _is_date(value: Any) -> bool:
    return isinstance(value, date) or (
        len(str(value)) < 60 and not _is_address(value) and any(written_dates(str(value)))
    )


def _with_cuts_marked(column: list[Any]) -> list[Any]:
    """Puts an ellipsis after texts that were cut to a fixed length, which shows when several are just so long."""
    texts = {value for value in column if isinstance(value, str)}
    longest = max(map(len, texts), default=0)
    cut = {
        text
        for text in texts
        if len(text) >= longest - 1 and not SENTENCE_END.search(text[-3:]) and text[-1:] not in "…]>"
    }
    if longest < _SHORTEST_CUT or len(cut) < 2:
        return column
    return [f"{value}…" if isinstance(value, str) and value in cut else value for value in column]


def _unnamed_text(others: list[str], keys: _Keys, rows: list[_Row], source: str) -> list[str]:
    """Finds the column that holds the most prose, where none that is named like a text holds whole sentences."""

    def prose(key: str) -> int:
        # Distinct values only: a copyright notice is a sentence too.
        found = {value for row in rows if isinstance(value := row.get(key), str) and _SENTENCE.search(value[:2000])}
        found = {value for value in found if not value.endswith(("…", "...", "]"))}
        return sum(map(len, found)) if 3 * len(found) >= len(rows) else 0

    if not others or any(map(prose, keys["text"])):
        return []
    best = max(others, key=prose)
    if prose(best) <= max(map(prose, [*keys["summary"], *keys["title"]]), default=0):
        return []
    log.warning(f"{source}: took the text from {best!r}. To choose, pass --text-column")
    return [best]
