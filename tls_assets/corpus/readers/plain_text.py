"""Text and Markdown: one article, unless the text is a table or a database's export."""

import re
from pathlib import Path

from tls_assets.corpus.days import DATE_SPELLING
from tls_assets.corpus.decoding import decoded
from tls_assets.corpus.limits import check_length
from tls_assets.corpus.readers import delimited
from tls_assets.corpus.readers.exports import split_export
from tls_assets.corpus.readers.layout import date_line, unwrapped
from tls_assets.corpus.readers.markup import markdown_text
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.corpus.tables import Columns

_FIELD = re.compile(r"[*_]*([A-Za-z][\w -]{1,24}?)[*_]*\s*[:=][*_]*\s*(.*)")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?)\n\1\s*\n", re.S)
_DATE_IN_PATH = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)")
_DATE_IN_NAME = re.compile(rf"(?<![a-z\d])(?:{DATE_SPELLING})(?!\d)", re.I)
_HEAD_LINES, _TITLE_LENGTH, _CREDIT_LENGTH = 6, 200, 50
_SENTENCE_ENDS = (".", '."', ".”", ",", "。")


def read(data: bytes, path: Path, reading: Reading) -> list[Record] | Record:
    text = decoded(data, path, reading.encoding)
    # Excel saves tab-separated text as .txt.
    if delimited.has_header(text, reading):
        return delimited.records(text, path, reading)
    return split_export(text, path) or one_article(text, path, reading)


def read_markdown(data: bytes, path: Path, reading: Reading) -> Record:
    record = one_article(decoded(data, path, reading.encoding), path, reading)
    return record._replace(texts=[markdown_text(text) for text in record.texts])


def one_article(text: str, path: Path, reading: Reading) -> Record:
    """Its opening lines may be fields such as `Date: ...`, a headline, the outlet's name and a bare date."""
    text, columns = text.strip(), reading.columns
    check_length(text, str(path))
    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        for line in front[2].split("\n"):
            fields = _field(line, columns) | fields
        text = text[front.end() :]
    lines = text.split("\n")
    body: list[str] = []
    head = [n for n, line in enumerate(lines) if line.strip()][:_HEAD_LINES]
    for n, raw in enumerate(lines):
        line = raw.strip()
        if n not in head:
            body.append(raw)
        elif (field := _field(line, columns)) and not field.keys() & fields.keys():
            fields |= field
        elif written := date_line(line):
            # Short lines between the headline and the date name the outlet or the author.
            if all(len(above) < _CREDIT_LENGTH and not above.rstrip().endswith(_SENTENCE_ENDS) for above in body):
                body.clear()
            fields.setdefault("date", written)
        elif (
            not "".join(body).strip()
            and fields.get("title", line.lstrip("# ")) == line.lstrip("# ")
            and _is_headline(line, lines[n + 1 : n + 2])
        ):
            fields["title"] = line.lstrip("# ")
        elif line.strip("=-"):
            body.append(raw)
    return Record(str(path), fields.get("date"), fields.get("title"), [unwrapped("\n".join(body))], fields.get("url"))


def _field(line: str, columns: Columns) -> dict[str, str]:
    found = _FIELD.fullmatch(line.strip())
    name = columns.name_of(found[1]) if found else None
    return {name: found[2].strip("\"' ")} if found and name in ("date", "title", "url", "id") else {}


def _is_headline(line: str, following: list[str]) -> bool:
    """Not the first line of a wrapped paragraph, which goes on in lower case."""
    goes_on = not following or following[0][:1].islower()
    return line.startswith("#") or (len(line) < _TITLE_LENGTH and not line.endswith(_SENTENCE_ENDS) and not goes_on)


def date_in_path(relative: str) -> str | None:
    """The last, since a file's own name says more than its folder's."""
    if found := _DATE_IN_PATH.findall(relative):
        year, _, month, day = found[-1]
        return f"{year}-{month}-{day}"
    return next(reversed(_DATE_IN_NAME.findall(relative.replace("_", " "))), None)
