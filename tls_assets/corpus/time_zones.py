"""Finds the time zone whose calendar days count: the one that a user names, or that the articles' weekdays show."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone, tzinfo

from tls_assets.errors import InputError
from tls_assets.text.calendar import OFFSETS, WEEKDAY, WEEKDAYS

ZONE_HOURS = {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4, "BST": 1}
"""The hours from UTC of abbreviations that mean one thing in news. IST is India's, Ireland's and Israel's."""
ZONE_HOURS |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}

_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+−-]) ?([01]?\d)(?::?([0-5]\d))?", re.I)
# Where most news in English is written, the likeliest first.
_USUAL_HOURS = (0, -5, -6, -8, 5.5, 8, 10, 12)
_WEEKDAY = re.compile(rf"(?<!last )(?<!next )(?<!until )(?<!by )\b(?:{WEEKDAY})\b")
_OF_ANOTHER_DAY = re.compile(rf"\b(?:{'|'.join(OFFSETS)}|last night|will|due|expected|scheduled|plans?|set to)\b", re.I)
_LEAD = 300


def time_zone(name: str) -> tzinfo:
    """Parses a place such as America/New_York, an abbreviation, or an offset from UTC."""
    from zoneinfo import ZoneInfo, available_timezones

    if found := _OFFSET.fullmatch(name.strip()):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(offset if found[1] == "+" else -offset)
    wanted = name.strip().replace(" ", "_").upper()
    if known := [zone for zone in available_timezones() if zone.upper() == wanted]:
        return ZoneInfo(known[0])
    if wanted in ZONE_HOURS:
        return timezone(timedelta(hours=ZONE_HOURS[wanted]))
    raise InputError(f"--timezone: {name!r} is no time zone. Give a name such as America/New_York, or UTC-5")


def weekday_told(text: str) -> int | None:
    """Finds the weekday on which an article's opening says that its event happened, with Monday as 0."""
    found = _WEEKDAY.search(text[:_LEAD])
    if not found or _OF_ANOTHER_DAY.search(text[: found.end()].rpartition(". ")[2]):
        return None
    return WEEKDAYS[found[0]]


def plausible_zones(articles: Iterable[tuple[datetime, str]]) -> list[timezone]:
    """Lists the zones that fit articles' times and texts, the best first. With nothing to go by, that is UTC.

    News mostly tells of the day on which it is written, sometimes of the day before, and never of the day after.
    """
    told = [(moment, weekday) for moment, text in articles if (weekday := weekday_told(text)) is not None]
    fit = {}
    for zone in (timezone(timedelta(hours=hours)) for hours in _USUAL_HOURS):
        days_ahead = [(weekday - moment.astimezone(zone).weekday()) % 7 for moment, weekday in told]
        fit[zone] = days_ahead.count(0) - 3 * days_ahead.count(1)
    # One article, or one in fifty, proves nothing.
    return [zone for zone in fit if max(fit.values()) - fit[zone] <= max(1, len(told) // 50)]
