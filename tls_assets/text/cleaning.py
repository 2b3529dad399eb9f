"""Repairs a text's characters, and turns the benchmarks' tokenised text into normal prose."""

import re
import unicodedata
from html import unescape
from html.entities import html5

_ENTITY = re.compile(r"&(?:#\w+|(\w+));")
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\N{WORD JOINER}\ufeff]"
)
_ODD_FORM = re.compile("[ﬀ-ﬆ\N{NO-BREAK SPACE}\u2000-\u200a\u202f]")
# UTF-8 that was read as Windows-1252 or Mac Roman has one of these in each garbled character.
_GARBLED = re.compile("[âÃÂÅÄÐÑÎÏØÙã-í][^\x00-\x7f]|Ã |‚Ä|√")
# A tokeniser has split some garbled characters, and the last byte of a closing quotation mark is often lost.
_SPLIT_CHARACTER = re.compile(r"(â€|Ã) (?=[™“”˜¦¢œ©¡£§\ufffd])")
_LOST_QUOTE = re.compile(r"â€(?:\ufffd|(?=\s|$))")
# The second byte of "à" looks like a space, and often has become one.
_WORD = re.compile(r"(?<![^ \n])[!-~]*+[^\x00-\x7f][^ \n]*(?:(?<=Ã) )?")
_LOOSE_ENDING = re.compile(r"(?<=\w’) (?=(?:s|t|re|ve|ll|d|m)\b)")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "\\/": "/", "\\*": "*"}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)))
_TOKENISED = re.compile(r" [.,](?: |$)| '(?:s|re|ve|ll|d|m)\b| n't\b|-LRB-|``", re.M)
_JOINS = [
    (re.compile(r"(?<!`)` ([^`']{1,200}?) '(?!\w)"), r"'\1'"),
    (re.compile(r'" ([^"]*?) "'), r'"\1"'),
    (re.compile(r"`` ?| ?''"), '"'),
    # One tokeniser spaces hyphens out. Before a word that joins clauses, it is more likely a dash.
    (
        re.compile(
            r"(?<=\w) - (?!(?:an?|the|and|but|or|which|who|with|including|it|he|she|they|that|is|was|has) )(?=\w)"
        ),
        "-",
    ),
    (re.compile(r" (?=[.,;:!?%)\]”](?!\w)|['’](?:s|re|ve|ll|d|m)\b|n['’]t\b)"), ""),
    (re.compile(r"(?<=[(\[$£€“]) "), ""),
    (re.compile(r"(?<=s) '(?= )"), "'"),
]


def unescaped(text: str) -> str:
    """Replaces HTML entities. Unlike `html.unescape`, it needs their semicolon, so "?a=1&copy=2" stays."""
    return _ENTITY.sub(lambda e: html5.get(f"{e[1]};", e[0]) if e[1] else unescape(e[0]), text)


def repaired(text: str) -> str:
    """Mends garbled characters and HTML entities, and gives ligatures, spaces and accents their usual form."""
    text = unescaped(text)
    if _GARBLED.search(text):
        from ftfy import fix_encoding

        text = _LOST_QUOTE.sub("â€\x9d", _SPLIT_CHARACTER.sub(r"\1", text))
        # Word by word, since the rest of the text may be right.
        text = _LOOSE_ENDING.sub("", _WORD.sub(lambda word: fix_encoding(word[0]), text))
    text = _ODD_FORM.sub(lambda odd: unicodedata.normalize("NFKC", odd[0]), _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n").strip()


def as_prose(text: str) -> str:
    """Undoes Penn Treebank tokenisation. Text that shows no sign of it is returned as it is."""
    return untokenised(text) if _TOKENISED.search(text) else text


def for_reading(text: str) -> str:
    """Undoes tokenisation for display. Unlike `as_prose`, it also acts where an escape such as -LSB- is the only sign.

    `as_prose` can't change to do so, because it makes prompts, and stored answers are found by their prompts.
    """
    return untokenised(text) if _ESCAPE.search(text) else as_prose(text)


def untokenised(text: str) -> str:
    """Undoes Penn Treebank tokenisation, whether or not the text shows signs of it."""
    text = _ESCAPE.sub(lambda found: _ESCAPES[found[0]], text)
    for pattern, replacement in _JOINS:
        text = pattern.sub(replacement, text)
    return text
