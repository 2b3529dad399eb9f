"""Turns tokenised benchmark text into normal prose."""

import re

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


def as_prose(text: str) -> str:
    """Undoes Penn Treebank tokenisation. Text that shows no sign of it is returned as it is."""
    return untokenised(text) if _TOKENISED.search(text) else text


def for_reading(text: str) -> str:
    """Takes a lone escape for a sign too. `as_prose` can't: it makes prompts, whose answers are stored."""
    return untokenised(text) if _ESCAPE.search(text) else as_prose(text)


def untokenised(text: str) -> str:
    text = _ESCAPE.sub(lambda found: _ESCAPES[found[0]], text)
    for pattern, replacement in _JOINS:
        text = pattern.sub(replacement, text)
    return text
