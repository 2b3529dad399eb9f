"""Finds words and keywords in a text."""

import logging
import re
import unicodedata
from collections.abc import Mapping, Sequence

log = logging.getLogger(__name__)

_WORD = re.compile(r"\w\w+")
_QUERY = re.compile(r'\b(?:AND|OR|NOT) | (?:or|not) |\w\*|["“”]')
_TYPESET = {" ": r"\s+", "-": "[-‐‑–]", "'": "['’]", "’": "['’]"}
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
"""Scripts in which no space marks where a word ends, for a character class."""


def words(text: str) -> list[str]:
    """Gives a text's words of two or more characters in lower case, as scikit-learn's TF-IDF finds them."""
    return _WORD.findall(text.lower())


def has_keyword(text: str, keywords: tuple[str, ...]) -> bool:
    """Tells whether a text holds a keyword by the papers' rule: as a substring. With no keywords, all texts do."""
    lowered = text.lower()
    return not keywords or any(keyword in lowered for keyword in keywords)


def keyword_pattern(keywords: Sequence[str], *, endings: bool = False) -> str:
    """Builds a Polars pattern for any keyword as a whole word. `endings` lets "egypt" find "Egyptians"."""
    return whole_words([spelled(" ".join(word.split())) for word in keywords], r"\w{0,4}" if endings else "")


def spelled(text: str, more: Mapping[str, str] | None = None) -> str:
    """Builds a Polars pattern for a text, however it is typeset. `more` gives the patterns of further characters."""
    import polars as pl

    return "".join((more or {}).get(letter) or _TYPESET.get(letter) or pl.escape_regex(letter) for letter in text)


def whole_words(patterns: Sequence[str], ending: str = "") -> str:
    """Joins Polars patterns into one that ignores case and never matches inside a word, except in unspaced scripts."""
    import regex

    anywhere = [pattern for pattern in patterns if regex.search(f"[{UNSPACED}]", pattern)]
    spaced = "|".join(pattern for pattern in patterns if pattern not in anywhere)
    bounded = rf"(?:\b{{start-half}}|[{UNSPACED}])(?:{spaced}){ending}(?:\b{{end-half}}|[{UNSPACED}])"
    return "(?i)" + "|".join([bounded, *anywhere] if spaced or not anywhere else anywhere)


def typed_keywords(typed: Sequence[str]) -> list[str]:
    """Gives the lower-case keywords that a user typed, one at a time or several with commas between them."""
    for each in filter(_QUERY.search, typed):
        log.warning(f"the keyword {each!r} is taken word for word. Did you mean --query?")
    words = (" ".join(word.split()).lower() for each in typed for word in unicodedata.normalize("NFC", each).split(","))
    return list(dict.fromkeys(filter(None, words)))
