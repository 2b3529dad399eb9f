"""Reads bytes, text and JSON out of users' files, with errors that name the file and the place."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from tls_assets import limits
from tls_assets.errors import InputError

_BETWEEN_DOCUMENTS = re.compile(r"(?:[\s,\ufeff]|```\w*)*+")
_HALF_CHARACTER = re.compile(r"\\u[dD][89a-fA-F]")


def suffix(path: Path) -> str:
    """Gives the ending that tells a file's kind, in lower case and without ".gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    """Reads a file within a limit on its size, and unpacks it if its name ends in .gz."""
    limit = limit or limits.FILE_BYTES
    try:
        limits.check_size(path.stat().st_size, path, limit=limit)
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        with gzip.open(path) as file:
            # Skipping ahead holds nothing in memory, so a file that unpacks too far is refused cheaply.
            limits.check_size(file.seek(limit + 1), path, unpacked=True, limit=limit)
            file.seek(0)
            return file.read()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def decoded(data: bytes, path: Path, encoding: str | None = None) -> str:
    """Turns a file's bytes into text with plain line ends, in `encoding` or else in the one that chardet finds."""
    from chardet import EncodingEra, detect

    # One accent can't tell Windows-1252 from the code pages of DOS or from Latin-9, which nobody saves news in.
    in_use = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO | EncodingEra.LEGACY_MAC
    encoding = encoding or detect(
        data, encoding_era=in_use, exclude_encodings=["iso8859-15"], max_bytes=len(data) + 1, prefer_superset=True
    ).get("encoding")
    if not encoding:
        raise InputError(f"{path}: not a text file")
    try:
        return data.decode(encoding).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{path}, line {line}: not {encoding} text. Save it as UTF-8") from None


def read_text(path: Path, encoding: str | None = None) -> str:
    """Reads a text file that a user wrote or saved."""
    return decoded(read_bytes(path), path, encoding)


@contextmanager
def library_errors(path: Path, kind: str) -> Iterator[None]:
    """Turns whatever a library raises on a damaged file into an error that names the file."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    # The panic of a library written in Rust is no Exception.
    except BaseException as error:
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise InputError(f"{path}: not {kind} that can be read ({cause})") from None


def parse_json(text: str, path: Path, line: int = 1) -> Any:
    """Parses a single JSON document that starts on `line` of a file."""
    if len(found := list(_documents(text, path, line))) != 1:
        raise InputError(f"{path}, line {line}: not valid JSON, which has one value where this has {len(found)}")
    return found[0][1]


def json_documents(text: str, path: Path) -> list[tuple[str, Any]]:
    """Parses one JSON document, or many in a row, and gives each with its place. None is nested past the limit."""
    found = [(f"{path}, line {line}", document) for line, document in _documents(text, path, 1)]
    for place, document in found:
        level: list[Any] = [[document]]
        for _ in range(limits.NESTING + 1):
            items = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
            level = [item for item in items if isinstance(item, dict | list)]
        if level:
            raise InputError(f"{place}: JSON is nested over {limits.NESTING} deep")
    return [(str(path), found[0][1])] if len(found) == 1 else found


def _documents(text: str, path: Path, first_line: int) -> Iterator[tuple[int, Any]]:
    decoder, line, start, end = json.JSONDecoder(strict=False), first_line, 0, 0
    while (gap := _BETWEEN_DOCUMENTS.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            document, end = decoder.raw_decode(text, start)
            if _HALF_CHARACTER.search(text, start, end):
                # Scrapers cut emoji in half, and Parquet can't store the remainder.
                document = json.loads(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
        except json.JSONDecodeError as error:
            around, line = text[max(0, error.pos - 15) : error.pos + 15].strip(), first_line + error.lineno - 1
            raise InputError(f"{path}, line {line}: not valid JSON ({error.msg}), at {around!r}") from None
        except RecursionError:
            raise InputError(f"{path}, line {line}: JSON is nested over {limits.NESTING} deep") from None
        except ValueError as error:
            raise InputError(f"{path}, line {line}: not valid JSON ({str(error).partition(':')[0]})") from None
        yield line, document


def json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Streams a JSON Lines file, gzipped or not, with line numbers."""
    number = 0
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(partial(file.readline, limits.LINE_CHARACTERS), ""), 1):
                if len(line) == limits.LINE_CHARACTERS:
                    raise InputError(f"{path}, line {number}: longer than the limit of {len(line):,} characters")
                if line.strip():
                    yield number, parse_json(line.rstrip(), path, number)
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8, which JSON Lines requires. Save it as UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: can't be read after line {number} ({error})") from None
