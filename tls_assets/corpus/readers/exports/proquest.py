"""Exports of ProQuest: articles parted by a rule, each a headline and fields such as `Full text: ...`."""

import re

from tls_assets.corpus.days import ANY_LANGUAGE, DATE_SPELLING
from tls_assets.corpus.readers.layout import ADDRESS, body_text, paragraphs
from tls_assets.corpus.readers.records import Record

_BETWEEN = re.compile(r"^[ \t]*(?:_{20,}|Document \d+ of \d+)[ \t]*$", re.M)
# By name, because a paragraph may well start with "Smith: ".
_FIELD = re.compile(
    r"^(Full text|Abstract(?: \(summary\))?|Authors?|Links|Title|Subjects?|Business indexing term|Location|People"
    r"|Company / organization|Classification|Identifier / keyword|Publication (?:info|title|date|year|subject)"
    r"|Publisher|(?:Place|Country|Language) of publication|Pages|First page|Section|Volume|Issue|ISSN|Source type"
    r"|Document (?:type|URL|feature)|ProQuest document ID|Copyright|Last updated|Database|Credit|Illustration|URL): ?",
    re.M | re.I,
)
_DATE = re.compile(f"{DATE_SPELLING}|{ANY_LANGUAGE}", re.I)


def articles(text: str) -> list[Record]:
    if not re.search(r"(?mi)^(?:Publication info|ProQuest document ID):", text) and not (
        _BETWEEN.search(text) and re.search(r"(?mi)^Publication date:", text)
    ):
        return []
    found = (_article("\n\n".join(paragraphs(part))) for part in _BETWEEN.split(text))
    return [record for record in found if record]


def _article(text: str) -> Record | None:
    """None for the cover page, the contents and the closing notice."""
    above, *pieces = _FIELD.split(text)
    fields: dict[str, str] = {}
    for name, value in zip(pieces[::2], pieces[1::2], strict=True):
        fields.setdefault(name.lower().removesuffix(" (summary)"), value.strip())
    if not fields.keys() & {"full text", "publication info", "publication date"}:
        return None
    written = [found[0] for name in ("date", "info") if (found := _DATE.search(fields.get(f"publication {name}", "")))]
    link = ADDRESS.search(f"{fields.get('document url', '')}\n{fields.get('publication info', '')}")
    texts = (fields.get(name, "").replace("Enlarge this image.", "") for name in ("full text", "abstract"))
    return Record(
        "",
        date=next(iter(written), fields.get("publication date")),
        title=fields.get("title", above).strip().partition("\n\n")[0],
        texts=[body_text([text]) for text in texts],
        url=link[0] if link else None,
    )
