"""Workbooks: xlsx and ods."""

import io
from pathlib import Path
from typing import Any

from tls_assets.corpus.limits import DAMAGED_ARCHIVE, checked_archive
from tls_assets.corpus.readers.columns import from_cells
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.corpus.readers.sheet_sizes import check_sheets
from tls_assets.corpus.tables import HEADER_WITHIN, Columns
from tls_assets.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".ods")


def read(data: bytes, path: Path, reading: Reading) -> list[Record]:
    tables, refusals = [], []
    for sheet, header, rows in sheet_tables(data, path, reading.columns):
        try:
            tables.append(from_cells(header, rows, reading, sheet))
        except InputError as error:
            # A sheet of counts by date may stand beside the articles.
            refusals.append(error)
    if not tables:
        raise refusals[0]
    return [record for table in tables for record in table]


def sheet_tables(data: bytes, path: Path, columns: Columns) -> list[tuple[str, list[str], list[tuple[str, list[Any]]]]]:
    """Every sheet that has the columns: its place, its header, and the rows below that, each with its place."""
    from lxml.etree import XMLSyntaxError
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        check_sheets(checked_archive(data, path), path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    except InputError:
        raise
    except (*DAMAGED_ARCHIVE, CalamineError, XMLSyntaxError) as error:
        raise InputError(f"{path}: not a workbook that can be read ({error})") from None
    tables, seen = [], []
    for name, rows in sheets.items():
        sheet = f"{path}, sheet {name}"
        filled = [(f"{sheet}, row {n}", row) for n, row in enumerate(rows, 1) if any(str(cell).strip() for cell in row)]
        top = [[str(cell) for cell in row] for _, row in filled[:HEADER_WITHIN]]
        seen += [list(filter(None, row)) for row in top]
        if (at := columns.header_among(top)) is not None:
            below = [(place, row) for place, row in filled[at + 1 :] if row != top[at]]
            tables.append((sheet, top[at], below))
    if not tables:
        raise columns.missing(str(path), max(seen, key=len, default=[]))
    return tables
