"""Imported datasets. Each remembers its sources, and follows each for as long as it is there."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from tls_assets.corpus.sources import Part
from tls_assets.errors import InputError, closest
from tls_assets.files import digest
from tls_assets.output import printable
from tls_assets.warehouse.ledger import IMPORTS, Ledger
from tls_assets.warehouse.parts import Notes, StoredPart, added_up, followed
from tls_assets.warehouse.results import Results
from tls_assets.warehouse.topics import StoredTopic, topics_of
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

Topics = dict[str, StoredTopic]
Check = Callable[[Topics], None]
"""Looks at the topics that an import would make current, and raises an error to prevent it."""


@dataclass(frozen=True)
class Source:
    """The imports that a dataset is made of."""

    name: str
    parts: list[StoredPart]
    grows: bool = False
    """Once it has been added to, a dataset keeps its articles whatever becomes of their files."""
    entered: str | None = None
    """A hash of what the parts add up to. The ledger's last entry must match it, so a lost entry is noticed."""

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "Source":
        return replace(cls(**stored), parts=[StoredPart.load(part) for part in stored["parts"]])

    def changed(self) -> dict[str, str]:
        """Finds the paths that have changed since they were read, each with its fingerprint now."""
        return {path: mark for part in self.parts for path, mark in part.changed().items()}


@dataclass(frozen=True)
class ImportReport:
    """What an import read, and what it dropped or repaired."""

    name: str
    layout: str
    topics: Topics
    notes: dict[str, Counter[str]]
    changed: bool

    def note_lines(self) -> list[str]:
        """Writes each note as a line, with its topic and its count."""
        counted = ((topic, *note) for topic, notes in self.notes.items() for note in (+notes).items())
        return [printable(f"{topic}: {count} {note}") for topic, note, count in counted]


def entered(topics: Topics) -> str:
    """Hashes the rows that these topics have in the ledger of imports."""
    return digest([topic.rows() for topic in topics.values()])


class Datasets:
    """A workspace's datasets: importing them, and reading them again when their sources change."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._results = Results(workspace)

    def path(self, name: str) -> Path:
        return self._workspace.root / "datasets" / f"{digest(name)}.json"

    def sources(self) -> dict[str, Source]:
        """Reads each dataset's sources, by its name."""
        sources = []
        for path in self._workspace.root.glob("datasets/*.json"):
            try:
                sources.append(Source.load(json.loads(path.read_bytes())))
            except (ValueError, TypeError, KeyError):
                self._workspace.set_aside(path)
                log.info(f"{path} is damaged. Import its dataset again.")
        return {source.name: source for source in sorted(sources, key=lambda source: source.name)}

    def choose(self, name: str | None) -> str:
        """Checks a dataset's name, or returns that of the only one."""
        names = list(self.sources())
        if not names:
            raise InputError(f"{self._workspace.root} has no dataset yet. Add one with `tls import`")
        if name is None and len(names) > 1:
            raise InputError(f"say which dataset with --dataset: {', '.join(names)}")
        if name is not None and name not in names:
            raise InputError(f"no dataset is named {name!r}. {closest(name, names)}")
        return name or names[0]

    def topics(self, name: str, entry: str | None = None) -> Topics:
        """Returns a dataset's topics as last imported, or as of an entry in the ledger of imports."""
        return topics_of(self._ledger(name).entry(entry))

    def last_entry(self, name: str, topics: Topics) -> str:
        """Names the last entry of the ledger of imports that held these topics."""
        return next(rows[0]["entry"] for rows in self._ledger(name).newest_first() if topics_of(rows) == topics)

    def add(self, name: str, part: Part, *, extend: bool = False, check: Check | None = None) -> ImportReport:
        """Imports, imports again, or adds to what is there. Nothing becomes current unless all could be read."""
        if not name.strip() or not name.isprintable() or " on " in name:
            raise InputError(f"{name!r} can't be a dataset's name: it must be printable, and without ' on '")
        if part.path and self._workspace.root.is_relative_to(part.path):
            raise InputError(f"{part.path}: holds the workspace. Keep the two apart, with --workspace")
        notes: Notes = defaultdict(Counter)
        with self._workspace.lock("datasets"):
            before = self.sources()[self.choose(name)] if extend else self.sources().get(name, Source(name, []))
            earlier = before.parts if extend else []
            grows = extend and (before.grows or bool(part.path))
            parts = followed([each for each in earlier if each.part != part], self._results, notes, grows=grows)
            # The same file, added again, may have been overwritten with newer articles alone.
            last = next((each for each in earlier if each.part == part), StoredPart(part))
            parts.append(last.read(self._results, notes, parts, grows=grows))
            return self._commit(Source(name, parts, grows), notes, check)

    def refresh(self, name: str) -> Topics:
        """Imports again if a source has changed, or a stored file is damaged."""
        source = self.sources()[self.choose(name)]
        if (topics := self._standing(source)) is not None:
            return topics
        log.info(printable(f"Reading {', '.join(source.changed()) or name} again."))
        notes: Notes = defaultdict(Counter)
        with self._workspace.lock("datasets"):
            report = self._commit(_followed(self.sources()[name], self._results, notes), notes)
        for line in report.note_lines():
            log.info(line)
        return report.topics

    def preview(self, name: str, results: Results | None = None) -> Topics:
        """Returns a dataset's topics as its sources now stand, reading changed ones into memory and storing nothing."""
        source = self.sources()[self.choose(name)]
        if (topics := self._standing(source)) is not None:
            return topics
        results, notes = results or Results(self._workspace, in_memory=True), defaultdict[str, Counter[str]](Counter)
        return added_up(_followed(source, results, notes).parts, results, notes)

    def state(self, name: str) -> str | None:
        """Returns a hash that changes with each import of a dataset, and when one of its sources is written to."""
        source = self.sources().get(name)
        return digest([source.entered, source.changed()]) if source else None

    def complete_imports(self) -> None:
        """Finishes any import that was cut short, or whose entry in the ledger was lost."""
        for name, source in self.sources().items():
            if entered(self.topics(name)) != source.entered:
                self.refresh(name)

    def _standing(self, source: Source) -> Topics | None:
        topics = self.topics(source.name)
        files = chain(*(topic.files() for topic in topics.values()), *(part.files() for part in source.parts))
        whole = entered(topics) == source.entered and all(self._results.is_whole(*file, quiet=True) for file in files)
        return topics if whole and not source.changed() else None

    def _commit(self, source: Source, notes: Notes, check: Check | None = None) -> ImportReport:
        if not (topics := added_up(source.parts, self._results, notes)):
            paths = ", ".join(source.parts[-1].part.paths())
            counted = "".join(f"\n{count} {note}" for each in notes.values() for note, count in (+each).items())
            raise InputError(f"{paths}: no topic has a reference, or an article that is selected{counted}")
        if check:
            check(topics)
        source, changed = replace(source, entered=entered(topics)), topics != self.topics(source.name)
        # In this order, the next command completes an import that a crash cut short.
        self._workspace.keep_json(self.path(source.name), asdict(source))
        if source.entered != entered(self.topics(source.name)):
            rows = [row | {"dataset": source.name} for topic in topics.values() for row in topic.rows()]
            self._ledger(source.name).append(rows)
        return ImportReport(source.name, source.parts[-1].layout, topics, notes, changed)

    def _ledger(self, name: str) -> Ledger:
        return Ledger(self._workspace, "imports", IMPORTS, name)


def _followed(source: Source, results: Results, notes: Notes) -> Source:
    return replace(source, parts=followed(source.parts, results, notes, grows=source.grows))
