"""CSV and its kin."""

from pathlib import Path

from tls_assets.corpus.decoding import decoded
from tls_assets.corpus.readers.columns import from_cells
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.corpus.tables import read_cells, top_rows

_HEAD, _LINES = 200_000, 40


def read(data: bytes, path: Path, reading: Reading) -> list[Record]:
    return records(decoded(data, path, reading.encoding), path, reading)


def records(text: str, path: Path, reading: Reading) -> list[Record]:
    header, rows = read_cells(text, path, reading.columns)
    return from_cells(header, ((f"{path}, line {n}", cells) for n, cells in rows), reading, str(path))


def has_header(text: str, reading: Reading) -> bool:
    # Sniffing is slow, and no header ends like a sentence.
    lines = ("" if line.rstrip().endswith((".", ".”", '."')) else line for line in text[:_HEAD].split("\n")[:_LINES])
    found = (reading.columns.find(cells) or {} for _, _, cells in top_rows(lines))
    return any(each.get(name) is not None for each in found for name in ("text", "summary", "title"))
