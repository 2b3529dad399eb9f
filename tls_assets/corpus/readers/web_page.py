"""Saved pages: one article among menus and teasers, unless the page is a database's export."""

import re
from copy import deepcopy
from itertools import takewhile
from pathlib import Path
from typing import Any

from tls_assets.corpus import limits
from tls_assets.corpus.decoding import decoded
from tls_assets.corpus.readers.exports import split_export
from tls_assets.corpus.readers.markup import BESIDE_THE_TEXT, html_text, html_tree
from tls_assets.corpus.readers.records import Reading, Record

_HEADINGS = ("h2", "h3", "h4", "h5", "h6")
_ELSEWHERE = re.compile(
    r"(?:latest|related|more|most|top|other|recommended|trending|popular|also|see also|read (?:more|next|also)"
    r"|you (?:may|might))\b.{0,30}",
    re.I,
)
_GOES_ON = re.compile(r"[,'’]| ?[a-z(]")
_TEASER_LENGTH = 400
_NO_LEAD = re.compile(r"caption|credit|byline|author|share|social|newsletter|promo|cookie|consent|notice|subscri", re.I)
# Its extensive search would take any year on the page for the date, and it would refuse dates after today.
_DATES = {"extensive_search": False, "original_date": True, "max_date": "2100-01-01", "min_date": "1800-01-01"}


def read(data: bytes, path: Path, reading: Reading) -> list[Record] | Record:
    from trafilatura import bare_extraction

    limits.check_tags([data], path)
    text = decoded(data, path, reading.encoding or _declared(data))
    root = html_tree(text)
    if exported := split_export(html_text(deepcopy(root)), path):
        return exported
    for element in _surroundings(root):
        element.drop_tree()
    # Some sites lay the article itself out as an aside.
    for element in root.iter(*BESIDE_THE_TEXT):
        element.tag = "div"
    opening = _opening(root)
    found: Any = bare_extraction(
        root, with_metadata=True, include_comments=False, include_tables=False, date_extraction_params=_DATES
    )
    if found is None:
        return Record(str(path))
    body = (found.text or "").removeprefix(f"{found.title}\n")
    # The extractor takes a lead for a teaser, if that is what the site calls the part before its paywall.
    lead = takewhile(lambda paragraph: paragraph[:40] not in " ".join(body.split()), opening)
    return Record(str(path), _stamp(text, found.date), found.title, ["\n".join([*lead, body])], found.url)


def _declared(data: bytes) -> str | None:
    """Scrapers save pages as UTF-8 and leave their declaration as it was, so that counts only for other bytes."""
    from charset_normalizer.utils import any_specified_encoding

    declared = any_specified_encoding(data)
    trusted = declared not in ("utf_8", "latin_1", "ascii", "cp1252") and "\ufffd" in data.decode(errors="replace")
    return declared if trusted else None


def _stamp(page: str, day: str | None) -> str | None:
    """The day with its time and zone, where the page's metadata has those."""
    found = re.search(rf"{day}T[\d:.]+(?:Z|[+-]\d\d:?\d\d)", page) if day else None
    return found[0] if found else day


def _surroundings(root: Any) -> list[Any]:
    """What the extractor would keep of a short article, though it tells of other stories."""
    title = " ".join(root.xpath("string(//title)").split())
    found = [part for part in root.iter(*BESIDE_THE_TEXT) if not _holds_the_article(part, title)]
    for heading in root.iter(*_HEADINGS):
        section = list(takewhile(lambda block: block.tag not in _HEADINGS, heading.itersiblings()))
        named = _ELSEWHERE.fullmatch(_text(heading))
        teasers = list(takewhile(_is_teaser, section))
        if teasers and (named or teasers == section):
            found += [heading, *teasers]
    return found


def _holds_the_article(part: Any, title: str) -> bool:
    headlines = (_text(heading) for heading in part.xpath("(.//h1 | .//h2)[not(.//a or ancestor::a)][following::p]"))
    return bool(part.xpath(".//*[@itemprop='articleBody'] | .//article//h1[not(.//a)]")) or any(
        " " in headline and title.startswith(headline) for headline in headlines
    )


def _is_teaser(block: Any, depth: int = 3) -> bool:
    """A few lines that open with a linked headline, which unlike a linked name starts no sentence. Or many such."""
    if len(text := _text(block)) > _TEASER_LENGTH:
        return bool(depth and len(block)) and all(_is_teaser(part, depth - 1) for part in block) and block.tag != "p"
    link = next(filter(None, map(_text, block.iter("a"))), "")
    return not text or (" " in link and text.startswith(link) and not _GOES_ON.match(text, len(link)))


def _opening(root: Any) -> list[str]:
    """The first sentences below the headline, within the article."""
    article = root.xpath("(//h1)[1]/ancestor::*[self::article or self::main][1]")
    return [
        text
        for paragraph in root.xpath("(//h1)[1]/following::p[position() <= 10][not(ancestor::figure)]")
        if set(article) & set(paragraph.iterancestors())
        and len(text := _text(paragraph)) > 40
        and text.endswith((".", '."', ".”", "。"))
        and not _is_teaser(paragraph)
        and not _NO_LEAD.search(" ".join(paragraph.xpath("ancestor-or-self::*[not(.//h1)]/@class")))
    ]


def _text(element: Any) -> str:
    return " ".join(element.text_content().split())
