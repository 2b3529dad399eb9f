"""Defines a date mention and the anchor word that it is read from, and reads counts such as "twenty-one"."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from tls_assets.text.calendar import DAY_PART


@dataclass(frozen=True, slots=True)
class DateMention:
    """Says that `text[start:end]` means `value`: a day "2010-04-20", a month "2010-04" or a year "2010"."""

    start: int
    end: int
    value: str

    @property
    def day(self) -> date | None:
        """Gives the day that is meant, or None for a month or a year."""
        return date.fromisoformat(self.value) if len(self.value) == 10 else None


DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
MONTHS_IN = {"month": 1, "year": 12, "decade": 120, "century": 1200}
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_NUMBERS = {
    "a": 1,
    **{name: n for n, name in enumerate(f"{_ONES}|{_TEENS}".split("|"), 1)},
    **{name: 10 * n for n, name in enumerate(_TENS.split("|"), 2)},
}

COUNT = rf"\d{{1,3}}|(?:{_TENS})(?:[- ](?:{_ONES}))?|{_TEENS}|{_ONES}|a"
UNIT = "|".join([*DAYS_IN, *MONTHS_IN])
NO_QUANTITY = (
    r"(?![\w%]|[.,:]\d|(?<=\d{4})\sGMT|\s(?:percent|per cent|million|billion|people|years|days|hours|times)\b)"
)
MODIFIER = re.compile(r"\b(last|this past|this coming|next|this)\s$", re.I)

_PART_AFTER = re.compile(rf"\s(?:{DAY_PART})\b")
_LAST_DAY_REACH = 300


@dataclass(slots=True)
class Anchor:
    """Holds a word that may belong to a date, with its text and the mentions that were found `earlier` in it."""

    text: str
    start: int
    end: int
    published: date
    earlier: list[DateMention]

    @property
    def word(self) -> str:
        """Gives the anchor word itself."""
        return self.text[self.start : self.end]

    def left(self, pattern: re.Pattern[str], of: int | None = None, reach: int = 24) -> re.Match[str] | None:
        """Searches the `reach` characters before the word, or before the position `of`."""
        end = self.start if of is None else of
        return pattern.search(self.text, max(0, end - reach), end)

    def right(self, pattern: re.Pattern[str], of: int | None = None) -> re.Match[str] | None:
        """Matches a pattern right after the word, or at the position `of`."""
        return pattern.match(self.text, self.end if of is None else of)

    def naming(self, start: int, end: int, day: date) -> list[DateMention]:
        """Makes the mention of a day, taking in a "night" or "morning" that follows."""
        part = self.right(_PART_AFTER, end)
        return [DateMention(start, part.end() if part else end, day.isoformat())]

    def from_publication(self, start: int, end: int, days: int) -> list[DateMention]:
        """Makes the mention of the day that lies `days` after publication."""
        return self.naming(start, end, self.published + timedelta(days))

    def last_day(self, start: int) -> date | None:
        """Gives the day that the paragraph last named, from which "the next day" counts."""
        last = self.earlier[-1] if self.earlier else None
        if not last or start - last.end > _LAST_DAY_REACH or "\n" in self.text[last.end : start]:
            return None
        return last.day


def count(words: str) -> int:
    """Reads a count such as "3", "a" or "twenty-one"."""
    return sum(_NUMBERS.get(word) or int(word) for word in re.split("[- ]", words.lower()))


def shift(modifier: str) -> int:
    """Gives -1 for "last", 1 for "next" and 0 for "this"."""
    return {"last": -1, "this past": -1, "next": 1, "this coming": 1}.get(modifier.lower(), 0)


def month_from(day: date, months: int) -> tuple[int, int]:
    """Gives the year and month that lie `months` after a day."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return year, month + 1
