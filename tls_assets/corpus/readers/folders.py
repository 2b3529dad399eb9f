"""Finds the files in a folder or a zip, and hands each to the reader of its kind."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path

from tls_assets import limits
from tls_assets.corpus.columns import MissingColumnError
from tls_assets.corpus.readers import feed, json_records, pdf, plain_text, rows, web_page, word
from tls_assets.corpus.readers.records import File, Found, Reading, Record
from tls_assets.corpus.workbooks import WORKBOOKS
from tls_assets.errors import InputError
from tls_assets.progress import bar
from tls_assets.text.decoding import library_errors, read_bytes, suffix

log = logging.getLogger(__name__)

_TABLES: dict[str, Callable[[File], Found]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", *WORKBOOKS), rows.read_table),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), json_records.read),
    **dict.fromkeys((".parquet", ".pq"), rows.read_parquet),
}
_PAGES = (".html", ".htm", ".xhtml")
_DOCUMENTS: dict[str, Callable[[File], Found]] = {
    **dict.fromkeys((".rss", ".atom", ".rdf", ".xml"), feed.read),
    **dict.fromkeys((".md", ".markdown"), plain_text.read_markdown),
    **dict.fromkeys(_PAGES, web_page.read),
    **dict.fromkeys((".docx", ".rtf"), word.read),
    ".pdf": pdf.read,
}
_READERS = _TABLES | _DOCUMENTS | dict.fromkeys((".txt", ".text"), plain_text.read)
_KINDS = "CSV, TSV, xlsx, xls, ods, JSON, JSON Lines, Parquet, RSS, Atom, text, Markdown, HTML, docx, RTF, PDF or zip"

_Listed = tuple[Path, Callable[[int], bytes]]
"""A file on disk or inside a zip, and a function that loads it unless it has more bytes than a limit."""


def read_files(path: Path, reading: Reading, notes: Counter[str]) -> dict[str, list[Record]]:
    """Reads a file, a folder or a zip. The records come in groups that write their dates alike."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    alone = not path.is_dir() and suffix(path) != ".zip"
    if alone and suffix(path) not in _READERS:
        raise InputError(f"{path}: its name doesn't end like a kind of file that can be read: {_KINDS}")
    files, groups, characters = dict(_files(path, 0)), dict[str, list[Record]](), 0
    if foreign := [str(name) for name in files if suffix(name) not in _READERS]:
        log.warning(f"Skipped, being of no kind that holds articles: {', '.join(foreign)}")
    with bar("reading", len(files), "file") as progress:
        for name, load in files.items():
            found = _read(name, load, reading, alone=alone) if suffix(name) in _READERS else None
            progress.update()
            if found is None:
                notes["files skipped"] += 1
                continue
            if isinstance(found, Record):
                found = [found._replace(name=name.relative_to(path.parent if alone else path).as_posix())]
            groups.setdefault(str(path if found and found[0].name else name), []).extend(found)
            # Word files and workbooks inside a zip unpack a second time.
            if suffix(path) == ".zip":
                characters += sum(len(str(text)) for record in found for text in record.texts)
                limits.check_size(characters, path, unpacked=True)
    if not groups:
        raise InputError(f"{path}: holds no file of articles that can be read: {_KINDS}")
    return groups


def _read(path: Path, load: Callable[[int], bytes], reading: Reading, *, alone: bool) -> Found | None:
    """Reads one file. Among others, a bad document or a table of something else is named and skipped."""
    kind = suffix(path)
    limit = limits.PAGE_BYTES if kind in _PAGES else limits.MARKUP_BYTES if kind in _DOCUMENTS else limits.FILE_BYTES
    try:
        return _READERS[kind](File(path, load(limit), reading))
    except InputError as error:
        # A damaged table of articles may hold most of the story, so it is never passed over.
        if alone or (kind in _TABLES and not isinstance(error, MissingColumnError)):
            raise
        log.warning(f"Skipped {error}")
        return None


def _files(path: Path, depth: int) -> Iterator[_Listed]:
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
        yield path, partial(read_bytes, path)
    elif not path.is_dir() or (path.is_symlink() and path.parent.resolve().is_relative_to(path.resolve())):
        log.warning(f"Skipped {path}: it is neither a file nor a folder of its own")
    else:
        names = {entry.name for entry in path.iterdir()}
        for name in sorted(name for name in names if not _is_left_out(name, names)):
            yield from _files(path / name, depth + 1)


def _zipped_files(path: Path) -> Iterator[_Listed]:
    """Lists the files in a zip. They are unpacked one at a time, and never to the disk."""
    with library_errors(path, "a zip file"):
        archive = limits.checked_archive(read_bytes(path), path)

    def load(name: str, limit: int) -> bytes:
        limits.check_size(archive.getinfo(name).file_size, path / name.lstrip("/"), unpacked=True, limit=limit)
        with library_errors(path / name.lstrip("/"), "a packed file"):
            return limits.unpacked(archive, name)

    names = {name for name in archive.namelist() if not name.endswith("/")}
    if nested := min((name for name in names if name.lower().endswith((".zip", ".gz"))), default=None):
        raise InputError(f"{path}: holds {nested}, and nested archives are not read. Unpack it, and give the folder")
    for name in sorted(names):
        if not any(_is_left_out(part, names) for part in accumulate(name.split("/")[: limits.NESTING], "{}/{}".format)):
            yield path / name.lstrip("/"), partial(load, name)


def _is_left_out(name: str, beside: set[str]) -> bool:
    """Tells whether a name is a system's hidden file, or the folder of a saved page's scripts and adverts."""
    is_of_a_page = name.endswith("_files") and any(name.removesuffix("_files") + ending in beside for ending in _PAGES)
    return is_of_a_page or Path(name).name.removeprefix("..").startswith((".", "~$", "__MACOSX"))
