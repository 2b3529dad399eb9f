"""Reads exports of ProQuest, where each article is a headline and fields such as `Full text: ...`."""

import re

from tls_assets.corpus.columns import plain
from tls_assets.corpus.days import written_dates
from tls_assets.corpus.readers.layout import ADDRESS, body_text, paragraphs
from tls_assets.corpus.readers.records import Record

_BETWEEN = re.compile(r"^[ \t]*(?:_[_ ]{19,}+|Document \d+ of \d+|Database: .*)[ \t]*$", re.M)
# By name, because a paragraph may well start with "Smith: ".
_NAMES = (
    "Full text, Abstract, Abstract (summary), Author, Authors, Links, Title, Subject, Subjects, Location, People, "
    "Business indexing term, Company / organization, Classification, Identifier / keyword, Publication info, "
    "Publication title, Publication date, Publication year, Publication subject, Publisher, Place of publication, "
    "Country of publication, Language of publication, Pages, First page, Section, Volume, Issue, ISSN, Source type, "
    "Document type, Document URL, Document feature, ProQuest document ID, Copyright, Last updated, Credit, "
    "Illustration, Caption, Caption(s), URL"
)
# Some exports have stray spaces inside their words: in names, dates and addresses alike.
_SPACED_NAMES = "|".join(" ?".join(map(re.escape, name.replace(" ", ""))) for name in _NAMES.split(", "))
_FIELD = re.compile(rf"^((?i:{_SPACED_NAMES})(?= ?:)|(?:FULL TEXT|ABSTRACT|DETAILS|Illustration)$) ?:? ?", re.M)


def articles(text: str) -> list[Record]:
    """Gives a record for each article, and none if the text is no export of ProQuest."""
    names = set(map(plain, _FIELD.findall(text)))
    if not (
        names & {"publicationinfo", "proquestdocumentid"} or ("publicationdate" in names and _BETWEEN.search(text))
    ):
        return []
    found = (_article("\n\n".join(paragraphs(part))) for part in _BETWEEN.split(text))
    return [record for record in found if record]


def _article(text: str) -> Record | None:
    """Reads one article. Gives None for the cover page, the contents and the closing notice."""
    above, *pieces = _FIELD.split(text)
    fields: dict[str, str] = {}
    for name, value in zip(pieces[::2], pieces[1::2], strict=True):
        fields.setdefault(plain(name).removesuffix("summary"), value.strip())
    if not fields.keys() & {"fulltext", "publicationinfo", "publicationdate"}:
        return None
    day, info = fields.get("publicationdate", ""), fields.get("publicationinfo", "")
    dates = (found[0] for line in (day.replace(" ", ""), day, info) for found in written_dates(line[:500]))
    address = "".join(fields.get("documenturl", "").partition("\n\n")[0].split())
    link = ADDRESS.search(f"{address}\n{info}\n{above}")
    texts = [body_text(fields.get(name, "")) for name in ("fulltext", "abstract")]
    # In a PDF, the last article's links stand above the headline.
    title = fields.get("title", re.sub(r"(?s)^LINKS\s+.*?\n\n", "", above).strip()).partition("\n\n")[0]
    # The headline stands twice, and the copy with fewer spaces has no stray one.
    twins = [line for line in above.split("\n") if line.replace(" ", "") == title.replace(" ", "")]
    return Record("", next(dates, day), min([title, *twins], key=len), texts, link[0] if link else None)
