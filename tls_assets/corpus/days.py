"""The day that a user's file gives an article or an entry. Dates inside a text are found by `dates`."""

import logging
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Any

from tls_assets.errors import InputError

log = logging.getLogger(__name__)

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?: ?[T ] ?\d.*)?")
_YEAR_LAST = re.compile(r"(?<![\d./:-])(\d\d?)([-/. ])(\d\d?)\2(\d{4}|\d\d)(?![\d/:-])")
_THREE_PAIRS = re.compile(r"\s*(\d\d)([-/.])(\d\d)\2(\d\d)(?![\d/:-])")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE_SPELLING = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:[T ][\d:.+Z-]+)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    rf"|(?:[a-z]+day,? )?(?:\d\d?(?:st|nd|rd|th)?[ -]{_MONTH}|{_MONTH} \d\d?(?:st|nd|rd|th)?),?[ -]\d{{4}}"
)
ANY_LANGUAGE = (
    r"\d\d?(?:\.|er|º)? (?:de )?[^\W\d]{3,12}\.? (?:de )?\d{4}|[^\W\d]{3,12}\.? \d\d?, \d{4}"
    r"|\d{4} ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일]"
)
"""The shapes of a date whose month is named in whatever language, as news databases write them."""
_ONE_DATE = re.compile(rf"\D*?({ANY_LANGUAGE})(?!.*\d{{4}}).*")
_LANGUAGES = ["de", "fr", "es", "it", "nl", "pt", "sv", "da", "pl", "cs", "tr", "ru", "uk", "zh", "ja", "ko"]
# Only abbreviations that mean one thing in news feeds: IST, for one, is India's, Ireland's and Israel's.
_HOURS = {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4, "BST": 1}
_HOURS |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+−-]) ?([01]?\d)(?::?([0-5]\d))?", re.I)
_LONGEST_DATE = 100


class AmbiguousDateError(InputError):
    pass


@dataclass(frozen=True)
class Spelling:
    """How one file writes its numeric dates, which only all of them together can show."""

    day_first: bool | None
    year_first: bool = False

    @classmethod
    def of(cls, values: Iterable[Any], source: str, day_first: bool | None = None) -> "Spelling":
        """`day_first` is what the user said. A reading that rests on likelihood alone is warned of."""
        if day_first is not None:
            return cls(day_first)
        written = [value[:_LONGEST_DATE] for value in values if isinstance(value, str)]
        found = [match for value in written if (match := _YEAR_LAST.search(value))]
        spelling = cls(day_order(written))
        if found and _has_year_first(written):
            spelling, reading = cls(None, year_first=True), "with the year first, since the dates then lie together"
        elif spelling.day_first and all(int(match[1]) <= 12 for match in found):
            found, reading = [match for match in found if match[1] != match[3]], "with the day first, as dots suggest"
        else:
            return spelling
        for match in found[:1]:
            advice = "Pass --day-first or --month-first to settle it"
            log.warning(f"{source}: {match[0]} was read {reading}. {advice}")
        return spelling

    def moment(self, value: Any, place: str) -> datetime:
        """With its time zone, if it names one."""
        if isinstance(value, date):
            return value if isinstance(value, datetime) else datetime.combine(value, time())
        text = " ".join(str(value)[:_LONGEST_DATE].split())
        try:
            if _NUMBER.fullmatch(text) and (counted := _counted(float(text))):
                return counted
            if self.year_first and _THREE_PAIRS.match(text):
                text = f"{_full_year(int(text[:2]))}{text[2:]}"
            if found := _YEAR_FIRST.fullmatch(text):
                return _timed(datetime(int(found[1]), int(found[2]), int(found[3])), text)
            found = _YEAR_LAST.search(text)
            day_first = day_order([text]) if self.day_first is None else self.day_first
            if not found or day_first is not None or int(found[1]) == int(found[3]):
                return _spelled(text, bool(found and day_first))
        except (ValueError, ArithmeticError):
            raise InputError(f"{place}: {value!r} is not a full, valid date. Write it as YYYY-MM-DD") from None
        raise AmbiguousDateError(f"{place}: {value!r} could be day/month or month/day. Write it as YYYY-MM-DD")

    def day(self, value: Any, place: str) -> date:
        """The calendar day as written: a time zone is dropped, not converted."""
        return self.moment(value, place).date()


def parse_day(value: Any, place: str, day_first: bool | None = None) -> date:
    return Spelling(day_first).day(value, place)


def day_order(values: list[str]) -> bool | None:
    """Whether a file writes the day before the month, if any one of its dates settles that."""
    found = [match for value in values if (match := _YEAR_LAST.search(value[:_LONGEST_DATE]))]
    month_first = any(int(match[3]) > 12 for match in found)
    day_first = any(int(match[1]) > 12 or (match[2] == "." and not month_first) for match in found)
    return day_first if day_first != month_first else None


def time_zone(name: str) -> tzinfo:
    """A place such as America/New_York, an abbreviation, or an offset from UTC."""
    from zoneinfo import ZoneInfo, available_timezones

    if found := _OFFSET.fullmatch(name.strip()):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(offset if found[1] == "+" else -offset)
    wanted = name.strip().replace(" ", "_").upper()
    if known := [zone for zone in available_timezones() if zone.upper() == wanted]:
        return ZoneInfo(known[0])
    if wanted in _HOURS:
        return timezone(timedelta(hours=_HOURS[wanted]))
    raise InputError(f"--timezone: {name!r} is no time zone. Give a name such as America/New_York, or UTC-5")


def far_off(days: Sequence[date]) -> list[date]:
    """Days that a long silence parts from all the rest, as a mistyped year does."""
    ordered = sorted(set(days))
    few = max(1, len(ordered) // 10)
    # With only two days, nothing but a lifetime between them shows that one is wrong.
    core = ordered[few:-few] or ordered
    silence = max(timedelta(180), 3 * (core[-1] - core[0])) if len(ordered) > 3 else timedelta(20 * 365)
    breaks = [n for n in range(1, len(ordered)) if ordered[n] - ordered[n - 1] > silence]
    start = max((n for n in breaks if n <= few), default=0)
    end = min((n for n in breaks if n >= len(ordered) - few), default=len(ordered))
    return ordered[:start] + ordered[end:]


def _has_year_first(values: list[str]) -> bool:
    """23-03-06 is valid either way. But a story's dates lie close together, and the wrong order scatters them."""
    found = [match for value in values if (match := _THREE_PAIRS.match(value))]
    try:
        days = [date(_full_year(int(match[1])), int(match[3]), int(match[4])) for match in found]
    except ValueError:
        return False
    years = [_full_year(int(match[4])) for match in found]
    return bool(found) and 10 * (max(days) - min(days)).days < 365 * (max(years) - min(years))


def _full_year(two_digits: int) -> int:
    """News is not from the future."""
    return 2000 + two_digits if 2000 + two_digits <= date.today().year + 1 else 1900 + two_digits


def _counted(number: float) -> datetime | None:
    """A spreadsheet's serial number, YYYYMMDD, or Unix time. Their sizes tell them apart."""
    if 10_000 <= number < 80_000:
        return datetime(1899, 12, 30) + timedelta(int(number))
    if 1.5e7 <= number < 2.2e7:
        return datetime.strptime(str(int(number)), "%Y%m%d")
    for unit in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / unit < 4e9:
            return datetime.fromtimestamp(number // unit, UTC)
    return None


def _timed(day: datetime, text: str) -> datetime:
    """A time that can't be read leaves the day standing."""
    for parse in (datetime.fromisoformat, _spelled):
        with suppress(ValueError, ArithmeticError):
            if (moment := parse(text)).date() == day.date():
                return moment
    return day


def _spelled(text: str, day_first: bool = False) -> datetime:
    from dateutil.parser import parse

    # The parser takes GMT+3 as POSIX does, for three hours behind, and refuses a name after an offset.
    text = re.sub(r"(?:GMT|UTC|, )(?=[+-]\d)|(?<=[+-]\d{4}) [A-Z]{3,4}$", " ", text)
    try:
        # It fills in what is missing, so two defaults that differ show whether anything was.
        first, second = (
            parse(text, default=default, dayfirst=day_first, tzinfos=_seconds)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    except ValueError:
        if (found := _ONE_DATE.fullmatch(text)) and (moment := _translated(found[1])):
            return moment
        raise
    if first != second:
        raise ValueError(text)
    return first if str(first.year) in text else first.replace(year=_full_year(first.year % 100))


def _seconds(name: str | None, offset: int | None) -> int | None:
    return _HOURS[name] * 3600 if offset is None and name in _HOURS else offset


@lru_cache(maxsize=4096)
def _translated(text: str) -> datetime | None:
    import dateparser

    strict: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    return dateparser.parse(text, languages=["en", *_LANGUAGES], settings=strict)
