"""Finds the files in a folder or a zip, and hands each to the reader of its kind."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from tls_assets import limits
from tls_assets.corpus.readers import (
    delimited,
    feed,
    json_records,
    parquet,
    pdf,
    plain_text,
    spreadsheet,
    web_page,
    word,
)
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.corpus.tables import MissingColumnError
from tls_assets.errors import InputError
from tls_assets.progress import bar
from tls_assets.text.decoding import decoded, library_errors, read_bytes, suffix

log = logging.getLogger(__name__)

Found = list[Record] | Record
"""What a reader gives: one record for a file that is one article, and a list for any other."""
_Reader = Callable[[bytes, Path, Reading], Found]


def _of_text(read: Callable[[str, Path, Reading], Found]) -> _Reader:
    return lambda data, path, reading: read(decoded(data, path, reading.encoding), path, reading)


_TABLES: dict[str, _Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), _of_text(delimited.read)),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), _of_text(json_records.read)),
    **dict.fromkeys(spreadsheet.WORKBOOKS, spreadsheet.read),
    **dict.fromkeys((".parquet", ".pq"), parquet.read),
}
_PAGES = (".html", ".htm", ".xhtml")
_DOCUMENTS: dict[str, _Reader] = {
    **dict.fromkeys((".rss", ".atom", ".rdf", ".xml"), _of_text(feed.read)),
    **dict.fromkeys((".md", ".markdown"), _of_text(plain_text.read_markdown)),
    **dict.fromkeys(_PAGES, _of_text(web_page.read)),
    ".rtf": _of_text(word.read_rtf),
    ".docx": word.read_docx,
    ".pdf": pdf.read,
}
_READERS = _TABLES | _DOCUMENTS | dict.fromkeys((".txt", ".text"), _of_text(plain_text.read))
_KINDS = "CSV, TSV, xlsx, xls, ods, JSON, JSON Lines, Parquet, RSS, Atom, text, Markdown, HTML, docx, RTF, PDF or zip"


class _File(NamedTuple):
    """A file on disk or inside a zip."""

    path: Path
    load: Callable[[int], bytes]
    """Gives its bytes, unless there are more than a limit."""


def read_files(path: Path, reading: Reading, notes: Counter[str]) -> dict[str, list[Record]]:
    """Reads a file, a folder or a zip. The records come in groups that write their dates alike."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    alone = not path.is_dir() and suffix(path) != ".zip"
    if alone and suffix(path) not in _READERS:
        raise InputError(f"{path}: its name doesn't end like a kind of file that can be read: {_KINDS}")
    files = list(_files(path, 0))
    groups: dict[str, list[Record]] = {}
    skipped = [str(file.path) for file in files if suffix(file.path) not in _READERS]
    if skipped:
        log.warning(f"Skipped, being of no kind that holds articles: {', '.join(skipped)}")
    characters = 0
    with bar("reading", len(files) - len(skipped), "file") as progress:
        for file in (file for file in files if suffix(file.path) in _READERS):
            found = _read(file, reading, alone=alone)
            if found is None:
                skipped.append(str(file.path))
            elif isinstance(found, Record):
                name = file.path.relative_to(path.parent if alone else path).as_posix()
                groups.setdefault(str(path), []).append(found._replace(name=name))
            else:
                groups[str(file.path)] = found
            # Word files and workbooks inside a zip unpack a second time.
            if found and suffix(path) == ".zip":
                records = [found] if isinstance(found, Record) else found
                characters += sum(len(str(text)) for record in records for text in record.texts)
                limits.check_size(characters, path, unpacked=True)
            progress.update()
    if skipped:
        notes["files skipped"] += len(skipped)
    if not groups:
        raise InputError(f"{path}: holds no file of articles that can be read: {_KINDS}")
    return groups


def _read(file: _File, reading: Reading, *, alone: bool) -> Found | None:
    """Reads one file. Among others, a bad document or a table of something else is named and skipped."""
    kind = suffix(file.path)
    limit = limits.PAGE_BYTES if kind in _PAGES else limits.MARKUP_BYTES if kind in _DOCUMENTS else limits.FILE_BYTES
    try:
        return _READERS[kind](file.load(limit), file.path, reading)
    except InputError as error:
        # A damaged table of articles may hold most of the story, so it is never passed over.
        if alone or (kind in _TABLES and not isinstance(error, MissingColumnError)):
            raise
        log.warning(f"Skipped {error}")
        return None


def _files(path: Path, depth: int) -> Iterator[_File]:
    """Lists the files at a path, inside its folders and zips too."""
    if depth > limits.NESTING:
        raise InputError(f"{path}: folders are nested over {limits.NESTING} deep")
    if path.is_file() and suffix(path) == ".zip":
        try:
            yield from _zipped_files(path)
        except InputError as error:
            if not depth:
                raise
            log.warning(f"Skipped {error}")
    elif path.is_file():
        yield _File(path, partial(read_bytes, path))
    elif not path.is_dir() or (path.is_symlink() and path.parent.resolve().is_relative_to(path.resolve())):
        log.warning(f"Skipped {path}: it is neither a file nor a folder of its own")
    else:
        names = {entry.name for entry in path.iterdir()}
        for name in sorted(names):
            if not _is_left_out(name, names):
                yield from _files(path / name, depth + 1)


def _zipped_files(path: Path) -> Iterator[_File]:
    """Lists the files in a zip. They are unpacked one at a time, and never to the disk."""
    with library_errors(path, "a zip file"):
        archive = limits.checked_archive(read_bytes(path), path)

    def load(name: str, limit: int) -> bytes:
        limits.check_size(archive.getinfo(name).file_size, path / name.lstrip("/"), unpacked=True, limit=limit)
        with library_errors(path / name.lstrip("/"), "a packed file"):
            return limits.unpacked(archive, name)

    names = {member.filename for member in archive.infolist() if not member.filename.endswith("/")}
    if packed := [name for name in names if name.lower().endswith((".zip", ".gz"))]:
        raise InputError(
            f"{path}: holds {min(packed)}, and nested archives are not read. Unpack it, and give the folder"
        )
    for name in sorted(names):
        if not any(_is_left_out(part, names) for part in accumulate(name.split("/")[: limits.NESTING], "{}/{}".format)):
            yield _File(path / name.lstrip("/"), partial(load, name))


def _is_left_out(name: str, beside: set[str]) -> bool:
    """Tells whether a name is a system's hidden file, or the folder of a saved page's scripts and adverts."""
    is_of_a_page = name.endswith("_files") and any(name.removesuffix("_files") + ending in beside for ending in _PAGES)
    return is_of_a_page or Path(name).name.startswith((".", "~$", "__MACOSX"))
