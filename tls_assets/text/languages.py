"""Finds the language of a text, checks the one that a user names, and stems words in it."""

from collections.abc import Sequence
from functools import cache
from statistics import mode
from typing import Any

from tls_assets.errors import InputError

ENGLISH = "en"
_ENGLISH_WORDS = r"(?i)\b(?:the|and|that|with|from|were|its|this|after|said|says)\b"
_OPENING, _STUB, _SURE = 600, 100, 0.8


def language_code(typed: str) -> str:
    """Gives the ISO 639-1 code of a language as the user typed it. A region, as in de-AT or zh_CN, is dropped."""
    code = typed.strip().lower().replace("_", "-").partition("-")[0]
    if code != ENGLISH and code not in _identifier().labels:
        raise InputError(f"--language: {typed!r} is no code that is known. Give two letters, such as de, fr or zh")
    return code


def stems(words: Sequence[str], language: str) -> list[str]:
    """Gives the Snowball stem of each word. In a language that Snowball lacks, a word is its own stem."""
    from Stemmer import Stemmer

    try:
        return list(Stemmer({"nb": "no", "nn": "no"}.get(language, language)).stemWords(words))
    except KeyError:
        return list(words)


def languages_of(texts: Sequence[str]) -> list[str]:
    """Gives the language of each of a story's texts. One that is too short to tell takes the story's commonest."""
    import polars as pl

    opening = pl.col("text")
    letters, english = opening.str.count_matches(r"\p{L}"), opening.str.count_matches(_ENGLISH_WORDS)
    # English has one of these words in every 50 letters or so. Texts that do are spared the loading of a model.
    is_english = english * 150 > letters
    other_script = opening.str.count_matches(r"\p{Latin}") * 2 < letters
    # Among mostly English texts, one such word is enough, and a stub needs none.
    is_likely = (is_english.mean() > _SURE) & ~other_script & ((english > 0) | (letters < _STUB))
    openings = pl.DataFrame({"text": [text[:_OPENING] for text in texts]}, schema={"text": pl.String})
    signs = openings.with_columns(is_english=is_english | is_likely, other_script=other_script)
    guesses = []
    for text, is_plain, other in signs.iter_rows():
        code, chance = (ENGLISH, 1) if is_plain else _identifier().classify(text)
        guesses.append(code if other or chance > _SURE else None)
    # A text in Latin letters is not in the language of those in another script.
    usual = mode(
        [code for code, other in zip(guesses, signs["other_script"], strict=True) if code and not other] or [ENGLISH]
    )
    return [code or usual for code in guesses]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # The rest include a pidgin that English headlines are taken for.
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])
    return identifier
