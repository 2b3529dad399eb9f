"""Renders the HTML templates, in which every text is escaped."""

import base64
import re
import unicodedata
from collections import Counter
from datetime import date
from functools import cache
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from tls_assets.output import printable
from tls_assets.period import Period
from tls_assets.text.cleaning import for_reading
from tls_assets.timeline import CitedTimeline, Entry, Source

# A host is told from a file's name, such as report.pdf, by its "www." or by the path after it.
_WITHOUT_SCHEME = re.compile(r"//\w|www\.\w|(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?/", re.I)


def web_address(url: str | None) -> str | None:
    """Returns an article's address as a link's target, or None if it is not on the web, as `javascript:...` is not."""
    address = (url or "").strip()
    if _WITHOUT_SCHEME.match(address):
        address = f"https://{address.removeprefix('//')}"
    return quote(address, safe="%/:?#[]@!$&'()*+,;=") if re.match(r"https?://\S", address, re.I) else None


def prose(text: str | None) -> str:
    """Returns a text as a person should read it, without a benchmark's tokenisation or control characters."""
    return printable(for_reading(text or ""))


def prose_date(when: Period | date) -> str:
    """Writes a date as in "9 July 1992", "July 1992" or "1992"."""
    period = when if isinstance(when, Period) else Period(when)
    return f"{period.first.day} {period.first:%B %Y}" if period.precision == "day" else str(period)


def entry_text(entry: Entry) -> str:
    """Returns an entry's sentences as one line of prose."""
    return " ".join(map(prose, entry.text.splitlines()))


def is_right_to_left(text: str) -> bool:
    """Says whether a text is mostly in a script such as Arabic or Hebrew."""
    directions = Counter(map(unicodedata.bidirectional, text))
    return directions["R"] + directions["AL"] > directions["L"]


def source_text(source: Source) -> str:
    """Writes a source for a list of sources: its name, its day and its address."""
    # Without the mark, a right-to-left name pulls the day's number away from its month.
    name = printable(source.name) + ("\N{LEFT-TO-RIGHT MARK}" if is_right_to_left(source.name) else "")
    named = f"{name}, {prose_date(source.published)}" if source.published else name
    return f"{named}. {printable(source.url)}" if source.url and source.url != source.name else named


def numbered_sources(timeline: CitedTimeline) -> dict[str, int]:
    """Numbers the texts of a timeline's sources from 1, in the order in which they are first cited."""
    texts = dict.fromkeys(source_text(source) for entry in timeline.entries for source in entry.sources)
    return {text: n for n, text in enumerate(texts, 1)}


def _download(content: bytes) -> str:
    return f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("tls_assets.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (prose, prose_date, entry_text, source_text, numbered_sources, web_address)
    environment.filters |= {each.__name__: each for each in filters} | {"download": _download}
    return environment


def render(template: str, **values: Any) -> str:
    """Fills one of the templates in `templates/`."""
    return _environment().get_template(template).render(values)
