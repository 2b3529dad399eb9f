"""Takes the lines out of a PDF, without its headers and footers, and joins them into paragraphs."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple

from tls_assets import limits
from tls_assets.corpus.readers.layout import SENTENCE_END, date_line, is_credit_line
from tls_assets.errors import InputError
from tls_assets.text.decoding import library_errors

# What browsers print in the margins: the time of printing, the address and the page's number.
_PRINT_MARK = re.compile(
    r"(?:^| )(?:\d{1,4}[./-]\d\d?[./-]\d{1,4},? \d\d?:\d\d|(?:https?|file)://|(?:Page )?\d+ ?(?:/|of|von|sur|de) ?\d+$)"
)
# A drop capital "A" is a word, unless what follows is the rest of a common one, or starts as no word does.
_WORD_OF_ONE_LETTER = re.compile(
    r"A (?!(?:[nst]|ll|ny)\b|bout|cross|gain|long|mid|mong|nother|round|merica|ustr|ir|ut|[bcdfglmnprt][bcdfgmnpt])"
)
_LABELLED = re.compile(r"(?:First |Last )?(?:[Pp]ublished|[Uu]pdated|Posted|PUBLISHED|UPDATED|Date:|By )")
_PICTURE_OR_FONT = re.compile(rb"/Subtype\s*/(?:Image|Type1C|CIDFontType0C|OpenType)|/Length1|/EmbeddedFile")
_MARGIN = 0.08
"""The share of a page's height, at its top and at its bottom, in which headers and footers stand."""
_CAPITALS = 20


class Line(NamedTuple):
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


def read_lines(data: bytes, path: Path) -> tuple[list[Line], dict[str, str], str | None]:
    """Reads the lines of all pages, the metadata, and any address that a browser printed in the margin."""
    import pypdfium2

    _check_streams(data, path)
    lines: list[Line] = []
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
    printed = (re.search(r"https?://[^\s…]+(?!\S)(?<!\.\.\.)", line.text) for line in lines if line in furniture)
    return content, about, next((found[0] for found in printed if found), None)


def _check_streams(data: bytes, path: Path) -> None:
    """Refuses a PDF with a page that unpacks past the limit. PDFium would take a hundred times that in memory."""
    for start, end in pairwise([*(found.end() for found in re.finditer(rb"(?<!end)stream\r?\n", data)), len(data)]):
        if not _PICTURE_OR_FONT.search(data[max(0, start - 500) : start].rpartition(b" obj")[2]):
            with suppress(zlib.error):
                size = len(zlib.decompressobj().decompress(data[start:end], limits.PDF_PAGE_BYTES + 1))
                limits.check_size(size, path, unpacked=True, limit=limits.PDF_PAGE_BYTES)


def _lines(text: Any, page: int, bottom: float, top: float) -> Iterator[Line]:
    """Gives a page's lines in the order in which they were drawn."""
    from pypdfium2.raw import FPDFText_GetUnicode

    characters = "".join(chr(FPDFText_GetUnicode(text, n)) for n in range(text.count_chars()))
    # PDFium gives a hyphen that ends a line as \x02, and no line break after it.
    for found in re.finditer(r"[^\s\x02][^\r\n\x02]*\x02?", characters):
        line = found[0].rstrip()
        left = text.get_charbox(found.start(), loose=True)[0]
        # The size is that of the last letters, since the first may be a drop capital. A ligature's box is too small.
        last = range(found.start() + (len(line) > 1), found.start() + len(line))[-4:]
        boxes = [text.get_charbox(n, loose=True) for n in last]
        (_, low, _, high), right = max(boxes, key=lambda box: box[3] - box[1]), boxes[-1][2]
        in_margin = min(top - high, low - bottom) < _MARGIN * (top - bottom)
        yield Line(" ".join(line.split()), page, min(left, right), max(left, right), low, high - low, in_margin)


def _with_drop_capitals(lines: list[Line]) -> list[Line]:
    """Puts a paragraph's large first letter, which is drawn by itself, back at the start of its first line."""
    for capital in [line for line in lines if len(line.text) < 3 and line.text[-1].isupper()][:_CAPITALS]:
        beside = (line for line in lines if line.size < 0.7 * capital.size and -5 < line.left - capital.right < 25)
        level = [line for line in beside if -line.size < line.bottom - capital.bottom < capital.size - line.size / 2]
        if first := max(level, key=lambda line: line.bottom, default=None):
            space = " " if _WORD_OF_ONE_LETTER.match(f"{capital.text[-1]} {first.text}") else ""
            whole = first._replace(text=capital.text + space + first.text, left=capital.left)
            lines = [whole if line is first else line for line in lines if line is not capital]
    return lines


def _headers_and_footers(lines: list[Line]) -> set[Line]:
    """Finds the lines in a margin that a browser printed or that pages repeat, and all that stands beside them."""

    def pattern(line: Line) -> tuple[str, int]:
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


def joined_lines(lines: list[Line]) -> Iterator[Line]:
    """Joins lines of one size, without a gap, as long as each is too full to have taken the next one's first word."""

    def column(line: Line) -> tuple[int, int, int]:
        return line.page, round(line.left / 50), round(line.size)

    widths = {column(line): line.width for line in sorted(lines, key=lambda line: line.width)}
    steps = [round((a.bottom - b.bottom) / max(a.size, 1), 1) for a, b in pairwise(lines) if b.text[0].islower()]
    usual_step = min(max(mode(steps or [1.4]), 1.1), 2)
    own: list[Line] = []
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
        text = re.sub(r"(?<=\w)([\x02–-]) (?!and |or )", r"\1", " ".join(each.text for each in own))
        yield above._replace(text=text.replace("\x02", "-"), page=own[0].page)
        own = []


def _is_dated_byline(text: str) -> bool:
    return bool(_LABELLED.match(text) or (date_line(text) and not text.endswith("."))) and is_credit_line(text)
