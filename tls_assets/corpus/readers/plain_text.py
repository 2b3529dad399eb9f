"""Reads text and Markdown. A file is one article, unless it is a table or a database's export."""

import re
from pathlib import Path

from tls_assets.corpus.readers import delimited
from tls_assets.corpus.readers.exports import split_export
from tls_assets.corpus.readers.layout import ADDRESS, credited_dates, date_line, is_credit_line, unwrapped
from tls_assets.corpus.readers.markup import markdown_text
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.corpus.tables import Columns
from tls_assets.limits import check_length

_FIELD = re.compile(r"[*_]*([A-Za-z][\w -]{1,24}?)[*_]*\s*[:=][*_]*\s*(.*)")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?)\n\1\s*\n", re.S)
# The header and footer of a page that a browser printed.
_PRINT_MARKS = re.compile(r"^\f?(?:\d\d?/\d\d?/\d{2,4}, \d\d?:\d\d(?: [AP]M)?+ +\S.{10,}|https?://\S+ +\d+/\d+)$", re.M)
_HEAD_LINES, _TITLE_LENGTH, _CREDIT_LENGTH = 8, 200, 50
_SENTENCE_ENDS = (".", '."', ".”", ",", "。")


def read(text: str, path: Path, reading: Reading) -> list[Record] | Record:
    """Gives the rows of a table, the articles of an export, or else one article."""
    # Excel saves tab-separated text as .txt.
    if delimited.has_header(text, reading):
        return delimited.read(text, path, reading)
    return split_export(text, path) or one_article(text, path, reading)


def read_markdown(text: str, path: Path, reading: Reading) -> Record:
    """Gives one article, without Markdown's marks."""
    record = one_article(text, path, reading)
    return record._replace(texts=[markdown_text(text) for text in record.texts])


def one_article(text: str, path: Path, reading: Reading) -> Record:
    """Parts an article's text from its head: fields such as `Date: ...`, a headline, the outlet and a date."""
    text, columns = _PRINT_MARKS.sub("", text).strip(), reading.columns
    check_length(text, str(path))
    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        for line in front[2].split("\n"):
            fields = _field(line, columns) | fields
        text = text[front.end() :]
    lines = text.split("\n")
    body: list[str] = []
    credits: list[str] = []
    head = [n for n, line in enumerate(lines) if line.strip()][:_HEAD_LINES]
    for n, raw in enumerate(lines):
        line = raw.strip()
        if n not in head or (credits and any(above.endswith(_SENTENCE_ENDS) for above in body[-3:])):
            body.append(raw)
        elif (field := _field(line, columns)) and not field.keys() & fields.keys():
            fields |= field
        elif "url" not in fields and ADDRESS.fullmatch(line):
            fields["url"] = line
        elif date_line(line) or (is_credit_line(line) and ("title" in fields or body)):
            # Short lines between the headline and the date name the outlet or the author.
            if all(len(above) < _CREDIT_LENGTH and not above.rstrip().endswith(_SENTENCE_ENDS) for above in body):
                body.clear()
            credits.append(line)
        elif (
            not "".join(body).strip()
            and fields.get("title", line.lstrip("# ")) == line.lstrip("# ")
            and _is_headline(line, lines[n + 1 : n + 2])
        ):
            fields["title"] = line.lstrip("# ")
        elif line.strip("=-"):
            body.append(raw)
    published, updated = credited_dates(credits)
    record = Record(str(path), fields.get("date", published), fields.get("title"), [unwrapped("\n".join(body))])
    return record._replace(url=fields.get("url"), rough_date=updated, rough_source="the last update")


def _field(line: str, columns: Columns) -> dict[str, str]:
    found = _FIELD.fullmatch(line.strip())
    name = columns.name_of(found[1]) if found else None
    return {name: found[2].strip("\"' ")} if found and name in ("date", "title", "url", "id") else {}


def _is_headline(line: str, following: list[str]) -> bool:
    """Tells a headline from the first line of a wrapped paragraph, which goes on in lower case."""
    goes_on = not following or following[0][:1].islower()
    return line.startswith("#") or (len(line) < _TITLE_LENGTH and not line.endswith(_SENTENCE_ENDS) and not goes_on)
