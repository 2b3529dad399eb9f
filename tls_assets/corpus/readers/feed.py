"""RSS and Atom."""

import io
import logging
import re
from pathlib import Path
from typing import Any

from tls_assets.corpus import limits
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.errors import InputError

log = logging.getLogger(__name__)

_NEXT_FEED = re.compile(rb"(?<=</rss>)|(?<=</feed>)|(?<=</rdf:RDF>)")


class NotAFeedError(InputError):
    pass


def read(data: bytes, path: Path, reading: Reading) -> list[Record]:
    """One feed, or several that were saved one after another."""
    import feedparser

    limits.check_tags([data], path)
    if b"<!ENTITY" in data:
        raise NotAFeedError(f"{path}: defines XML entities, which can unpack without limit. Feeds need none")
    headers = {"content-type": f"application/xml; charset={reading.encoding}"} if reading.encoding else None
    try:
        # As streams: anything else it would try as an address first.
        feeds = [
            feedparser.parse(io.BytesIO(part), response_headers=headers, sanitize_html=False)
            for raw in _NEXT_FEED.split(data)
            if (part := raw.lstrip())
        ]
    except (ValueError, ArithmeticError, LookupError, AssertionError) as error:
        raise InputError(f"{path}: not a feed that can be read ({error})") from None
    entries = [entry for feed in feeds for entry in feed.entries]
    if not entries and not any(feed.get("version") for feed in feeds):
        raise NotAFeedError(f"{path}: neither RSS nor Atom")
    if fault := next((feed.bozo_exception for feed in feeds if feed.bozo and feed.entries), None):
        log.warning(f"{path}: damaged, and read as far as it could be ({fault})")
    return [_record(entry, f"{path}, item {n}") for n, entry in enumerate(entries, 1)]


def _record(entry: Any, place: str) -> Record:
    return Record(
        place,
        date=next((entry[key] for key in ("published", "created", "updated") if key in entry), None),
        title=entry.get("title"),
        texts=[*(content.get("value") for content in entry.get("content", [])), entry.get("summary")],
        url=entry.get("link"),
        outlet=entry.get("source", {}).get("title"),
    )
