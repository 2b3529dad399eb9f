"""Loads the cells of a workbook: xlsx, ods or xls."""

import io
from pathlib import Path
from typing import Any

from tls_assets import limits
from tls_assets.corpus.sheet_sizes import check_sheets
from tls_assets.text.decoding import library_errors

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
"""The first bytes of a workbook. Its name proves nothing, since many sites offer text or HTML as ".xls"."""


def read_sheets(data: bytes, path: Path) -> dict[str, list[list[Any]]]:
    """Gives the rows of each sheet by its name, unless they would fill the memory."""
    import xlrd
    from python_calamine import CalamineWorkbook

    def value(cell: Any) -> Any:
        return xlrd.xldate_as_datetime(cell.value, old.datemode) if cell.ctype == xlrd.XL_CELL_DATE else cell.value

    with library_errors(path, "a workbook"):
        if data.startswith(b"PK"):
            check_sheets(limits.checked_archive(data, path), path)
            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            return {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
        # Unlike calamine, xlrd holds a shared text once, so the size can be checked after loading.
        old = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), ragged_rows=True, on_demand=True)
        sheets, size = {}, 0
        for sheet in old:
            size += sum(limits.CELL_BYTES + len(str(cell)) for n in range(sheet.nrows) for cell in sheet.row_values(n))
            limits.check_size(size, path, unpacked=True)
            sheets[sheet.name] = [[value(cell) for cell in row] for row in sheet.get_rows()]
        return sheets
