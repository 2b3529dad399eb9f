"""Refuses a workbook that would fill the memory, without loading it.

The reader copies a shared text into every cell that shows it, and holds every cell between the first and the last.
So a file of a few kilobytes can take gigabytes.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tls_assets import limits
from tls_assets.errors import InputError

_REFERENCE = re.compile(r"([A-Z]+)(\d+)")


class _Cells(NamedTuple):
    """A block of equal cells that are not empty, by its last row and column."""

    row: int
    column: int
    number: int
    characters: int


def check_sheets(archive: zipfile.ZipFile, path: Path) -> None:
    """Checks the size of an xlsx or ods file's cells, and the number of empty ones between them."""
    parts = [name for name in archive.namelist() if name.lower().endswith(".xml")]
    tables = [name for name in parts if name.lower().endswith("sharedstrings.xml")]
    shared = [_length(each) for name in tables for each in _elements(archive, name, "si")]
    size = empty = 0
    for name in parts:
        rows = columns = filled = 0
        for cells in _ods_cells(archive, name) if name == "content.xml" else _xlsx_cells(archive, name, shared):
            rows, columns, filled = max(rows, cells.row), max(columns, cells.column), filled + cells.number
            size += cells.number * (cells.characters + limits.CELL_BYTES)
            limits.check_size(size, path, unpacked=True)
        if (empty := empty + rows * columns - filled) > limits.EMPTY_CELLS:
            raise InputError(
                f"{path}: a sheet reaches to row {rows:,} and column {columns:,}, over the limit of "
                f"{limits.EMPTY_CELLS:,} empty cells. Delete what lies far from the table"
            )


def _xlsx_cells(archive: zipfile.ZipFile, name: str, shared: list[int]) -> Iterator[_Cells]:
    row = 0
    for element in _elements(archive, name, "row"):
        row, column = int(element.get("r") or row + 1), 0
        for cell in element:
            column += 1
            if place := _REFERENCE.fullmatch(cell.get("r", "").upper()):
                row, column = int(place[2]), sum(26**n * (ord(c) - 64) for n, c in enumerate(place[1][:8][::-1]))
            if len(cell):
                index = int(cell.findtext("{*}v") or 0) if cell.get("t") == "s" else -1
                yield _Cells(row, column, 1, shared[index] if 0 <= index < len(shared) else _length(cell))


def _ods_cells(archive: zipfile.ZipFile, name: str) -> Iterator[_Cells]:
    row, table = 0, None
    for element in _elements(archive, name, "table-row"):
        height, column, inside = _repeats(element, "rows"), 0, next(element.iterancestors("{*}table"), None)
        row, table = height + (row if inside is table else 0), inside
        for cell in element:
            column += (width := _repeats(cell, "columns"))
            if len(cell) or any(key.endswith("value-type") for key in cell.attrib):
                yield _Cells(row, column, height * width, _length(cell))


def _repeats(element: Any, what: str) -> int:
    return max(1, next((int(n) for key, n in element.attrib.items() if key.endswith(f"number-{what}-repeated")), 1))


def _length(element: Any) -> int:
    return sum(map(len, element.itertext()))


def _elements(archive: zipfile.ZipFile, name: str, tag: str) -> Iterator[Any]:
    from lxml.etree import iterparse

    with archive.open(name) as file:
        for _, element in iterparse(file, tag=f"{{*}}{tag}", resolve_entities=False, huge_tree=True, recover=True):
            yield element
            element.clear()
