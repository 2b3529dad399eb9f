"""Reads articles from JSON and JSON Lines: alone, or inside one or many answers of a news API."""

import logging
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from tls_assets.corpus.readers.records import File, Record
from tls_assets.corpus.readers.rows import from_mappings
from tls_assets.text.decoding import json_documents

log = logging.getLogger(__name__)

_TOTAL = re.compile(r"(?i)total_?(?:results|articles|count|hits|items|records)?|hits|count|value|(?:num_?)?found")
_WRAPPERS = ("articles", "results", "data", "items", "docs", "records", "rows", "response", "news", "stories", "posts")


def read(file: File) -> list[Record]:
    """Gives the records of one document, or of many in a row, whatever the file's name says."""
    find = cache(lambda keys: {name for name, found in file.reading.columns.candidates(keys).items() if found})

    def named(node: Any) -> set[str]:
        """Tells which of our columns an object has."""
        return find(tuple(node)) if isinstance(node, dict) else set()

    documents, rows, total = json_documents(file.text(), file.path), [], 0
    for place, document in documents:
        items = _articles(document, named)
        alone = len(items) == 1 and len(documents) > 1
        rows += [(place if alone else f"{place}, article {n}", item) for n, item in enumerate(items, 1)]
        answers = document if isinstance(document, list) else [document]
        total = max([total, *map(_total, answers if answers[:1] != items[:1] else ())])
    if total > len(rows) > 0:
        log.warning(
            f"{file.path}: holds {len(rows):,} of the {total:,} results of the search. Save its other pages too"
        )
    return from_mappings(rows, file.reading, str(file.path))


def _total(answer: Any, depth: int = 3) -> int:
    """Finds the number of results that an API's answer says its search found, or 0."""
    if not depth or not isinstance(answer, dict):
        return 0
    values = (str(value) for key, value in answer.items() if isinstance(value, int | str) and _TOTAL.fullmatch(key))
    stated = [int(value) for value in values if re.fullmatch(r"\d{1,12}", value)]
    return max([*stated, *(_total(value, depth - 1) for value in answer.values())], default=0)


def _articles(node: Any, named: Callable[[Any], set[str]]) -> list[Any]:
    """Lists the objects at or below a node that look like articles, however they are wrapped."""
    if (rows := _frame_rows(node)) is not None:
        return rows
    if isinstance(node, list):
        return [article for each in node if each is not None for article in _articles(each, named)]
    if not isinstance(node, dict):
        return [node]
    own, inner = named(node), {key.lower(): value for key, value in node.items() if isinstance(value, dict | list)}
    if "date" in own and ("text" in own or not inner.keys() & _WRAPPERS) and own - {"date", "id"}:
        return [node]
    found = {key: _articles(value, named) for key, value in inner.items()}
    dated = {key: items for key, items in found.items() if any("date" in named(item) for item in items)}
    if dated.keys() & _WRAPPERS or (dated and not own & {"text", "title"}):
        # An object beside a list of articles tells of the search, and may have a date too.
        lists = [key for key in dated if key in _WRAPPERS or isinstance(inner[key], list)]
        return [article for key in lists or dated for article in dated[key]]
    # With no date in sight, the likeliest records are returned, so that the error lists their names.
    return [node] if own & {"date", "text"} else next((found[key] for key in _WRAPPERS if key in found), [node])


def _frame_rows(node: Any) -> list[Any] | None:
    """Rebuilds the rows of a data frame that was saved by column, or as its names and its cells."""
    if not isinstance(node, dict) or len(node) < 2:
        return None
    names, cells = node.get("columns"), node.get("data")
    if isinstance(names, list) and isinstance(cells, list) and all(isinstance(row, list) for row in cells):
        return [dict(zip(map(str, names), row, strict=False)) for row in cells]
    # A column is a list of plain values, or an object whose keys number the rows.
    numbered = {name: _numbered(column) for name, column in node.items()}
    first = next(iter(numbered.values()))
    if first and all(column.keys() == first.keys() for column in numbered.values()):
        return [{name: column[key] for name, column in numbered.items()} for key in first]
    return None


def _numbered(column: Any) -> dict[Any, Any]:
    if isinstance(column, list):
        return {} if any(isinstance(cell, dict) for cell in column) else dict(enumerate(column))
    return column if isinstance(column, dict) and all(map(str.isdigit, column)) else {}
