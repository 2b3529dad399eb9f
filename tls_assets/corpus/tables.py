"""Finds the table in a workbook or in delimited text, below any title and without its empty rows."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from tls_assets.corpus.columns import Columns
from tls_assets.corpus.days import is_date
from tls_assets.corpus.workbooks import SIGNATURES, read_sheets
from tls_assets.errors import InputError
from tls_assets.text.decoding import decoded, read_bytes
from tls_assets.text.markup import html_tree

_HEADER_WITHIN, _LONGEST_HEADER = 20, 20_000
_NO_CONTENT = re.compile(r"\s*|:?-*:?|```\w*")
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')

_Row = tuple[str, list[Any]]


class Table(NamedTuple):
    """A table's header, and each row below it with its place."""

    place: str
    header: list[str]
    rows: list[_Row]

    def mappings(self) -> list[tuple[str, dict[str, Any]]]:
        """Gives each row's cells by their column's name. Of two columns with one name, the first counts."""
        first = {name: self.header.index(name) for name in self.header}
        return [(place, {name: cells[index] for name, index in first.items()}) for place, cells in self.rows]


def read_table(path: Path, columns: Columns) -> list[tuple[str, dict[str, str]]]:
    """Reads the rows of a file's first table as text under our names, each with its place."""
    _, header, rows = read_tables(read_bytes(path), path, columns)[0]
    found, blank = columns.find(header), dict.fromkeys(columns.names, "")
    return [(place, blank | {name: str(cells[index]) for name, index in found.items()}) for place, cells in rows]


def read_tables(data: bytes, path: Path, columns: Columns, encoding: str | None = None) -> list[Table]:
    """Reads the table of a text file, or that of every sheet that has the columns."""
    if data.startswith(SIGNATURES):
        sheets = {f"{path}, sheet {name}": rows for name, rows in read_sheets(data, path).items()}
    elif re.match(r"\s*<.*?<tr\b", (text := decoded(data, path, encoding))[:_LONGEST_HEADER], re.I | re.S):
        sheets = {str(path): [[cell.text_content() for cell in row] for row in html_tree(text).iter("tr")]}
    else:
        return [delimited_table(text, path, columns)]
    found = (
        _table(place, [(f"{place}, row {n}", row) for n, row in enumerate(rows, 1)], columns)
        for place, rows in sheets.items()
    )
    if not (tables := [table for table in found if table]):
        top = ([str(cell) for cell in row if cell] for rows in sheets.values() for row in rows[:_HEADER_WITHIN])
        raise columns.missing(str(path), max(top, key=len, default=[]))
    # A sheet of notes may hold a date too.
    return [table for table in tables if columns.find(table.header)] or tables


def delimited_table(text: str, path: Path, columns: Columns) -> Table:
    """Reads text whose cells are parted by commas, semicolons, tabs or bars."""
    # Files that were joined into one repeat their header, and its byte order mark.
    lines = [line.removeprefix("\ufeff") for line in io.StringIO(text)]
    top = top_rows(lines)
    # A sentence may hold more commas than its row has separators, so the likeliest header tells.
    _, separator, header = max(top, key=lambda row: (len(columns.find(row[2])), len(row[2]) > 1), default=(0, ",", []))
    top = top_rows(lines, separator)
    at = _start([cells for _, _, cells in top], columns)
    rows = [] if at is None else list(_delimited_rows(lines, top[at][0], separator, path))
    if not (table := _table(str(path), rows, columns)):
        raise columns.missing(str(path), header)
    return table


def top_rows(lines: Iterable[str], separators: str = "\t;|,") -> list[tuple[int, str, list[str]]]:
    """Splits each of the first lines at its commonest separator. It comes with its number and that separator."""
    filled = ((n, line[:_LONGEST_HEADER]) for n, line in enumerate(lines, 1) if line.strip(' ,;\t|"\n'))
    rows = []
    for n, line in islice(filled, _HEADER_WITHIN):
        separator = max(separators, key=_QUOTED.sub("", line).count)
        rows.append((n, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True))))
    return rows


def _start(rows: Sequence[Sequence[Any]], columns: Columns) -> int | None:
    """Finds the index of a table's header: the row with the most known column names.

    Where no names are needed and hardly any are known, a table starts above its first date, or else with that.
    """
    named = [len(columns.find(map(str, row))) for row in rows]
    dated = next((n for n, row in enumerate(rows) if len(row) > 1 and any(map(is_date, row))), None)
    if dated is not None and max(named) < 2 and not any(named[:dated]) and columns.names.keys() == {*columns.optional}:
        return dated - (dated > 0 and len(rows[dated - 1]) == len(rows[dated]))
    return named.index(max(named)) if any(named) else None


def _table(place: str, rows: list[_Row], columns: Columns) -> Table | None:
    rows = [row for row in rows if not all(_NO_CONTENT.fullmatch(str(cell)) for cell in row[1])]
    if (at := _start([cells for _, cells in rows[:_HEADER_WITHIN]], columns)) is None:
        return None
    top = rows[at][1]
    header, below = [str(cell).strip() for cell in top], [row for row in rows[at:] if row[1] != top]
    if any(map(is_date, top)) and len(columns.find(header)) < 2:
        header, below = [f"column {n}" for n in range(1, len(top) + 1)], rows[at:]
    return Table(place, header, [(where, cells + [""] * (len(header) - len(cells))) for where, cells in below])


def _delimited_rows(lines: list[str], first: int, separator: str, path: Path) -> Iterator[_Row]:
    """Splits the lines from number `first` on, and refuses a row that is wider than the first."""
    csv.field_size_limit(2**31 - 1)
    split = _tab_separated(lines[first - 1 :]) if separator == "\t" else None
    reader = csv.reader(lines[first - 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    place, width = f"{path}, line {first}", 0
    try:
        for n, raw in enumerate(split or reader, 1):
            cells, width = [cell.strip() for cell in raw], width or len(raw)
            if any(cells[width:]):
                raise InputError(f"{place}: more cells than the header has. Put quotes around text with {separator!r}")
            yield place, cells[:width]
            place = f"{path}, line {first + (n if split else reader.line_num)}"
    except csv.Error:
        advice = 'Close it, or put the cell in quotes and double each one inside: "He said ""no"""'
        raise InputError(f"{place}: a quotation mark opens a cell and doesn't close it. {advice}") from None


def _tab_separated(lines: list[str]) -> list[list[str]] | None:
    """Splits text at its tabs if every line is one row. Such text is often unquoted, so there a stray quote is text."""
    rows = [line.rstrip("\n").split("\t") for line in lines]
    if not all(len(row) == len(rows[0]) or not any(row) for row in rows):
        return None
    return [[cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in row] for row in rows]
