"""A timeline, its entries and their sources."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Literal

from tls_assets.period import Period, Precision

if TYPE_CHECKING:
    import polars as pl

Timeline = dict[date, list[str]]
"""Each date with its sentences, in order."""
Span = tuple[date, date]
"""A first and a last day."""
ALWAYS: Span = date.min, date.max
BY_A_PERSON: Literal["person"] = "person"
EDITED = "edited by a person"


@dataclass(frozen=True)
class Source:
    """An article with the sentences of it that support an entry, or else whatever a person typed as a source."""

    name: str
    """The article's title, or else its opening words."""
    article_id: str | None = None
    title: str | None = None
    url: str | None = None
    published: date | None = None
    sentences: tuple[str, ...] = ()
    edition: str = ""
    """A short hash of the article's text when it was cited."""
    chosen: bool = False
    """Whether a person chose it, so that it is cited whatever its words."""
    change: Literal["changed", "gone"] | None = None
    """What has become of the article since it was cited."""

    @property
    def label(self) -> str:
        """The source's name, with its day if that is known."""
        return f"{self.name} ({self.published})" if self.published else self.name


@dataclass(frozen=True)
class Assessment:
    """A method's own judgement of an entry: its chance of being publishable, and other sentences for its day."""

    confidence: float | None
    doubtful: bool
    alternatives: tuple[str, ...]


@dataclass(frozen=True)
class Entry:
    """One entry of a timeline. Its text has a line for each sentence, and its `id` outlasts every edit."""

    id: str
    date: date
    precision: Precision = "day"
    text: str = ""
    sources: tuple[Source, ...] = ()
    note: str = ""
    status: Literal["proposed", "held", "kept", "person"] = "proposed"
    """A method proposed it, `--steady` held it, a person kept it as it was, or a person pinned or wrote it."""
    dropped: bool = False
    unconfirmed: tuple[Source, ...] = ()
    """The sources that it had before it was reworded, and that don't state its new words. They are not cited."""
    assessment: Assessment | None = None
    replaces: datetime.date | None = None
    """The day whose earlier entries it hides, as a row of a table of edits does."""
    version: int = 0
    """The version of the chronology in which a person put it on its day."""

    @property
    def period(self) -> Period:
        return Period(self.date, self.precision)

    @property
    def marks(self) -> list[str]:
        """What a reader must be told about the entry, in a few words each."""
        marks = [EDITED] if self.status == BY_A_PERSON else []
        marks += sorted({f"source {source.change}" for source in self.sources if source.change})
        return marks if self.sources else [*marks, "no source"]


@dataclass(eq=False, repr=False)
class CitedTimeline(Timeline):
    """A timeline with its `entries`, and for each date their `sources`, `assessments` and `periods`."""

    title: str
    entries: Sequence[Entry]
    dropped: Sequence[Entry] = ()
    covers: Span = ALWAYS
    """The days that a person settles by handing it back."""
    tables: Mapping[str, "pl.DataFrame"] = field(default_factory=dict)
    """The articles and the results of each stage that it was made from."""

    def __post_init__(self) -> None:
        self.sources: dict[date, list[Source]] = {}
        for entry in self.entries:
            self.setdefault(entry.date, []).extend(entry.text.splitlines())
            self.sources.setdefault(entry.date, []).extend(entry.sources)
        self.assessments = {entry.date: entry.assessment for entry in self.entries if entry.assessment}
        self.periods = {entry.date: entry.period for entry in self.entries}
        self.edited = {entry.date for entry in self.entries if entry.status == BY_A_PERSON}
