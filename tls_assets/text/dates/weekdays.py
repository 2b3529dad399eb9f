"""Reads weekdays. By itself one lies within a week of publication, but the words around it may put it elsewhere."""

import calendar
import re
from datetime import date, timedelta

from tls_assets.text.calendar import DAY, DAY_PART, MONTH, MONTHS, TH, WEEKDAY, WEEKDAYS, YEAR
from tls_assets.text.dates.anchors import COUNT, DAYS_IN, MODIFIER, Anchor, DateMention, count, month_from, shift
from tls_assets.text.dates.relative_dates import days_counted_on, has_an_offset
from tls_assets.text.dates.tense import (
    is_put_off,
    looks_ahead,
    perhaps_ahead,
    perhaps_back,
    sentence_start,
    surely_ahead,
)
from tls_assets.text.dates.years import inferred_year, old_entry, opening_year, stated_year
from tls_assets.text.sentences import OPENERS

_PLACES = {
    **{word: n for n, word in enumerate(("first", "second", "third", "fourth", "fifth"))},
    **{word: n for n, word in enumerate(("1st", "2nd", "3rd", "4th", "5th"))},
    **dict.fromkeys(("penultimate", "second-last", "second last", "second to last", "second-to-last"), -2),
    "last": -1,
    "final": -1,
}
_PART = rf"(?:\s(?:{DAY_PART}))?"
_OTHERS = rf"(?:(?: ?,|\s(?:and|or|to))\s(?:{WEEKDAY}))*"
_WEEK = r"(?:(?P<which>last|next|this)\sweek|the\sweek\s(?P<beyond>before\slast|after\snext))\b(?!\s?['’]s)"

_DATE_FOLLOWS = re.compile(
    rf"(?: ?,)?\s(?:the\s)?(?:(?:{DAY}{TH}(?: ?,|\s?[-–]|\s(?:and|or|to))\s?(?:(?:{WEEKDAY})\s)?){{0,6}}"
    rf"{DAY}{TH}(?:\sof)?\s(?:{MONTH})|(?:{MONTH})(?: ?\.)?\s\d\d?{TH})\b"
)
_NAME_BEFORE = re.compile(
    r"\b(?:every|each|Every|Black|Bloody|Good|Super|Ash|Palm|Cyber|Shrove|Maundy|Ruby|Sheffield|Giving"
    r"|Easter|Whit|Holy|Remembrance|Mothering|Holiday|Happy|Man|Fox\sNews|Mrs?\.?|Ms\.?|Dr\.?|Pastor|Rev\.?"
    r"|T\.?G\.?I\.?|Freaky|Casual|Taco|Fat|Manic|Blue)\s$"
)
_SUNDAY_PAPER = re.compile(r"\b(?:Mail|Independent)\son\s$")
_NAME_AFTER = re.compile(
    r"\s(?:Times|Telegraph|Mirror|Express|Herald|Post|Mail|Independent|Tribune|People|Star|Sun|Politics|Club|Street"
    r"|Road|Market|[Ss]chool|Night\s(?:Live|Football|Fever|Lights)|(?:morning|afternoon|evening|night)s)\b"
)
_LEADS_A_NAME = re.compile(
    r"(?:^|\n|\b(?i:the|to|with|says|told|married|starring|actress|actor|singer|star|author|wife|husband)\s)$"
)
_CAPITAL = re.compile(rf"\s(?!(?:Morning|Night|Mrs?|Ms|President|As|In|On|{OPENERS})\b)[A-Z][a-z]")
_WORKING_WEEK = re.compile(r"(?<![Ff]rom\s)Monday(?:\s(?:to|through)\s|\s?[-–]\s?)(?:Fri|Satur)day")
_PLACE_BEFORE = re.compile(rf"\b(?:({'|'.join(list(_PLACES)[:-2])})|(?<=[Tt]he\s)(last|final))\s$")
_COUNTED_FROM = re.compile(r"day\s(?:after|before)\sthe\s$")
_OF_MONTH = re.compile(rf"\s(?:of|in)\s(?:({MONTH})\b|(last|this|next)\smonth\b)")
_SOME_DAY = re.compile(r"(?:\b[Oo]n\s(?:an?|one|any)\s(?:(?:[a-z]+y|cold|wet|warm|hot|quiet)\s)?|\b(?:[Aa]|One)\s)$")
_UNKNOWN_WEEK = re.compile(
    rf"{_PART}\s(?:in\s(?:early\s|late\s|mid-)?(?:(?:{MONTH})\b(?!\s[A-Z])|{YEAR}\b(?!\s[a-z]+s\b))"
    rf"|of\s(?:{MONTH})\b|(?:week|fortnight)\b(?!-)|in\s(?:{COUNT})\s(?:week|fortnight|month)s?\b"
    r"|(?:of\s)?(?:last\s(?:month|year)|that\sweek|the\s(?:following|previous|same)\sweek)\b(?!\s?['’]s))"
)
_ANOTHER_MONTH = re.compile(r"(?:Last|Next)\s(?:month|year)(?: ?,)?\son\s$")
_ATTRIBUTE = re.compile(rf"{_PART}\s(?!(?:in|at|when|and|of|last|the|with|to|after|before|he|she|they|it)\b)[a-z]")
_FROM_LAST_DAY = re.compile(r"\b(?:[Tt]he\s(following|next|preceding)|([Tt]hat)(?<=[Oo]n\sthat))\s$")
_THE = re.compile(r"\b[Tt]he\s$")
_AROUND_SOMETHING = re.compile(rf"{_PART}\s(?:before|after|following|of)\b")
_PREVIOUS = re.compile(r"\bthe\sprevious\s$", re.I)
_WEEK_AFTER = re.compile(rf"{_OTHERS}{_PART}(?:\sof)?\s{_WEEK}")
_WEEK_BEFORE = re.compile(
    rf"\b{_WEEK}(?:(?: ?,)?\s(?:(?:starting|beginning)(?:\son)?|on|from)\s|\s\((?:on\s)?)"
    rf"(?:(?:{WEEKDAY})(?: ?,|\s(?:and|or|to))\s)*$",
    re.I,
)
_OPENING_WEEK = re.compile(
    rf"\W*{_WEEK}(?:(?!\b(?:but|and|will|would|who|which|that|ha[sd]|is|said|until)\b)[^;])*$", re.I
)
_AGO_BEFORE = re.compile(rf"\b({COUNT})\s(week|fortnight|month|year)s?\sago(?: ?,)?\s(?:on\s|this\s|last\s)?$", re.I)
_AGO_AFTER = re.compile(rf"{_PART}(?: ?,)?\s({COUNT})\s(week|fortnight|month|year)s?\sago\b")
_SAID = "said|told|announced|warned|reported"
_JUST_IN = re.compile(rf"\b(?:(?<!was\s)(?<!were\s)(?:{_SAID})\s(?:\w+\s){{0,4}}|early\s|[ap]\.m\s?\.\s)$")
_SAID_AFTER = re.compile(rf"\s(?:{_SAID})\b")
_DAY_NUMBER = re.compile(rf"\s(?:the\s)?({DAY})(?:st|nd|rd|th)(?=\s?[.,;]|$|\s(?:at|in|and|when|to|after)\b)")


def read_weekday(at: Anchor) -> list[DateMention]:
    """Reads the day that a weekday means. One that stands before a date is left to that date's reader."""
    if at.right(_DATE_FOLLOWS) or _is_a_name_or_recurs(at):
        return []
    weekday = WEEKDAYS[at.word.title()]
    if place := at.left(_PLACE_BEFORE):
        return _place_in_month(at, place, weekday)
    if number := at.right(_DAY_NUMBER):
        return _with_its_number(at, number, weekday)
    if (in_week := _in_stated_week(at, weekday - at.published.weekday())) is not None:
        return in_week
    if found := at.left(_FROM_LAST_DAY):
        return _from_last_day(at, found, weekday)
    if _is_in_another_time(at):
        return []
    if counted := days_counted_on(at, at.start):
        return at.from_publication(counted[0], at.end, (weekday - at.published.weekday()) % 7 + counted[1])
    start, days = _near_publication(at, weekday - at.published.weekday())
    return [] if days is None or has_an_offset(at, at.start) else at.from_publication(start, at.end, days)


def _is_a_name_or_recurs(at: Anchor) -> bool:
    if at.left(_NAME_BEFORE) or at.right(_NAME_AFTER) or (at.word == "Sunday" and at.left(_SUNDAY_PAPER)):
        return True
    if at.right(_CAPITAL) and at.left(_LEADS_A_NAME):
        return True
    week = _WORKING_WEEK.search(at.text, max(0, at.start - 16), at.end + 18)
    return bool(week and week.start() <= at.start < week.end())


def _near_publication(at: Anchor, in_week: int) -> tuple[int, int | None]:
    """Gives the start of a weekday's mention, and its days from publication if the words tell them."""
    ahead, back = in_week % 7, -(-in_week % 7)
    if previous := at.left(_PREVIOUS):
        return previous.start(), back - 7
    modifier = at.left(MODIFIER)
    if modifier and (way := shift(modifier[1])):
        return modifier.start(), (ahead or 7) if way > 0 else (back or -7)
    start = modifier.start() if modifier else at.start
    if not back or is_put_off(at.text, at.start, at.end):
        return start, ahead
    if perhaps_ahead(at.text, at.start, at.end):
        # "Said it would open on Monday" is still printed on Tuesday.
        return start, None if back == -1 else ahead
    if back == -1:
        # Yesterday's weekday is nearly always yesterday: "He would resign, he said Monday".
        return start, ahead if surely_ahead(at.text, at.start, at.end) else back
    future = looks_ahead(at.text, at.start, at.end)
    if future is None and modifier:
        future = in_week > 0  # "This Friday" lies in this week.
    if future is None and not perhaps_back(at.text, at.start, at.end):
        return start, None  # The present tense serves both plans and the captions of past events.
    if not future and ahead == 1 and (at.left(_JUST_IN, reach=40) or at.right(_SAID_AFTER)):
        return start, None  # More often tomorrow than six days ago: pages are updated after the date that they bear.
    return start, ahead if future else back


def _in_stated_week(at: Anchor, in_week: int) -> list[DateMention] | None:
    """Reads "Monday last week" or "a week ago Monday". Gives None where no week is stated."""
    if ago := at.left(_AGO_BEFORE, reach=40) or at.right(_AGO_AFTER):
        # A month or a year ago it was another weekday. Later in the week, "a week ago Friday" has two readings.
        if ago[2].lower() not in DAYS_IN or in_week > 0:
            return []
        days = in_week - count(ago[1]) * DAYS_IN[ago[2].lower()]
        return at.from_publication(min(ago.start(), at.start), max(ago.end(), at.end), days)
    start, end = at.start, at.end
    if (week := at.right(_WEEK_AFTER)) and week["which"] != "this":
        end = end if re.search(WEEKDAY, week[0]) else week.end()
    elif not (week := week or at.left(_WEEK_BEFORE, reach=60)):
        week = _OPENING_WEEK.match(at.text, sentence_start(at.text, start), start)
    if not week or at.left(MODIFIER):
        return None
    weeks = shift(week["which"]) if week["which"] else 2 * shift(week["beyond"].split()[1])
    # Some weeks begin on Sunday and some on Monday, so the tense settles "this week" better than a count does.
    return at.from_publication(start, end, in_week + 7 * weeks) if weeks else None


def _is_in_another_time(at: Anchor) -> bool:
    """Tells whether a weekday lies in an unknown week, as in "a Sunday in 2016" or "the Monday after the vote"."""
    if at.right(_UNKNOWN_WEEK) or (at.left(_THE) and at.right(_AROUND_SOMETHING)):
        return True
    if at.left(_ANOTHER_MONTH) or (at.left(_SOME_DAY) and not at.right(_ATTRIBUTE)):
        return True
    if old_entry(at, at.start):
        return True
    opening = opening_year(at, at.start) if at.earlier else None
    return bool(opening and opening["number"] and int(opening["number"]) < at.published.year - 1)


def _place_in_month(at: Anchor, place: re.Match[str], weekday: int) -> list[DateMention]:
    """Reads "the first Monday of March". The first Monday of anything but a month gives no day."""
    if not (found := at.right(_OF_MONTH)) or at.left(_COUNTED_FROM, place.start()):
        return []
    if found[2]:
        (year, month), end = month_from(at.published, shift(found[2])), found.end()
    else:
        month = MONTHS[found[1]]
        year, end = stated_year(at, found.end()) or (inferred_year(at, place.start(), at.end, month, None), found.end())
    days = [week[weekday] for week in calendar.Calendar().monthdayscalendar(year, month) if week[weekday]]
    nth = _PLACES[place[1] or place[2]]
    return [DateMention(place.start(), end, date(year, month, days[nth]).isoformat())] if nth < len(days) else []


def _with_its_number(at: Anchor, number: re.Match[str], weekday: int) -> list[DateMention]:
    """Reads "Friday the 13th", if there is such a day within a month or so of publication."""
    near = (at.published + timedelta(days) for days in sorted(range(-40, 41), key=abs))
    day = next((day for day in near if (day.day, day.weekday()) == (int(number[1]), weekday)), None)
    return at.naming(at.start, number.end(), day) if day else []


def _from_last_day(at: Anchor, found: re.Match[str], weekday: int) -> list[DateMention]:
    if found[2] or not (last := at.last_day(found.start())):
        return []
    ahead = (weekday - last.weekday()) % 7
    return at.naming(found.start(), at.end, last + timedelta(ahead - 7 if found[1] == "preceding" else ahead or 7))
