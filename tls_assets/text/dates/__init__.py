"""Finds the dates that a news text mentions, and resolves them against its day of publication.

One cheap scan of English text finds anchor words: a month, a weekday, "ago", or a number that may be a date. Each
anchor's reader then looks left and right for the rest of the expression, so the many patterns run only where a date is
likely. A reader that can't tell which day is meant gives none, since a wrong day does more harm than a missing one.
"""

import re
from collections.abc import Callable
from datetime import date, datetime

from tls_assets.errors import InputError
from tls_assets.text.calendar import DAY_PARTS, MONTHS, OFFSETS, WEEKDAYS, YEAR
from tls_assets.text.dates import calendar_dates, relative_dates
from tls_assets.text.dates.anchors import Anchor, DateMention
from tls_assets.text.dates.other_languages import explicit_dates
from tls_assets.text.dates.weekdays import read_weekday

__all__ = ["ANCHOR_HINT", "DateMention", "date_mentions"]

_NAMES = [*MONTHS, *WEEKDAYS]
_WORDS = [*OFFSETS, *DAY_PARTS, "ago", "month", "year", "day", "earlier", "later", "Christmas", "Year"]
_ANCHOR_WORDS = [*_NAMES, *map(str.upper, _NAMES), *_WORDS, *map(str.title, OFFSETS)]
_INITIALS = "".join(sorted({word[0] for word in _ANCHOR_WORDS}))
_ANCHOR = re.compile(
    rf"\b(?=[\d{_INITIALS}])(?:\d{{1,4}}(?:\\?[-/.]\d\d?\\?[-/.]\d{{1,4}})|{YEAR}|{'|'.join(_ANCHOR_WORDS)})(?=\b|T\d)"
)
ANCHOR_HINT = rf"(?-u:\d{{4}}|\d[-/.]\d|\d\\/\d|\b(?:{'|'.join(_ANCHOR_WORDS)})\b)"
"""Matches every text that has a mention, in the syntax of Polars."""
_ADDRESS = re.compile(r":\\?/\\?/|www\.|@|\.[a-z]{2,7}\\?/|\.(?:html?|pdf|jpe?g|png|docx?|xlsx?|csv|txt)\b")

_READERS: dict[str, Callable[[Anchor], list[DateMention]]] = {
    **{name.lower(): calendar_dates.read_month for name in MONTHS},
    **{name.lower(): read_weekday for name in WEEKDAYS},
    **dict.fromkeys(OFFSETS, relative_dates.read_relative_day),
    **dict.fromkeys((*DAY_PARTS, "day"), relative_dates.read_day_or_part),
    **dict.fromkeys(("month", "year"), relative_dates.read_modified),
    **dict.fromkeys(("earlier", "later"), relative_dates.read_earlier_or_later),
    **dict.fromkeys(("Christmas", "Year"), calendar_dates.read_holiday),
    "ago": relative_dates.read_ago,
}


def date_mentions(text: str, published: date | str, language: str = "en") -> list[DateMention]:
    """Finds the days, months and years that `text` mentions, in order. A range gives its two ends.

    In another `language` than English, such as "de", only days that are written out are found.
    """
    if isinstance(published, str):
        try:
            published = datetime.fromisoformat(published)
        except ValueError:
            raise InputError(f"published: {published!r} is not a day such as 2010-04-20") from None
    if isinstance(published, datetime):
        published = published.date()
    # Exports write 0001-01-01 or 9999-12-31 for an unknown day, and years counted from those wouldn't have four digits.
    published = min(max(published, date(1001, 1, 1)), date(9000, 1, 1))
    if language != "en":
        return explicit_dates(text, published, language)
    mentions: list[DateMention] = []
    for found in _ANCHOR.finditer(text):
        if mentions and found.start() < mentions[-1].end:
            continue
        read = _READERS.get(found[0]) or _READERS.get(found[0].lower(), calendar_dates.read_number)
        at = Anchor(text, found.start(), found.end(), published, mentions)
        try:
            new = [relative_dates.with_days_counted(at, mention) for mention in read(at)]
        except (ValueError, OverflowError):
            continue  # No such day, as in "February 30", or no known year.
        if new and not _in_an_address(text, found.start()):
            mentions += [mention for mention in new if not mentions or mention.start >= mentions[-1].end]
    return mentions


def _in_an_address(text: str, at: int) -> bool:
    """Tells whether a position lies within a web address, a file's name or an email address."""
    before = text[max(0, at - 200) : at].rpartition(" ")[2].rpartition("\n")[2]
    return bool(_ADDRESS.search(before + text[at : at + 200].partition(" ")[0].partition("\n")[0]))
