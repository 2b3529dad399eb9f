"""Finds a path's files, and hands each to the reader of its kind."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from tls_assets.corpus import limits
from tls_assets.corpus.decoding import read_bytes, suffix
from tls_assets.corpus.readers import (
    delimited,
    feed,
    json_records,
    parquet,
    plain_text,
    spreadsheet,
    web_page,
    word,
)
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.errors import InputError
from tls_assets.progress import bar

Reader = Callable[[bytes, Path, Reading], list[Record] | Record]
"""A file that is one article gives one record, and any other a list."""

_READERS: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), delimited.read),
    **dict.fromkeys(spreadsheet.WORKBOOKS, spreadsheet.read),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), json_records.read),
    **dict.fromkeys((".parquet", ".pq"), parquet.read),
    **dict.fromkeys((".rss", ".atom", ".rdf", ".xml"), feed.read),
    **dict.fromkeys((".txt", ".text"), plain_text.read),
    **dict.fromkeys((".md", ".markdown"), plain_text.read_markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), web_page.read),
    ".docx": word.read_docx,
    ".rtf": word.read_rtf,
}
_KINDS = "CSV, TSV, xlsx, JSON, JSON Lines, Parquet, RSS, Atom, text, Markdown, HTML, docx or RTF, each gzipped or not"


def read_files(path: Path, reading: Reading, notes: Counter[str]) -> dict[str, list[Record]]:
    """The records in groups that write their dates alike: each file's, and those of all single articles."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir() and suffix(path) not in _READERS:
        raise InputError(f"{path}: its name doesn't end like a kind of file that can be read: {_KINDS}")
    files = list(_walk(path, 0, notes)) if path.is_dir() else [path]
    groups: dict[str, list[Record]] = {}
    with bar("reading", len(files), "file") as progress:
        for file in files:
            found = _read(file, reading, alone=file == path)
            if found is None:
                notes["files of other kinds skipped"] += 1
            elif isinstance(found, Record):
                name = file.relative_to(path if path.is_dir() else path.parent).as_posix()
                named = found._replace(id=name, date=found.date or plain_text.date_in_path(name))
                groups.setdefault(str(path), []).append(named)
            else:
                groups[str(file)] = found
            progress.update()
    if not groups:
        raise InputError(f"{path}: holds no file of a kind that can be read: {_KINDS}")
    return groups


def _read(file: Path, reading: Reading, *, alone: bool) -> list[Record] | Record | None:
    if not (read := _READERS.get(suffix(file))):
        return None
    lower: dict[Reader, int] = {
        web_page.read: limits.PAGE_BYTES,
        feed.read: limits.MARKUP_BYTES,
        word.read_rtf: limits.MARKUP_BYTES,
    }
    try:
        return read(read_bytes(file, lower.get(read)), file, reading)
    except feed.NotAFeedError:
        # Much else is XML, and may lie in a folder beside the articles.
        if alone:
            raise
        return None


def _walk(folder: Path, depth: int, notes: Counter[str]) -> Iterator[Path]:
    if depth > limits.NESTING:
        raise InputError(f"{folder}: folders are nested over {limits.NESTING} deep")
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith((".", "~$", "__MACOSX")):
            continue
        if entry.is_file():
            yield entry
        elif not entry.is_dir() or (entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve())):
            notes["files of other kinds skipped"] += 1
        # A browser saves a page's scripts and adverts in a folder beside it.
        elif entry.name.endswith("_files") and any(
            entry.with_name(entry.name[:-6] + end).exists() for end in (".html", ".htm")
        ):
            notes["folders of a saved page's parts skipped"] += 1
        else:
            yield from _walk(entry, depth + 1, notes)
