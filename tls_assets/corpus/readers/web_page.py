"""Reads a saved web page: one article among menus and teasers, unless the page is a database's export."""

import re
from copy import deepcopy
from itertools import takewhile
from pathlib import Path
from typing import Any

from tls_assets import limits
from tls_assets.corpus.days import is_date
from tls_assets.corpus.readers.exports import split_export
from tls_assets.corpus.readers.layout import OTHER_STORIES, dates_below_headline, is_credit_line, labelled_date
from tls_assets.corpus.readers.records import File, Found, Record
from tls_assets.text.decoding import library_errors
from tls_assets.text.markup import BESIDE_THE_TEXT, html_text, html_tree

_HEADINGS = ("h2", "h3", "h4", "h5", "h6")
_GOES_ON = re.compile(r"[,'’]| ?[a-z(]")
_TEASER_LENGTH = 400
_NO_LEAD = re.compile(r"caption|credit|byline|author|share|social|newsletter|promo|cookie|consent|notice|subscri", re.I)
_PUBLICATION = re.compile(r"(?i)(?<!re)publish(?!er)|pub[-_.]?date|publication|issued|created|(?:^|[._:])date$")
_MODIFICATION = re.compile(r"(?i)modif|updat|revis|copyright")
_IN_LINKED_DATA = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')
_OF_ANOTHER_THING = re.compile(r'\{[^{}]{0,999}?"@type"\s*:\s*"(?:WebSite|\w*Object|Comment|Person)"[^{}]*\}')
_SAVED_FROM = re.compile(r"<!--[^>]*?(?:saved from url=\(\d+\)|\burl: )(https?://\S+)")
# Captions, and text that is deleted or hidden within a paragraph. A whole hidden block may be a paywall's.
_NO_TEXT = """//figcaption | //*[contains(@class, 'caption')][not(.//h1)][count(.//p) < 3] | //del | //s
    | //p//*[@hidden or contains(translate(@style, ' ', ''), 'display:none')]"""
# The extractor's extensive search would take any year on the page for the date, and it would refuse dates after today.
_DATES = {"extensive_search": False, "original_date": True, "max_date": "2100-01-01", "min_date": "1800-01-01"}


def read(file: File) -> Found:
    """Gives the articles of an export, or else the page's article."""
    text, path = file.text(), file.path
    limits.check_count(text.count("<"), limits.TAGS, "tags", path)
    with library_errors(path, "a page"):
        root = html_tree(text)
        # Factiva's articles stand among the controls of its site.
        parts = [part for part in root.iter("div") if re.fullmatch(r"article \w+Article", part.get("class", ""))]
        visible = "\n\n".join(html_text(deepcopy(part)) for part in parts or [root])
        saved_from = _SAVED_FROM.search(text[:2000])
        return split_export(visible, path) or _article(root, path, saved_from[1] if saved_from else None)


def _article(root: Any, path: Path, url: str | None) -> Record:
    from trafilatura import bare_extraction

    published, updated = _stated_dates(root)
    for element in [*root.xpath(_NO_TEXT), *_surroundings(root)]:
        if element.getparent() is not None:
            element.drop_tree()
    # Some sites lay the article itself out as an aside.
    for element in root.iter(*BESIDE_THE_TEXT):
        element.tag = "div"
    opening = _opening(root)
    found: Any = bare_extraction(
        root, with_metadata=True, include_comments=False, include_tables=False, date_extraction_params=_DATES
    )
    if found is None:
        return Record(str(path))
    numbered = enumerate((found.text or "").split("\n"))
    lines = [line for n, line in numbered if n > 2 or not (line == found.title or is_credit_line(line))]
    # The extractor takes a lead for a teaser, if that is what the site calls the part before its paywall.
    flowing = " ".join(" ".join(lines).split())
    lead = takewhile(lambda paragraph: paragraph[:40] not in flowing, opening)
    text = "\n".join([*lead, *lines])
    record = Record(str(path), published, found.title, [text], found.url or url, outlet=found.sitename)
    if updated:
        return record._replace(rough_date=updated, rough_source="the last update")
    # The extractor makes 1 January of a copyright's year.
    guess = None if str(found.date).endswith("-01-01") else found.date
    return record._replace(rough_date=guess, rough_source="some date on the page")


def _stated_dates(root: Any) -> tuple[str | None, str | None]:
    """Finds the date of publication and that of an update: in the page's metadata, or else beside its headline."""
    tags = [
        (" ".join(meta.xpath("@name | @property | @itemprop")), meta.get("content", "")) for meta in root.iter("meta")
    ]
    updates = [value for name, value in tags if _MODIFICATION.search(name)]
    named = [(name, value) for name, value in tags if _PUBLICATION.search(name) and not _MODIFICATION.search(name)]
    linked_data = " ".join(root.xpath("//script[contains(@type, 'json')]/text()"))
    stated = [
        *(value for name, value in named if "pub" in name.lower()),
        *_IN_LINKED_DATA.findall(_OF_ANOTHER_THING.sub("", linked_data)),
    ]
    # The site's own bar, above the article, shows the day on which the page was saved.
    headline = _headline(root)
    article = deepcopy(next(headline.iterancestors("article", "main"), root))
    for stamp in article.xpath(".//time[@datetime] | .//*[@itemprop='datePublished'][@content]"):
        label = "Updated" if _MODIFICATION.search(f"{stamp.values()} {_text(stamp)}") else ""
        stamp.text, stamp[:] = f" {label} {stamp.get('datetime') or stamp.get('content')} ", []
    for part in article.iter("footer"):
        part.tag = "div"
    lines = html_text(article).replace("\n\n", "\n").split("\n")
    start = lines.index(_text(headline)) if article.tag == "html" and _text(headline) in lines else 0
    published, updated = dates_below_headline([line for line in lines[start:] if line != _text(headline)])
    published = published or labelled_date(lines[max(0, start - 3) : start])
    return _first_date([*stated, published, *(value for _, value in named)]), _first_date([*updates, updated])


def _first_date(values: list[str | None]) -> str | None:
    return next(
        (value for value in values if value and (is_date(value[:50]) or re.fullmatch(r"\d{8,14}", value))), None
    )


def _headline(root: Any) -> Any:
    """Finds the article's heading. A site's name and its teasers may be headings too, but earlier, or links."""
    title = root.findtext(".//title") or ""
    return max(root.xpath("//h1")[::-1], key=lambda h1: (h1.find(".//a") is None, _text(h1) in title), default=root)


def _surroundings(root: Any) -> list[Any]:
    """Finds the menus and teasers of other stories, which the extractor would keep beside a short article."""
    title = " ".join(root.xpath("string(//title)").split())
    found = [part for part in root.iter(*BESIDE_THE_TEXT) if not _holds_the_article(part, title)]
    for heading in root.iter(*_HEADINGS):
        section = list(takewhile(lambda block: block.tag not in _HEADINGS, heading.itersiblings()))
        named = OTHER_STORIES.fullmatch(_text(heading))
        teasers = list(takewhile(_is_teaser, section))
        if teasers and (named or teasers == section):
            found += [heading, *teasers]
    return found


def _holds_the_article(part: Any, title: str) -> bool:
    headlines = (_text(heading) for heading in part.xpath("(.//h1 | .//h2)[not(.//a or ancestor::a)][following::p]"))
    return bool(part.xpath(".//*[@itemprop='articleBody'] | .//article//h1[not(.//a)]")) or any(
        " " in headline and title.startswith(headline) for headline in headlines
    )


def _is_teaser(block: Any, depth: int = 3) -> bool:
    """Tells whether a block is one or more teasers: a few lines under a link that starts no sentence."""
    if len(text := _text(block)) > _TEASER_LENGTH:
        return bool(depth and len(block)) and all(_is_teaser(part, depth - 1) for part in block) and block.tag != "p"
    link = next(filter(None, map(_text, block.iter("a"))), "")
    return not text or (" " in link and text.startswith(link) and not _GOES_ON.match(text, len(link)))


def _opening(root: Any) -> list[str]:
    """Finds the first sentences below the headline, within the article."""
    article = root.xpath("(//h1)[1]/ancestor::*[self::article or self::main][1]")
    return [
        text
        for paragraph in root.xpath("(//h1)[1]/following::p[position() <= 10][not(ancestor::figure)]")
        if set(article) & set(paragraph.iterancestors())
        and len(text := _text(paragraph)) > 40
        and text.endswith((".", '."', ".”", "。"))
        and not _is_teaser(paragraph)
        and not is_credit_line(text)
        and not _NO_LEAD.search(" ".join(paragraph.xpath("ancestor-or-self::*[not(.//h1)]/@class")))
    ]


def _text(element: Any) -> str:
    return " ".join(element.text_content().split())
