"""What every reader takes and gives: the user's options, and an article as its file has it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from tls_assets.corpus.days import time_zone
from tls_assets.corpus.tables import Columns
from tls_assets.errors import InputError
from tls_assets.text.languages import language_code

# The most specific first: a file with `published` and `time`, or `content` and `description`, means the first.
_USUAL = {
    "date": (
        "date, published, publication date, published date, publish date, date published, published at, published on, "
        "pub date, web publication date, date publish, publishing date, first publication date, publication datetime, "
        "published datetime, published utc, pub time, published time, publish time, article date, news date, "
        "release date, date posted, post date, date time, time, timestamp, day, posted, posted at, created at, "
        "created, created utc, first created, seen date, datum, fecha, updated"
    ),
    "text": (
        "text, content, body text, body, article, full text, article text, article body, article content, main text, "
        "plain text, content text, content html, content encoded, story, story text, raw text"
    ),
    "summary": "description, summary, abstract, snippet, lead paragraph, excerpt, standfirst, trail text",
    "title": "title, headline, web title, article title, heading, headline main, titel, titre",
    "url": "url, link, web url, article url, document url, responded url, source url, permalink, href",
    "id": "id, article id, doc id, uuid, guid",
    "outlet": "source name, source, media name, publisher",
}


@dataclass(frozen=True)
class Reading:
    """What a user can say about a file where the file itself doesn't tell."""

    date_column: str | None = None
    text_column: str | None = None
    title_column: str | None = None
    url_column: str | None = None
    day_first: bool | None = None
    timezone: str | None = None
    encoding: str | None = None
    language: str | None = None

    def check(self) -> None:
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
        named = {name: value for name in _USUAL if (value := getattr(self, f"{name}_column", None))}
        names = {name: (named[name],) if name in named else tuple(usual.split(", ")) for name, usual in _USUAL.items()}
        optional = tuple(name for name in _USUAL if name not in (*named, "date"))
        return Columns(names, optional, "Name the columns with --date-column and --text-column")


class Record(NamedTuple):
    """An article as its file has it."""

    place: str
    """Where it stands, for messages."""
    date: Any = None
    title: Any = None
    texts: Sequence[Any] = ()
    """All that may be its text, the likeliest first."""
    url: Any = None
    id: Any = None
    outlet: Any = None
