"""Reads articles from a saved RSS or Atom feed."""

import io
import logging
import re
from typing import Any

from tls_assets import limits
from tls_assets.corpus.readers.records import File, Record
from tls_assets.errors import InputError
from tls_assets.text.decoding import library_errors

log = logging.getLogger(__name__)

_NEXT_FEED = re.compile(r"(?<=</rss>)|(?<=</feed>)|(?<=</rdf:RDF>)")


def read(file: File) -> list[Record]:
    """Gives a record for each item of one feed, or of several that were saved one after another."""
    import feedparser

    text, path = file.text(), file.path
    limits.check_count(text.count("<"), limits.TAGS, "tags", path)
    if "<!ENTITY" in text:
        raise InputError(f"{path}: defines XML entities, which can unpack without limit. Feeds need none")
    headers = {"content-type": "application/xml; charset=utf-8"}
    with library_errors(path, "a feed"):
        # As streams: anything else it would try as an address first.
        streams = (io.BytesIO(part.strip().encode()) for part in _NEXT_FEED.split(text) if part.strip())
        feeds = [feedparser.parse(stream, response_headers=headers, sanitize_html=False) for stream in streams]
    entries = [entry for feed in feeds for entry in feed.entries]
    if not entries and not any(feed.get("version") for feed in feeds):
        raise InputError(f"{path}: neither RSS nor Atom")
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
