"""Parquet files and Polars frames."""

import io
from pathlib import Path

import polars as pl

from tls_assets.corpus.limits import check_size
from tls_assets.corpus.readers.columns import from_mappings
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.errors import InputError


def read(data: bytes, path: Path, reading: Reading) -> list[Record]:
    import pyarrow
    import pyarrow.parquet

    try:
        about = pyarrow.parquet.read_metadata(io.BytesIO(data))
        check_size(
            sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)) + about.num_rows * 8,
            path,
            unpacked=True,
        )
        frame = pl.read_parquet(data)
    except (
        pyarrow.ArrowException,
        OSError,
        UnicodeDecodeError,
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
    ) as error:
        raise InputError(f"{path}: not a Parquet file that can be read ({str(error).partition(chr(10))[0]})") from None
    # A value that repeats is stored once, so the sizes above can be far too low.
    texts = [frame[name] for name, kind in frame.schema.items() if kind == pl.String]
    check_size(sum(int(column.str.len_bytes().cast(pl.Int64).sum()) for column in texts), path, unpacked=True)
    return frame_records(frame, reading, str(path))


def frame_records(frame: pl.DataFrame, reading: Reading, source: str) -> list[Record]:
    rows = ((f"{source}, row {n}", row) for n, row in enumerate(frame.iter_rows(named=True), 1))
    return from_mappings(rows, reading, source)
