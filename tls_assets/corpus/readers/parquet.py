"""Reads articles from Parquet files and Polars frames."""

import io
from pathlib import Path

import polars as pl

from tls_assets.corpus.readers.columns import from_mappings
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.limits import check_size
from tls_assets.text.decoding import library_errors


def read(data: bytes, path: Path, reading: Reading) -> list[Record]:
    """Gives a record for each row, unless the file unpacks past the limit."""
    from pyarrow.parquet import read_metadata

    with library_errors(path, "a Parquet file"):
        about = read_metadata(io.BytesIO(data))
        size = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
        check_size(size + about.num_rows * 8, path, unpacked=True)
        frame = pl.read_parquet(data)
    # A value that repeats is stored once, so the sizes above can be far too low.
    texts = [frame[name] for name, kind in frame.schema.items() if kind == pl.String]
    check_size(sum(int(column.str.len_bytes().cast(pl.Int64).sum()) for column in texts), path, unpacked=True)
    return frame_records(frame, reading, str(path))


def frame_records(frame: pl.DataFrame, reading: Reading, source: str) -> list[Record]:
    """Gives a record for each row of a frame."""
    rows = ((f"{source}, row {n}", row) for n, row in enumerate(frame.iter_rows(named=True), 1))
    return from_mappings(rows, reading, source)
