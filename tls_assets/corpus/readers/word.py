"""Reads Word's files, docx and RTF, as they would be with all tracked changes accepted."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tls_assets import limits
from tls_assets.corpus.readers.exports import split_export
from tls_assets.corpus.readers.plain_text import one_article
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.errors import InputError
from tls_assets.text.decoding import library_errors

_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_DELETED_IN_RTF = re.compile(r"\{[^{}]{0,300}\\deleted(?!0)[^{}]*\}")
# striprtf writes a link's address after its text, in brackets and quotes.
_LINK_IN_RTF = re.compile(r'\("([^"\s]*)"[^()\n]{0,100}\)')


def read_docx(data: bytes, path: Path, reading: Reading) -> list[Record] | Record:
    """Gives the articles of an export, or else one article."""
    from lxml import etree

    def tree(name: str) -> Any:
        content = limits.unpacked(archive, name)
        limits.check_count(content.count(b"<"), limits.TAGS, "tags", path)
        return etree.fromstring(content, etree.XMLParser(resolve_entities=False))

    with library_errors(path, "a Word file"):
        archive = limits.checked_archive(data, path, limits.MARKUP_BYTES)
        main = min(
            filter(re.compile(r"word/document\d*\.xml").fullmatch, archive.namelist()), default="word/document.xml"
        )
        links = f"word/_rels/{Path(main).name}.rels"
        addresses = {link.get("Id"): link.get("Target") for link in tree(links)} if links in archive.namelist() else {}
        document = tree(main)
        # A fallback repeats a text box for older programs.
        etree.strip_elements(document, "{*}del", "{*}moveFrom", "{*}Fallback", "{*}pPr", with_tail=False)
        return _records(list(_docx_paragraphs(document, addresses)), path, reading)


def _docx_paragraphs(document: Any, addresses: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Gives the text of each paragraph, in tables and text boxes too, with the address of a link that opens it."""
    for paragraph in document.iter("{*}p"):
        # A run may lie at any depth: in an insertion, a smart tag, a content control or a link.
        runs = [run for run in paragraph.iter("{*}r") if next(run.iterancestors("{*}p")) is paragraph]
        shown = [
            run
            for run in runs
            if (hidden := run.find("{*}rPr/{*}vanish")) is None or {"0", "false"} & {*hidden.values()}
        ]
        parts = ((part.tag.rpartition("}")[2], part.text) for run in shown for part in run.iterchildren("{*}*"))
        if (text := "".join((text or "") if tag == "t" else _MARKS.get(tag, "") for tag, text in parts)).strip():
            first = next((run for run in shown if run.findtext("{*}t")), shown[0])
            ids = (value for link in first.iterancestors("{*}hyperlink") for value in link.values())
            yield text, next((addresses[each] for each in ids if each in addresses), "")


def read_rtf(source: str, path: Path, reading: Reading) -> list[Record] | Record:
    """Gives the articles of an export, or else one article."""
    from striprtf.striprtf import rtf_to_text

    if not source.lstrip().startswith("{\\rtf"):
        raise InputError(f"{path}: not RTF, which starts with {{\\rtf")
    # The library would part a table's cells with bars.
    source = _DELETED_IN_RTF.sub("", re.sub(r"\\cell\b", r"\\tab", source))
    with library_errors(path, "RTF"):
        lines = rtf_to_text(source, encoding=reading.encoding or "cp1252", errors="replace").split("\n")
    links = (_LINK_IN_RTF.search(line) for line in lines)
    whole = [found[1] if found and found.end() == len(found.string.rstrip()) else "" for found in links]
    return _records(
        [(_LINK_IN_RTF.sub("", line), link) for line, link in zip(lines, whole, strict=True)], path, reading
    )


def _records(paragraphs: list[tuple[str, str]], path: Path, reading: Reading) -> list[Record] | Record:
    # Nexis links each headline to its article, and exports give an address a line of its own.
    linked = "\n\n".join(f"{text}\n{link}" if link.startswith("http") else text for text, link in paragraphs)
    return split_export(linked, path) or one_article("\n\n".join(text for text, _ in paragraphs), path, reading)
