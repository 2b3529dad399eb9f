"""Parses the date that a file gives an article or an entry. Dates inside sentences are found by `text.dates`."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from tls_assets.corpus.time_zones import ZONE_HOURS
from tls_assets.errors import InputError
from tls_assets.period import Precision
from tls_assets.text.calendar import months_in, weekdays_in

log = logging.getLogger(__name__)

_YEAR, _DAY, _WORD = r"(?P<year>\d{4})", r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?", r"(?P<word>[^\W\d_]{3,12})\.?"
_YEAR_FIRST = re.compile(rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)[日일]?")
_YEAR_LAST = re.compile(r"(?<![\d./:-])(\d\d?)( ?[-/.] ?| )(\d\d?)\2(?P<year>\d{4}|\d\d)(?![\d/:]|-\d)")
_SHAPES = (
    _YEAR_FIRST,
    _YEAR_LAST,
    re.compile(rf"(?<![\d:]){_DAY}(?: de | of |[ /-]?){_WORD},?(?: del? |[ /-]?){_YEAR}(?!\d)", re.I),
    re.compile(rf"(?<![^\W\d_]){_WORD}[ /-]?{_DAY}(?:, ?|[ /-]){_YEAR}", re.I),
    re.compile(rf"(?<!\d){_YEAR}[./ -] ?{_WORD}[/ -]{_DAY}(?![\d:])", re.I),
)
_PERIOD = re.compile(
    rf"(?:{_WORD},?[ -]|(?P<before>\d\d?)[/.])?{_YEAR}(?:[-/.](?P<after>\d\d?)(?: ?T.*)?)?(?<=[\dZ])", re.I
)
_FIGURES_IN_PATH = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)")
_THREE_PAIRS = re.compile(r"\s*(\d\d)([-/.])(\d\d)\2(\d\d)(?![\d/:-])")
_DIGITS_ONLY = re.compile(r"(?:1[5-9]|2[01])\d{6}(?:\d\d){0,3}")
_CLOCK = re.compile(r"\d\d?:\d\d.*")
_LANGUAGES = re.findall(r"\w+", "en de fr es it nl pt sv da nb fi pl cs hu ro el tr ru uk ca sk sl bg id")
_LONGEST_DATE = 150
_AS_TYPED = str.maketrans("‐‑–_", "----", "\u200e\u200f")
PUBLISHED = re.compile(r"\b(?:publi[sé]\w*|publica\w+|posted|veröffentlicht|pubblicato|gepubliceerd|date:)", re.I)
UPDATED = re.compile(r"\b(?:updated?|modifi\w+|revised|edited|aktualisiert|mis à jour|actualizad|aggiornat)", re.I)


class AmbiguousDateError(InputError):
    """A date such as 03/04/2020, in a file that doesn't show whether the day or the month comes first."""


@dataclass(frozen=True)
class Spelling:
    """How one file writes its numeric dates, which only all of them together can show."""

    day_first: bool | None
    year_first: bool = False
    guessed: bool = False
    """Whether the order is only the likeliest one."""

    @classmethod
    def of(cls, values: Iterable[Any], source: str, day_first: bool | None = None) -> "Spelling":
        """Finds the spelling of a file's dates, unless the user gave `day_first`. Warns of a guess."""
        if day_first is not None:
            return cls(day_first)
        written = [value[:_LONGEST_DATE] for value in values if isinstance(value, str)]
        found = [match for value in written if (match := _YEAR_LAST.search(value))]
        if found and _has_year_first(written):
            spelling, how = cls(None, True, True), "with the year first, since the dates then lie together"
        elif day_order(written) and all(int(match[1]) <= 12 for match in found):
            spelling, how = cls(True, guessed=True), "with the day first, as dots suggest"
            if not (found := [match for match in found if int(match[1]) != int(match[3])]):
                return cls(True)
        else:
            return cls(day_order(written))
        log.warning(f"{source}: {found[0][0]} was read {how}. Pass --day-first or --month-first to settle it")
        return spelling

    def moment(self, value: Any, place: str) -> datetime:
        """Parses a full date, with its time and zone if it has them."""
        if isinstance(value, date):
            return value if isinstance(value, datetime) else datetime.combine(value, time())
        text = " ".join(str(value)[:_LONGEST_DATE].translate(_AS_TYPED).split())
        if self.year_first and _THREE_PAIRS.match(text):
            text = f"{_full_year(int(text[:2]))}{text[2:]}"
        try:
            if number := re.fullmatch(r"(?:/Date\()?(\d+(?:[.,]\d+)?)(?:\)/)?", text):
                return _from_number(number[1].replace(",", "."))
            dates = labelled_dates(text)
            if not (found := dates.get("published") or next(iter(dates.values()), None)):
                return _parsed(text)
            if day := self._day(found):
                return _with_time(day, text[found.end() :])
        except (ValueError, ArithmeticError):
            raise InputError(f"{place}: {value!r} is not a full, valid date. Write it as YYYY-MM-DD") from None
        raise AmbiguousDateError(f"{place}: {value!r} could be day/month or month/day. Write it as YYYY-MM-DD")

    def day(self, value: Any, place: str) -> date:
        """Parses the calendar day as it is written: a time zone is dropped, not converted."""
        return self.moment(value, place).date()

    def _day(self, found: re.Match[str]) -> date | None:
        """Builds the day that `written_dates` found, or None where the order of its numbers is unknown."""
        year = int(found["year"]) if len(found["year"]) == 4 else _full_year(int(found["year"]))
        if found.re is not _YEAR_LAST:
            month = int(found["month"]) if found.re is _YEAR_FIRST else month_number(found["word"])
            return date(year, month, int(found["day"]))
        first, second = int(found[1]), int(found[3])
        day_first = day_order([found[0]]) if self.day_first is None or max(first, second) > 12 else self.day_first
        if day_first is None and first != second and min(first, second) <= 12:
            return None
        return date(year, second, first) if day_first else date(year, first, second)


def parse_day(value: Any, place: str, day_first: bool | None = None) -> date:
    """Parses one date by itself. `place` says where it stands, for an error."""
    return Spelling(day_first).day(value, place)


def parse_period(value: Any) -> tuple[date, Precision] | None:
    """Parses a month or a year, such as "July 1992", 1992-07 or 1992, as its first day and "month" or "year"."""
    if not (found := _PERIOD.fullmatch(str(value).strip().removesuffix(".0"))):
        return None
    figures = found["before"] or found["after"]
    month = month_number(found["word"]) if found["word"] else int(figures or 1)
    if not 1 <= month <= 12 or not 1000 <= int(found["year"]) < 2200:
        return None
    return date(int(found["year"]), month, 1), "month" if figures or found["word"] else "year"


def written_dates(text: str) -> Iterator[re.Match[str]]:
    """Finds the full dates in a line, in order. They may be in figures, or name their month in a European language."""
    for found in sorted((found for shape in _SHAPES for found in shape.finditer(text)), key=lambda each: each.start()):
        if "word" not in found.re.groupindex or month_number(found["word"]):
            yield found


def labelled_dates(line: str) -> dict[str, re.Match[str]]:
    """Finds a line's first date of each kind: "published", "updated", or "bare" where no word before it tells."""
    dates, end = dict[str, re.Match[str]](), 0
    for found in written_dates(line):
        label, end = line[end : found.start()], found.end()
        dates.setdefault(
            "updated" if UPDATED.search(label) else "published" if PUBLISHED.search(label) else "bare", found
        )
    return dates


def is_date(cell: Any) -> bool:
    """Tells whether a cell holds a full date and little else. An address or a sentence with a date in it is none."""
    if isinstance(cell, date) or len(text := str(cell).strip()) > 60 or re.match(r"https?:|www\.|/", text):
        return isinstance(cell, date)
    return any(written_dates(text)) and len(re.findall(r"[^\W\d]{2,}", text)) < 6


def day_in_path(path: object) -> datetime | None:
    """Finds the last date in an address or a file's path, such as /2021/03/01/ or /2021/mar/01/."""
    # An archive's address starts with the day of archiving, and a query holds numbers of every kind.
    text = re.split(r"\?|(?<=\d)/https?:", path)[-1 if "archive." in path else 0] if isinstance(path, str) else ""
    figures = ["-".join(found.group(1, 3, 4)) for found in _FIGURES_IN_PATH.finditer(text)]
    try:
        return Spelling(None).moment([*re.findall(r"/(\d{4}/(?:[a-z]{3}|\d\d?)/\d\d?)/", text), *figures][-1], "")
    except (IndexError, InputError):
        return None


def month_number(word: str) -> int:
    """Gives the number of the month that a word names in a European language, or 0."""
    return next(filter(None, (months_in(language).get(word.lower()) for language in _LANGUAGES)), 0)


def is_weekday(word: str) -> bool:
    """Tells whether a word names a weekday in a European language."""
    return any(word.lower() in weekdays_in(language) for language in _LANGUAGES)


def day_order(values: list[str]) -> bool | None:
    """Tells whether a file writes the day before the month, if any one of its dates settles that."""
    found = [match for value in values if (match := _YEAR_LAST.search(value[:_LONGEST_DATE]))]
    month_first = any(int(match[3]) > 12 for match in found)
    day_first = any(int(match[1]) > 12 or ("." in match[2] and not month_first) for match in found)
    return day_first if day_first != month_first else None


def far_off(days: Sequence[date]) -> list[date]:
    """Finds outlying days, such as those with a mistyped year: the few that a long gap separates from the rest."""
    ordered = sorted(set(days))
    few = max(1, len(ordered) // 10)
    # With only two days, nothing but a lifetime between them shows that one is wrong, and the later is likelier right.
    core = ordered[few:-few] or ordered
    silence = max(timedelta(180), 3 * (core[-1] - core[0])) if len(ordered) > 3 else timedelta(20 * 365)
    breaks = [n for n in range(1, len(ordered)) if ordered[n] - ordered[n - 1] > silence]
    start = max((n for n in breaks if n <= few), default=0)
    end = min((n for n in breaks if n >= max(len(ordered) - few, start + 1)), default=len(ordered))
    return ordered[:start] + ordered[end:]


def _has_year_first(values: list[str]) -> bool:
    """Tells whether dates such as 23-03-06 start with the year. The wrong order scatters a story's dates."""
    found = [match for value in values if (match := _THREE_PAIRS.match(value))]
    try:
        days = [date(_full_year(int(match[1])), int(match[3]), int(match[4])) for match in found]
    except ValueError:
        return False
    years = [_full_year(int(match[4])) for match in found]
    return bool(found) and 10 * (max(days) - min(days)).days < 365 * (max(years) - min(years))


def _full_year(two_digits: int) -> int:
    """Adds the century to a year, so that it is no later than next year."""
    return 2000 + two_digits if 2000 + two_digits <= date.today().year + 1 else 1900 + two_digits


def _from_number(text: str) -> datetime:
    """Reads YYYYMMDD with or without a time, a spreadsheet's serial number, or Unix time."""
    number = float(text)
    if stamp := _DIGITS_ONLY.fullmatch(text.partition(".")[0]):
        # Unix time in seconds has ten digits too, and has begun with 15, 16 or 17 since 2017.
        with suppress(ValueError):
            if len(stamp[0]) != 10 or text >= "19":
                return datetime.strptime(stamp[0].ljust(14, "0"), "%Y%m%d%H%M%S")
    if 10_000 <= number < 80_000:
        return datetime(1899, 12, 30) + timedelta(int(number))
    for unit in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / unit < 4e9:
            return datetime.fromtimestamp(number // unit, UTC)
    raise ValueError(text)


def _with_time(day: date, rest: str) -> datetime:
    """Adds the time and zone that follow a date. A time that can't be read leaves the day standing."""
    for parse in (datetime.fromisoformat, _parsed):
        with suppress(ValueError, ArithmeticError):
            if (clock := _CLOCK.search(rest)) and (moment := parse(f"{day} {clock[0]}")).date() == day:
                return moment
    return datetime.combine(day, time())


def _parsed(text: str) -> datetime:
    """Parses a date with dateutil, and refuses one that lacks its year, month or day."""
    from dateutil.parser import parse

    def seconds(name: str | None, offset: int | None) -> int | None:
        return ZONE_HOURS[name] * 3600 if offset is None and name in ZONE_HOURS else offset

    # The parser takes GMT+3 as POSIX does, for three hours behind, and refuses a name after an offset.
    text = re.sub(r"(?:GMT|UTC|, )(?=[+-]\d)|(?<=[+-]\d{4}) (?:[A-Z]{3,4}|\(.*\))$", " ", text)
    # It fills in what is missing, so two defaults that differ show whether anything was.
    first, second = (parse(text, default=day, tzinfos=seconds) for day in (datetime(2000, 1, 1), datetime(2004, 3, 2)))
    if first != second:
        raise ValueError(text)
    return first if str(first.year) in text else first.replace(year=_full_year(first.year % 100))
