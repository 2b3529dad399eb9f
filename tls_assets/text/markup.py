"""Turns HTML and Markdown into plain paragraphs."""

import re
from typing import Any

from tls_assets.text.cleaning import unescaped

_TAG = re.compile(
    r"</(?:p|div|a|span|b|i|u|em|strong|li|ul|ol|h[1-6]|figure|blockquote|font|td|section|article)>"
    r"|<(?:p|br|li|ul|div|hr) ?/?>|<(?:p|div|span|a|img|iframe|figure|table)\s+[\w-]+=[\"']",
    re.I,
)
_MARKDOWN = re.compile(r"\]\(https?://|(?<![\w*])\*\*\w[^*\n]{0,200}\*\*|^#{1,4} \w.*\n\n", re.M)
UNSEEN = ("head", "script", "style", "noscript", "figure", "figcaption", "iframe", "button", "svg", "del", "s")
BESIDE_THE_TEXT = ("nav", "aside", "footer")
_BLOCKS = ("p", "div", "li", "tr", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "section", "article")
# Line breaks in the source mean nothing, so real ones are marked with characters that text doesn't hold.
_PARAGRAPH, _LINE = "\ue000", "\ue001"
_OUR_SOURCES = "//details[summary/time]/div | //summary[time]/*[@class='note'] | //*[@class='on-paper']"
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:0*(?:[0-8]|1[124-9]|2\\d|3[01])|x0*1?[\\da-f]);")


def without_markup(text: str) -> str:
    """Takes HTML and Markdown out of a text. One that shows no sign of either is returned as it is."""
    # Feeds and scrapers escape what was escaped already.
    for _ in range(2):
        text = html_text(html_tree(text)) if _TAG.search(text) else unescaped(text)
    return markdown_text(text) if _MARKDOWN.search(text) else text


def html_tree(text: str) -> Any:
    """Parses HTML, however broken, into an lxml tree."""
    from lxml import html

    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser refuses a document with no element.
    return html.document_fromstring(_CONTROL.sub(" ", text).encode(errors="replace") + b"<p></p>", parser)


def html_text(root: Any) -> str:
    """Gives the visible text of a tree, with an empty line between paragraphs. The tree is used up."""
    from lxml.etree import iterwalk, strip_elements

    strip_elements(root, *UNSEEN, *BESIDE_THE_TEXT, with_tail=False)
    marks = dict.fromkeys(_BLOCKS, _PARAGRAPH) | {"br": _LINE, "td": " ", "th": " "}
    pieces = []
    for event, element in iterwalk(root, events=("start", "end")):
        mark = marks.get(element.tag, "")
        pieces += [mark, element.text] if event == "start" else ["" if mark == _LINE else mark, element.tail]
    flowing = " ".join("".join(filter(None, pieces)).split())
    blocks = ("\n".join(line.strip() for line in block.split(_LINE)).strip() for block in flowing.split(_PARAGRAPH))
    return "\n\n".join(filter(None, blocks))


def page_lines(text: str) -> tuple[str, list[str]]:
    """Gives the heading and the lines of a page that lists dated entries. A dash follows a date's cell or tag."""
    root = html_tree(text)
    title = " ".join(root.xpath("string(//h1)").split() or root.xpath("string(//title)").split())
    for part in root.xpath(_OUR_SOURCES):
        part.drop_tree()
    for label in root.xpath("//td[1] | //th[1] | //summary/time"):
        label.tail = f" - {label.tail or ''}"
    return title, html_text(root).split("\n")


def markdown_text(text: str) -> str:
    """Gives the paragraphs of a Markdown text, without its marks and pictures."""
    from markdown_it import MarkdownIt

    paragraphs = (
        "".join(
            " " if piece.type.endswith("break") else piece.content
            for piece in block.children or []
            if piece.type not in ("image", "html_inline")
        )
        for block in MarkdownIt().parse(text)
        if block.type == "inline"
    )
    return "\n\n".join(paragraphs)
