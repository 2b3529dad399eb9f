"""Reads articles from CSV, TSV and their kin."""

from pathlib import Path

from tls_assets.corpus.readers.columns import from_cells
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.corpus.tables import read_cells, top_rows

_HEAD, _LINES = 200_000, 40


def read(text: str, path: Path, reading: Reading) -> list[Record]:
    """Gives a record for each row."""
    header, rows = read_cells(text, path, reading.columns)
    return from_cells(header, ((f"{path}, line {n}", cells) for n, cells in rows), reading, str(path))


def has_header(text: str, reading: Reading) -> bool:
    """Tells whether a text opens like a table, with columns for a date and for a text or a title."""
    # Sniffing is slow, and no header ends like a sentence.
    lines = ("" if line.rstrip().endswith((".", ".”", '."')) else line for line in text[:_HEAD].split("\n")[:_LINES])
    found = (reading.columns.candidates(cells) for _, _, cells in top_rows(lines))
    return any(each["date"] and (each["text"] or each["summary"] or each["title"]) for each in found)
