"""What the readers of laid-out text share: paragraphs, lines that are a date, and lines broken to a width."""

import re

from tls_assets.corpus.days import ANY_LANGUAGE, DATE_SPELLING, parse_day
from tls_assets.errors import InputError

ADDRESS = re.compile(r"^https?://\S+$", re.M)
_WEEKDAY = r"[^\W\d]{3,10}(?:-feira)?"
_DATE_LINE = re.compile(
    rf"[*_]*(?:(?:first )?(?:published|posted|updated)(?: on)?:? )?(?P<date>(?:(?P<before>{_WEEKDAY}),? )??"
    rf"(?P<day>{DATE_SPELLING}|{ANY_LANGUAGE})(?:,? (?P<after>{_WEEKDAY}))??(?:,? (?:at )?\d\d?[:.]\d\d.{{0,16}}?)?)"
    r"(?:,? [\w ,-]{0,30}edition[\w ;-]{0,20})?\.?[*_]*",
    re.I,
)
_LONGEST_DATE_LINE = 100


def paragraphs(text: str) -> list[str]:
    """With their lines stripped."""
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return [block for raw in "\n".join(lines).split("\n\n") if (block := raw.strip())]


def body_text(blocks: list[str]) -> str:
    return unwrapped(ADDRESS.sub("", "\n\n".join(blocks)))


def unwrapped(text: str) -> str:
    """Joins lines that were broken to a width, since a line break ends a sentence."""
    return re.sub(r"(?<=[^\n]{39}[^\n.!?\"”]) ?\n(?=[\w\"“(])(?!\d+\. )", " ", text).strip()


def date_line(line: str) -> str | None:
    """The date, if the line holds that alone, or with its weekday, time and edition."""
    if len(line) > _LONGEST_DATE_LINE or not (found := _DATE_LINE.fullmatch(" ".join(line.split()))):
        return None
    if not all(_is_weekday(word) for word in found.group("before", "after") if word):
        return None
    # Only the calendar can tell "14 juillet 2021" from "Top 10 films 2021", and a time from "10.30 to noon".
    for written in found.group("date", "day"):
        try:
            parse_day(written, "", day_first=True)
        except InputError:
            continue
        return written
    return found["day"] if re.fullmatch(DATE_SPELLING, found["day"], re.I) else None


def leading_date(line: str) -> str | None:
    """In an export's head, a line that opens with a date is the date line, whatever follows."""
    found = re.match(rf"(?:{DATE_SPELLING})(?![\d:])", line, re.I) if len(line) < _LONGEST_DATE_LINE else None
    return date_line(line) or (found[0] if found else None)


def _is_weekday(word: str) -> bool:
    endings = ("day", "tag", "dag", "di", "dì", "woch", "dimanche", "es", "sábado", "sabato", "domingo", "ica", "feira")
    return word.lower().endswith(endings) or word.lower() in ("mon", "tue", "wed", "thu", "thurs", "fri", "sat", "sun")
