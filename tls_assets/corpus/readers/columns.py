"""Which of a file's columns are an article's date, text, title and address."""

import ast
import json
import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from tls_assets.corpus.limits import ARTICLE_CHARACTERS
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.corpus.tables import Columns, is_of_another_thing
from tls_assets.errors import InputError

log = logging.getLogger(__name__)

_HOLDS_THE_VALUE = ("paragraphs", "sections", "text", "content", "rendered", "main", "value", "$t", "#text", "$date")
_SENTENCE = re.compile(r"(?:\b[^\W\dA-Z_]+,? ){3}.{0,400}?[.!?…]|[^\W\da-zA-Z_]{8}[。！？]")
_SAMPLE, _DEPTH = 200, 3


def from_cells(header: list[str], rows: Iterable[tuple[str, list[Any]]], reading: Reading, source: str) -> list[Record]:
    """Of two columns with one name, the first counts."""
    first = {name: header.index(name) for name in header}
    named = ((place, {name: cells[index] for name, index in first.items()}) for place, cells in rows)
    return from_mappings(named, reading, source)


def from_mappings(rows: Iterable[tuple[str, Any]], reading: Reading, source: str) -> list[Record]:
    """Records may differ in their keys, so the columns are chosen from those of all."""
    flat = []
    for place, row in rows:
        if not isinstance(row, Mapping):
            raise InputError(f'{place}: expected an object such as {{"date": ..., "text": ...}}')
        flat.append((place, _flattened(row)))
    return _records(flat, reading, source) if flat else []


def _flattened(row: Mapping[Any, Any], depth: int = _DEPTH) -> dict[str, Any]:
    """News APIs keep some fields further down. Those are named as a table would name them: `fields.bodyText`."""
    row = {key: _structure(value) for key, value in row.items()}
    flat = {str(key): _unwrapped(value, depth) for key, value in row.items()}
    for key, inner in row.items():
        if depth and isinstance(inner, Mapping):
            flat |= {f"{key}.{name}": value for name, value in _flattened(inner, depth - 1).items()}
    return flat


def _structure(value: Any) -> Any:
    """pandas saves a cell that holds a list or an object as Python would print it."""
    if isinstance(value, str) and value.startswith(("{'", "['", '{"', '["')) and len(value) < ARTICLE_CHARACTERS:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return parse(value)
    return value


def _unwrapped(value: Any, depth: int) -> Any:
    """A value may come wrapped, as `{"rendered": ...}`, or in parts, as sections of paragraphs."""
    if isinstance(value, Mapping):
        key = next((key for key in _HOLDS_THE_VALUE if key in value), None)
        return _unwrapped(value[key], depth - 1) if key and depth else None
    if isinstance(value, list | tuple):
        parts = (_unwrapped(part, depth) for part in value if not isinstance(part, list | tuple))
        return "\n\n".join(part for part in parts if isinstance(part, str))
    return value


def _records(rows: list[tuple[str, dict[str, Any]]], reading: Reading, source: str) -> list[Record]:
    header = list(dict.fromkeys(key for _, row in rows for key in row))
    columns = reading.columns
    if not columns.find(header):
        raise columns.missing(source, header)
    keys = {name: [header[index] for index in found] for name, found in columns.candidates(header).items()}
    texts = keys["text"]
    if not reading.text_column:
        sample = [row for _, row in rows[:: -(-len(rows) // _SAMPLE)]]
        texts = [*texts, *_unnamed_text(header, keys, sample, source), *keys["summary"]]
    if not texts and not keys["title"]:
        raise Columns(columns.names, ("summary", "title", "url", "id", "outlet"), columns.advice).missing(
            source, header
        )
    single = [name for name in Record._fields if name in keys]
    return [
        Record(
            place,
            texts=[row.get(key) for key in texts],
            **{name: next((row[key] for key in keys[name] if key in row), None) for name in single},
        )
        for place, row in rows
    ]


def _unnamed_text(header: list[str], keys: dict[str, list[str]], rows: list[dict[str, Any]], source: str) -> list[str]:
    """Where no column that is named like a text holds whole sentences, the column that holds the most."""

    def prose(key: str) -> int:
        # Distinct values only: a copyright notice is a sentence too.
        found = {value for row in rows if isinstance(value := row.get(key), str) and _SENTENCE.search(value[:2000])}
        found = {value for value in found if not value.endswith(("…", "...", "]"))}
        return sum(map(len, found)) if 3 * len(found) >= len(rows) else 0

    known = {key for found in keys.values() for key in found}
    others = [key for key in header if key not in known and not is_of_another_thing(key)]
    if not others or any(map(prose, keys["text"])):
        return []
    best = max(others, key=prose)
    if prose(best) <= max(map(prose, [*keys["summary"], *keys["title"]]), default=0):
        return []
    log.warning(f"{source}: took the text from {best!r}. To choose, pass --text-column")
    return [best]
