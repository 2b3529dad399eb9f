"""Sets and checks how much a user's input may hold. Each limit lies far above real use."""

import io
import zipfile
from pathlib import Path

from tls_assets.errors import InputError

FILE_BYTES = 1_000_000_000
"""The size of one file, as it is stored and when it is unpacked."""
MARKUP_BYTES = 100_000_000
"""The size of a Word file, a PDF, a feed or a database's export, whose parsed form is many times as large."""
PAGE_BYTES = 20_000_000
TAGS = 2_000_000
"""The tags in a Word file, a feed or a page. Each takes far more memory than its few bytes."""
CELL_BYTES = 64
"""What a workbook's cell counts for, beside its text."""
EMPTY_CELLS = 5_000_000
"""The empty cells between a sheet's first cell and its last. The reader of spreadsheets keeps each in memory."""
PDF_PAGES, PDF_PAGE_BYTES = 10_000, 10_000_000
FILES_IN_ZIP = 100_000
ARTICLE_CHARACTERS = 2_000_000
LINE_CHARACTERS = 200_000_000
"""The length of a line in a benchmark's JSON Lines, which are streamed and so may be of any size."""
QUERY_CHARACTERS = 10_000
NESTING = 32
"""The depth of folders, of a query's brackets, and of the JSON that articles come in."""


def check_size(size: int, path: Path, *, unpacked: bool = False, limit: int | None = None) -> None:
    """Refuses a file that is larger than `limit`, or than any file may be."""
    if size > (limit := limit or FILE_BYTES):
        how = "unpacks to more than" if unpacked else "is larger than"
        raise InputError(f"{path}: {how} the limit of {limit / 1e6:,.0f} MB. Split it into smaller files")


def check_count(count: int, limit: int, things: str, path: Path) -> None:
    """Refuses a file that holds too many `things`, such as pages."""
    if count > limit:
        raise InputError(f"{path}: has more than the limit of {limit:,} {things}. Split it into smaller files")


def check_length(text: str, place: str) -> None:
    """Refuses an article that is too long."""
    if len(text) > ARTICLE_CHARACTERS:
        raise InputError(f"{place}: the article has {len(text):,} characters, over the limit of {ARTICLE_CHARACTERS:,}")


def checked_archive(data: bytes, path: Path, limit: int | None = None) -> zipfile.ZipFile:
    """Opens a zip file or an office document, unless it unpacks past the limit. Read its files with `unpacked`."""
    check_count(data.count(b"PK\1\2"), FILES_IN_ZIP, "files", path)
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_size(sum(member.file_size for member in archive.infolist()), path, unpacked=True, limit=limit)
    # zipfile can stop only these two methods at a file's stated size.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in archive.infolist()):
        raise InputError(f"{path}: is packed by an unusual method. Unpack it, and give the folder")
    return archive


def unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    """Unpacks one file of an archive, and no further than the size that the archive states for it."""
    with archive.open(name) as file:
        return file.read(archive.getinfo(name).file_size)
