"""Finds a table's columns by the names that people give them, or by what they hold."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from tls_assets.errors import InputError

OF_ANOTHER_THING = re.compile(r"(?i)(?:source|author|byline|image|publisher|media|thumbnail|user|tag|video)s?[./]")
"""Matches the name of a column that describes something other than its row, such as `image.url`."""

_DATE_PART = re.compile(
    r"(?i)(?:pub[a-z]*|date|start)?[_. ]?(?:(?P<year>year|yr?|yyyy|jahr|jaar|année|añ?n?o|rok|год)"
    r"|(?P<month>month|m[mo]?|monat|maand|mois|m[eê]se?|miesiąc|месяц)"
    r"|(?P<day>day|d[dy]?|[td]ag|jour|d[ií]a|giorno|dzień|день))|(?P<date>date)"
)
_LONGEST_NAME = 200


class MissingColumnError(InputError):
    """A table lacks a column that is needed, so it may be a table of something else."""


def plain(name: str) -> str:
    """Reduces a column's name to its letters, so that `Publish_Date`, `publishDate` and `publish date` are one."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class Columns:
    """The columns that a table is read for, and the names that they may have."""

    names: Mapping[str, Sequence[str]]
    """For each of our columns, the names that people give it, best first."""
    optional: tuple[str, ...] = ()
    advice: str = ""

    def candidates(self, header: Iterable[str]) -> dict[str, list[int]]:
        """Lists for each of our columns the cells that have one of its names, best first."""
        cells = [cell[:_LONGEST_NAME] for cell in header]
        # A remark in brackets, as in "Date (UTC)", is no part of the name. Nor is the path of `fields.bodyText`.
        bare = [cell.partition("(")[0] for cell in cells]
        last = ["" if OF_ANOTHER_THING.search(cell) else re.split(r"[./]", cell)[-1] for cell in cells]
        named = defaultdict(list)
        for spellings in (cells, bare, last):
            for index, cell in enumerate(spellings):
                named[plain(cell)].append(index)
        return {
            column: list(dict.fromkeys(index for name in names if name in named for index in named[name]))
            for column, names in self._plain_names.items()
        }

    @cached_property
    def _plain_names(self) -> dict[str, list[str]]:
        return {column: [plain(name) for name in names] for column, names in self.names.items()}

    def keys(self, header: Iterable[str]) -> dict[str, list[str]]:
        """Does what `candidates` does, but lists the header's names in place of their positions."""
        cells = list(header)
        return {column: [cells[index] for index in found] for column, found in self.candidates(cells).items()}

    def find(self, header: Iterable[str]) -> dict[str, int]:
        """Finds the place of each of our columns that a header has. It finds none if a required one is missing."""
        found = {name: indexes[0] for name, indexes in self.candidates(header).items() if indexes}
        return found if self.names.keys() <= {*found, *self.optional} else {}

    def name_of(self, cell: str) -> str | None:
        """Tells which of our columns a header cell names, if any."""
        return next((column for column, indexes in self.candidates([cell]).items() if indexes), None)

    def missing(self, source: str, header: Sequence[str], column: str = "date") -> MissingColumnError:
        """Words the error for a header that lacks a required column, or else `column`."""
        lacking = [name for name, found in self.candidates(header).items() if not found and name not in self.optional]
        usual = (sorted(self.names[name], key=name.__ne__)[:3] for name in lacking or [column])
        wanted = ", nor one named ".join(" or ".join(map(repr, names)) for names in usual)
        found = f" Found: {', '.join(cell.strip()[:30] for cell in header[:20])}." if header else ""
        return MissingColumnError(f"{source}: no header has a column named {wanted}.{found} {self.advice}".strip())


def holding(test: Callable[[Any], object], keys: Iterable[str], rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """Selects the columns in which most of the filled cells pass a test."""
    filled = {key: [row[key] for row in rows if row.get(key)] for key in keys}
    return [key for key, values in filled.items() if 2 * sum(bool(test(each)) for each in values) > len(values)]


def with_whole_date(row: Mapping[str, Any]) -> dict[str, Any]:
    """Joins a row's year, month and day, where they have a column each, into a column `date` in their place."""
    keys = _date_parts(tuple(row))
    if "year" not in keys or len(keys) < 2:
        return dict(row)
    year, month, day, whole = (
        str(row.get(keys.get(part, "")) or "").strip().removesuffix(".0") for part in _DATE_PART.groupindex
    )
    # Some tables call the day of the month "date", and keep the weekday under "day".
    day = next((each for each in (day, whole) if re.fullmatch(r"\d\d?", each)), "")
    joined = "-".join(filter(None, (year, month, day))) if month.isdigit() else f"{day} {month} {year}".strip()
    if len(whole) > 2:
        lacks_year = re.fullmatch(r"[^\W\d]+\.? \d\d?|\d\d?\.? [^\W\d]+", whole)
        joined = f"{whole} {year}" if lacks_year else row[keys["date"]]
    elif "month" not in keys:
        return dict(row)
    return {key: value for key, value in row.items() if key not in keys.values()} | {"date": joined}


@lru_cache
def _date_parts(header: tuple[str, ...]) -> dict[str | None, str]:
    return {found.lastgroup: key for key in header if (found := _DATE_PART.fullmatch(key))}
