"""Reads a saved timeline page, or its text, with entries such as "June 3, 2009 - Is sworn in."."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tls_assets.corpus.days import parse_day
from tls_assets.errors import InputError
from tls_assets.text.calendar import DAY, MONTH, TH
from tls_assets.text.decoding import read_text
from tls_assets.text.markup import page_lines
from tls_assets.text.sentences import split_sentences
from tls_assets.timeline import Timeline

_MONTH = rf"(?:{MONTH})\.?"
_DAY = DAY + TH
_DASH = r"[-–—]"
_FULL = rf"(?:[a-z]+day,? )?(?:{_MONTH} {_DAY},? \d{{4}}|{_DAY} {_MONTH},? \d{{4}}|\d{{4}}-\d\d?-\d\d?)"
_BREAK = rf"\s*(?:{_DASH}+|:)\s*"
# A second date after the dash makes a range, which is no single day.
_DATED = re.compile(rf"({_FULL})(?:{_BREAK}(?!{_FULL}|present\b)(\S.*)?)?", re.I)
_VAGUE = re.compile(
    rf"(?:(?:early|late|mid|spring|summer|fall|autumn|winter|{_MONTH}|{_DAY}|and|{_DASH}|,)\s*){{0,8}}"
    rf"\d{{4}}s?\b.{{0,30}}?(?:{_DASH}|:)\s",
    re.I,
)
_TITLE_END = re.compile(rf"\s*(?:fast facts|timeline|\s{_DASH}\s|\||:).*", re.I)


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
        if dated := _DATED.fullmatch(line):
            waiting, line = parse_day(dated[1], f"{path}, at {line[:50]!r}"), dated[2]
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
    if not title and not (_DATED.fullmatch(lines[0]) or _VAGUE.match(lines[0])):
        title = lines[0]
    return Page(_TITLE_END.sub("", title).strip() or path.stem.replace("_", " "), dict(sorted(timeline.items())))
