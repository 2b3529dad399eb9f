"""The day, month or year that a snippet or an entry is dated to."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date
from typing import Literal, Self

Precision = Literal["day", "month", "year"]

_ISO_LENGTH: dict[Precision, int] = {"day": 10, "month": 7, "year": 4}


@dataclass(frozen=True, order=True)
class Period:
    """A day, a month or a year. Tables hold it as `date`, its first day, and `precision`, where NULL means a day."""

    first: date
    precision: Precision = "day"

    @classmethod
    def of(cls, first: date, precision: Precision | None) -> Self:
        """Makes the period of a table's row from its `date` and `precision`."""
        return cls(first, precision or "day")

    @classmethod
    def parse(cls, iso: str) -> Self:
        """Reads "1992-07-09", "1992-07" or "1992". Raises ValueError for anything else."""
        for precision, length in _ISO_LENGTH.items():
            if len(iso) == length:
                return cls(date.fromisoformat(f"{iso}-01-01"[:10]), precision)
        raise ValueError(f"{iso!r} is no day, month or year")

    @property
    def last(self) -> date:
        """The period's last day."""
        if self.precision == "day":
            return self.first
        month = 12 if self.precision == "year" else self.first.month
        return date(self.first.year, month, monthrange(self.first.year, month)[1])

    @property
    def rank(self) -> int:
        """A sort key for the precision: 0 for a day, 1 for a month and 2 for a year."""
        return list(_ISO_LENGTH).index(self.precision)

    def __contains__(self, other: "Period") -> bool:
        """Says whether the other period lies wholly within this one."""
        return self.first <= other.first and other.last <= self.last

    def days_from(self, day: date) -> int:
        """Counts the days between a day and the period's nearer end. It is 0 for a day within the period."""
        return max(0, (self.first - day).days, (day - self.last).days)

    def isoformat(self) -> str:
        """Writes the period for a program to read: "1992-07-09", "1992-07" or "1992"."""
        return self.first.isoformat()[: _ISO_LENGTH[self.precision]]

    def __str__(self) -> str:
        """Writes the period for a person to read: "1992-07-09", "July 1992" or "1992"."""
        return f"{self.first:%B %Y}" if self.precision == "month" else self.isoformat()
