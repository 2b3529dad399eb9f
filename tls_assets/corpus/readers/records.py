"""The readers' types: `Reading` (the options), `File` (their input) and `Record` (a raw article)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tls_assets.corpus.columns import Columns
from tls_assets.corpus.time_zones import time_zone
from tls_assets.errors import InputError
from tls_assets.text.decoding import decoded
from tls_assets.text.languages import language_code

# The most specific first: a file with `published` and `time`, or `content` and `description`, means the first.
_USUAL_NAMES = {
    "date": (
        "published, publication date, published date, publish date, date published, published at, published on, "
        "pub date, web publication date, date publish, publishing date, first publication date, publication datetime, "
        "published datetime, published utc, pub time, published time, publish time, article date, news date, "
        "date, release date, date posted, post date, date time, time, timestamp, day, posted, posted at, created at, "
        "created, created utc, first created, seen date, datum, fecha, дата, year"
    ),
    "text": (
        "text, content, body text, body, article, full text, article text, article body, article content, main text, "
        "plain text, content text, content html, content encoded, story, story text, raw text"
    ),
    "summary": (
        "description, summary, abstract, snippet, lead paragraph, excerpt, standfirst, trail text, short description, "
        "desc, teaser, lead, hlead"
    ),
    "title": (
        "title, headline, web title, article title, heading, headline main, headline text, headlines, news title, "
        "news headline, head, titel, überschrift, titre, titulo, título, titular, titolo, tytuł, заголовок"
    ),
    "url": "url, link, web url, article url, document url, responded url, permalink, href, source url",
    "id": "id, article id, doc id, uuid, guid",
    "outlet": "source name, source, media name, publisher",
}


@dataclass(frozen=True)
class Reading:
    """The options for reading articles: what a user can say about a file where the file itself doesn't tell."""

    date_column: str | None = None
    text_column: str | None = None
    title_column: str | None = None
    url_column: str | None = None
    day_first: bool | None = None
    timezone: str | None = None
    encoding: str | None = None
    language: str | None = None

    def check(self) -> None:
        """Refuses an unknown time zone, language or encoding."""
        if self.timezone:
            time_zone(self.timezone)
        if self.language:
            language_code(self.language)
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            known = "Give a name such as utf-8, cp1251 or shift_jis"
            raise InputError(f"--encoding: {self.encoding!r} is no encoding of text. {known}") from None

    @cached_property
    def columns(self) -> Columns:
        """The columns of a table of articles. Only those that the user named are required by name."""
        named = {name: [value] for name in _USUAL_NAMES if (value := getattr(self, f"{name}_column", None))}
        usual = {name: names.split(", ") for name, names in _USUAL_NAMES.items() if name not in named}
        return Columns(usual | named, tuple(usual), "Name the columns with --date-column and --text-column")


class File(NamedTuple):
    """A file to read articles from, with the user's options."""

    path: Path
    data: bytes
    reading: Reading

    def text(self) -> str:
        """Decodes the file."""
        return decoded(self.data, self.path, self.reading.encoding)


class Record(NamedTuple):
    """An article as its file has it, before it is cleaned and dated."""

    place: str
    """Where it stands, for messages."""
    date: Any = None
    """The date of publication, where the file states one."""
    title: Any = None
    texts: Sequence[Any] = ()
    """All that may be its text, the likeliest first."""
    url: Any = None
    id: Any = None
    outlet: Any = None
    rough_date: Any = None
    """A date that is only near publication, such as that of the last change or of scraping."""
    rough_source: str = ""
    """What the rough date is, for messages."""
    name: str = ""
    """For an article that is a file by itself, its path within the folder."""


Found = list[Record] | Record
"""What a reader gives: one record for a file that is one article, and a list for any other."""
