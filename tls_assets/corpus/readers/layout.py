"""What the readers of laid-out text share: paragraphs, lines that give a date, and lines broken to a width."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from tls_assets.corpus.days import is_weekday, written_dates

ADDRESS = re.compile(r"^https?://\S+$", re.M)
SENTENCE_END = re.compile(r"[.!?。！？][\"”’'»“)\]]{0,2}$")
OTHER_STORIES = re.compile(
    r"(?:most (?:read|popular|viewed)|(?:latest|more|top|other) (?:stories|articles|news|headlines|from|on|in)|related"
    r"|recommended|trending|popular|see also|read (?:more|next|also)|you (?:may|might))\b[^.]{0,30}",
    re.I,
)
"""Matches a heading over links to other stories."""

_PUBLISHED = re.compile(r"\b(?:publi[sé]\w*|publica\w+|posted|veröffentlicht|pubblicato|gepubliceerd|date:)", re.I)
_UPDATED = re.compile(r"\b(?:updated?|modifi\w+|revised|edited|aktualisiert|mis à jour|actualizad|aggiornat)", re.I)
_BYLINE = re.compile(r"[*_]*(?:(?:By|Von|Par|Por) [A-Z]|First pub|Last updated)")
_NOT_THE_ARTICLE = re.compile(r"©|\b(?:copyright|printed|retrieved|accessed|downloaded|photo\w*|picture\w*)\b", re.I)
_AROUND_A_DATE = re.compile(
    r"\d\d?[:.h]\d\d.{0,26}|[\w -]{0,30}edition[\w ;-]{0,20}|\b(?:first|last|on|at|am|le|den|um|à|г)\b|[\W_]", re.I
)
_LONGEST_DATE_LINE, _SHORTEST_FULL_LINE, _WIDEST_WRAP, _OPENING_LINES = 200, 40, 130, 25
# A full stop after an initial or a short name may be an abbreviation's, so there the sentence splitter decides.
_OPEN_LINE = re.compile(r"(?:[^.!?\"”:]|\b[A-Z][a-z]{0,3}\.)$")


def paragraphs(text: str) -> list[str]:
    """Splits a text at its empty lines, and strips each line."""
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return [block for raw in "\n".join(lines).split("\n\n") if (block := raw.strip())]


def body_text(blocks: list[str]) -> str:
    """Joins an export's paragraphs into an article's text, without lines that are an address."""
    return unwrapped(ADDRESS.sub("", "\n\n".join(blocks)))


def unwrapped(text: str) -> str:
    """Joins lines that were broken to a width, even where each was saved as a paragraph."""
    first, *pieces = re.split(r"(\n\s*)", text.strip())
    lines = [first, *pieces[1::2]]
    is_narrow = max(map(len, lines)) <= _WIDEST_WRAP
    is_wrapped = is_narrow and any(line[:1].islower() for line in lines[1:])
    parts = [first]
    for gap, line in zip(pieces[::2], pieces[1::2], strict=True):
        above = parts[-1].rstrip()
        is_open = len(above) >= _SHORTEST_FULL_LINE and _OPEN_LINE.search(above[-6:])
        goes_on = gap.count("\n") == 1 or is_wrapped or line[0].islower() or (is_narrow and above.endswith((".", ",")))
        parts += [" " if is_open and goes_on and re.match(r"(?!\d+\. )[\w\"“(]", line) else gap, line]
    return "".join(parts)


def date_line(line: str) -> str | None:
    """Gives the date and time in a line that holds no more than those, a weekday, a label and an edition."""
    line = " ".join(line.split())
    if len(line) > _LONGEST_DATE_LINE or not (found := next(written_dates(line), None)):
        return None
    rest = _UPDATED.sub("", _PUBLISHED.sub("", f"{line[: found.start()]} {line[found.end() :]}"))
    words = _AROUND_A_DATE.sub(" ", rest.replace("-feira", "").lstrip("T ")).split()
    return line[found.start() :] if all(map(is_weekday, words)) else None


def leading_date(line: str) -> str | None:
    """Gives the date of a line in an export's head, where a line that opens with a date is the date line."""
    found = next(written_dates(line), None) if len(line) < _LONGEST_DATE_LINE // 2 else None
    return date_line(line) or (found[0] if found and not found.start() else None)


def is_credit_line(line: str) -> bool:
    """Tells whether a line gives an article's date, alone or beside its author, and is no sentence of its text."""
    if len(line) > _LONGEST_DATE_LINE or not any(written_dates(line)) or _NOT_THE_ARTICLE.search(line):
        return False
    words = len(re.findall(r"\b[a-z]{3,}\b", line))
    opens_as_one = _BYLINE.match(line) or _PUBLISHED.match(line) or _UPDATED.match(line)
    if SENTENCE_END.search(line) and not line.endswith((" a.m.", " p.m.")):
        return bool(date_line(line) or (opens_as_one and words < 2))
    return bool(date_line(line) or words < (7 if opens_as_one else 2))


def dates_below_headline(lines: Sequence[str]) -> tuple[str | None, str | None]:
    """Finds the dates of publication and of an update: before the third sentence, or else labelled at the foot."""
    own = list(takewhile(lambda line: not OTHER_STORIES.fullmatch(line), lines))
    sentences = [n for n, line in enumerate(own) if len(line) > _SHORTEST_FULL_LINE and SENTENCE_END.search(line)]
    published, updated = credited_dates(own[: min([*sentences[2:], _OPENING_LINES])])
    return published or credited_dates(line for line in lines if _PUBLISHED.search(line[:20]))[0], updated


def credited_dates(lines: Iterable[str]) -> tuple[str | None, str | None]:
    """Picks from credit lines the date of publication and that of an update. A labelled date beats a bare one."""
    dates: dict[str, str] = {}
    for line in filter(is_credit_line, lines):
        end = 0
        for found in written_dates(line):
            label = line[end : found.start()]
            kind = "updated" if _UPDATED.search(label) else "published" if _PUBLISHED.search(label) else "bare"
            dates.setdefault(kind, line[found.start() :])
            end = found.end()
    return dates.get("published") or dates.get("bare"), dates.get("updated")
