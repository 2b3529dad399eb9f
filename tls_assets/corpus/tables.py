"""Finds a table's columns by their names, and reads delimited text as spreadsheets save it."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from tls_assets.errors import InputError

HEADER_WITHIN = 20
_LONGEST_HEADER, _LONGEST_NAME = 20_000, 200
_OF_ANOTHER_THING = re.compile(r"(?i)(?:source|author|byline|image|publisher|media|thumbnail|user|tag|video)s?[./]")
_NO_CONTENT = re.compile(r":?-*:?|```\w*")
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_DATE_PART = re.compile(
    r"(?i)(?:pub[a-z]*|date|start)?[_. ]?(?:(?P<year>year|jahr|année|año|anno)|(?P<month>month|monat|mois|mese?)"
    r"|(?P<day>day|tag|jour|día|giorno))|(?P<date>date)"
)

Found = dict[str, int | None]
"""Where each of our columns stands in a header."""


class MissingColumnError(InputError):
    """A table lacks a column that is needed, so it may be a table of something else."""


def plain(name: str) -> str:
    """Reduces a column's name to its letters, so that `Publish_Date`, `publishDate` and `publish date` are one."""
    return re.sub(r"[\W_]+", "", name.casefold())


def is_of_another_thing(cell: str) -> bool:
    """Tells whether a column describes something other than its row, as `source.description` and `image.url` do."""
    return bool(_OF_ANOTHER_THING.search(cell))


@dataclass(frozen=True)
class Columns:
    """The columns that a table is read for, and the names that they may have."""

    names: Mapping[str, tuple[str, ...]]
    """For each of our columns, the names that people give it, best first."""
    optional: tuple[str, ...] = ()
    advice: str = ""

    def find(self, header: Sequence[str]) -> Found | None:
        """Finds each column in a header, or gives None if a required one is missing."""
        found = {name: next(iter(indexes), None) for name, indexes in self.candidates(header).items()}
        return found if all(index is not None or name in self.optional for name, index in found.items()) else None

    def candidates(self, header: Sequence[str]) -> dict[str, list[int]]:
        """Lists for each of our columns the cells that have one of its names, best first."""
        cells = [cell[:_LONGEST_NAME] for cell in header]
        # A remark in brackets, as in "Date (UTC)", is no part of the name. Nor is the path of `fields.bodyText`.
        bare = [cell.partition("(")[0] for cell in cells]
        last = ["" if is_of_another_thing(cell) else re.split(r"[./]", cell)[-1] for cell in cells]
        named = defaultdict(list)
        for spellings in (cells, bare, last):
            for index, cell in enumerate(spellings):
                named[plain(cell)].append(index)
        return {
            column: list(dict.fromkeys(index for name in names if name in named for index in named[name]))
            for column, names in self._plain_names.items()
        }

    @cached_property
    def _plain_names(self) -> dict[str, list[str]]:
        return {column: [plain(name) for name in names] for column, names in self.names.items()}

    def name_of(self, cell: str) -> str | None:
        """Tells which of our columns a header cell names, if any."""
        return next((column for column, indexes in self.candidates([cell]).items() if indexes), None)

    def header_among(self, rows: Sequence[Sequence[str]]) -> int | None:
        """Finds the first row that names the most columns. A title above it, such as "Date: 3 May", may name one."""
        found = [self.find(row) or {} for row in rows]
        named = [sum(index is not None for index in each.values()) for each in found]
        return named.index(max(named)) if any(named) else None

    def missing(self, source: str, header: Sequence[str]) -> MissingColumnError:
        """Words the error for a header that lacks a required column."""
        lacking = [name for name, found in self.candidates(header).items() if not found and name not in self.optional]
        wanted = ", nor one named ".join(" or ".join(map(repr, self.names[name][:3])) for name in lacking or self.names)
        found = f" Found: {', '.join(cell.strip()[:30] for cell in header[:20])}." if header else ""
        return MissingColumnError(f"{source}: no header has a column named {wanted}.{found} {self.advice}".strip())


def with_whole_date(row: Mapping[str, Any]) -> dict[str, Any]:
    """Joins a row's year, month and day, where they have a column each, into a column `date` in their place."""
    keys = _date_parts(tuple(row))
    if "year" not in keys or "month" not in keys:
        return dict(row)
    year, month, day, whole = (
        str(row.get(keys.get(n, "")) or "").strip().removesuffix(".0") for n in _DATE_PART.groupindex
    )
    # Some tables call the day of the month "date", and keep the weekday under "day".
    day = next((each for each in (day, whole) if re.fullmatch(r"\d\d?", each)), "")
    joined = "-".join(filter(None, (year, month, day))) if month.isdigit() else f"{day} {month} {year}".strip()
    rest = {key: value for key, value in row.items() if key not in keys.values()}
    return rest | {"date": row[keys["date"]] if len(whole) > 2 else joined}


@lru_cache
def _date_parts(header: tuple[str, ...]) -> dict[str | None, str]:
    return {found.lastgroup: key for key in header if (found := _DATE_PART.fullmatch(key))}


def _split(line: str) -> tuple[str, list[str]]:
    line = line[:_LONGEST_HEADER]
    try:
        separator = csv.Sniffer().sniff(line.replace('"', ""), ",;\t|").delimiter
        return separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return ",", [line]


def top_rows(lines: Iterable[str]) -> list[tuple[int, str, list[str]]]:
    """Splits the first lines, among which a header lies. Each comes with its number and its separator."""
    filled = ((n, line) for n, line in enumerate(lines, 1) if line.strip(' ,;\t|"\n'))
    return [(n, *_split(line)) for n, line in islice(filled, HEADER_WITHIN)]


def read_table(text: str, path: Path, columns: Columns) -> list[tuple[int, dict[str, str]]]:
    """Reads each row below the header under our names, with the number of its first line."""
    header, rows = read_cells(text, path, columns)
    found = columns.find(header) or {}
    return [(n, {name: "" if index is None else cells[index] for name, index in found.items()}) for n, cells in rows]


def read_cells(text: str, path: Path, columns: Columns) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """Reads the header, and each row below it with the number of its first line."""
    csv.field_size_limit(2**31 - 1)
    lines = io.StringIO(text).readlines()
    top = top_rows(lines)
    if (at := columns.header_among([cells for _, _, cells in top])) is None:
        raise columns.missing(str(path), next((cells for _, _, cells in top if len(cells) > 1), []))
    skip, separator, header = top[at]
    header = [cell.strip() for cell in header]
    # Files that were joined into one repeat their header, and its byte order mark.
    below = [line.removeprefix("\ufeff") for line in lines[skip:]]
    split = _tab_separated(below, len(header)) if separator == "\t" else None
    rows, line = [], skip + 1
    try:
        reader = csv.reader(below, delimiter=separator, skipinitialspace=True, strict=True)
        for n, raw in enumerate(split or reader, 1):
            cells = [cell.strip() for cell in raw] + [""] * (len(header) - len(raw))
            if any(cells[len(header) :]):
                advice = f"Put quotes around text that holds {separator!r}"
                raise InputError(f"{path}, line {line}: more cells than the header has. {advice}")
            if not all(map(_NO_CONTENT.fullmatch, cells)) and cells[: len(header)] != header:
                rows.append((line, cells[: len(header)]))
            line = skip + (n if split else reader.line_num) + 1
    except csv.Error:
        advice = 'Close it, or put the cell in quotes and double each one inside: "He said ""no"""'
        raise InputError(f"{path}, line {line}: a quotation mark opens a cell and doesn't close it. {advice}") from None
    return header, rows


def _tab_separated(lines: list[str], width: int) -> list[list[str]] | None:
    """Splits text at its tabs if every line is one row. Such text is often unquoted, so there a stray quote is text."""
    rows = [line.rstrip("\n").split("\t") for line in lines]
    if not all(len(row) == width or not any(row) for row in rows):
        return None
    return [[cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in row] for row in rows]
