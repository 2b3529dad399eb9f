"""Bytes, text and JSON out of users' files, with errors that name the file and the place."""

import gzip
import json
import logging
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from tls_assets.corpus import limits
from tls_assets.errors import InputError

log = logging.getLogger(__name__)

_HALF_CHARACTER = re.compile(r"\\u[dD][89a-fA-F]")


def suffix(path: Path) -> str:
    """The kind of file, whether or not it is gzipped."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    """Unpacked, if its name ends in .gz."""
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
    """In `encoding`, or else in whichever of the encodings that English-language editors and spreadsheets save."""
    from ftfy import fix_encoding, guess_bytes

    try:
        text, used = (data.decode(encoding), encoding) if encoding else guess_bytes(data)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = f", line {line}: not {encoding} text" if encoding else ": not a text file"
        raise InputError(f"{path}{cause}. Save it as UTF-8") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}: not a text file, since line {line} holds a NUL character. Save it as UTF-8")
    if not encoding and not used.startswith("utf"):
        message = f"{path}: not UTF-8, so read as {used.removeprefix('sloppy-')}. "
        message += "If letters come out wrong, save it as UTF-8, or for articles pass --encoding"
        log.warning(message)
        # One stray byte is enough to get here, and would garble every accent of a file that is otherwise UTF-8.
        text = fix_encoding(text)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, encoding: str | None = None) -> str:
    return decoded(read_bytes(path), path, encoding)


@contextmanager
def json_errors(path: Path, line: int, first_line: int) -> Iterator[None]:
    """Around the parsing of a document that starts on `line`, in a text that starts on `first_line`."""
    try:
        yield
    except json.JSONDecodeError as error:
        around = error.doc[max(0, error.pos - 15) : error.pos + 15].strip()
        place = f"{path}, line {first_line + error.lineno - 1}"
        raise InputError(f"{place}: not valid JSON ({error.msg}), at {around!r}") from None
    except RecursionError:
        raise InputError(f"{path}, line {line}: JSON is nested over {limits.NESTING} deep") from None
    except ValueError as error:
        raise InputError(f"{path}, line {line}: not valid JSON ({str(error).partition(':')[0]})") from None


def parse_json(text: str, path: Path, line: int = 1) -> Any:
    with json_errors(path, line, line):
        value = json.loads(text, strict=False)
    if _HALF_CHARACTER.search(text):
        # Scrapers cut emoji in half, and Parquet can't store the remainder.
        value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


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
