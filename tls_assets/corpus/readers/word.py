"""Reads Word's files, docx and RTF, as they would be with all tracked changes accepted."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tls_assets import limits
from tls_assets.corpus.readers.exports import split_export
from tls_assets.corpus.readers.plain_text import one_article
from tls_assets.corpus.readers.records import File, Found
from tls_assets.errors import InputError
from tls_assets.text.decoding import library_errors

_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted, moved, hidden and struck-out text, captions, and the prompts of empty form fields.
_UNSEEN_IN_DOCX = """//*[self::w:moveFrom or self::w:del[not(parent::w:rPr)] or self::w:sdt[w:sdtPr/w:showingPlcHdr]
    or self::w:r[w:rPr/*[self::w:vanish or self::w:strike or self::w:dstrike][not(@* = '0' or @* = 'false')]]
    or self::w:p[w:pPr/w:pStyle/@* = 'Caption']]"""
_UNSEEN_IN_RTF = re.compile(r"\\(deleted|v|strike)1?(?!\w)[^{}]*?(?=[{}]|\\\1[0]|\\plain|\Z)")
# striprtf writes a link's address after its text, in brackets and quotes.
_LINK_IN_RTF = re.compile(r'\("([^"\s]*)"[^()\n]{0,100}\)')


def read(file: File) -> Found:
    """Gives the articles of an export, or else one article."""
    found = word_paragraphs(file)
    # Nexis links each headline to its article, and exports give an address a line of its own.
    linked = "\n\n".join(f"{text}\n{link}" if link.startswith("http") else text for text, link in found)
    return split_export(linked, file.path) or one_article("\n\n".join(text for text, _ in found), file)


def word_paragraphs(file: File) -> list[tuple[str, str]]:
    """Lists a Word or RTF file's paragraphs, each as its text and the address of its link, or an empty string."""
    with library_errors(file.path, "a Word file"):
        return list(_docx_paragraphs(file) if file.data.startswith(b"PK") else _rtf_paragraphs(file))


def _docx_paragraphs(file: File) -> Iterator[tuple[str, str]]:
    from lxml import etree

    def tree(name: str) -> Any:
        content = limits.unpacked(archive, name)
        limits.check_count(content.count(b"<"), limits.TAGS, "tags", file.path)
        return etree.fromstring(content, etree.XMLParser(resolve_entities=False))

    archive = limits.checked_archive(file.data, file.path, limits.MARKUP_BYTES)
    main = min(filter(re.compile(r"word/document\d*\.xml").fullmatch, archive.namelist()), default="word/document.xml")
    links = f"word/_rels/{Path(main).name}.rels"
    addresses = {link.get("Id"): link.get("Target") for link in tree(links)} if links in archive.namelist() else {}
    document, text = tree(main), ""
    # A fallback repeats a text box for older programs.
    unseen = document.xpath(_UNSEEN_IN_DOCX, namespaces={"w": etree.QName(document).namespace})
    for element in [*unseen, *document.iter("{*}Fallback")]:
        element.clear()
    for paragraph in document.iter("{*}p"):
        # A run may lie at any depth: in an insertion, a smart tag, a content control or a link.
        runs = [run for run in paragraph.iter("{*}r") if next(run.iterancestors("{*}p")) is paragraph]
        parts = ((etree.QName(part).localname, part.text) for run in runs for part in run.iterchildren("{*}*"))
        text += "".join((own or "") if tag == "t" else _MARKS.get(tag, "") for tag, own in parts)
        # A paragraph whose end was deleted goes on in the next.
        if text.strip() and paragraph.find("{*}pPr/{*}rPr/{*}del") is None:
            first = next((run for run in runs if run.findtext("{*}t")), paragraph)
            ids = (value for link in first.iterancestors("{*}hyperlink") for value in link.values())
            yield text, next((addresses[each] for each in ids if each in addresses), "")
            text = ""
    yield text, ""


def _rtf_paragraphs(file: File) -> Iterator[tuple[str, str]]:
    from striprtf.striprtf import rtf_to_text

    if not (source := file.text()).lstrip().startswith("{\\rtf"):
        raise InputError(f"{file.path}: not RTF or docx. If it is an old .doc file, save it as docx")
    # The library would part a table's cells with bars.
    source = _UNSEEN_IN_RTF.sub("", re.sub(r"\\cell\b", r"\\tab", source))
    for line in rtf_to_text(source, encoding=file.reading.encoding or "cp1252", errors="replace").split("\n"):
        link = _LINK_IN_RTF.search(line)
        yield _LINK_IN_RTF.sub("", line), link[1] if link and link.end() == len(line.rstrip()) else ""
