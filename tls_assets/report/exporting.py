"""Writes exported timelines to files or to stdout, and never over a file that a person has changed."""

import logging
import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from tls_assets.errors import InputError
from tls_assets.files import digest, user_cache, write_whole
from tls_assets.report.formats import SUFFIXES, formatted
from tls_assets.timeline import CitedTimeline

log = logging.getLogger(__name__)


def write_timelines(timelines: Mapping[str, CitedTimeline], style: str, output: Path | None, *, force: bool) -> None:
    """Writes timelines to stdout, to one file if `output` has the format's suffix, or else each under its name there."""
    marks = Counter(mark for timeline in timelines.values() for entry in timeline.entries for mark in entry.marks)
    for mark, count in marks.items():
        log.info(f"Entries marked “{mark}”: {count}")
    if output is None:
        if style in ("docx", "xlsx", "review") and sys.stdout.isatty():
            raise InputError(f"--format {style} writes a file. Name it with --output")
        sys.stdout.buffer.write(formatted([*timelines.values()], style))
        return
    suffix = SUFFIXES.get(style, style)
    if output.suffix.lower() == Path(f"any.{suffix}").suffix and not output.is_dir():
        files = {output: formatted([*timelines.values()], style)}
    else:
        files = {output / f"{name}.{suffix}": formatted([timeline], style) for name, timeline in timelines.items()}
    for path, content in files.items():
        if (
            not force
            and path.exists()
            and (found := path.read_bytes()) not in (content, b"")
            and not _receipt(found).exists()
        ):
            raise InputError(
                f"{path}: may hold someone's work, since it is not as it was exported. Choose another --output, or add --force"
            )
    for path, content in files.items():
        write_whole(path, content)
        write_whole(_receipt(content), b"", durable=False)
        print(path)


def _receipt(content: bytes) -> Path:
    """Returns the file that says that we wrote these bytes, so that their file is known again wherever it is moved."""
    return user_cache() / "exported" / digest(content)
