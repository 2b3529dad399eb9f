"""Finds the year of a day or a month: the one that the text states, or else the one nearest to publication."""

import re
from collections.abc import Iterator
from datetime import date

from tls_assets.text.calendar import MONTH, YEAR
from tls_assets.text.dates.anchors import COUNT, MODIFIER, NO_QUANTITY, Anchor, DateMention, count, shift
from tls_assets.text.dates.tense import looks_ahead, sentence_start

_ROUGHLY = "nearly|almost|about|around|over|more than|some|half|several|many|few|hundred"
_YEAR_PHRASE = (
    rf"(?:(?P<number>{YEAR}){NO_QUANTITY}|(?i:the year before (?P<before_last>last)|(?P<modifier>last|this|next)\syear"
    rf"|(?P<ago>{COUNT})\syears?\sago|(?:that|that same|the\s(?P<step>same|next|following|previous))\syear"
    rf"|(?P<apart>{COUNT})\syears?\s(?P<way>later|earlier)"
    rf"|(?P<roughly>(?:(?:{_ROUGHLY}|{COUNT})\s){{0,4}}(?:years|decades?|century|centuries)\sago))\b)"
)
_YEAR_AFTER = re.compile(
    rf"(?: ?\.(?!\s[A-Z]))?(?: ?,)?[\s/-](?:of\s|(?:back\s)?in\s(?={YEAR}(?!\s[a-z]+s\b)))?{_YEAR_PHRASE}"
)
_YEAR_SET_APART = re.compile(
    rf"\s(?:[(\[]|-L[RS]B-)\s?({YEAR})\s?(?:[)\]]|-R[RS]B-)"
    rf"|(?: ?,)?(?=\sduring\sthe\s(?:(?:\w+\s){{1,2}}of\s)?({YEAR})\b)"
)
_SHORT_YEAR_AFTER = re.compile(r",? ['’](\d\d)\b")
_YEAR_BEFORE = re.compile(rf"\b{_YEAR_PHRASE}(?:(?: ?,)? on (?:the (?:(?:morning|evening|night) of )?)?|(?<=\d)[-/])$")
_OPENING_YEAR = re.compile(
    rf"\W*(?:(?:But|And|Then),? )?(?:The year was |(?:Back in|back in|It was in|[Ii]n|During) "
    rf"(?:early |late |the (?:spring|summer|autumn|fall|winter) of |(?:{MONTH}) )?)?{_YEAR_PHRASE}"
)
_HEADING_ENDS = re.compile(rf" ?(?::|--?|[–—]) | (?=\d\d? (?:{MONTH})|(?:{MONTH}) \d)")
# "The 2012 strike began on" dates the strike, where "the 2012 champion retired on" only describes a person.
_EVENT_OF_A_YEAR = re.compile(
    rf"\W*(?:The (?:(?:[\w-]+ ?,? ){{1,2}}in )?)?{_YEAR_PHRASE}(?: ?['’]s| ?,)?"
    r"(?: (?!(?:of|for|in|over|against)\b)[\w-]+){0,3}(?: ?, which)? (?:began|begins?|started|starts?|opened|opens?"
    r"|happened|occurred|(?:took|takes?) place|broke out|erupted|struck|(?:was|were|be) held) on (?:\w+day,? )?$"
)
_ANOTHER_TIME = re.compile(r"\b(?:but|now|since|until|will|ha(?:s|ve)|is|are|who|which|years?)\b|;")
_NEXT_STEP = re.compile(r"(?: ?,)?[^,;]*?\b(?:and|then)\b[^,;]*$")
_ANOTHER_CLAUSE = re.compile(r"\b(?:was|were|had|before|said|says)\b|[,(\"“]")
_IN_AN_ASIDE = re.compile(r"(?:\b(?:who|which|whose)\b|\()[^,)]*$")
_ONLY_A_LABEL = re.compile(r"(?<!\b[Ii]n )$")
_LINE_START = re.compile(rf"(?:^|[\n·•])[^\w\n\"“]*(?:{YEAR}:? )?$")
_ENTRY_FOLLOWS = re.compile(r" ?(?:[:–—-]|\n|$| [A-Z\d\"“])")
_FIRST_ENTRY = re.compile(rf"\W+(?:\d\d?\s)?(?:{MONTH})\b")
_FRESH_DAYS, _NEXT_STEP_DAYS, _CONTEXT_REACH = 21, 183, 400
_ENTRY_REACH, _CHRONOLOGY_MENTIONS = 1500, 200


class UnknownYear(ValueError):
    """Signals that a sentence sets its date in another year than the nearest, but not in a known one."""


def stated_year(at: Anchor, end: int) -> tuple[int, int] | None:
    """Reads the year that follows a date, and gives it with the position of its end."""
    if found := at.right(_YEAR_AFTER, end):
        return _year(at, found), found.end()
    if found := at.right(_YEAR_SET_APART, end):
        return int(found[1] or found[2]), found.end() if found[1] else end
    if found := at.right(_SHORT_YEAR_AFTER, end):
        return full_year(int(found[1]), at.published), found.end()
    return None


def full_year(two_digits: int, published: date) -> int:
    """Adds the century to a year of two digits."""
    return two_digits + (2000 if two_digits + 2000 <= published.year + 20 else 1900)


def inferred_year(at: Anchor, start: int, end: int, month: int, day: int | None) -> int:
    """Gives the year of a date that states none, from its sentence, a chronology's heading or its tense."""
    published = at.published
    modifier = at.left(MODIFIER, start)
    way = shift(modifier[1]) if modifier else 0
    gap = (month - published.month) * 30.4 + (day - published.day if day else 0)
    if way:
        return published.year + (way if gap * way <= 0 else 0)
    # Tense cues are unreliable, so they only move the point at which the nearest year turns over.
    furthest_ahead = {True: 290, None: 150, False: 60 if day else 45}[looks_ahead(at.text, start, end)]
    nearest = published.year + (-1 if gap > furthest_ahead else 1 if gap <= furthest_ahead - 365 else 0)
    if year := _year_in_chronology(at, start, month, day):
        return year
    if not day:
        return nearest
    is_fresh = abs(gap + 365 * (nearest - published.year)) <= _FRESH_DAYS
    return _year_of_sentence(at, start, (month, day), nearest, is_fresh=is_fresh) or nearest


def old_entry(at: Anchor, start: int) -> date | None:
    """Gives the day that heads the chronology's entry in which `start` lies, if that is long before publication."""
    heading = next(_headings(at, start), None)
    is_near = heading and heading.day and start - heading.end < _CONTEXT_REACH
    return heading.day if heading and heading.day and is_near and (at.published - heading.day).days > 183 else None


def _headings(at: Anchor, start: int) -> Iterator[DateMention]:
    """Yields the dates that head the entries of a chronology above `start`, the nearest first."""
    for mention in reversed(at.earlier[-_CHRONOLOGY_MENTIONS:]):
        if start - mention.end > _ENTRY_REACH:
            return
        if _is_heading(at, mention.start) and at.right(_ENTRY_FOLLOWS, mention.end):
            start = mention.start
            yield mention


def _is_heading(at: Anchor, start: int) -> bool:
    return bool(at.left(_LINE_START, start, 12))


def _year_in_chronology(at: Anchor, start: int, month: int, day: int | None) -> int | None:
    """Gives the year of "16 December" where it stands under the heading 2010, or under "3 May 2010"."""
    if not _is_heading(at, start):
        entry = old_entry(at, start) if day else None
        return entry.year + round((entry.month - month) / 12) if entry else None
    headings = list(_headings(at, start))
    stated = next((heading for heading in headings if _states_year(at, heading)), None)
    if not stated or (stated.value.isdigit() and not at.right(_FIRST_ENTRY, stated.end)):
        return None
    # Without headings for the years, a new one starts where the months begin again.
    last = headings[0].value
    year = int(stated.value) if stated.value.isdigit() else int(last[:4]) + (month < int(last[5:7]))
    return year if (year, month) <= (at.published.year, at.published.month) else None


def opening_year(at: Anchor, start: int) -> re.Match[str] | None:
    """Finds "In 2016," or "Last year" at a sentence's start, unless another time is named between it and `start`."""
    found = _OPENING_YEAR.match(at.text, sentence_start(at.text, start), start)
    if (
        not found
        or _ANOTHER_TIME.search(at.text, found.end(), start)
        or at.text.startswith(("'", "’", " '"), found.end())
    ):
        return None
    # "2016 champion Lee" only describes.
    is_bare = found["number"] and not found[0].lstrip('"“ ')[0].isalpha()
    return None if is_bare and not _HEADING_ENDS.match(at.text, found.end()) else found


def _year_of_sentence(at: Anchor, start: int, day: tuple[int, int], nearest: int, *, is_fresh: bool) -> int | None:
    last = at.earlier[-1] if at.earlier else None
    # In "a member since 2016, on April 9 she resigned", a day close to publication is news of these days.
    found = at.left(_YEAR_BEFORE, start, 40)
    if found and not _in_an_aside(at, found.start()) and (not is_fresh or found[0][-1] in "-/"):
        return _year(at, found)
    begin = sentence_start(at.text, start)
    if not (last and last.start >= begin) and at.text.find(" ago", begin, start) < 0:
        return None
    found = opening_year(at, start) or (None if is_fresh else _EVENT_OF_A_YEAR.match(at.text, begin, start))
    if found and (not last or last.start < found.end()):
        return _year(at, found)
    if is_fresh or not last or last.start < begin or _in_an_aside(at, last.start) or _in_an_aside(at, start):
        return None
    if _NEXT_STEP.match(at.text, last.end, start):
        return _year_after(at, last, day, nearest)
    # As in "He was held in 2018 after a raid on May 9".
    between = at.text[last.end : start]
    in_another_year = last.value.isdigit() and int(last.value) < nearest and not at.left(_ONLY_A_LABEL, last.start)
    if in_another_year and not (_ANOTHER_CLAUSE.search(between) or _ANOTHER_TIME.search(between)):
        raise UnknownYear
    return None


def _year_after(at: Anchor, last: DateMention, day: tuple[int, int], nearest: int) -> int | None:
    """Gives the year of a second step, as in "It sailed on March 2, 2016, and sank on April 9"."""
    year = int(last.value[:4])
    if year == nearest or not _states_year(at, last):
        return None
    if len(last.value) == 4:
        if at.left(_ONLY_A_LABEL, last.start):
            return None
        raise UnknownYear
    first = last.day or date(year, int(last.value[5:]), 1)
    year += day < (first.month, first.day)
    if year != nearest and (date(year, *day) - first).days > _NEXT_STEP_DAYS:
        raise UnknownYear
    return year


def _states_year(at: Anchor, mention: DateMention) -> bool:
    words = at.text[mention.start : mention.end]
    return mention.value[:4] in words or "year" in words


def _in_an_aside(at: Anchor, start: int) -> bool:
    return bool(_IN_AN_ASIDE.search(at.text, sentence_start(at.text, start), start))


def _year(at: Anchor, phrase: re.Match[str]) -> int:
    if phrase["number"]:
        return int(phrase["number"])
    if phrase["roughly"]:
        raise UnknownYear
    if phrase["modifier"]:
        return at.published.year + shift(phrase["modifier"])
    if phrase["ago"] or phrase["before_last"]:
        return at.published.year - count(phrase["ago"] or "two")
    near = [each for each in at.earlier[-3:] if 0 <= phrase.start() - each.end < _CONTEXT_REACH]
    before = [each for each in near if _states_year(at, each)]
    if not before:
        raise UnknownYear
    if phrase["apart"]:
        step = count(phrase["apart"]) * (1 if phrase["way"].lower() == "later" else -1)
    else:
        step = {"next": 1, "following": 1, "previous": -1}.get((phrase["step"] or "").lower(), 0)
    return int(before[-1].value[:4]) + step
