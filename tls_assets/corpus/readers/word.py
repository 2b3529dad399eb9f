"""Word's files, docx and RTF. They are turned into text, and read as that."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tls_assets.corpus import limits
from tls_assets.corpus.readers.exports import split_export
from tls_assets.corpus.readers.plain_text import one_article
from tls_assets.corpus.readers.records import Reading, Record
from tls_assets.errors import InputError


def read_docx(data: bytes, path: Path, reading: Reading) -> list[Record] | Record:
    import docx
    from lxml.etree import XMLSyntaxError

    try:
        archive = limits.checked_archive(data, path, limits.MARKUP_BYTES)
        limits.check_tags((archive.read(name) for name in archive.namelist() if "media/" not in name), path)
        paragraphs = list(_paragraphs(docx.Document(io.BytesIO(data))))
    except InputError:
        raise
    except (*limits.DAMAGED_ARCHIVE, XMLSyntaxError, KeyError, AttributeError) as error:
        raise InputError(f"{path}: not a Word file that can be read ({error})") from None
    # Nexis links each headline to its article, and exports give an address a line of its own.
    linked = "\n\n".join(f"{text}\n{address}" if address else text for text, address in paragraphs)
    return split_export(linked, path) or one_article("\n\n".join(text for text, _ in paragraphs), path, reading)


def _paragraphs(document: Any) -> Iterator[tuple[str, str]]:
    """Those in tables too, each with an address if it opens with a link."""
    from docx.text.paragraph import Paragraph

    for element in document.element.body.xpath(".//w:p[.//w:t]"):
        paragraph = Paragraph(element, document)
        text = paragraph.text
        yield text, next((link.address for link in paragraph.hyperlinks[:1] if text.startswith(link.text)), "")


def read_rtf(data: bytes, path: Path, reading: Reading) -> list[Record] | Record:
    from striprtf.striprtf import rtf_to_text

    if not data.lstrip().startswith(b"{\\rtf"):
        raise InputError(f"{path}: not RTF, which starts with {{\\rtf")
    # The library would write each link's address into the sentence, and part a table's cells with bars.
    source = re.sub(r"\\cell\b", r"\\tab", data.decode("cp1252", "replace").replace("HYPERLINK", ""))
    try:
        text = rtf_to_text(source, encoding=reading.encoding or "cp1252", errors="replace")
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise InputError(f"{path}: not RTF that can be read ({error})") from None
    text = text.replace("\n", "\n\n")
    return split_export(text, path) or one_article(text, path, reading)
