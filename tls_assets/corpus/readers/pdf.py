"""Reads a PDF: one article, such as a page printed from a browser, or a database's export."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from tls_assets.corpus import limits
from tls_assets.corpus.days import parse_day
from tls_assets.corpus.decoding import library_errors
from tls_assets.corpus.readers.exports import split_export
from tls_assets.corpus.readers.layout import (
    OTHER_STORIES,
    SENTENCE_END,
    credited_dates,
    is_credit_line,
    opening_lines,
    unwrapped,
)
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.errors import InputError

# What browsers print in the margins: the time of printing, the address and the page's number.
_PRINT_MARK = re.compile(
    r"(?:^| )(?:\d{1,4}[./-]\d\d?[./-]\d{1,4},? \d\d?:\d\d|(?:https?|file)://|(?:Page )?\d+ ?(?:/|of|von|sur|de) ?\d+$)"
)
_MARGIN = 0.08
"""The share of a page's height, at its top and at its bottom, in which headers and footers stand."""
_LONG_PARAGRAPH = 200


class _Line(NamedTuple):
    """A line of text and where it stands, in points from the page's lower left corner."""

    text: str
    page: int
    left: float
    right: float
    bottom: float
    size: float
    in_margin: bool


class _Paragraph(NamedTuple):
    """Lines that run on, with the size of their type and the page on which they start."""

    text: str
    size: float
    page: int


def read(data: bytes, path: Path, reading: Reading) -> list[Record] | Record:
    """Gives the article, or an export's articles, without the pages' headers and footers."""
    import pypdfium2

    lines: list[_Line] = []
    with library_errors(path, "a PDF"), pypdfium2.PdfDocument(data) as document:
        limits.check_count(len(document), limits.PDF_PAGES, "pages", path)
        about, characters = document.get_metadata_dict(), 0
        for number, page in enumerate(document):
            text = page.get_textpage()
            limits.check_size(characters := characters + text.count_chars(), path, limit=limits.MARKUP_BYTES)
            lines += _lines(text, number, *page.get_bbox()[1::2])
            page.close()
    furniture = _headers_and_footers(lines)
    if not (blocks := list(_paragraphs([line for line in lines if line not in furniture]))):
        raise InputError(f"{path}: has no text, only pictures of it. Run a scan through OCR first")
    if exported := split_export("\n\n".join(block.text for block in blocks), path):
        return exported
    printed = (re.search(r"https?://[^\s…]+(?!\S)(?<!\.\.\.)", line.text) for line in lines if line in furniture)
    return _article(blocks, about, path)._replace(url=next((found[0] for found in printed if found), None))


def _lines(text: Any, page: int, bottom: float, top: float) -> Iterator[_Line]:
    """Gives a page's lines in the order in which they were drawn, which keeps each column together."""
    from pypdfium2.raw import FPDFText_GetUnicode

    characters = "".join(chr(FPDFText_GetUnicode(text, n)) for n in range(text.count_chars()))
    # PDFium gives a hyphen that ends a line as \2, and no line break after it.
    for found in re.finditer(r"[^\s\2][^\r\n\2]*\2?", characters):
        line = found[0].rstrip()
        left = text.get_charbox(found.start(), loose=True)[0]
        # The size is the last letter's, since the first may be a drop capital.
        _, low, right, high = text.get_charbox(found.start() + len(line) - 1, loose=True)
        in_margin = min(top - high, low - bottom) < _MARGIN * (top - bottom)
        yield _Line(" ".join(line.split()), page, min(left, right), max(left, right), low, high - low, in_margin)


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
            (_PRINT_MARK.search(line.text) and not re.match(r"(?i)published|posted|updated|date", line.text))
            or (repeats[pattern(line)] > 1 and line.text != "End of Document")
            or (first_page[line.text] < line.page and len(line.text) > 30)
        )
    }
    return {line for line in lines if (line.page, round(line.bottom / 4)) in rows}


def _paragraphs(lines: list[_Line]) -> Iterator[_Paragraph]:
    """Joins lines of one size, without a gap, as long as each is too full to have taken the next one's first word."""
    widths: dict[tuple[int, int, int], float] = {}
    for line in lines:
        widths[_column(line)] = max(widths.get(_column(line), 0), line.right - line.left)
    steps = Counter(round((a.bottom - b.bottom) / max(a.size, 1), 1) for a, b in pairwise(lines) if a.bottom > b.bottom)
    usual_step = min(max(steps, key=steps.__getitem__, default=1), 2)
    own = lines[:1]
    for above, line in pairwise(lines):
        width = max(each.right - each.left for each in own[-3:]) if len(own) > 1 else widths[_column(above)]
        word = (line.right - line.left) * (len(line.text.partition(" ")[0]) + 1) / len(line.text)
        is_full = above.right - above.left + word > 0.9 * width
        is_near = line.page > above.page or above.bottom - line.bottom < 1.25 * max(usual_step, 1.1) * above.size
        is_alike = abs(line.size - above.size) < 0.1 * above.size
        if not (is_alike and is_near and (is_full or line.text[0].islower())):
            yield _joined(own)
            own = []
        own.append(line)
    if own:
        yield _joined(own)


def _column(line: _Line) -> tuple[int, int, int]:
    return line.page, round(line.left / 50), round(line.size)


def _joined(lines: list[_Line]) -> _Paragraph:
    text = re.sub(r"(?<=\w)[\2-] ", "-", " ".join(line.text for line in lines)).replace("\2", "-")
    return _Paragraph(text, lines[0].size, lines[0].page)


def _article(blocks: list[_Paragraph], about: dict[str, str], path: Path) -> Record:
    """Takes the headline, the dates near it, and the sentences below it that are not in small print."""
    sizes = Counter[int]()
    for block in blocks:
        sizes[round(block.size)] += len(block.text) if SENTENCE_END.search(block.text) else 1
    ((body_size, _),) = sizes.most_common(1)
    at, texts = _headline(blocks, about["Title"], body_size), [block.text for block in blocks]
    below = [each.text for each in blocks[at + 1 :] if each.size >= 0.9 * body_size and not is_credit_line(each.text)]
    body, elsewhere = [], False
    for text in unwrapped("\n\n".join(below)).split("\n\n"):
        elsewhere = bool(OTHER_STORIES.fullmatch(text)) or (elsewhere and len(text) < _LONG_PARAGRAPH)
        if not elsewhere and (SENTENCE_END.search(text) or len(text) > _LONG_PARAGRAPH):
            body.append(text)
    # Some sites give the day of publication at the article's foot.
    labelled = (text for text in texts if re.match(r"(?i)(?:first )?(?:published|posted|date:)", text))
    published, updated = credited_dates([*opening_lines(texts[at + 1 :]), *labelled])
    record = Record(str(path), published, texts[at] if at >= 0 else None, ["\n\n".join(body)])
    above, _ = credited_dates(reversed(texts[: max(at, 0)]))
    # A site's top bar shows the day on which the page was printed.
    with suppress(InputError):
        if above and not updated and f"{parse_day(above, ''):%Y%m%d}" not in about["CreationDate"]:
            return record._replace(rough_date=above, rough_source="a date above the headline")
    return record._replace(rough_date=updated, rough_source="the last update")


def _headline(blocks: list[_Paragraph], window_title: str, body_size: int) -> int:
    """Finds the headline's place on the first page, or -1: it is part of the window's title, or in the largest type."""
    lines = {
        n: block
        for n, block in enumerate(blocks)
        if block.page == blocks[0].page and len(block.text) < _LONG_PARAGRAPH and not is_credit_line(block.text)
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
