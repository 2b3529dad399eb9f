"""Describes what a dataset was imported from, and adds up the articles of several imports."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.benchmarks import layouts
from tls_assets.corpus.dataset import CORPUS, Article, Topic, corpus_frame
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.story import story
from tls_assets.corpus.timeline_files import read_timelines
from tls_assets.corpus.updates import updated
from tls_assets.errors import InputError
from tls_assets.timeline import Timeline

OWN_FILES = "your own files"

Addresses = Mapping[str, Collection[str]]
"""The addresses of each topic's articles."""


@dataclass(frozen=True)
class Part:
    """One import: a benchmark's folder, a user's own articles, or only references."""

    path: str | None
    keywords: str | None = None
    """The path of a file that maps topics to keywords."""
    stories: dict[str, list[str]] = field(default_factory=dict)
    """For own articles, where there is no such file: each topic, and the keywords that select its articles."""
    references: list[str] = field(default_factory=list)
    reading: Reading = field(default_factory=Reading)
    queries: dict[str, str] = field(default_factory=dict)
    """For the topics of `stories` that have one, the query that their articles must match too."""

    def paths(self) -> list[str]:
        """Lists the files and folders that the import follows."""
        return [path for path in (self.path, self.keywords, *self.references) if path]

    def read(self, keywords: dict[str, list[str]], cited: Addresses | None = None) -> tuple[str, Iterator[Topic]]:
        """Says in a few words what `path` is, and reads its topics. `keywords` are those of the keywords file.

        `cited` has the addresses that each topic holds already. An article at one of them needs no keyword, since it
        may be a retraction.
        """
        if self.path and (found := layouts.read_benchmark(Path(self.path), keywords)):
            if self.references:
                raise InputError(f"{self.path}: is in {found[0]}, where each topic's folder holds its references")
            if self.reading.timezone or self.reading.encoding or self.reading.language:
                raise InputError(f"{self.path}: is in {found[0]}, which takes no --timezone, --encoding or --language")
            return found
        return OWN_FILES, self._own(keywords or self.stories, cited or {})

    def _own(self, stories: Mapping[str, list[str]], cited: Addresses) -> Iterator[Topic]:
        notes: Counter[str] = Counter()
        corpus = read_articles(self.path, self.reading, notes) if self.path else pl.DataFrame(schema=CORPUS)
        for name, keywords in stories.items():
            yield story(name, corpus, keywords, self.queries.get(name), notes, cited.get(name, ()))
            notes = Counter()


def read_references(path: Path, notes: Counter[str], encoding: str | None) -> list[Timeline]:
    """Reads the timelines of a reference file, and refuses one that holds none."""
    if not (references := [timeline for timeline in read_timelines(path, notes, encoding) if timeline]):
        raise InputError(f"{path}: holds no timeline")
    return references


def merged(corpora: Sequence[pl.DataFrame], notes: Counter[str], *, own: bool) -> pl.DataFrame:
    """Adds up the corpora of several imports. `notes` names what the last one replaced, and what it left alone.

    A user's `own` articles come in the order of reading them all at once.
    """
    kept, *added = ([Article(*row) for row in corpus.iter_rows()] for corpus in corpora)
    for later in added:
        kept, replaced, spared = updated(kept, later, by_words=own)
    for note, articles in (("replaced by a newer version", replaced), ("kept, since their new text is a stub", spared)):
        if articles:
            names = ", ".join(f"{(each.title or each.text)[:60]!r} ({each.published})" for each in articles)
            notes[f"articles {note}: {names}"] += len(articles)
    ordered = sorted(kept, key=lambda each: (each.published, each.title or "", each.text)) if own else kept
    return corpus_frame(ordered, notes)
