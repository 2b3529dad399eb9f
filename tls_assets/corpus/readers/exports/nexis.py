"""Reads exports of Nexis. The classic ones number each article. Those of Nexis Uni and Lexis+ mark its end."""

import re

from tls_assets.corpus.readers.layout import ADDRESS, body_text, leading_date, paragraphs
from tls_assets.corpus.readers.records import Record

_NUMBERED = re.compile(
    r"^[ \t]*(?:(?:FOCUS - )?\d+ (?:of|van) \d+ DOCUMENT(?:S|EN)?|Do[ck]ument \d+ (?:von|de) \d+)[ \t]*$", re.M | re.I
)
_END = re.compile(r"^[ \t]*(?:End of Document|Ende des Dokuments|Fin du document)[ \t]*$", re.M | re.I)
_BODY = re.compile(r"^[ \t]*Body[ \t]*$", re.M)
_LENGTH = re.compile(r"^Length: ?[\d,]+ words", re.M)
# By name, because a transcript's "SMITH: ..." has the same shape.
_ABOVE = re.compile(
    r"(?:byline|section|length|dateline|highlight|headline|body|source|author|anchors|guests|reporters|show|series|name"
    r"|distribution|autor|rubrik|länge|auteur|rubrique|longueur|origine-depeche):",
    re.I,
)
_BELOW = re.compile(
    r"^(?:LOAD-DATE|Load-Date|LANGUAGE|GRAPHIC|URL|PUBLICATION-TYPE|DOCUMENT-TYPE|JOURNAL-CODE|SUBJECT|NOTES|TYPE|GEOGRAPHIC"
    r"|CORRECTION(?:-DATE)?|CONTACT|UPDATE(?=: \d)|SPRACHE|GRAFIK|DATE-CHARGEMENT|LANGUE|GRAPHIQUE):"
    r"|^(?:Classification|Graphic|Notes|Correction)$|\n\nCopyright \d{4}",
    re.M,
)
_EDITION = re.compile(r"\b(?:edition|ausgabe|correction appended)\b|^Copyright |All Rights Reserved", re.I)
_COVER = re.compile(r"(?:Job Number|Date and Time):|Documents? \(\d+\)")
_PAGE_NUMBER = re.compile(r"Page \d* ?of ?\d*")
_HEAD, _HEADLINE_AND_OUTLETS = 12, 4


def classic_articles(text: str) -> list[Record]:
    """Reads numbered articles: the outlet, the date with its edition, the headline, fields, body and more fields."""
    return [_classic(paragraphs(part)) for part in _NUMBERED.split(text)[1:]]


def _classic(blocks: list[str]) -> Record:
    dates = (
        (n, date)
        for n, block in enumerate(blocks[:_HEAD])
        for line in block.split("\n")
        if (date := leading_date(line))
    )
    at, date = next(dates, (0, None))
    rest = blocks[at + 1 :]
    while rest and len(rest[0]) < 60 and _EDITION.search(rest[0]):
        del rest[0]
    fields = [n for n, block in enumerate(rest[:_HEAD]) if _ABOVE.match(block)]
    start = first = fields[0] if fields else min(1, len(rest) - 1)
    while start in fields:
        start += 1
    named = dict(block.partition(":")[::2] for block in rest[first:start])
    body, trailing = _parted([named.get("BODY", ""), *rest[start:]])
    # Paragraphs are parted by empty lines, so every other line break is the page's width.
    body = re.sub(r"(?<!\n)\n(?!\n)", " ", body)
    title = named.get("HEADLINE") or " ".join(rest[:first])
    return Record("", date or trailing.get("LOAD-DATE"), title, [body], trailing.get("URL"))


def uni_articles(text: str) -> list[Record]:
    """Reads Nexis Uni's articles: the headline, the outlet, the date, fields, the word Body, body and more fields."""
    if not _BODY.search(text) or not (_END.search(text) or _LENGTH.search(text)):
        return []
    parts = ("\n\n".join(paragraphs(part)) for part in _END.split(text))
    # A page's number or header may follow the last article.
    return [_uni(part) for part in parts if _BODY.search(part) or _LENGTH.search(part)]


def _uni(text: str) -> Record:
    above, below = (_BODY if _BODY.search(text) else _LENGTH).split(text, maxsplit=1)
    head = [line for line in above.split("\n") if line and not _PAGE_NUMBER.fullmatch(line)]
    at, date = next(((n, date) for n in range(len(head))[::-1] if (date := leading_date(head[n]))), (2, None))
    title = _headline(head[:at])
    url = next((line for line in head[title + 1 : at] if ADDRESS.match(line)), None)
    body, trailing = _parted(paragraphs(below))
    return Record("", date or trailing.get("LOAD-DATE"), "".join(head[:at][title : title + 1]), [body], url)


def _headline(lines: list[str]) -> int:
    """Finds the headline among the lines above the date. A cover page may precede it, and outlets follow."""
    if sum(not ADDRESS.match(line) for line in lines) <= _HEADLINE_AND_OUTLETS:
        return 0
    near = range(max(0, len(lines) - _HEADLINE_AND_OUTLETS - 1), len(lines) - 1)
    listed = {found[1] for line in lines if (found := re.fullmatch(r"\d+\. ?(.+)", line))}
    marked = [n for n in near if lines[n] in listed or ADDRESS.match(lines[n + 1])]
    return next(iter(marked or [n for n in near[::-1] if n and _COVER.match(lines[n - 1])]), len(lines) - 2)


def _parted(blocks: list[str]) -> tuple[str, dict[str, str]]:
    """Parts the body from the fields below it."""
    text = "\n\n".join(blocks)
    end = found.start() if (found := _BELOW.search(text)) else len(text)
    fields = re.findall(r"(?m)^([\w-]+): ?(.*)", text[end:])
    return body_text(text[:end]), {name.upper(): value for name, value in fields}
