"""Reads text and Markdown. A file is one article, unless it is a table or a database's export."""

import re

from tls_assets.corpus.days import written_dates
from tls_assets.corpus.readers.exports import split_export
from tls_assets.corpus.readers.layout import ADDRESS, BYLINE, credited_dates, date_line, is_credit_line, unwrapped
from tls_assets.corpus.readers.records import File, Found, Record
from tls_assets.corpus.readers.rows import read_table
from tls_assets.corpus.tables import top_rows
from tls_assets.limits import check_length
from tls_assets.text.markup import markdown_text

_FIELD = re.compile(r"[*_]*([A-Za-z][\w -]{1,24}?)[*_]*\s*[:=][*_]*\s*(.*)")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?)\n\1\s*\n", re.S)
# The header and footer of a page that a browser printed.
_PRINT_MARKS = re.compile(
    r"^\f?(?:\d\d?[./]\d\d?[./]\d{2,4}, \d\d?:\d\d(?: [AP]M)?+ +\S.{10,}|https?://\S+\s+\d+/\d+)$", re.M
)
_DATELINE = re.compile(r"^[A-Z]{2}[^\n]{0,70}?\d{4}(?= ?(?:\(|/\w|[–—]|- ))")
_SENTENCE_ENDS = (".", '."', ".”", ",", "。")
_HEAD_LINES, _TITLE_LENGTH, _CREDIT_LENGTH = 25, 200, 50


def read(file: File) -> Found:
    """Gives the rows of a table, the articles of an export, or else one article."""
    text = file.text()
    # Excel saves tab-separated text as .txt. Sniffing is slow, and no header ends like a sentence.
    top = ("" if line.rstrip().endswith((".", ".”", '."')) else line for line in text[:200_000].split("\n")[:40])
    named = (file.reading.columns.find(cells).keys() for _, _, cells in top_rows(top))
    if any("date" in found and found & {"text", "summary", "title"} for found in named):
        return read_table(file)
    return split_export(text, file.path) or one_article(text, file)


def read_markdown(file: File) -> Record:
    """Gives one article, without Markdown's marks."""
    record = one_article(file.text(), file)
    return record._replace(texts=[markdown_text(text) for text in record.texts])


def one_article(text: str, file: File) -> Record:
    """Parts an article's text from its head: fields such as `Date: ...`, a headline, the outlet and a date."""
    text, columns = _PRINT_MARKS.sub("", text).strip(), file.reading.columns
    check_length(text, str(file.path))
    front = _FRONT_MATTER.match(text)
    found = map(_FIELD.fullmatch, front[2].split("\n") if front else [])
    fields = {field[1]: field[2] for field in found if field}
    lines = text[front.end() if front else 0 :].split("\n")
    body: list[str] = []
    credits: list[str] = []
    head = _head(lines)
    for n, raw in enumerate(lines):
        line, has_sentence = raw.strip(), n in head and any(above.rstrip().endswith(_SENTENCE_ENDS) for above in body)
        if n not in head or (credits and has_sentence):
            body.append(raw)
        elif (field := _FIELD.fullmatch(line)) and columns.name_of(field[1]) in ("date", "title", "url", "id"):
            fields.setdefault(field[1], field[2])
        elif ADDRESS.fullmatch(line):
            fields.setdefault("link", line)
        elif date_line(line) or (is_credit_line(line) and (fields or body)):
            credits.append(line)
            # Above the date, short lines name the outlet or the author. Many of them are a site's menu.
            above = [each.strip() for each in body if each.strip()]
            if len(above) > 3 and not has_sentence:
                fields["heading"], above = max(above[-3:], key=len), []
            if not has_sentence and all(len(each) < _CREDIT_LENGTH for each in above):
                body.clear()
        elif not "".join(body).strip() and "heading" not in fields and _is_headline(line, lines[n + 1 : n + 2]):
            fields["heading"] = line.lstrip("# ")
        elif line.strip("=-") and not (BYLINE.match(line) and len(line) < _CREDIT_LENGTH and line[-1] != "."):
            body.append(raw)
    named = {name: fields[keys[0]].strip("\"' ") for name, keys in columns.keys(fields).items() if keys}
    text, (published, updated) = unwrapped("\n".join(body)), credited_dates(credits)
    dateline = (day[0] for line in _DATELINE.findall(text[:80]) for day in written_dates(line))
    date = named.get("date") or published or next(dateline, None)
    record = Record(str(file.path), date, named.get("title", fields.get("heading")), [text], named.get("url"))
    return record._replace(rough_date=updated, rough_source="the last update")


def _head(lines: list[str]) -> list[int]:
    """Gives the numbers of the filled lines that may belong to an article's head: those before its third sentence."""
    filled = [n for n, line in enumerate(lines) if line.strip()][:_HEAD_LINES]
    ends = [at for at, n in enumerate(filled) if lines[n].rstrip().endswith(_SENTENCE_ENDS)]
    return filled[: min([*ends[2:], _HEAD_LINES])]


def _is_headline(line: str, following: list[str]) -> bool:
    """Tells a headline from the first line of a wrapped paragraph, which goes on in lower case."""
    goes_on = not following or following[0][:1].islower()
    return line.startswith("#") or (len(line) < _TITLE_LENGTH and not line.endswith(_SENTENCE_ENDS) and not goes_on)
