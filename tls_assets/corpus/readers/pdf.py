"""Reads a PDF: one article, such as a page printed from a browser, or a database's export."""

import re
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import median, mode

from tls_assets.corpus.days import parse_day
from tls_assets.corpus.readers.exports import split_export
from tls_assets.corpus.readers.layout import (
    OTHER_STORIES,
    SENTENCE_END,
    credited_dates,
    dates_below_headline,
    is_credit_line,
    labelled_date,
    unwrapped,
)
from tls_assets.corpus.readers.pdf_lines import Line, joined_lines, read_lines
from tls_assets.corpus.readers.records import File, Found, Record
from tls_assets.errors import InputError
from tls_assets.text.sentences import CREDIT_LABEL

_SITE_NOTICE = re.compile(r"©|Copyright \d{4}|(?i:all rights reserved)|^(?:Subscribe|Sign up) ")
_CAPTION = re.compile(rf"\b{CREDIT_LABEL} [^.]{{3,40}}\.?$")
_LONG_PARAGRAPH = 200


def read(file: File) -> Found:
    """Gives the articles of an export, or else one article."""
    lines, about, url = read_lines(file.data, file.path)
    exported = split_export("\n\n".join(block.text for block in joined_lines(lines)), file.path)
    return exported or _article(lines, about, file.path)._replace(url=url)


def _article(lines: list[Line], about: dict[str, str], path: Path) -> Record:
    """Takes the headline, the dates near it, and the sentences of the main text."""
    body_size = mode(round(line.size) for line in lines for _ in line.text[::20])
    # A browser draws some parts of a page later than others, so only their places tell their order.
    blocks = sorted(joined_lines(lines), key=lambda block: block.depth)
    at, texts = _headline(blocks, about["Title"], body_size), [block.text for block in blocks]
    below = [line for line in lines if line.size >= 0.9 * body_size and (at < 0 or line.depth > blocks[at].depth)]
    main = _main_columns(below)
    body = _sentences([block.text for block in joined_lines(main)])
    depths = {line.depth for line in main}
    near = [block.text for block in blocks[at + 1 :] if block.depth in depths or block.size < 0.9 * body_size]
    published, updated = dates_below_headline(near)
    published = published or labelled_date(texts[max(0, at - 3) : max(0, at)])
    record = Record(str(path), published, texts[at] if at >= 0 else None, [body])
    above, _ = credited_dates(reversed(texts[: max(at, 0)]))
    # A site's top bar shows the day on which the page was printed.
    with suppress(InputError):
        if above and not updated and f"{parse_day(above, ''):%Y%m%d}" not in about["CreationDate"]:
            return record._replace(rough_date=above, rough_source="a date above the headline")
    return record._replace(rough_date=updated, rough_source="the last update")


def _sentences(texts: list[str]) -> str:
    """Joins the paragraphs that are prose, leaving out headings, bylines, notices and the teasers of other stories."""
    kept, among_teasers = [], False
    for above, text in pairwise(["", *texts]):
        # Each teaser stands under its own heading, so two sentences in a row are the article again.
        goes_on = SENTENCE_END.search(above) and SENTENCE_END.search(text)
        among_teasers = bool(OTHER_STORIES.fullmatch(text) or (among_teasers and not goes_on))
        is_prose = len(text) > _LONG_PARAGRAPH or (SENTENCE_END.search(text) and not _SITE_NOTICE.search(text))
        if is_prose and not (among_teasers or is_credit_line(text) or _CAPTION.search(text)):
            kept.append(text)
    return unwrapped("\n\n".join(kept))


def _main_columns(lines: list[Line]) -> list[Line]:
    """Puts lines in the order of reading, column by column, and leaves out those of a narrower sidebar."""
    width = max(1, median([line.width for line in lines for _ in line.text[::10]] or [1]))
    spans = {(line.left // 10 * 10, line.right // 10 * 10) for line in lines if line.width > 0.75 * width}
    main = [line for line in lines if any(left <= line.left + line.width / 2 < right for left, right in spans)]
    margin = min((line.left for line in main), default=0)
    return sorted(main, key=lambda line: (line.page, (line.left - margin + 5) // width, line.depth))


def _headline(blocks: list[Line], window_title: str, body_size: int) -> int:
    """Finds the headline's place on the first page, or -1: it is part of the window's title, or in the largest type."""
    lines = {
        n: block
        for n, block in enumerate(blocks)
        if block.page == blocks[0].page and 3 < len(block.text) < _LONG_PARAGRAPH and not is_credit_line(block.text)
    }
    large = [n for n in lines if lines[n].size > 1.1 * body_size]
    # The window's title often names the site too, and that name stands above the headline.
    named = [n for n in large if lines[n].text.casefold() in window_title.casefold()]
    is_the_site = len(window_title) < 30 and named and any(lines[n].size > lines[named[0]].size for n in large)
    if len(named) > 1 or (named and window_title.startswith(lines[named[0]].text) and not is_the_site):
        return max(named, key=lambda n: (window_title.startswith(lines[n].text) and len(lines[n].text) > 30, n))
    if large:
        # A site's name may be larger still, but it is short.
        return max(large, key=lambda n: (lines[n].text.count(" ") > 2 and lines[n].text[-1] != ".", lines[n].size // 1))
    return 0 if 0 in lines and not lines[0].text.endswith(".") else -1
