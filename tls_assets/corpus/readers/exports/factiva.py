"""Reads exports of Factiva, where each article ends with its accession number and may have coded fields."""

import re
from itertools import pairwise

import regex

from tls_assets.corpus.readers.layout import body_text, date_line, paragraphs
from tls_assets.corpus.readers.records import Record

_END = re.compile(r"^[ \t]*(?:AN\s{1,9})?Do[ck]umento? ((?=[a-zA-Z]*\d)[a-zA-Z\d]{9,30})[ \t]*$", re.M)
_CODE = re.compile(
    r"^(SE|CLM|HD|BY|CR|WC|PD|ET|SN|SC|NGC|GC|ED|PG|VOL|LA|CY|LP|TD|CT|RF|ART|CO|IN|NS|RE|IPC|IPD|PUB)(?: |$)", re.M
)
_WORDS = re.compile(r"[\d,. ]+ (?:words|mots|Wörter|palabras|parole|palavras|woorden|слов|字|語)", re.I)
_LANGUAGE = re.compile(r"English|Français|Deutsch|German|French|Español|Spanish|Italiano|Português|Nederlands|Русский")
_RIGHTS = re.compile(r"(?i:^\(c\)|©|all rights reserved)|^Copyright\b(?! [a-z])|\bCopyright \d{4}")
_NOT_A_HEADLINE = re.compile(
    r"Factiva|Dow Jones|Factiva Dow Jones|Page \d+ of \d+.*|https?://\S+|(?:By|Von|Par|Por) [A-Z].*|Skip to .*|.*@.*"
    r"|.*\b(?i:correspondents?|reporters?|editor|writers?)(?: in [A-Z].*)?"
)
_NAME = r"\p{Lu}[\w.'’-]*+(?: (?:(?:de[lnr]?|la|le|van|von|al|bin|da|di) ){0,2}\p{Lu}[\w.'’-]*+){1,3}"
_AUTHORS = regex.compile(rf"{_NAME}(?:(?:,| and| &| und| et) {_NAME})*|(?:From|Compiled) .*(?:staff|wire|report).*")
_HEAD, _ABOVE, _WHOLE_NUMBER = 16, 5, 25


def articles(text: str) -> list[Record]:
    """Gives a record for each article, and none if the text is no export of Factiva."""
    *pieces, rest = _END.split(text)
    parts = [paragraphs(part) for part in pieces[::2]]
    has_lengths = any(_WORDS.search(block) for blocks in parts for block in blocks[: 9 * _HEAD])
    if not has_lengths and all(len(number) != _WHOLE_NUMBER for number in pieces[1::2]):
        return []
    # A download that broke off ends without a number. A whole one ends with a summary of the search.
    if any(_WORDS.fullmatch(line.removeprefix("WC ")) for block in paragraphs(rest) for line in block.split("\n")):
        parts.append(paragraphs(rest))
    return [_coded(blocks) or _plain(blocks) for blocks in parts]


def _coded(blocks: list[str]) -> Record | None:
    """Reads an article whose fields are marked with codes, such as HD for the headline."""
    _, *pieces = _CODE.split("\n\n".join(blocks))
    fields: dict[str, str] = {}
    last = ""
    for code, value in zip(pieces[::2], pieces[1::2], strict=True):
        # "IN THE END, ..." opens a paragraph, whereas indexing codes come as "gpol : Politics".
        if last in ("LP", "TD") and code not in ("TD", "CT", "RF", "ART", "PUB", "IPC", "IPD") and " : " not in value:
            fields[last] += f"{code} {value}"
        else:
            last = code
            fields.setdefault(code, value)
    if "PD" not in fields:
        return None
    body = f"{fields.get('LP', '')}\n\n{fields.get('TD', '')}"
    return Record("", fields["PD"].strip(), fields.get("HD"), [body_text(body)])


def _plain(blocks: list[str]) -> Record:
    """Reads an article without codes: section, headline, byline, length, date, outlet, language, rights, body."""
    lines = [(n, line) for n, block in enumerate(blocks) for line in block.split("\n")]
    # A cover page or a site's menus may come first, so the head is found from the line that gives the length.
    lines = lines[max(0, next((n for n, (_, line) in enumerate(lines) if _WORDS.fullmatch(line)), 0) - _ABOVE) :]
    head = [line for _, line in lines[:_HEAD]]
    length = next((n for n, line in enumerate(head) if _WORDS.fullmatch(line)), 0)
    dates = [(n, date) for n, line in enumerate(head) if (date := date_line(line))]
    at, date = min(dates, key=lambda found: abs(found[0] - length), default=(0, None))
    length = length or at
    end = next((n for n, line in enumerate(head) if n > at and _LANGUAGE.fullmatch(line)), None)
    rights = next((n for n, line in enumerate(head) if n > at and _RIGHTS.search(line)), None)
    if end is None or rights == end + 1:
        end = rights or max(at, length)
    names = [line for line in head[: min(at, length)] if not _NOT_A_HEADLINE.fullmatch(line)]
    title = _headline(names or head[: min(at, length)])
    body = "".join(("\n" if n == before else "\n\n") + line for (before, _), (n, line) in pairwise(lines[end:]))
    kept = paragraphs(body)
    # The publisher's name closes it.
    if len(kept) > 1 and len(kept[-1]) < 60 and kept[-1].istitle():
        del kept[-1]
    return Record("", date, title, [body_text("\n\n".join(kept))])


def _headline(lines: list[str]) -> str | None:
    """Picks the headline, which nothing marks. It stands between a section's name and the authors, and says more."""
    unsigned = [line for line in lines if not _AUTHORS.fullmatch(line)]
    # A short headline in capitals looks like a name, and then only a section's single word is left.
    unsigned = unsigned if any(" " in line for line in unsigned) else lines
    if unsigned and re.search(r" [a-z]{4}", unsigned[-1]):
        return unsigned[-1]
    return max(unsigned, key=lambda line: len(line.split()), default=None)
