"""Reads dates that count from publication ("yesterday", "two weeks ago") or from another date ("the next day")."""

import re
from datetime import date, timedelta

from tls_assets.text.calendar import OFFSETS, WEEKDAY, YEAR
from tls_assets.text.dates.anchors import (
    COUNT,
    DAYS_IN,
    MODIFIER,
    MONTHS_IN,
    UNIT,
    Anchor,
    DateMention,
    count,
    month_from,
    shift,
)
from tls_assets.text.dates.tense import looks_ahead

_AGO = re.compile(rf"\b({COUNT})\s({UNIT})s?\s$", re.I)
_AGO_FROM = re.compile(rf"\s({'|'.join(OFFSETS)})\b(?!\s?['’]s)")
_WEEKDAY_FOLLOWS = re.compile(rf"(?: ?,)?\s(?:on\s|this\s|last\s)?(?:{WEEKDAY})\b")
_VAGUE = re.compile(
    r"(?:about|around|nearly|almost|than|over|some|half|quarter of|hundred(?: and)?|\bor|\d\sto|\ba\s\w+\sand)[\s-]$"
    r"|\d[.,–-]$",
    re.I,
)
_COUNTED_ON = re.compile(rf"\b({COUNT})\s(day|week|fortnight)s?\s(?:(from)\s|on\s)?$", re.I)
_AN_OFFSET = re.compile(
    rf"\b[\w-]+\s(?:(?:{UNIT}|centurie)s?\s(?:from|ago(?:\s(?:last|this))?)|(?<=\ba\s)week\s(?:last|next))\s$", re.I
)
_IN_ANOTHER_YEAR = re.compile(rf"\s(?:(?:back\s)?in\s{YEAR}\s?(?:[,.]|the\b|an?\b|[A-Z])|last\syear\b(?!\s?['’]s))")
_A_SPAN = re.compile(r"\b(?:for|in|within|than|of|after|last|lasts|next|first|the|about|to|by|times|once|twice)\s$")
_TWO_DAYS = re.compile(r"\b(?:the\s)?day\s(?:before|after)\s$", re.I)
_DAYS_BEFORE = re.compile(rf"\b(?:({COUNT})|the(?=\sday\s))\s(day|week|fortnight)s?\s(before|after)\s$", re.I)
# In "two days after Monday's vote" and "a week after Sunday elections", the day is that of the vote.
_DATE_ENDS = re.compile(r"\s?[.,;:]|$|\s(?:the|an?|and|when|in|at|to|with|he|she|it|they|[A-Z]\w*)\b")
_DAYS_FROM = re.compile(rf"\b({COUNT})\sdays?\s$", re.I)
_THAT_DAY = re.compile(r"\b(?:the\s(previous|next|following|same)|(that))\s$", re.I)
_ON_ITS_OWN = re.compile(r"\s(before|after)(?=\s?[.,;]|$)")
_OF_OUR_TIME = re.compile(r"\s?['’]s (?:world|society|standards|money|prices|young|children|generation)\b")
_NOWADAYS = re.compile(r"\b(?:USA|[Ee]ven|still|than|world|exists?|(?P<be>is|are))\s$")
_VERB_GOES_ON = re.compile(r"\s(?:expected|due|set|to|\w+ing)\b")
_IN_A_NAME = re.compile(r"(?:\b[A-Z]\w+|\bthe|['’]s)\s$")


def read_relative_day(at: Anchor) -> list[DateMention]:
    """Reads "yesterday", "today", "tonight" or "tomorrow"."""
    offset = OFFSETS[at.word.lower()]
    if at.word.istitle() and at.left(_IN_A_NAME):
        return []
    if offset and (two := at.left(_TWO_DAYS)):
        return at.from_publication(two.start(), at.end, 2 * offset)
    if counted := days_counted_on(at, at.start):
        return at.from_publication(counted[0], at.end, offset + counted[1])
    if has_an_offset(at, at.start) or at.right(_IN_ANOTHER_YEAR):
        return []
    nowadays = at.left(_NOWADAYS)
    is_nowadays = nowadays and not (nowadays["be"] and at.right(_VERB_GOES_ON))
    if at.word.lower() == "today" and (is_nowadays or at.right(_OF_OUR_TIME)):
        return []
    return at.from_publication(at.start, at.end, offset)


def days_counted_on(at: Anchor, start: int) -> tuple[int, int] | None:
    """Finds "two weeks from" or "a week on" before a day, and gives its start and the days that it adds."""
    found = at.left(_COUNTED_ON, start)
    if not found or at.left(_A_SPAN, found.start()):
        return None
    if not found[3] and (found[2].lower() == "day" or not looks_ahead(at.text, found.start(), at.end)):
        return None
    return found.start(), count(found[1]) * DAYS_IN[found[2].lower()]


def with_days_counted(at: Anchor, mention: DateMention) -> DateMention:
    """Widens the mention "Monday" to "three days before Monday", with the day that those words mean."""
    found = at.left(_DAYS_BEFORE, mention.start, 32)
    if not (found and mention.day and at.right(_DATE_ENDS, mention.end)) or at.left(_VAGUE, found.start()):
        return mention
    days = count(found[1] or "one") * DAYS_IN[found[2].lower()] * (1 if found[3].lower() == "after" else -1)
    return DateMention(found.start(), mention.end, (mention.day + timedelta(days)).isoformat())


def has_an_offset(at: Anchor, start: int) -> bool:
    """Tells whether an offset that was not counted stands before a day, as in "a month from Friday"."""
    found = at.left(_AN_OFFSET, start, 40)
    return bool(found and not at.left(_A_SPAN, found.start()))


def read_modified(at: Anchor) -> list[DateMention]:
    """Reads "last night", "next month" and the like. "The last year" is a span of time, and no date."""
    modifier = at.left(MODIFIER)
    if not modifier or at.text.endswith(("the ", "his ", "her ", "their ", "its "), 0, modifier.start()):
        return []
    start, way = modifier.start(), shift(modifier[1])
    if at.word == "year":
        return [DateMention(start, at.end, str(at.published.year + way))]
    if at.word == "month":
        return [DateMention(start, at.end, "{:04d}-{:02d}".format(*month_from(at.published, way)))]
    return at.from_publication(start, at.end, way) if way <= 0 else []


def _from_last_day(at: Anchor, start: int, end: int, offset: int) -> list[DateMention]:
    last = at.last_day(start)
    return [DateMention(start, end, (last + timedelta(offset)).isoformat())] if last else []


def read_earlier_or_later(at: Anchor) -> list[DateMention]:
    """Reads "two days later" or "a day earlier", counting from the day that was last named."""
    if not (found := at.left(_DAYS_FROM)) or at.left(_VAGUE, found.start()):
        return []
    return _from_last_day(at, found.start(), at.end, count(found[1]) * (1 if at.word == "later" else -1))


def read_day_or_part(at: Anchor) -> list[DateMention]:
    """Reads "the next day", "that night", "the day before" or "last night"."""
    if found := at.left(_THAT_DAY):
        offset = {"previous": -1, "next": 1, "following": 1}.get((found[1] or "").lower(), 0)
        return _from_last_day(at, found.start(), at.end, offset)
    if at.text.endswith("the ", 0, at.start) and (found := at.right(_ON_ITS_OWN)):
        return _from_last_day(at, at.start - 4, found.end(), -1 if found[1] == "before" else 1)
    return [] if at.word == "day" else read_modified(at)


def _counted_back(day: date, number: int, unit: str) -> date:
    if unit in DAYS_IN:
        return day - timedelta(number * DAYS_IN[unit])
    return day.replace(*month_from(day, -number * MONTHS_IN[unit]))


def read_ago(at: Anchor) -> list[DateMention]:
    """Reads "three days ago" as a day, "two months ago" as a month and "ten years ago" as a year."""
    if not (found := at.left(_AGO)):
        return []
    number, unit = count(found[1]), found[2].lower()
    exact = not at.left(_VAGUE, found.start())
    # "Ten years ago today" is to the day.
    if exact and (counted_from := at.right(_AGO_FROM)):
        day = at.published + timedelta(OFFSETS[counted_from[1]])
        return at.naming(found.start(), counted_from.end(), _counted_back(day, number, unit))
    if unit == "year":
        return [DateMention(found.start(), at.end, f"{at.published.year - number:04d}")]
    if unit == "month":
        return [DateMention(found.start(), at.end, "{:04d}-{:02d}".format(*month_from(at.published, -number)))]
    # "Nearly ten days ago" names no day in particular, and "six weeks ago" is a rounding. A weekday is more exact.
    days = number * DAYS_IN.get(unit, 0)
    if not (exact and days) or (unit != "day" and (days > 14 or at.right(_WEEKDAY_FOLLOWS))):
        return []
    return at.from_publication(found.start(), at.end, -days)
