"""A record's fields as text that a reader could be shown: no markup, cut-off marker or placeholder."""

import re
import unicodedata
from typing import Any, NamedTuple

from tls_assets.corpus.limits import check_length
from tls_assets.corpus.readers.markup import without_markup
from tls_assets.errors import InputError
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
_FINISHED = re.compile(r"[.!?。！？][\"”’»)]?$")


class Text(NamedTuple):
    text: str
    was_cut: bool = False
    was_placeholder: bool = False


def as_text(value: Any, place: str) -> str:
    if isinstance(value, bytes):
        raise InputError(f"{place}: expected text, found {str(value)[:40]}")
    # NaN is a data frame's empty cell.
    if value is None or value != value:
        return ""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    check_length(text, place)
    return _normal(text.encode(errors="replace").decode())


def title_of(value: Any, outlet: Any, place: str) -> Text:
    title = " ".join(_normal(without_markup(as_text(value, place))).split())
    if _PLACEHOLDER.fullmatch(title):
        return Text("", was_placeholder=True)
    # Aggregators append the outlet's name.
    for mark in "-|–" if isinstance(outlet, str) else "":
        title = title.removesuffix(f" {mark} {outlet.strip()}")
    return Text(title)


def body_of(values: list[Any], title: str, language: str, place: str) -> Text:
    """The likeliest of a record's texts, unless another holds over twice as much."""
    texts = sorted((_cleaned(as_text(value, place), title, language) for value in values), key=lambda t: t.was_cut)
    if not (longest := max((len(each.text) for each in texts), default=0)):
        return Text("", any(each.was_cut for each in texts), any(each.was_placeholder for each in texts))
    return next(each for each in texts if 2 * len(each.text) >= longest)


def _normal(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\N{NO-BREAK SPACE}", " ").strip()


def _cleaned(raw: str, title: str, language: str) -> Text:
    text = _normal(without_markup(raw))
    if len(text) < _SHORT and (_PLACEHOLDER.fullmatch(text) or _WALL.search(text)):
        return Text("", was_placeholder=True)
    # An aggregator's description is a link with the headline and the outlet's name.
    if title and raw != text and text.startswith(title) and len(text) < len(title) + 60 and text[-1] != ".":
        return Text("")
    whole = text = _without(_FOOTER, text)
    for _ in range(2):
        text = _without(_CUT, text)
    # A whole article may well end in three dots, and an excerpt always does.
    text = _without(_TRAILING_OFF, text) if len(text) < _EXCERPT or text != whole else text
    if text == whole:
        return Text(text)
    lines = text.split("\n")
    while lines and not _FINISHED.search(lines[-1].rstrip()[-2:]):
        if whole_sentences := split_sentences(lines.pop(), language)[:-1]:
            lines.append(" ".join(whole_sentences))
            break
    text = "\n".join(lines).rstrip()
    return Text(text, was_cut=True)


def _without(ending: re.Pattern[str], text: str) -> str:
    found = ending.search(text, max(0, len(text) - _TAIL))
    return text[: found.start()].rstrip() if found else text
