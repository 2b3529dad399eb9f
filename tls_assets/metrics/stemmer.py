"""Porter's stemmer as ROUGE-1.5.5 runs it. No library's matches: its step 4 makes three passes, not one."""

import re


def _table(rules: str) -> tuple[tuple[str, ...], dict[str, str]]:
    """Reads rules such as "ational>ate", and returns their suffixes, longest first, and each one's replacement."""
    replacements = dict(rule.partition(">")[::2] for rule in rules.split())
    return tuple(sorted(replacements, key=len, reverse=True)), replacements


_STEP_2 = _table(
    "ational>ate ation>ate ator>ate tional>tion enci>ence anci>ance izer>ize ization>ize bli>ble biliti>ble alli>al "
    "alism>al aliti>al entli>ent eli>e ousli>ous ousness>ous iveness>ive iviti>ive fulness>ful logi>log"
)
_STEP_3 = _table("icate>ic iciti>ic ical>ic alize>al ative ful ness")
_STEP_4 = _table("able al ance ant ate ement ence er ible ic ism iti ive ize ou ous")
_MENT, _ENT = _table("ment"), _table("ent")

# A y is a vowel after a consonant, and a consonant at the start or after a vowel.
_CONSONANTS, _VOWELS = "[^aeiou][^aeiouy]*", "[aeiouy][aeiou]*"
_HAS_VOWEL = re.compile(f"(?:{_CONSONANTS})?+[aeiouy]").match
_MEASURE_1 = re.compile(f"(?:{_CONSONANTS})?+{_VOWELS}[^aeiou]").match
_MEASURE_2 = re.compile(f"(?:{_CONSONANTS})?+{_VOWELS}{_CONSONANTS}{_VOWELS}[^aeiou]").match
_SHORT = re.compile(f"{_CONSONANTS}[aeiouy][^aeiouwxy]").fullmatch


def _replace(word: str, rules: tuple[tuple[str, ...], dict[str, str]], measure: int) -> str:
    """Applies the longest suffix's rule if the stem has at least that measure."""
    suffixes, replacements = rules
    if not word.endswith(suffixes):
        return word
    suffix = next(filter(word.endswith, suffixes))
    base = word[: -len(suffix)]
    return base + replacements[suffix] if (_MEASURE_1 if measure == 1 else _MEASURE_2)(base) else word


def _step_1(word: str) -> str:
    if word[-1] == "s" and word[-2] != "s":
        word = word[:-2] if word.endswith(("sses", "ies")) else word[:-1]
    if word.endswith("eed"):
        word = word[:-1] if _MEASURE_1(word[:-3]) else word
    elif word.endswith(("ed", "ing")) and _HAS_VOWEL(base := word[: -2 if word[-1] == "d" else -3]):
        word = base
        if word.endswith(("at", "bl", "iz")):
            word += "e"
        elif word[-1] == word[-2:-1] and word[-1] not in "aeiouylsz":
            word = word[:-1]
        elif _SHORT(word):
            word += "e"
    return word[:-1] + "i" if word[-1] == "y" and _HAS_VOWEL(word[:-1]) else word


def stem(word: str) -> str:
    """Returns the stem of a lower-case word of four or more characters."""
    word = _replace(_replace(_step_1(word), _STEP_2, 1), _STEP_3, 1)
    word = _replace(_replace(word, _STEP_4, 2), _MENT, 2)
    if word.endswith(("sion", "tion")):
        word = word[:-3] if _MEASURE_2(word[:-3]) else word
    else:
        word = _replace(word, _ENT, 2)
    if word[-1] == "e" and (_MEASURE_2(base := word[:-1]) or (_MEASURE_1(base) and not _SHORT(base))):
        word = base
    return word[:-1] if word.endswith("ll") and _MEASURE_2(word) else word
