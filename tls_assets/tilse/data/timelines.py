"""Timelines as tilse holds them."""

import logging
from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Self, TextIO

from tls_assets.corpus.timeline_files import parse_tilse

log = logging.getLogger(__name__)


class Timeline:
    """A mapping of days to their sentences, with the methods of tilse's class."""

    def __init__(self, dates_to_summaries: dict[date, list[str]], filename: str | None = None) -> None:
        self.dates_to_summaries = dates_to_summaries
        self.filename = filename

    @classmethod
    def from_file(cls, my_file: TextIO) -> Self:
        """Reads a timeline in tilse's text format."""
        notes: Counter[str] = Counter()
        path = Path(str(getattr(my_file, "name", "<file>")))
        timeline = parse_tilse(my_file.read().removeprefix("\ufeff"), path, notes)
        for note, count in notes.items():
            log.warning(f"{path}: {count} {note}")
        return cls(timeline, str(path))

    def get_dates(self) -> set[date]:
        """Gives the days that have an entry."""
        return set(self.dates_to_summaries)

    def get_number_of_sentences(self) -> int:
        """Counts the sentences of all entries."""
        return sum(map(len, self.dates_to_summaries.values()))

    def __eq__(self, other: object) -> bool:
        return self._stripped() == other._stripped() if isinstance(other, Timeline) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(self.dates_to_summaries))

    def __lt__(self, other: "Timeline") -> bool:
        return str(self) < str(other)

    def _stripped(self) -> dict[date, list[str]]:
        return {day: [sentence.strip() for sentence in summary] for day, summary in self.dates_to_summaries.items()}

    def __getitem__(self, day: date) -> list[str]:
        return self.dates_to_summaries.get(day, [])

    def __iter__(self) -> Iterator[date]:
        return iter(sorted(self.dates_to_summaries))

    def __len__(self) -> int:
        return len(self.dates_to_summaries)

    def __str__(self) -> str:
        return "".join(f"{line}\n" for day in self for line in (str(day), *self[day], "-" * 32))


class GroundTruth:
    """The reference timelines of one topic."""

    def __init__(self, timelines: list[Timeline]) -> None:
        self.timelines = timelines

    def get_dates(self) -> set[date]:
        """Gives the days that any reference has."""
        return {day for timeline in self.timelines for day in timeline}

    def __getitem__(self, day: date) -> dict[str, list[str]]:
        return {str(n): timeline[day] for n, timeline in enumerate(self.timelines)}
