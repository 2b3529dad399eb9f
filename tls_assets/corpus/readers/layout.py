"""Finds the parts of laid-out text: paragraphs, lines that give a date, and lines that were broken to a width."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile

from tls_assets.corpus.days import PUBLISHED, UPDATED, is_weekday, labelled_dates, written_dates

ADDRESS = re.compile(r"^https?://\S+$", re.M)
SENTENCE_END = re.compile(r"[.!?。！？][\"”’'»“)\]]{0,2}$")
OTHER_STORIES = re.compile(
    r"(?:most (?:read|popular|viewed)|(?:latest|more|top|other) (?:stories|articles|news|headlines|from|on|in)|related"
    r"|recommended|trending|popular|see also|read (?:more|next|also)|you (?:may|might))\b[^.]{0,30}",
    re.I,
)
"""Matches a heading over links to other stories."""

BYLINE = re.compile(r"[*_]*(?:(?:By|Von|Par|Por) [A-Z]|First pub|Last updated)")
_NOT_THE_ARTICLE = re.compile(r"©|\b(?:copyright|printed|retrieved|accessed|downloaded|photo\w*|picture\w*)\b", re.I)
_AROUND_A_DATE = re.compile(
    r"\d\d?[:.h]\d\d.{0,26}|[\w -]{0,30}edition[\w ;-]{0,20}|\b(?:first|last|on|at|am|le|den|um|à|г)\b|[\W_]", re.I
)
_LONGEST_DATE_LINE, _SHORTEST_FULL_LINE, _WIDEST_WRAP, _OPENING_LINES = 200, 40, 130, 25
# A full stop after an initial or a short name may be an abbreviation's, so there the sentence splitter decides.
_OPEN_LINE = re.compile(r"(?:[^.!?\"”:]|\b[A-Z][a-z]{0,3}\.)$")
_NO_LAST_WORD = re.compile(r" (?:an?|the|of|on|in|at|to|by|for|and|with|from|that) ?$")
_BESIDE_THE_BODY = re.compile(
    r"^(?:https?://\S+|(?i:(?:photo )?caption|photo(?:graph)?|picture|foto)s?(?: \([^)]*\))?:.*|Word count: \d+"
    r"|Page \d+ of \d+(?: ©.*)?|Link to Image)$|Enlarge this image\.",
    re.M,
)


def paragraphs(text: str) -> list[str]:
    """Splits a text at its empty lines, and strips each line."""
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return [block for raw in "\n".join(lines).split("\n\n") if (block := raw.strip())]


def body_text(text: str) -> str:
    """Gives an export's text without its addresses, captions and page footers, and with its broken lines joined."""
    return unwrapped(_BESIDE_THE_BODY.sub("", "\n\n".join(paragraphs(text))))


def unwrapped(text: str) -> str:
    """Joins lines that were broken to a width, even where each was saved as a paragraph."""
    first, *pieces = re.split(r"(\n\s*)", text.strip())
    lines = [first, *pieces[1::2]]
    is_narrow = max(map(len, lines)) <= _WIDEST_WRAP
    broken = [bool(line[0].islower() or _NO_LAST_WORD.search(above[-8:])) for above, line in pairwise(lines)]
    is_wrapped = any(broken) and (is_narrow or 5 * sum(broken) >= len(lines))
    parts = [first]
    for gap, (above, line), is_broken in zip(pieces[::2], pairwise(lines), broken, strict=True):
        # Of a line that was wrapped twice, only a few words are left.
        is_long = len(above) >= _SHORTEST_FULL_LINE or (is_wrapped and (is_broken or parts[-2:-1] == [" "]))
        is_open = is_long and _OPEN_LINE.search(above.rstrip()[-6:])
        goes_on = gap.count("\n") == 1 or is_wrapped or is_broken or (is_narrow and above.rstrip().endswith((".", ",")))
        parts += [" " if is_open and goes_on and re.match(r"(?!\d+\. )[\w\"“(]", line) else gap, line]
    return "".join(parts)


def date_line(line: str) -> str | None:
    """Returns a line's date and time, or None if it holds more than those, a weekday, a label and an edition."""
    line = " ".join(line.split())
    if len(line) > _LONGEST_DATE_LINE or not (found := next(written_dates(line), None)):
        return None
    rest = UPDATED.sub("", PUBLISHED.sub("", f"{line[: found.start()]} {line[found.end() :]}"))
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
    opens_as_one = BYLINE.match(line) or PUBLISHED.match(line) or UPDATED.match(line)
    if SENTENCE_END.search(line) and not line.endswith((" a.m.", " p.m.")):
        return bool(date_line(line) or (opens_as_one and words < 2))
    return bool(date_line(line) or words < (7 if opens_as_one else 2))


def dates_below_headline(lines: Sequence[str]) -> tuple[str | None, str | None]:
    """Finds the dates of publication and of an update: before the third sentence, or else labelled at the foot."""
    own = list(takewhile(lambda line: not OTHER_STORIES.fullmatch(line), lines))
    sentences = [n for n, line in enumerate(own) if len(line) > _SHORTEST_FULL_LINE and SENTENCE_END.search(line)]
    published, updated = credited_dates(own[: min([*sentences[2:], _OPENING_LINES])])
    return published or labelled_date(lines), updated


def labelled_date(lines: Iterable[str]) -> str | None:
    """Finds the date in a line that opens with a word such as "Published"."""
    return credited_dates(line for line in lines if PUBLISHED.search(line[:20]))[0]


def credited_dates(lines: Iterable[str]) -> tuple[str | None, str | None]:
    """Picks from credit lines the date of publication and that of an update. A labelled date beats a bare one."""
    dates: dict[str, str] = {}
    for line in filter(is_credit_line, lines):
        dates = {kind: line[found.start() :] for kind, found in labelled_dates(line).items()} | dates
    return dates.get("published") or dates.get("bare"), dates.get("updated")
