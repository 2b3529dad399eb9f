"""Makes a chronology's next version from a file that a person hands in.

A file changes only what its author changed in it. So an old sheet, or a colleague's, undoes nobody's work.
"""

import logging
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

import polars as pl

from tls_assets.chronology.citing import quoted, supported
from tls_assets.chronology.document import Chronology, short_hash
from tls_assets.output import printable
from tls_assets.timeline import BY_A_PERSON, Entry, Source, Span

log = logging.getLogger(__name__)


def source_mark(source: Source) -> str:
    """Returns a few letters that stand for a source: four for its label, four for its address, and its edition."""
    return short_hash(source.label) + short_hash(source.url or "") + source.edition


class Stamp(NamedTuple):
    """An entry's date and action, with hashes of its other fields. Two stamps show which fields have changed."""

    period: str
    text: str
    note: str
    action: str
    sources: str

    @classmethod
    def of(cls, entry: Entry) -> "Stamp":
        action = "drop" if entry.dropped else "pin" if entry.status == BY_A_PERSON else "keep"
        sources = ".".join(map(source_mark, entry.sources)) or "-"
        return cls(entry.period.isoformat(), short_hash(entry.text, 8), short_hash(entry.note, 8), action, sources)


Stamps = dict[str, Stamp | None]
"""Stamps by the ids of their entries. That of a row which was deleted from a sheet is unknown."""


@dataclass(frozen=True)
class Edits:
    """The entries of a file given to `--edits`, with stamps of how they were exported, if they were."""

    entries: list[Entry]
    origin: str
    """The file's path, or the name that a review page gave itself in one browser."""
    export: str = ""
    """A hash of what was exported."""
    exported: Stamps = field(default_factory=dict)
    covers: Span | None = None
    is_page: bool = False

    @property
    def stamps(self) -> Stamps:
        return {entry.id: Stamp.of(entry) for entry in self.entries}


def next_version(chronology: Chronology, edits: Edits, corpus: pl.DataFrame, last: Stamps | None = None) -> Chronology:
    """Applies what a file has changed since it was exported, or since it was `last` handed in."""
    entries, version = {entry.id: entry for entry in chronology.entries}, chronology.version + 1
    before = edits.exported if last is None else last
    for entry in edits.entries:
        was, now = before.get(entry.id), Stamp.of(entry)
        # Of a deleted row only the id is known, so it is stored with the earliest date.
        if entry.id in entries and entries[entry.id].date != date.min:
            entry = _with_changes(entries[entry.id], entry, was)
        elif entry.id in entries and was == now:
            entry = replace(entry, dropped=True)
        was = was or edits.exported.get(entry.id)
        if not was or was.period != now.period or (entry.id not in entries and was != now):
            entry = replace(entry, version=version)
        # A review page has asked its user about the sources of each new wording.
        if entry.text and not edits.is_page and (not was or was.text != now.text):
            entry = supported(entry, corpus)
            entry = entry if entry.sources else replace(entry, status=BY_A_PERSON)
        entries[entry.id] = quoted(entry, corpus)
    # A missing row is dropped if it was exported, and taken back if this file had added it.
    for name in sorted(before.keys() - edits.stamps.keys()):
        if name in edits.exported:
            entries[name] = replace(entries.get(name) or Entry(name, date.min), dropped=True)
        elif name in entries and (was := before[name]) and Stamp.of(entries[name])[:3] == was[:3]:
            taken = entries.pop(name)
            log.info(printable(f"Taken back: {taken.period} {taken.text or Stamp.of(taken).action}"))
    settled = dict.fromkeys([*chronology.settled, *filter(None, [edits.covers])])
    result = Chronology(tuple(entries.values()), tuple(settled), chronology.version)
    return chronology if result == chronology else replace(result, version=version)


def _with_changes(stored: Entry, entry: Entry, was: Stamp | None) -> Entry:
    """Gives a stored entry those fields of a file's entry that differ from what the file had before."""
    now, theirs, merged = Stamp.of(entry), Stamp.of(stored), stored
    fields = {
        "period": ("date", "precision"),
        "text": ("text", "unconfirmed"),
        "note": ("note",),
        "action": ("dropped",),
    }
    for part, names in fields.items():
        if not was or getattr(was, part) != getattr(now, part):
            merged = replace(merged, **{name: getattr(entry, name) for name in names})
            if was and getattr(theirs, part) not in (getattr(was, part), getattr(now, part)):
                log.warning(printable(f"{stored.period}: this file overrules another's change to: {stored.text}"))
    if Stamp.of(merged)[:2] == now[:2] and (not was or was[:2] != now[:2] or was.action != now.action):
        merged = replace(merged, status=entry.status)
    old, own = was.sources.split(".") if was else [], {source_mark(source): source for source in entry.sources}
    sources = {mark: each for each in stored.sources if (mark := source_mark(each)) in own or mark not in old}
    sources |= {mark: each for mark, each in own.items() if (each.chosen if mark in sources else mark not in old)}
    unconfirmed = tuple(each for each in merged.unconfirmed if source_mark(each) not in sources)
    return replace(merged, sources=tuple(sources.values()), unconfirmed=unconfirmed)
