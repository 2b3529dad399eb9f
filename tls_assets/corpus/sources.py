"""What a dataset was imported from, and how the articles of several imports add up."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.benchmarks import layouts
from tls_assets.corpus.dataset import CORPUS, WHOLE_TEXT, Article, Topic, corpus_frame
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.story import story
from tls_assets.corpus.timeline_files import read_timelines
from tls_assets.errors import InputError
from tls_assets.timeline import Timeline

OWN_FILES = "your own files"


@dataclass(frozen=True)
class Part:
    """One import: a benchmark's folder, a user's own articles, or only references or edits."""

    path: str | None
    keywords: str | None = None
    """A file that maps topics to keywords."""
    stories: dict[str, list[str]] = field(default_factory=dict)
    """For own articles, where there is no such file: each topic, and the keywords that select its articles."""
    references: list[str] = field(default_factory=list)
    reading: Reading = field(default_factory=Reading)
    queries: dict[str, str] = field(default_factory=dict)
    """For the topics of `stories` that have one, the query that their articles must match too."""
    edits: str | None = None

    def paths(self) -> list[str]:
        return [path for path in (self.path, self.keywords, *self.references, self.edits) if path]

    def read(self, keywords: dict[str, list[str]]) -> tuple[str, Iterator[Topic]]:
        """In a few words what `path` is, and its topics. `keywords` are those of the keywords file."""
        if self.path and (found := layouts.read_benchmark(Path(self.path), keywords)):
            if self.references:
                raise InputError(f"{self.path}: is in {found[0]}, where each topic's folder holds its references")
            if self.reading.timezone or self.reading.encoding or self.reading.language:
                raise InputError(f"{self.path}: is in {found[0]}, which takes no --timezone, --encoding or --language")
            return found
        return OWN_FILES, self._own(keywords or self.stories)

    def _own(self, stories: Mapping[str, list[str]]) -> Iterator[Topic]:
        notes: Counter[str] = Counter()
        corpus = read_articles(self.path, self.reading, notes) if self.path else pl.DataFrame(schema=CORPUS)
        for name, keywords in stories.items():
            yield story(name, corpus, keywords, self.queries.get(name), notes)
            notes = Counter()


def read_references(path: Path, notes: Counter[str], encoding: str | None) -> list[Timeline]:
    if not (references := [timeline for timeline in read_timelines(path, notes, encoding) if timeline]):
        raise InputError(f"{path}: holds no timeline")
    return references


def merged(corpora: Sequence[pl.DataFrame], notes: Counter[str], *, own: bool) -> pl.DataFrame:
    """Keeps every article, but for one that comes again later, corrected, with its day.

    `notes` counts for the last corpus alone. A user's `own` articles come in the order of reading them all at once.
    """
    kept = corpora[0]
    for later in corpora[1:]:
        earlier = kept.unique(["published", "title", "text"], keep="first", maintain_order=True)
        numbered = earlier.with_row_index("row")
        outdated = list({*_edited_at_its_address(numbered, later), *(_corrected(numbered, later) if own else ())})
        kept = pl.concat([earlier.filter(~pl.int_range(pl.len()).is_in(outdated)), later])
    notes["articles replaced by a newer version"] += len(outdated)
    ordered = kept.sort("published", pl.col("title").fill_null(""), "text", maintain_order=True) if own else kept
    return corpus_frame((Article(*row) for row in ordered.iter_rows()), notes)


def _absent(corpus: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    return corpus.join(other, on=["url", "published", "title", "text"], how="anti", nulls_equal=True)


def _edited_at_its_address(earlier: pl.DataFrame, later: pl.DataFrame) -> pl.Series:
    # An address that several of a day's articles share is a site's, and not an article's.
    unique = earlier.filter(pl.struct("url", "published").is_unique())
    edited = unique.join(_absent(later, earlier), on=["url", "published"], how="semi")
    return edited.join(later, on=["url", "text"], how="anti")["row"]


def _corrected(earlier: pl.DataFrame, later: pl.DataFrame) -> list[int]:
    """Without an address, an article is known again by its day and most of its words."""
    old, fresh = (
        each.filter(pl.col("url").is_null()).with_columns(words=WHOLE_TEXT.str.extract_all(r"\w+").list.unique())
        for each in (_absent(earlier, later), _absent(later, earlier))
    )
    shared = pl.col("words").list.set_intersection("words_right").list.len()
    alike = shared / pl.max_horizontal(pl.col("words", "words_right").list.len())
    needed = pl.when(pl.col("title") == pl.col("title_right")).then(0.5).otherwise(0.8)
    # A day at a time, since every pair of its articles is compared.
    days = fresh.partition_by("published")
    return [row for day in days for row in old.join(day, on="published").filter(alike >= needed)["row"]]
