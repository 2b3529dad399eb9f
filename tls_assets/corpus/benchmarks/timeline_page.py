"""Reads a saved timeline page, or its text, with entries such as "June 3, 2009 - Is sworn in."."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tls_assets.corpus.days import is_weekday, parse_day, written_dates
from tls_assets.errors import InputError
from tls_assets.text.decoding import read_text
from tls_assets.text.markup import page_lines
from tls_assets.text.sentences import split_sentences
from tls_assets.timeline import Timeline

_BREAK = re.compile(r"\s*(?:[-–—]+|:)\s*|$")
_VAGUE = re.compile(r"(?:\w+[ ,.–—-]+){0,6}?\d{4}s?\b.{0,30}?[-–—:]\s")
_TITLE_END = re.compile(r"\s*(?:fast facts|timeline|\s[-–—]\s|\||:).*", re.I)


class Page(NamedTuple):
    """A timeline page: whom it is about, and its entries."""

    title: str
    timeline: Timeline


def read_page(path: Path, notes: Counter[str]) -> Page:
    """Reads the entries that have a year, a month and a day, and counts the rest."""
    text = read_text(path)
    title, lines = page_lines(text) if path.suffix.lower() in (".html", ".htm") else ("", text.split("\n"))
    lines = [line for raw in lines if (line := " ".join(raw.split()).lstrip("*•# "))]
    timeline: Timeline = {}
    waiting = None
    for line in lines:
        if dated := _dated(line):
            waiting, line = parse_day(dated[0], f"{path}, at {line[:50]!r}"), dated[1]
        elif _VAGUE.match(line):
            notes["entries without year, month and day dropped"] += 1
            waiting = None
            continue
        if waiting and line:
            timeline.setdefault(waiting, []).extend(split_sentences(line))
            waiting = None
        elif line:
            notes["lines that are no entry skipped"] += 1
    if not timeline:
        raise InputError(f'{path}: no entry found. Expected lines such as "June 3, 2009 - Is sworn in."')
    if not title and not (_dated(lines[0]) or _VAGUE.match(lines[0])):
        title = lines[0]
    return Page(_TITLE_END.sub("", title).strip() or path.stem.replace("_", " "), dict(sorted(timeline.items())))


def _dated(line: str) -> tuple[str, str] | None:
    """Splits a line into its opening date and its entry. Returns None if it has no such date, or a range."""
    first, *others = *written_dates(line[:100]), None
    if not first or not all(map(is_weekday, re.findall(r"\w+", line[: first.start()]))):
        return None
    mark = _BREAK.match(line, first.end())
    if not mark or line.startswith("present", mark.end()) or (others[0] and others[0].start() == mark.end()):
        return None
    return first[0], line[mark.end() :]
