"""Keeps what each import gave when it was last read, and adds the imports up to a dataset.

Each file is followed by itself, and what it gave is kept once it is gone. So no file's fate undoes another's part.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from tls_assets.corpus.benchmarks.layouts import margin_days, read_keywords
from tls_assets.corpus.dataset import Topic, as_timeline, timeline_frame
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.sources import OWN_FILES, Addresses, Part, merged, read_references
from tls_assets.corpus.tasks import tasks
from tls_assets.errors import InputError, TlsError, closest
from tls_assets.files import fingerprint
from tls_assets.timeline import Timeline
from tls_assets.warehouse.results import Store
from tls_assets.warehouse.topics import StoredTopic

Notes = defaultdict[str, Counter[str]]
"""What was dropped or repaired, by topic."""


class Share(NamedTuple):
    """The keywords, corpus and references that one import gave to one topic."""

    keywords: list[str]
    corpus: str
    references: list[str]


@dataclass(frozen=True)
class StoredPart:
    """One import, with the stored tables that it gave."""

    part: Part
    layout: str = OWN_FILES
    shares: dict[str, Share] = field(default_factory=dict)
    references: dict[str, list[str]] = field(default_factory=dict)
    """The timelines of each file that was given as a reference."""
    seen: dict[str, str] = field(default_factory=dict)
    """Each path's fingerprint when it was read."""

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "StoredPart":
        """Reads a part from its dataset's JSON."""
        part = Part(**stored["part"] | {"reading": Reading(**stored["part"]["reading"])})
        shares = {name: Share(*row) for name, row in stored["shares"].items()}
        return replace(cls(**stored), part=part, shares=shares)

    def files(self) -> list[tuple[str, str]]:
        """Lists its stored tables, each as its folder and content."""
        references = [*self.references.values(), *(share.references for share in self.shares.values())]
        corpora = [("corpus", share.corpus) for share in self.shares.values()]
        return corpora + [("references", content) for contents in references for content in contents]

    def changed(self) -> dict[str, str]:
        """Finds the paths that have changed, each with its fingerprint now. One that is gone has not changed."""
        now = {path: fingerprint(Path(path)) for path in self.part.paths() if Path(path).exists()}
        if self.part.path not in now:
            now.pop(str(self.part.keywords), None)
        return {path: mark for path, mark in now.items() if mark != self.seen.get(path)}

    def read(self, store: Store, notes: Notes, earlier: Sequence["StoredPart"], *, grows: bool) -> "StoredPart":
        """Reads every path, and fails on one that is missing. The `earlier` imports hold what it may correct."""
        return self._read(self.part.paths(), store, notes, earlier, grows)

    def up_to_date(self, store: Store, notes: Notes, earlier: Sequence["StoredPart"], grows: bool) -> "StoredPart":
        """Reads the paths that have changed, and all that are there if something stored is damaged."""
        damaged = [file for file in self.files() if not store.is_whole(*file)]
        stale = replace(self, seen={}) if damaged else self
        found = stale._read(changed, store, notes, earlier, grows) if (changed := stale.changed()) else self
        # A dataset that only grows may have held articles that its files no longer do.
        if any(not store.is_whole(*file, quiet=True) for file in damaged if grows or file in found.files()):
            raise TlsError(
                f"what was imported from {', '.join(self.part.paths())} is damaged, and can't be read again. "
                "Put the files back as they were, or import the dataset anew, with --replace"
            )
        return found

    def _read(
        self, paths: Iterable[str], store: Store, notes: Notes, earlier: Sequence["StoredPart"], grows: bool
    ) -> "StoredPart":
        part, paths = self.part, set(paths)
        # Taken before reading, so that an edit made meanwhile is noticed next time.
        found = replace(self, seen=self.seen | self.changed())
        if paths & {part.path, part.keywords} or not self.shares:
            layout, topics = part.read(self._keywords(paths), _addresses([*earlier, self] if grows else earlier, store))
            shares = {topic.name: self._share(topic, layout, store, notes, grows) for topic in topics}
            found = replace(found, layout=layout, shares=self.shares | shares if grows else shares)
        if part.references and len(found.shares) > 1:
            raise InputError(f"--reference is for one topic. Name it with --topic. {closest('', found.shares)}")
        read = {
            path: _put(read_references(Path(path), notes[next(iter(found.shares))], part.reading.encoding), store)
            for path in part.references
            if path in paths
        }
        return replace(found, references=self.references | read)

    def _keywords(self, paths: set[str]) -> dict[str, list[str]]:
        if not (path := self.part.keywords):
            return {}
        if path in paths or Path(path).exists():
            return read_keywords(Path(path))
        return {name: share.keywords for name, share in self.shares.items()}

    def _share(self, topic: Topic, layout: str, store: Store, notes: Notes, grows: bool) -> Share:
        corpus, references, before = topic.corpus, _put(topic.references, store), self.shares.get(topic.name)
        if before and store.is_whole("corpus", before.corpus, quiet=True):
            earlier = store.read("corpus", before.corpus)
            if grows:
                corpus = merged([earlier, corpus], topic.notes, own=layout == OWN_FILES)
                references = references or before.references
            else:
                gone = len(earlier.join(corpus, on="article_id", how="anti"))
                topic.notes["articles that were edited or removed in the source"] += gone
        notes[topic.name] += topic.notes
        return Share(topic.keywords, store.put("corpus", corpus), references)

    def references_of(self, topic: str) -> list[str]:
        """Returns the contents of a topic's references: those given as files, or else a benchmark's own."""
        given = [content for path in self.part.references for content in self.references.get(path, [])]
        return given or self.shares[topic].references


def followed(parts: Sequence[StoredPart], store: Store, notes: Notes, *, grows: bool) -> list[StoredPart]:
    """Brings each part up to date with its files."""
    found: list[StoredPart] = []
    for part in parts:
        found.append(part.up_to_date(store, notes, found, grows))
    return found


def _addresses(parts: Sequence[StoredPart], store: Store) -> Addresses:
    """Collects the addresses of the articles that these parts gave to each topic."""
    found = defaultdict[str, set[str]](set)
    for name, share in (pair for part in parts for pair in part.shares.items()):
        if store.is_whole("corpus", share.corpus, quiet=True):
            found[name].update(store.read("corpus", share.corpus)["url"].drop_nulls())
    return found


def _put(references: list[Timeline], store: Store) -> list[str]:
    return [store.put("references", timeline_frame(each)) for each in references]


def added_up(parts: list[StoredPart], store: Store, notes: Notes) -> dict[str, StoredTopic]:
    """Gives each topic the articles of every part, and the keywords and references of the last part that gave any."""
    margin, topics = margin_days(Path(next((each.part.path for each in parts if each.part.path), ""))), {}
    for name in dict.fromkeys(name for part in parts for name in part.shares):
        own = [part for part in parts if name in part.shares]
        keywords = next(filter(None, (part.shares[name].keywords for part in reversed(own))), [])
        references = next(filter(None, (part.references_of(name) for part in reversed(own))), [])
        with_articles = [part for part in own if part.part.path] or own[:1]
        contents = [part.shares[name].corpus for part in with_articles]
        corpus, *later = corpora = [store.read("corpus", content) for content in contents]
        if later:
            corpus = merged(corpora, notes[name], own=all(part.layout == OWN_FILES for part in with_articles))
        timelines = [as_timeline(store.read("references", content)) for content in references]
        if found := tasks(Topic(name, keywords, corpus, timelines), margin):
            content = store.put("corpus", corpus) if later else contents[0]
            by_reference = {task.reference: task for task in found}
            topics[name] = StoredTopic(name, keywords, len(corpus), content, by_reference, dict(enumerate(references)))
        else:
            notes[name]["topic without articles or references skipped"] += 1
    return topics
