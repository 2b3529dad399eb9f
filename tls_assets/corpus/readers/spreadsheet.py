"""Reads tables from workbooks: xlsx, xls and ods."""

import io
from pathlib import Path
from typing import Any, NamedTuple

from tls_assets import limits
from tls_assets.corpus.readers.columns import from_cells
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.corpus.readers.sheet_sizes import check_sheets
from tls_assets.corpus.tables import HEADER_WITHIN, Columns, MissingColumnError
from tls_assets.text.decoding import library_errors

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

_Sheets = dict[str, list[list[Any]]]


class Table(NamedTuple):
    """The table on one sheet."""

    place: str
    header: list[str]
    rows: list[tuple[str, list[Any]]]
    """Each row below the header, with its place."""


def read(data: bytes, path: Path, reading: Reading) -> list[Record]:
    """Gives a record for each row of each sheet that holds articles."""
    tables, refusals = [], []
    for table in sheet_tables(data, path, reading.columns):
        try:
            tables.append(from_cells(table.header, table.rows, reading, table.place))
        except MissingColumnError as error:
            # A sheet of counts by date may stand beside the articles.
            refusals.append(error)
    if not tables:
        raise refusals[0]
    return [record for table in tables for record in table]


def sheet_tables(data: bytes, path: Path, columns: Columns) -> list[Table]:
    """Finds the table on every sheet that has the columns."""
    with library_errors(path, "a workbook"):
        sheets = _zipped_sheets(data, path) if data.startswith(b"PK") else _xls_sheets(data, path)
    tables, seen = [], []
    for name, rows in sheets.items():
        sheet = f"{path}, sheet {name}"
        filled = [(f"{sheet}, row {n}", row) for n, row in enumerate(rows, 1) if any(str(cell).strip() for cell in row)]
        top = [[str(cell).strip() for cell in row] for _, row in filled[:HEADER_WITHIN]]
        seen += [list(filter(None, row)) for row in top]
        if (at := columns.header_among(top)) is not None:
            below = [(place, row) for place, row in filled[at + 1 :] if row != filled[at][1]]
            tables.append(
                Table(sheet, top[at], [(place, row + [""] * (len(top[at]) - len(row))) for place, row in below])
            )
    if not tables:
        raise columns.missing(str(path), max(seen, key=len, default=[]))
    return tables


def _zipped_sheets(data: bytes, path: Path) -> _Sheets:
    from python_calamine import CalamineWorkbook

    check_sheets(limits.checked_archive(data, path), path)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}


def _xls_sheets(data: bytes, path: Path) -> _Sheets:
    """Reads Excel's old format. xlrd holds a shared text once, so the size can be checked after loading."""
    import xlrd

    book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), ragged_rows=True, on_demand=True)

    def value(cell: Any) -> Any:
        return xlrd.xldate_as_datetime(cell.value, book.datemode) if cell.ctype == xlrd.XL_CELL_DATE else cell.value

    sheets, size = {}, 0
    for sheet in book:
        size += sum(limits.CELL_BYTES + len(str(cell)) for n in range(sheet.nrows) for cell in sheet.row_values(n))
        limits.check_size(size, path, unpacked=True)
        sheets[sheet.name] = [[value(cell) for cell in row] for row in sheet.get_rows()]
    return sheets
