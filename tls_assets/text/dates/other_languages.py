"""Reads the dates that other languages than English write out, such as "14. Juli 2021"."""

import re
from contextlib import suppress
from datetime import date
from functools import cache

from tls_assets.text.calendar import DAY, YEAR, months_in
from tls_assets.text.dates.anchors import DateMention

_FIRST_OF_MONTH = "premier|primo|primero|primeiro"
# A day with no year is taken to be past, unless it lies this close ahead. No tense is read in these languages.
_DAYS_AHEAD = 120


def explicit_dates(text: str, published: date, language: str) -> list[DateMention]:
    """Finds the days that a text writes out. In numbers alone, the day comes before the month."""
    mentions: list[DateMention] = []
    for match in sorted((m for pattern in _patterns(language) for m in pattern.finditer(text)), key=re.Match.start):
        month = months_in(language).get(match["month"].lower()) or int(match["month"])
        day = int(match["day"]) if match["day"].isdigit() else 1
        with suppress(ValueError):  # No such day, as in "30 février".
            year = published.year + 1
            while not match["year"] and (date(year, month, 1) - published).days + day > _DAYS_AHEAD:
                year -= 1
            value = date(int(match["year"] or year), month, day).isoformat()
            if not mentions or match.start() >= mentions[-1].end:
                mentions.append(DateMention(*match.span(), value))
    return mentions


@cache
def _patterns(language: str) -> list[re.Pattern[str]]:
    """Gives a pattern for each order in which a language may write the groups `day`, `month` and `year`."""
    names = sorted(months_in(language), key=len, reverse=True)
    # An abbreviation may be a word too, as "set" and "out" are, so it needs its full stop or a year. May has none.
    is_short = {name: len(name) < 4 and months_in(language)[name] != 5 for name in names}
    spelled = [re.escape(name) + (rf"(?=\.|\s{YEAR})" if is_short[name] else "") for name in names]
    month, day, year = rf"(?P<month>{'|'.join(spelled) or '(?!)'})\b", f"(?P<day>{DAY})", f"(?P<year>{YEAR})"
    patterns = [
        rf"(?<![\w,:])(?P<day>{DAY}|{_FIRST_OF_MONTH})(?:\.?(?:er|[º°ª]|:[ae]|-го)?\s?)(?:de\s|d['’])?{month}"
        rf"(?:\.?,?\s(?:del?\s)?{year}\b)?",
        rf"(?<![\w./-]){day}(?P<mark>[./-])\s?(?P<month>\d\d?)(?P=mark)\s?{year}\b",
        rf"(?<![\w./-]){year}(?P<mark>[.-])\s?(?P<month>\d\d?)(?P=mark)\s?{day}\b",
    ]
    if language in ("hu", "lt", "eu"):
        patterns[0] = rf"\b(?:{year}(?:\.|\sm\.)?\s)?{month}\.?\s{day}\b"
    return [re.compile(pattern, re.I) for pattern in patterns]
