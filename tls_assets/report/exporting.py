"""Writes exported timelines to files or to stdout, and never over a file that a person has changed."""

import logging
import os
import sys
import time
import zlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from tls_assets.errors import InputError
from tls_assets.files import write_whole
from tls_assets.report.formats import FORMATS, formatted
from tls_assets.timeline import CitedTimeline

log = logging.getLogger(__name__)

_SECOND = 10**9
_SUFFIXES = {"text": "txt", "markdown": "md", "tilse": "txt", "timelinejs": "json", "review": "review.html"}


def write_timelines(timelines: Mapping[str, CitedTimeline], style: str, output: Path | None, *, force: bool) -> None:
    """Writes timelines to stdout, or to `output`, which is a folder unless it has a format's suffix.

    That suffix chooses the format in place of the default, `text`.
    """
    marks = Counter(mark for timeline in timelines.values() for entry in timeline.entries for mark in entry.marks)
    for mark, count in marks.items():
        log.info(f"Entries marked “{mark}”: {count}")
    if output is None:
        if style in ("docx", "xlsx", "review") and sys.stdout.isatty():
            raise InputError(f"--format {style} writes a file. Name it with --output")
        sys.stdout.buffer.write(formatted([*timelines.values()], style))
        return
    fitting = [each for each in FORMATS if output.suffix.lower() == Path(f"any.{_suffix(each)}").suffix]
    if not fitting or output.is_dir():
        files = {output / f"{name}.{_suffix(style)}": formatted([each], style) for name, each in timelines.items()}
    elif style in (*fitting, "text"):
        named = "review" if output.name.lower().endswith(".review.html") else fitting[0]
        files = {output: formatted([*timelines.values()], named if style == "text" else style)}
    else:
        raise InputError(f"{output}: --format {style} writes a .{_suffix(style)} file")
    for path in (path for path in files if path.exists() and not force):
        if (found := path.read_bytes()) not in (files[path], b"") and path.stat().st_mtime_ns % _SECOND != _seal(found):
            raise InputError(
                f"{path}: was not exported by tls, or has changed since. Choose another --output, or add --force"
            )
    for path, content in files.items():
        write_whole(path, content)
        os.utime(path, ns=(sealed := int(time.time()) * _SECOND + _seal(content), sealed))
        print(path)


def _suffix(style: str) -> str:
    return _SUFFIXES.get(style, style)


def _seal(content: bytes) -> int:
    """Returns a checksum of the content, in nanoseconds. It goes into the file's mtime, so that a later edit shows."""
    return zlib.crc32(content) % 10**6 * 1000
