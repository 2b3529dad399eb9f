"""Reads articles from JSON and JSON Lines: alone, or inside one or many answers of a news API."""

import json
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tls_assets.corpus.readers.columns import from_mappings
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.corpus.tables import Columns
from tls_assets.errors import InputError
from tls_assets.limits import NESTING
from tls_assets.text.decoding import json_errors

log = logging.getLogger(__name__)

_TOTAL = re.compile(r"(?i)total_?(?:results|articles|count|hits)?|hits|(?:num_?)?found")
_WRAPPERS = ("articles", "results", "data", "items", "docs", "records", "rows", "response", "news", "stories", "posts")
_BETWEEN = re.compile(r"(?:[\s,\ufeff]|```\w*)*+")


def read(text: str, path: Path, reading: Reading) -> list[Record]:
    """Gives the records of one document, or of many in a row, whatever the file's name says."""
    documents = list(_documents(text, path))
    search, rows = _Search(reading.columns), []
    for line, document in documents:
        place = f"{path}, line {line}" if len(documents) > 1 else str(path)
        items = search.articles(_shallow(document, place))
        alone = len(items) == 1 and len(documents) > 1
        rows += [(place if alone else f"{place}, article {n}", item) for n, item in enumerate(items, 1)]
    answers = [each for _, found in documents for each in (found if isinstance(found, list) else [found])]
    if (total := max(map(_total, answers), default=0)) > len(rows) > 0 and search.articles(answers[0]) != answers[:1]:
        log.warning(
            f"{path}: holds {len(rows):,} of the {total:,} results that the search found. Save the other pages too"
        )
    return from_mappings(rows, reading, str(path))


def _total(answer: Any, depth: int = 3) -> int:
    """Finds the number of results that an API's answer says its search found, or 0."""
    if not depth or not isinstance(answer, dict):
        return 0
    stated = [value for key, value in answer.items() if isinstance(value, int) and _TOTAL.fullmatch(key)]
    return max(stated or [_total(value, depth - 1) for value in answer.values()], default=0)


def _documents(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """Parses each document in the text, and gives it with its first line."""
    decoder, line, start, end = json.JSONDecoder(strict=False), 1, 0, 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        with json_errors(path, line, first_line=1):
            document, end = decoder.raw_decode(text, start)
        yield line, document


def _shallow(document: Any, place: str) -> Any:
    """Returns the document, unless it is nested too deeply."""
    level = [document]
    for _ in range(NESTING + 1):
        nested = [each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)]
        if not nested:
            return document
        level = [item for items in nested for item in items]
    raise InputError(f"{place}: JSON is nested over {NESTING} deep")


class _Search:
    """Finds the articles in a document, however they are wrapped."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._names: dict[tuple[str, ...], set[str]] = {}

    def articles(self, node: Any) -> list[Any]:
        """Lists the objects at or below a node that look like articles."""
        if isinstance(node, list):
            return [article for each in node if each is not None for article in self.articles(each)]
        if not isinstance(node, dict):
            return [node]
        if (rows := _frame_rows(node)) is not None:
            return rows
        named = self._named(node)
        inner = {key.lower(): value for key, value in node.items() if isinstance(value, dict | list)}
        if "date" in named and ("text" in named or not inner.keys() & _WRAPPERS) and named - {"date", "id"}:
            return [node]
        found = {key: self.articles(value) for key, value in inner.items()}
        dated = {key: items for key, items in found.items() if any("date" in self._named(item) for item in items)}
        if dated.keys() & _WRAPPERS or (dated and not named & {"text", "title"}):
            # An object beside a list of articles tells of the search, and may have a date too.
            lists = [key for key in dated if key in _WRAPPERS or isinstance(inner[key], list)]
            return [article for key in lists or dated for article in dated[key]]
        # With no date in sight, the likeliest records are returned, so that the error lists their names.
        return [node] if named & {"date", "text"} else next((found[key] for key in _WRAPPERS if key in found), [node])

    def _named(self, node: Any) -> set[str]:
        """Tells which of our columns an object has."""
        keys = tuple(node) if isinstance(node, dict) else ()
        if keys not in self._names:
            self._names[keys] = {name for name, found in self._columns.candidates(keys).items() if found}
        return self._names[keys]


def _frame_rows(node: dict[str, Any]) -> list[Any] | None:
    """Rebuilds the rows of a data frame that was saved by column, or as its names and its cells."""
    values, names, cells = list(node.values()), node.get("columns"), node.get("data")
    if isinstance(names, list) and isinstance(cells, list) and all(isinstance(row, list) for row in cells):
        return [dict(zip(map(str, names), row, strict=False)) for row in cells]
    alike = len(values) > 1 and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values)
    if alike and all(key.isdigit() for key in values[0]):
        return [{name: column[key] for name, column in node.items()} for key in values[0]]
    return None
