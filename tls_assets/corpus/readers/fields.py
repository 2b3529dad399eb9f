"""Turns a record's fields into text for a reader: without markup, cut-off markers, placeholders or redirects."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import unquote

from tls_assets.corpus.columns import plain
from tls_assets.corpus.readers.layout import SENTENCE_END
from tls_assets.corpus.readers.records import Record
from tls_assets.errors import InputError
from tls_assets.limits import check_length
from tls_assets.text.cleaning import repaired
from tls_assets.text.markup import without_markup
from tls_assets.text.sentences import split_sentences

_SHORT, _EXCERPT, _TAIL = 250, 1000, 400
_PLACEHOLDER = re.compile(
    r"[\[(<]?(?:removed|deleted|redacted|null|none|nan|n/?a|#n/a|undefined|untitled|-+|loading|https?://\S+"
    r"|(?:none|not|(?:no )?(?:full )?(?:text|content|description|abstract|summary|title)(?: is)?(?: not)?) ?(?:un)?"
    r"available|no (?:text|content|description|abstract|summary|title|headline)|only available in .{1,40} plans?"
    r"|access denied|just a moment|(?:40[34] )?(?:forbidden|(?:page )?not found)|are you a robot)[\])>]?[.…?!]*",
    re.I,
)
# What a scraper gets in place of an article.
_WALL = re.compile(
    r"\b(?:(?:enable|turn on) (?:javascript|js|cookies)|javascript is (?:disabled|not available|required)"
    r"|(?:subscribe|sign in|log in|register)(?: now)? to (?:continue|keep|read|unlock)\b"
    r"|this (?:article|content|story) is (?:only |reserved )?(?:available )?(?:for|to) (?:\w+ )?subscribers"
    r"|we use cookies|if you click 'accept all'|there is an error in this document)",
    re.I,
)
_FOOTER = re.compile(r"\s*(?:The (?:post|article) .{1,300} (?:appeared first|first appeared) on .{1,80})$")
_ELLIPSIS = r"(?:…|\.\.\.)"
_CUT = re.compile(
    rf"(?:{_ELLIPSIS} ?)?(?:\[\+? ?[\d,]+ (?:chars|characters|symbols)\]|[\[(]{_ELLIPSIS}[\])]|[\[(]truncated[\])]"
    rf"|\[?(?:Read|Continue) (?:[Mm]ore|[Rr]eading|(?:the )?full (?:story|article))(?: here)?[ .…»›→>\]]*"
    rf"|\(more{_ELLIPSIS}\)|Full story available on \S+)$"
)
_TRAILING_OFF = re.compile(rf"{_ELLIPSIS}$")
_ESCAPED = re.compile(r"\\(?:u|x(?=a0))([\da-f]{4}|a0)|(?:\\r)?\\n(?![a-z])|_x000D_\n?")
_SYNDICATED = re.compile(r"[^(\n]{0,30}\([^()\n]{0,300}Delivered by \w+ ?\)\s*")
_OUTLET_AT_THE_END = re.compile(r"(.+) [-|–—] (.{2,60})")
_PROPER_NAME = re.compile(r"(?!Live|LIVE)(?:[A-Z][\w.]*+ ?){1,4}")
_OUTLET_ALONE = re.compile(r"(?!\s[a-z]+\s|[,:]).{0,60}", re.S)
_REDIRECT = re.compile(r"https?://[^?]*(?<!/login)\?(?:.*?&)??(?:url|u|q)=(https?[:%][^&]+)|=HYPERLINK\(\"([^\"]+)")
_AGGREGATOR = re.compile(r"https?://(?:news\.google\.|www\.google\.[a-z.]+/url)")


class Text(NamedTuple):
    """A cleaned title or body, and what was wrong with it."""

    text: str
    was_cut: bool = False
    was_placeholder: bool = False


def as_text(value: Any, place: str) -> str:
    """Turns a cell of any type into text."""
    if isinstance(value, bytes):
        raise InputError(f"{place}: expected text, found {str(value)[:40]}")
    # NaN is a data frame's empty cell.
    if value is None or value != value:
        return ""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    check_length(text, place)
    return text.encode(errors="replace").decode().strip()


def _clean(value: Any, place: str) -> str:
    """Gives a cell's text without markup, garbled characters, or the escapes that Python and Excel leave in it."""
    text = _ESCAPED.sub(lambda found: chr(int(found[1], 16)) if found[1] else "\n", as_text(value, place))
    return repaired(without_markup(text))


def address_of(record: Record) -> str | None:
    """Gives the article's address, out of a redirect or a spreadsheet's formula. A library's proxy stays."""
    url = as_text(record.url, record.place)
    return found[2] or unquote(found[1]) if (found := _REDIRECT.match(url)) else url or None


def shared_endings(records: Iterable[Record]) -> set[str]:
    """Finds the names that close three headlines or more, as a site's name does."""
    titles = {str(record.title)[:_EXCERPT] for record in records}
    endings = Counter(found[2] for found in map(_OUTLET_AT_THE_END.fullmatch, titles) if found)
    return {name for name, count in endings.items() if count > 2 and _PROPER_NAME.fullmatch(name)}


def title_of(record: Record, outlets: set[str]) -> Text:
    """Cleans the headline, and takes off the outlet's name that sites and aggregators append."""
    title = " ".join(_clean(record.title, record.place).split())
    if _PLACEHOLDER.fullmatch(title):
        return Text("", was_placeholder=True)
    found = _OUTLET_AT_THE_END.fullmatch(title) if len(title) < _EXCERPT else None
    return Text(found[1] if found and (found[2] in outlets or _names_the_outlet(found[2], record)) else title)


def _names_the_outlet(ending: str, record: Record) -> bool:
    """Tells whether a headline's ending is the record's outlet or site. An aggregator always appends that."""
    url = str(record.url)
    host = "".join(url.split("/")[2:3]).removeprefix("www.")
    names = {plain(name).removeprefix("the") for name in (str(record.outlet), host, *host.split(".")[:-1])}
    return bool(_AGGREGATOR.match(url)) or not names.isdisjoint(
        plain(name).removeprefix("the") for name in (ending, ending.removesuffix(" News"))
    )


def body_of(record: Record, title: str, language: str) -> Text:
    """Cleans a record's texts, and takes the likeliest whole one, unless another holds over twice as much."""
    raw = [_clean(value, record.place) for value in record.texts]
    texts = sorted((_whole_sentences(text, raw, title, language) for text in raw), key=lambda each: each.was_cut)
    if not (longest := max((len(each.text) for each in texts), default=0)):
        return Text("", any(each.was_cut for each in texts), any(each.was_placeholder for each in texts))
    return next(each for each in texts if 2 * len(each.text) >= longest)


def _whole_sentences(text: str, beside: list[str], title: str, language: str) -> Text:
    """Cuts an excerpt back to its whole sentences. A placeholder or a paywall's notice becomes empty text."""
    if len(text) < _SHORT and (_PLACEHOLDER.fullmatch(text) or _WALL.search(text)):
        return Text("", was_placeholder=True)
    is_unfinished = not SENTENCE_END.search(text[-3:])
    # An aggregator's description is the headline and the outlet's name.
    if title and is_unfinished and text.startswith(title) and _OUTLET_ALONE.fullmatch(text, len(title)):
        return Text("")
    if credit := _SYNDICATED.match(text):
        # Syndicated blogs mark each link with a number.
        text = re.sub(r"\[\d+\]", "", text[credit.end() :])
    whole = text = _without(_FOOTER, text)
    for _ in range(2):
        text = _without(_CUT, text)
    # A whole article may well end in three dots, and an excerpt always does.
    text = _without(_TRAILING_OFF, text) if len(text) < _EXCERPT or text != whole else text
    # A search engine's snippet starts in mid-sentence too.
    if len(text) < _EXCERPT and re.match(_ELLIPSIS, text):
        text = " ".join(split_sentences(text.lstrip(".… "), language)[1:])
    goes_on = is_unfinished and any(len(other) > len(text) > 0 and other.startswith(text) for other in beside)
    if text == whole and not goes_on:
        return Text(text)
    lines = text.split("\n")
    while lines and not SENTENCE_END.search(lines[-1].rstrip()[-3:]):
        if sentences := split_sentences(lines.pop(), language)[:-1]:
            lines.append(" ".join(sentences))
            break
    return Text("\n".join(lines).rstrip(), was_cut=True)


def _without(ending: re.Pattern[str], text: str) -> str:
    found = ending.search(text, max(0, len(text) - _TAIL))
    return text[: found.start()].rstrip() if found else text
