"""Reads a PDF: one article, such as a page printed from a browser, or a database's export."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import median, mode
from typing import Any, NamedTuple

from tls_assets.corpus import limits
from tls_assets.corpus.days import parse_day
from tls_assets.corpus.decoding import library_errors
from tls_assets.corpus.readers.exports import split_export
from tls_assets.corpus.readers.layout import (
    OTHER_STORIES,
    SENTENCE_END,
    credited_dates,
    date_line,
    dates_below_headline,
    is_credit_line,
    unwrapped,
)
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.errors import InputError

# What browsers print in the margins: the time of printing, the address and the page's number.
_PRINT_MARK = re.compile(
    r"(?:^| )(?:\d{1,4}[./-]\d\d?[./-]\d{1,4},? \d\d?:\d\d|(?:https?|file)://|(?:Page )?\d+ ?(?:/|of|von|sur|de) ?\d+$)"
)
# "A" is a word too, unless what follows it starts as no word does ("fter", "uthorities") or makes a short one ("n").
_WORD_OF_ONE_LETTER = re.compile(
    r"A (?!.\b|ny\b|ll\b|(?:bout|cross|gain|head|long|mid|mong|nother|round|ustr|merica|sia|ir)|[^aeiouA-Z\d\W]"
    r"(?<!s)[^aeiouyhlrw\W]|s[b-gjrs]|[lmnr][hlrw]|u[dgt])"
)
_LABELLED = re.compile(r"(?:First |Last )?(?:[Pp]ublished|[Uu]pdated|Posted|PUBLISHED|UPDATED|Date:|By )")
_PICTURE_OR_FONT = re.compile(rb"/Subtype\s*/(?:Image|Type1C|CIDFontType0C|OpenType)|/Length1|/EmbeddedFile")
_MARGIN = 0.08
"""The share of a page's height, at its top and at its bottom, in which headers and footers stand."""
_LONG_PARAGRAPH, _CAPITALS = 200, 20


class _Line(NamedTuple):
    """A line of text and where it stands, in points from the page's lower left corner."""

    text: str
    page: int
    left: float
    right: float
    bottom: float
    size: float
    in_margin: bool

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def depth(self) -> tuple[int, float]:
        """How far down the document it stands."""
        return self.page, -self.bottom


def read(data: bytes, path: Path, reading: Reading) -> list[Record] | Record:
    """Gives the article, or an export's articles, without the pages' headers and footers."""
    import pypdfium2

    _check_streams(data, path)
    lines: list[_Line] = []
    with library_errors(path, "a PDF"), pypdfium2.PdfDocument(data) as document:
        limits.check_count(len(document), limits.PDF_PAGES, "pages", path)
        about, characters = document.get_metadata_dict(), 0
        for number, page in enumerate(document):
            text = page.get_textpage()
            limits.check_size(characters := characters + text.count_chars(), path, limit=limits.MARKUP_BYTES)
            lines += _with_drop_capitals(list(_lines(text, number, *page.get_bbox()[1::2])))
            page.close()
    furniture = _headers_and_footers(lines)
    if not (content := [line for line in lines if line not in furniture]):
        raise InputError(f"{path}: has no text, only pictures of it. Run a scan through OCR first")
    if exported := split_export("\n\n".join(block.text for block in _paragraphs(content)), path):
        return exported
    printed = (re.search(r"https?://[^\s…]+(?!\S)(?<!\.\.\.)", line.text) for line in lines if line in furniture)
    return _article(content, about, path)._replace(url=next((found[0] for found in printed if found), None))


def _check_streams(data: bytes, path: Path) -> None:
    """Refuses a PDF with a page that unpacks past the limit. PDFium would take a hundred times that in memory."""
    for start, end in pairwise([*(found.end() for found in re.finditer(rb"(?<!end)stream\r?\n", data)), len(data)]):
        if not _PICTURE_OR_FONT.search(data[max(0, start - 500) : start].rpartition(b" obj")[2]):
            with suppress(zlib.error):
                size = len(zlib.decompressobj().decompress(data[start:end], limits.PDF_PAGE_BYTES + 1))
                limits.check_size(size, path, unpacked=True, limit=limits.PDF_PAGE_BYTES)


def _lines(text: Any, page: int, bottom: float, top: float) -> Iterator[_Line]:
    """Gives a page's lines in the order in which they were drawn, which keeps each column together."""
    from pypdfium2.raw import FPDFText_GetUnicode

    characters = "".join(chr(FPDFText_GetUnicode(text, n)) for n in range(text.count_chars()))
    # PDFium gives a hyphen that ends a line as \x02, and no line break after it.
    for found in re.finditer(r"[^\s\x02][^\r\n\x02]*\x02?", characters):
        line = found[0].rstrip()
        left = text.get_charbox(found.start(), loose=True)[0]
        # The size is the last letter's, since the first may be a drop capital.
        _, low, right, high = text.get_charbox(found.start() + len(line) - 1, loose=True)
        in_margin = min(top - high, low - bottom) < _MARGIN * (top - bottom)
        yield _Line(" ".join(line.split()), page, min(left, right), max(left, right), low, high - low, in_margin)


def _with_drop_capitals(lines: list[_Line]) -> list[_Line]:
    """Puts a paragraph's large first letter, which is drawn by itself, back at the start of its first line."""
    for capital in [line for line in lines if len(line.text) < 3 and line.text[-1].isupper()][:_CAPITALS]:
        beside = (line for line in lines if line.size < 0.7 * capital.size and -5 < line.left - capital.right < 25)
        level = [line for line in beside if -line.size < line.bottom - capital.bottom < capital.size - line.size / 2]
        if first := max(level, key=lambda line: line.bottom, default=None):
            space = " " if _WORD_OF_ONE_LETTER.match(f"{capital.text[-1]} {first.text}") else ""
            whole = first._replace(text=capital.text + space + first.text, left=capital.left)
            lines = [whole if line is first else line for line in lines if line is not capital]
    return lines


def _headers_and_footers(lines: list[_Line]) -> set[_Line]:
    """Finds the lines in a margin that a browser printed or that pages repeat, and all that stands beside them."""

    def pattern(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.bottom)

    repeats = Counter(pattern(line) for line in lines if line.in_margin)
    first_page = {line.text: line.page for line in reversed(lines)}
    rows = {
        (line.page, round(line.bottom / 4))
        for line in lines
        if line.in_margin
        and (
            (_PRINT_MARK.search(line.text) and not _LABELLED.match(line.text))
            or (repeats[pattern(line)] > 1 and line.text != "End of Document")
            or (first_page[line.text] < line.page and len(line.text) > 30)
        )
    }
    return {line for line in lines if (line.page, round(line.bottom / 4)) in rows}


def _paragraphs(lines: list[_Line]) -> Iterator[_Line]:
    """Joins lines of one size, without a gap, as long as each is too full to have taken the next one's first word."""

    def column(line: _Line) -> tuple[int, int, int]:
        return line.page, round(line.left / 50), round(line.size)

    widths = {column(line): line.width for line in sorted(lines, key=lambda line: line.width)}
    steps = [round((a.bottom - b.bottom) / max(a.size, 1), 1) for a, b in pairwise(lines) if b.text[0].islower()]
    usual_step = min(max(mode(steps or [1.4]), 1.1), 2)
    own: list[_Line] = []
    for above, line in zip(lines, [*lines[1:], None], strict=False):
        own.append(above)
        if line and abs(line.size - above.size) < 0.1 * above.size:
            width = max(each.width for each in own[-3:]) if len(own) > 1 else widths[column(above)]
            word = line.width * (len(line.text.partition(" ")[0]) + 1) / len(line.text)
            is_near = line.page > above.page or above.bottom - line.bottom < 1.25 * usual_step * above.size
            # Lines beside a picture are narrower than their column.
            is_cut = (
                len(above.text) > 30
                and not SENTENCE_END.search(above.text)
                and (line.width > 0.8 * above.width or SENTENCE_END.search(line.text))
            )
            is_full = above.width + word > 0.9 * width or line.text[0].islower() or is_cut
            if is_near and is_full and not _is_dated_byline(above.text) and not _is_dated_byline(line.text):
                continue
        text = re.sub(r"(?<=\w)[\x02-] (?!and |or )", "-", " ".join(each.text for each in own))
        yield above._replace(text=text.replace("\x02", "-"), page=own[0].page)
        own = []


def _is_dated_byline(text: str) -> bool:
    return bool(_LABELLED.match(text) or (date_line(text) and not text.endswith("."))) and is_credit_line(text)


def _article(lines: list[_Line], about: dict[str, str], path: Path) -> Record:
    """Takes the headline, the dates near it, and the sentences of the main text."""
    body_size = mode(round(line.size) for line in lines for _ in line.text[::20])
    # A browser draws some parts of a page later than others, so only their places tell their order.
    blocks = sorted(_paragraphs(lines), key=lambda block: block.depth)
    at, texts = _headline(blocks, about["Title"], body_size), [block.text for block in blocks]
    below = [line for line in lines if line.size >= 0.9 * body_size and (at < 0 or line.depth > blocks[at].depth)]
    body, elsewhere = [], False
    for text in (block.text for block in _paragraphs(_main_columns(below))):
        elsewhere = bool(OTHER_STORIES.fullmatch(text)) or (elsewhere and len(text) < _LONG_PARAGRAPH)
        if not elsewhere and not is_credit_line(text) and (SENTENCE_END.search(text) or len(text) > _LONG_PARAGRAPH):
            body.append(text)
    main = {line.depth for line in _main_columns(below)}
    near = [block.text for block in blocks[at + 1 :] if block.depth in main or block.size < 0.9 * body_size]
    published, updated = dates_below_headline(near)
    record = Record(str(path), published, texts[at] if at >= 0 else None, [unwrapped("\n\n".join(body))])
    above, _ = credited_dates(reversed(texts[: max(at, 0)]))
    # A site's top bar shows the day on which the page was printed.
    with suppress(InputError):
        if above and not updated and f"{parse_day(above, ''):%Y%m%d}" not in about["CreationDate"]:
            return record._replace(rough_date=above, rough_source="a date above the headline")
    return record._replace(rough_date=updated, rough_source="the last update")


def _main_columns(lines: list[_Line]) -> list[_Line]:
    """Puts lines in the order of reading, column by column, and leaves out those of a narrower sidebar."""
    width = max(1, median([line.width for line in lines for _ in line.text[::10]] or [1]))
    spans = {(line.left // 10 * 10, line.right // 10 * 10) for line in lines if line.width > 0.75 * width}
    main = [line for line in lines if any(left <= line.left + line.width / 2 < right for left, right in spans)]
    margin = min((line.left for line in main), default=0)
    return sorted(main, key=lambda line: (line.page, (line.left - margin + 5) // width, line.depth))


def _headline(blocks: list[_Line], window_title: str, body_size: int) -> int:
    """Finds the headline's place on the first page, or -1: it is part of the window's title, or in the largest type."""
    lines = {
        n: block
        for n, block in enumerate(blocks)
        if block.page == blocks[0].page and 3 < len(block.text) < _LONG_PARAGRAPH and not is_credit_line(block.text)
    }
    large = [n for n in lines if lines[n].size > 1.1 * body_size]
    # The window's title often names the site too, and that name stands above the headline.
    named = [n for n in large if lines[n].text.casefold() in window_title.casefold()]
    if len(named) > 1 or (named and window_title.startswith(lines[named[0]].text)):
        return max(named, key=lambda n: (window_title.startswith(lines[n].text) and len(lines[n].text) > 30, n))
    if large:
        # A site's name may be larger still, but it is short.
        return max(large, key=lambda n: (lines[n].text.count(" ") > 2 and lines[n].text[-1] != ".", lines[n].size // 1))
    return 0 if 0 in lines and not lines[0].text.endswith(".") else -1
