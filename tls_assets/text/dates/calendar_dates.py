"""Reads dates that name their month, in words or in numbers, and the holidays that stand for one."""

import re
from datetime import date

from tls_assets.text.calendar import DAY, MONTH, MONTH_NAMES, MONTHS, SHORT_WEEKDAY, TH, WEEKDAY, WEEKDAYS
from tls_assets.text.dates.anchors import MODIFIER, NO_QUANTITY, Anchor, DateMention
from tls_assets.text.dates.years import UnknownYear, full_year, inferred_year, stated_year

Span = tuple[int, int, int]
"""Start, end and day of the month."""

_TO = r"(?:\s?[-–—]\s?|(?: ?,)?\s(?:to|and|or|&|through|until)\s)"
_LISTED = rf"(?:{_TO}| ?,\s|/)"
_NAMED = rf"(?:(?:{WEEKDAY}|{SHORT_WEEKDAY})(?: ?,)?\s(?:the\s)?|the\s(?=\d\d?[a-z]|$))"

_DAY_AFTER = re.compile(
    rf"(?:(?: ?\.)?\s(?:the\s)?|[-/](?=\d\d?[-/]\d)|(?<=\d{{4}}[-/]\w{{3}})[-/])({DAY}){TH}{NO_QUANTITY}"
)
_DAY_BEFORE = re.compile(rf"(?<![\w.,:$])({DAY}){TH}(?:\sof)?[\s/-]$")
_NEXT_IN_LIST = re.compile(rf"({_LISTED}){_NAMED}?({DAY}){TH}(?!(?:\sof)?\s(?:{MONTH})|\s?[ap]\.?m\b){NO_QUANTITY}")
_LAST_IN_LIST = re.compile(rf"(?<![\w.,:$])({DAY}){TH}({_LISTED}){_NAMED}?$")
_WEEKDAY_BEFORE = re.compile(rf"({WEEKDAY})(?: ?,)?\s(?:the\s)?$")
_ON = re.compile(r"\b(?:[Oo]n|dated)\s$")
_IN = re.compile(r"\b(?:[Ii]n|[Dd]uring|[Ll]ast|early|late)\s$")
_PLURAL_NOUN = r"(?!was|has)(?:[a-z]{2,}[^su\W]s|more|other|men|women|children|police)\b"
_PLURAL = re.compile(rf"\s{_PLURAL_NOUN}")
# A number before a plural counts it, unless those are things that take place on a day.
_COUNTED = re.compile(
    r"\s(?!(?:[\w-]+\s)?(?:election|poll|primarie|vote|attack|bombing|riot|protest|raid|clashe|strike|talk|letter|report"
    rf"|filing|hearing|meeting|comment|remark)s\b|(?:and|to|at|in|when|as)\b)(?:of\s|(?:[\w-]+\s)?{_PLURAL_NOUN})"
)
_LABEL = re.compile(
    rf"\b(?:(?:Chapter|Channel|Article|Section|Route|Room|Flight|Apollo|No\.|[Pp]age|aged?)\s|(?!{MONTH})[A-Za-z]+-)$"
)
_NAME_GOES_ON = re.compile(
    r"\s(?:Street|St\b|Road|Avenue|Square|Plaza|Bridge|Boulevard|Lane|Drive|Close|Way|Place|Terrace|Gardens|Crescent|Park"
    r"|Stadium|University|Hospital|School|Hotel|Airport|City|(?:Youth )?[Mm]ovement|[Aa]lliance|[Cc]oalition|[Bb]loc"
    r"|Brigades?|Martyrs|Commission|Memorial|Foundation|Fund)\b"
)
_THE = re.compile(r"\b[Tt]he\s$")
_A_GROUP = re.compile(r"\s(?:group|rebels|faction|militia|camp|organi[sz]ation)\b(?!\s(?:stage|match|game|meeting))")
_AT = re.compile(r"\bat\s$")
_ATTACKS = re.compile(r"(?: ?,)?\s(?:terror\w*|attacks?|hijack\w+|atrocit\w+)\b")
_DATES_GO_ON = re.compile(
    rf"(?:{_LISTED}(?:on\s)?{_NAMED}?(?:{DAY}{TH}\s(?:{MONTH})|(?:{MONTH})(?: ?\.)?\s{DAY}{TH})\b){{1,6}}"
)
_YEAR_AFTER_DAY = re.compile(r"[-/](\d\d(?:\d\d)?)\b")
_SPACED_YEAR = re.compile(r"\s(\d\d)(?=\s?[.,;)](?!\d)|$)")
_MONTH_LEAD = re.compile(r"\b(?:in|of|since|until|till|by|from|to|for|and|during|through|early|late|mid)[\s-]+$", re.I)
_NAME_FOLLOWS = re.compile(r"\s[A-Z][a-z]")
_NOT_A_YEAR_BEFORE = re.compile(r"(?:[$£€#]\s?|\d[.,:]|(?:Flight|flight|[Rr]esolution|No\.|[Rr]oom)\s)$")
_NOT_A_YEAR_AFTER = re.compile(r"[.,:]\d|\s?(?:%|GMT|BST|[ECP][DS]?T\b|(?:people|troops|miles|tons|points|hours)\b)")
_A_CODE = re.compile(r"(?:\b(?:[Vv]ersion|[Cc]ase|[Nn]o\.|[Nn]umber|[Rr]ef\.?|[Ss]ection)\s|#\s?|\d[-./])$")
_HOLIDAY = re.compile(r"(?:\s?['’]s)?\s(Day|Eve|day|eve)\b")
_SLIP_DAYS = 14


def read_month(at: Anchor) -> list[DateMention]:
    """Reads the date around a month's name, such as "3 and 4 May 2016" or "last May"."""
    month = MONTHS[at.word.title()]
    if not (spans := _days(at)):
        return _read_bare_month(at, month)
    start, end, day = spans[-1]
    if _is_a_name(at, spans[0][0], end):
        return []
    weekday = at.left(_WEEKDAY_BEFORE, spans[0][0])
    if stated := stated_year(at, end) or _year_in_digits(at, spans[-1]):
        year, spans[-1] = stated[0], (start, stated[1], day)
    elif (others := at.right(_DATES_GO_ON, end)) and (closing := stated_year(at, others.end())):
        year = closing[0] - (MONTHS[re.findall(MONTH, others[0])[-1]] < month)
    elif (month, day) == (9, 11) and at.published.year > 2001 and at.right(_ATTACKS, end):
        year = 2001  # The day has become their name.
    else:
        year = inferred_year(at, (weekday.start() if weekday else spans[0][0]), end, month, day)
        year = _year_with_weekday(at, date(year, month, spans[0][2]), WEEKDAYS[weekday[1]]) if weekday else year
    if weekday:
        spans[0] = (weekday.start(), *spans[0][1:])
    return [DateMention(start, end, date(year, month, day).isoformat()) for start, end, day in spans]


def _is_a_name(at: Anchor, start: int, end: int) -> bool:
    """Tells whether a date is part of a name, as in "12 May Street" or "the April 6 Movement"."""
    return bool(
        at.right(_NAME_GOES_ON, end)
        or (at.left(_AT, start) and at.right(_NAME_FOLLOWS, end))
        or (at.left(_THE, start) and at.right(_A_GROUP, end))
    )


def _days(at: Anchor) -> list[Span]:
    """Finds the days that go with a month's name, on one side of it."""
    before, after = at.left(_DAY_BEFORE), at.right(_DAY_AFTER)
    if before and at.left(_LABEL, before.start()):
        before = None
    if before and (not after or at.left(_WEEKDAY_BEFORE, before.start()) or at.left(_ON, before.start())):
        spans, joined = [(before.start(), at.end, int(before[1]))], False
        while (last := at.left(_LAST_IN_LIST, spans[0][0])) and (joined or last[2].strip() != ","):
            # A comma lists days only before an "and": in "aged 12, 3 May" it doesn't.
            spans, joined = [(last.start(), last.end(1), int(last[1])), *spans], True
        # In "28 to 2 May" the first day is April's.
        return [span for span in spans if span[2] <= spans[-1][2]]
    if not after or (at.left(_IN) and after[0][-1].isdigit() and at.right(_COUNTED, after.end())):
        return []
    spans, whole = [(at.start, after.end(), int(after[1]))], 1
    if after[0][0] in "-/":
        return spans
    while (more := at.right(_NEXT_IN_LIST, spans[-1][1])) and int(more[2]) > spans[-1][2]:
        spans.append((more.start(2), more.end(), int(more[2])))
        # "On May 3, 12 sailors left" and "hurt 3 on May 3 and 12 others later" list no days.
        if more[1].strip() != "," and (more[1].strip() in "-–—" or not at.right(_PLURAL, more.end())):
            whole = len(spans)
    return spans[:whole]


def _year_in_digits(at: Anchor, span: Span) -> tuple[int, int] | None:
    """Reads the year of "07-Mar-19", "Mar-07-19" or "7 Mar 19", and gives it with the position of its end."""
    start, end, _ = span
    if re.search("[-/]", at.text[start:end]):
        found = at.right(_YEAR_AFTER_DAY, end)
    else:
        found = at.right(_SPACED_YEAR) if end == at.end and at.word.title() not in MONTH_NAMES else None
    if not found:
        return None
    return (int(found[1]) if len(found[1]) == 4 else full_year(int(found[1]), at.published)), found.end()


def _year_with_weekday(at: Anchor, day: date, weekday: int) -> int:
    """Gives the year near publication in which a day falls on its stated weekday. A recent misfit is only a slip."""
    if day.weekday() == weekday or abs((day - at.published).days) <= _SLIP_DAYS:
        return day.year
    for year in (day.year - 1, day.year + 1):
        if abs(year - at.published.year) <= 1 and day.replace(year=year).weekday() == weekday:
            return year
    raise UnknownYear


def _read_bare_month(at: Anchor, month: int) -> list[DateMention]:
    if stated := stated_year(at, at.end):
        return [DateMention(at.start, stated[1], f"{stated[0]:04d}-{month:02d}")]
    modifier = at.left(MODIFIER)
    # These months are also words and people's names, and so is every abbreviation.
    doubtful = at.word not in MONTH_NAMES or at.word in ("March", "April", "May", "June", "August")
    if doubtful and not modifier and (not at.left(_MONTH_LEAD) or at.right(_NAME_FOLLOWS)):
        return []
    year = inferred_year(at, at.start, at.end, month, None)
    return [DateMention(modifier.start() if modifier else at.start, at.end, f"{year}-{month:02d}")]


def read_holiday(at: Anchor) -> list[DateMention]:
    """Reads Christmas or New Year with "Day" or "Eve". Christmas alone is a season."""
    start = at.start if at.word == "Christmas" else at.start - 4
    if not (found := at.right(_HOLIDAY)) or not at.text.startswith(("Christmas", "New "), max(0, start)):
        return []
    eve = found[1].lower() == "eve"
    month, day = (12, 25 - eve) if at.word == "Christmas" else (12, 31) if eve else (1, 1)
    year, end = stated_year(at, found.end()) or (inferred_year(at, start, found.end(), month, day), found.end())
    return [DateMention(start, end, date(year, month, day).isoformat())]


def read_number(at: Anchor) -> list[DateMention]:
    """Reads a year, or a date in numbers such as "2010-04-20" or "4/20/10"."""
    if at.word.isdigit():
        if at.left(_NOT_A_YEAR_BEFORE) or at.right(_NOT_A_YEAR_AFTER):
            return []
        return [DateMention(at.start, at.end, at.word)]
    if at.left(_A_CODE):
        return []
    first, second, third = re.findall(r"\d+", at.word)
    if len(first) == 4:
        return [DateMention(at.start, at.end, date(int(first), int(second), int(third)).isoformat())]
    if len(third) != 4 and (len(third) != 2 or "/" not in at.word):
        return []  # A score, a vote or a version number.
    year = int(third) if int(third) >= 100 else full_year(int(third), at.published)
    a, b = int(first), int(second)
    readings = [date(year, month, day) for month, day in ((a, b), (b, a)) if 1 <= month <= 12]
    # News is about its own time, so of 03/04 and 04/03 the one nearer to publication is meant.
    nearest = min(readings, key=lambda day: abs(day - at.published))
    return [DateMention(at.start, at.end, nearest.isoformat())]
