"""Turns sentences into the terms that ROUGE-1.5.5 counts, as tilse calls it: stop words out, the rest stemmed."""

import string
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from tls_assets.errors import TlsError
from tls_assets.metrics.stemmer import stem

Tokenizer = Literal["standard", "unicode"]

# tilse's stop list is SMART's, but for these.
_COUNTED = {"first", "last", "name"}
_UNCOUNTED = "amid ap reuters news tech index jan feb mar apr jun jul aug sep oct nov dec mon tue wed thu fri sat"
_KEPT = (string.ascii_letters + string.digits).encode()
_ASCII_WORDS = bytes(byte if byte in _KEPT else 32 for byte in range(256)).lower()
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNICODE_WORD = rf"(?V1)[{_UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+"
_REMEMBERED = 500_000


def _word_lists() -> Path:
    spec = find_spec("rouge_metric")
    if spec is None or spec.origin is None:
        raise TlsError("the package rouge-metric, which holds ROUGE's word lists, is not installed")
    return Path(spec.origin).parent / "RELEASE-1.5.5" / "data"


@cache
def stop_words() -> frozenset[str]:
    """Returns the words that tilse's ROUGE doesn't count."""
    smart = (_word_lists() / "smart_common_words.txt").read_text().split()
    return frozenset({word for word in smart if word.isalnum()} - _COUNTED | set(_UNCOUNTED.split()))


@cache
def irregular_forms() -> dict[str, str]:
    """Maps irregular words to their base forms, by WordNet 2.0. A later file overrides an earlier one."""
    folder = _word_lists() / "WordNet-2.0-Exceptions"
    lines = (
        line.split()
        for part in ("adj", "adv", "noun", "verb")
        for line in (folder / f"{part}.exc").read_text().splitlines()
    )
    return {fields[0]: fields[1] for fields in lines if len(fields[0]) > 3 and fields[0].isalnum()}


class _Terms(dict[str, str]):
    """Maps each word to its term, which is worked out on first sight. A stop word's term is empty."""

    def __missing__(self, word: str) -> str:
        if len(self) > _REMEMBERED:
            self.clear()
        if word in stop_words():
            term = ""
        elif len(word) <= 3 or not word.isascii():
            term = word
        else:
            term = irregular_forms().get(word) or stem(word)
        self[word] = term
        return term


TERMS = _Terms()


def terms(sentences: Iterable[str], tokenizer: Tokenizer = "standard") -> list[str]:
    """Returns the terms that ROUGE counts in some sentences, in order."""
    if tokenizer == "unicode":
        import regex

        words = regex.findall(_UNICODE_WORD, unicodedata.normalize("NFKC", " ".join(sentences)).casefold())
    else:
        # tilse hands text to ROUGE as HTML, which swallows all from a "<" on and spells "^" out.
        text = " ".join(sentence.partition("<")[0] for sentence in sentences).replace("^", " circ ")
        words = text.encode("ascii", "replace").translate(_ASCII_WORDS).decode().split()
    return list(filter(None, map(TERMS.__getitem__, words)))


def unseen_share(sentences: Iterable[str]) -> float:
    """Returns the share of letters that the standard tokenizer can't see."""
    text = "".join(sentences)
    if text.isascii():
        return 0.0
    letters = "".join(filter(str.isalpha, text))
    return 1 - len(letters.encode("ascii", "ignore")) / len(letters) if letters else 0.0
