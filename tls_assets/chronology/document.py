"""The document of decided entries, and how it is laid over a method's draft."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import polars as pl
from pydantic import TypeAdapter

from tls_assets.files import digest
from tls_assets.output import printable
from tls_assets.text.cleaning import for_reading
from tls_assets.timeline import Entry, Span

DOCUMENT = pl.Schema({"document": pl.String()})
"""A stored chronology is one cell of JSON."""


def short_hash(text: str, length: int = 4) -> str:
    """Hashes a text as it reads, whatever a spreadsheet has done to its spaces."""
    return digest([word for line in text.splitlines() for word in printable(for_reading(line)).split()])[:length]


def entry_id(day: date, text: str, *, by_a_person: bool = False) -> str:
    """Makes the id of a new entry. A method's entry has the same one in every run and every export."""
    return ("p" if by_a_person else "e") + short_hash(f"{day}\n{text}", 8)


@dataclass(frozen=True)
class Chronology:
    """One version of the entries that have been decided, with those that were dropped."""

    entries: tuple[Entry, ...] = ()
    settled: tuple[Span, ...] = ()
    """The spans of days that are finished. A method may suggest an event there, but adds no entry."""
    version: int = 0

    @classmethod
    def of(cls, table: pl.DataFrame | None) -> Self:
        """Reads a stored chronology, or makes an empty one."""
        return cls() if table is None else TypeAdapter(cls).validate_json(table.item())

    def table(self) -> pl.DataFrame:
        """Returns the chronology as it is stored."""
        return pl.DataFrame([TypeAdapter(Chronology).dump_json(self).decode()], DOCUMENT)

    def is_settled(self, day: date) -> bool:
        return any(first <= day <= last for first, last in self.settled)

    def standing(self) -> list[Entry]:
        """Lists the entries that no later table of edits has hidden."""
        hidden_before = {entry.replaces: entry.version for entry in sorted(self.entries, key=lambda each: each.version)}
        return [entry for entry in self.entries if entry.version >= hidden_before.get(entry.date, 0)]

    def days(self) -> set[date]:
        """Returns the days that it has an entry on, or has barred."""
        return {day for entry in self.entries for day in (entry.date, entry.replaces) if day}

    def over(self, draft: Sequence[Entry]) -> list[Entry]:
        """Merges the chronology into a method's draft: its own entries, and the draft's for undecided days, by date."""
        days, by_day, own = self.days(), {entry.date: entry for entry in draft}, []
        for entry in self.standing():
            # A pin without a text stands for whatever the method says of its day.
            if not entry.text and (found := by_day.get(entry.date)):
                entry = replace(entry, text=found.text, sources=entry.sources + found.sources)
            own.append(entry)
        undecided = [
            each for each in untold(draft, self.entries) if not (each.date in days or self.is_settled(each.date))
        ]
        return sorted([*own, *undecided], key=lambda entry: (entry.date, -entry.period.rank))


def untold(events: Iterable[Entry], entries: Sequence[Entry]) -> list[Entry]:
    """Leaves out the events that one of the entries tells already: it has their id, or rests on their sentence."""
    told = {mark for entry in entries for mark in _identities(entry)}
    return [event for event in events if told.isdisjoint(_identities(event))]


def _identities(entry: Entry) -> list[object]:
    # One sentence may tell of two events, so it counts only together with its day.
    quoted = [sentence for source in (entry.sources + entry.unconfirmed)[:1] for sentence in source.sentences]
    return [entry.id, *((entry.date, short_hash(sentence, 12)) for sentence in quoted)]
