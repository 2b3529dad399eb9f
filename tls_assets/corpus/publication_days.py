"""Decides the day on which each article was published, and says why where that stays in doubt."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone

from tls_assets.corpus.days import AmbiguousDateError, Spelling, day_in_path, parse_period, written_dates
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.corpus.time_zones import plausible_zones, time_zone, weekday_told
from tls_assets.errors import InputError
from tls_assets.text.dates import date_mentions

log = logging.getLogger(__name__)

_YEARS = range(1500, 2200)
_NO_DATE = (datetime(1970, 1, 1), datetime(1900, 1, 1), datetime(1899, 12, 30))
"""The zeros of Unix and of spreadsheets, which programs write when they have no date."""
_AMERICA = timezone(timedelta(hours=-5))
_MONTH_ONLY = "only the month of publication is known"
_UTC_NIGHT = "stamped in the early hours of UTC, which is the evening before in America"
_ADVICE = {_UTC_NIGHT: "Pass --timezone, such as America/New_York or UTC"}


@dataclass
class Stamp:
    """When an article was published, as far as its file tells."""

    moment: datetime
    doubt: str | None = None
    """Why the day may be wrong."""


def stamps_of(records: Sequence[Record], source: str, reading: Reading) -> list[Stamp | None]:
    """Dates the records of one file, or of a folder's documents. An undated record gets None."""
    values = (value for record in records for value in (record.date, record.rough_date))
    spelling = Spelling.of(values, source, reading.day_first)
    stamps = [_stamp(record, spelling) for record in records]
    dated = [(stamp, day_in_path(record.url)) for record, stamp in zip(records, stamps, strict=True) if stamp]
    days = {stamp.moment.date() for stamp, _ in dated}
    firsts = {day for day in days if day.day == 1}
    # A column that is only called "date" may hold the day of scraping, or the month filled up to a day.
    late = [stamp.moment.date() - linked.date() > timedelta(1) for stamp, linked in dated if linked]
    times = [stamp.moment.replace(tzinfo=None) for stamp, _ in dated if stamp.moment.time() != time()]
    together = len(times) == len(dated) > 1 and max(times) - min(times) < timedelta(minutes=15)
    scraped = (2 * sum(late) > len(late) or (together and any(late))) and not (reading.date_column or records[0].name)
    if scraped:
        log.warning(f"{source}: the dates are later than the articles' addresses show, so the addresses' were taken")
    at_once = together and len(times) >= 5
    for stamp, linked in dated:
        month_only = len(firsts) >= 3 and 2 * len(firsts) > len(days) and stamp.moment.day == 1
        if linked and (scraped or month_only or at_once):
            stamp.moment, stamp.doubt = linked, None
        elif month_only:
            stamp.doubt = f"most dates are the first of a month, so {_MONTH_ONLY}"
        elif at_once:
            stamp.doubt = "all dates lie within minutes of each other, like times of scraping"
    return stamps


def _stamp(record: Record, spelling: Spelling) -> Stamp | None:
    """Dates a record by its stated date, else one in its address or file name, else one such as its last update."""
    ambiguous = None
    for value, doubt in _candidates(record, spelling):
        try:
            moment = spelling.moment(value, record.place)
        except AmbiguousDateError:
            ambiguous = ambiguous or value
        except InputError:
            continue
        else:
            if moment.year in _YEARS and moment.replace(tzinfo=None) not in _NO_DATE:
                guessed = spelling.guessed and value is record.date
                return Stamp(moment, "the order of day, month and year is a guess" if guessed else doubt)
    if ambiguous:
        raise InputError(
            f"{record.place}: {ambiguous!r} could be day/month or month/day, and the other dates don't settle which. "
            "Pass --day-first or --month-first"
        )
    return None


def _candidates(record: Record, spelling: Spelling) -> Iterator[tuple[object, str | None]]:
    if record.date:
        yield record.date, None
    if linked := day_in_path(record.url):
        yield linked, None
    if record.name:
        # The last, since a file's own name says more than its folder's.
        named = [found[0] for found in written_dates(record.name.replace("_", " "))]
        yield from ((value, None) for value in (day_in_path(record.name), *named[-1:]) if value)
    if (period := parse_period(record.date)) and period[1] == "month":
        yield period[0], _MONTH_ONLY
    if record.rough_date:
        with suppress(InputError):
            # A search engine's results give "2 days ago" or "March 3".
            told = date_mentions(str(record.date)[:40], spelling.day(record.rough_date, ""))
            yield from ((each.day, f"counted back from {record.rough_source}") for each in told if each.day)
        yield record.rough_date, f"dated by {record.rough_source}, since no day of publication is stated"


def local_days(stamps: Sequence[Stamp], texts: Sequence[str], zone_name: str | None, notes: Counter[str]) -> list[date]:
    """Gives the calendar day of each stamp: in the named zone, or else in the one that the texts' weekdays show."""
    # A time of midnight stands for a day that has no time.
    timed = [(s, text) for s, text in zip(stamps, texts, strict=True) if s.moment.tzinfo and s.moment.time() != time()]
    if zone_name:
        zone = time_zone(zone_name)
        if unmoved := len(stamps) - len(timed):
            notes["dates lack a time or a zone, and are not moved by --timezone"] += unmoved
    else:
        # Any other offset is the outlet's own, so the day stands as it is written.
        timed = [(stamp, text) for stamp, text in timed if not stamp.moment.utcoffset()]
        zone, *others = plausible_zones((stamp.moment, text) for stamp, text in timed)
        if zone != UTC:
            log.warning(f"The weekdays in the texts show the time zone {zone}. To choose another, pass --timezone")
        elif _AMERICA in others:
            for stamp, text in timed:
                if stamp.moment.hour < 5 and weekday_told(text) is None:
                    stamp.doubt = stamp.doubt or _UTC_NIGHT
    for stamp, _ in timed:
        stamp.moment = stamp.moment.astimezone(zone)
    for doubt, count in Counter(stamp.doubt for stamp in stamps if stamp.doubt).items():
        log.warning(f"{count} of {len(stamps)} articles have a doubtful day: {doubt}. {_ADVICE.get(doubt, '')}".strip())
    return [stamp.moment.date() for stamp in stamps]
