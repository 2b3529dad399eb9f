"""Names the months, weekdays and parts of a day, and holds regular expressions for the parts of a date."""

from functools import cache
from importlib import import_module

MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = {name: n for n, full in enumerate(MONTH_NAMES, 1) for name in (full, full[:3])} | {"Sept": 9}
"""The number of each month, by its name and its abbreviations."""
WEEKDAYS = {name: n for n, name in enumerate(WEEKDAY_NAMES)}
OFFSETS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
DAY_PARTS = ("morning", "afternoon", "evening", "night")

# Patterns with a bar in them need brackets where they are used. Python and Polars both read them all.
MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
WEEKDAY = "|".join(WEEKDAYS)
SHORT_WEEKDAY = "Mon|Tues?|Wed|Thur?s?|Fri|Sat|Sun"
DAY_PART = "|".join(DAY_PARTS)
DAY = r"(?:3[01]|[12]\d|0?[1-9])"
TH = r"(?: ?(?:st|nd|rd|th))?"
YEAR = r"(?:1[6-9]|20)\d\d"
ZONE = "BST|GMT|UTC|[ECP][DS]?T"


@cache
def months_in(language: str) -> dict[str, int]:
    """Gives the number of each month, from 1, by its lower-case spellings in a language."""
    return {word: n for n, name in enumerate(MONTH_NAMES, 1) for word in _translations(name, language)}


@cache
def weekdays_in(language: str) -> dict[str, int]:
    """Gives the number of each weekday, from 0 for Monday, by its lower-case spellings in a language."""
    return {word: n for n, name in enumerate(WEEKDAY_NAMES) for word in _translations(name, language)}


def _translations(name: str, language: str) -> list[str]:
    """Looks an English name up in dateparser's tables. A language that they lack has no spellings."""
    language = "nb" if language == "no" else language
    try:
        table = import_module(f"dateparser.data.date_translation_data.{language}").info
    except ModuleNotFoundError:
        return []
    return [word.lower() for word in table[name.lower()]]
