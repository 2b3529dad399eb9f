"""Checks that a sentence which a model wrote says only what its sources say."""

import re
from collections.abc import Mapping

from tls_assets.methods.editorial.meanings import meaning
from tls_assets.methods.editorial.words import stems
from tls_assets.text import english
from tls_assets.text.clauses import Clauses

_NUMBER_WORDS = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen "
    "nineteen twenty"
)
_TENS = "thirty forty fifty sixty seventy eighty ninety"
_SPELLED = (
    {word: str(n) for n, word in enumerate(_NUMBER_WORDS.split(), 2)}
    | {word: str(10 * n) for n, word in enumerate(_TENS.split(), 3)}
    | {word: word for word in ("dozen", "hundred", "thousand", "million", "billion", "trillion")}
    | {"m": "million", "bn": "billion", "tn": "trillion"}
)
_NUMBER = re.compile(
    rf"\d+(?:[.,]\d+)*|\b(?:{'|'.join(word for word in _SPELLED if len(word) > 2)})(?=s?\b)"
    r"|(?:(?<=\d)|(?<=\d ))(?:m|bn|tn)\b"
)
_WORD = re.compile(r"[^\W\d_]+")
_LEAST_SHARED, _FEWEST_FROM_A_SIDE_CLAUSE = 0.7, 4
_NEGATIONS = frozenset(("not", "never", "no", "without", "didn't", "wasn't", "hasn't", "won't", "cannot"))
_DOUBTS = _NEGATIONS | {"will", "would", "may", "might", "could", "should", "to", "if", "whether", "allegedly"}
_DENIALS = frozenset(("denied", "denies", "deny", "denying"))
_OLDER = english.RELATIVES | {"that", "since", "before"}
_SPANS = frozenset(("day", "days", "week", "weeks", "month", "months", "year", "years"))
_SAME_DEED = [
    set(stems(words))
    for words in (
        "won wins winning victory victorious elected election re-elected",
        "lost loses defeat",
        "convicted conviction guilty",
        "acquitted acquittal cleared",
        "sentenced jailed imprisoned prison jail",
        "resigned resignation quit stepped stood",
        "sacked fired dismissed ousted removed",
        "died dies death dead killed",
        "arrested detained",
        "charged indicted indictment",
        "released freed",
        "sank sinks sinking sunk",
    )
]


def supporting(text: str, sources: Mapping[int, str], topic: str, *, is_english: bool = True) -> list[int]:
    """Finds the sources that a written sentence rests on, the main one first. It finds none if they don't support it.

    They must hold the sentence's names and numbers, and most of its words. In English they must also tell its deed.
    """
    told = " ".join(sources.values())
    words, held = set(stems(text)), set(stems(f"{told} {topic}"))
    if not words or len(words & held) < _LEAST_SHARED * len(words):
        return []
    if not _numbers(text) <= _numbers(told) or (is_english and not _has_names(text, f"{told} {topic}")):
        return []
    if is_english and not _tells_deed(Clauses(text), [*map(Clauses, sources.values())]):
        return []
    found, left = [], {n: words & set(stems(source)) for n, source in sources.items()}
    while left[best := max(left, key=lambda n: len(left[n]))]:
        found.append(best)
        left = {n: shared - left[best] for n, shared in left.items()}
    return found


def _numbers(text: str) -> set[str]:
    return {_SPELLED.get(found, found.replace(",", "")) for found in _NUMBER.findall(text.lower())}


def _has_names(text: str, told: str) -> bool:
    """Says whether every capitalised word is in the sources. Its stem will do, as will "Kenyan" for "Kenya"."""
    spelled, held = {word.lower() for word in _WORD.findall(told.replace(".", ""))}, set(stems(told))
    names = (word for word in _WORD.findall(text.replace(".", "")) if word[0].isupper())
    return all(
        name.lower() in spelled
        or (not name.isupper() and held.issuperset(stems(name)))
        or any(len(name) > 4 and len(word) > 4 and word[:5] == name[:5].lower() for word in spelled)
        for name in names
        if len(name) > 1
    )


def _tells_deed(entry: Clauses, sources: list[Clauses]) -> bool:
    """Says whether a source states what the entry's main verb says, as its own news and with the same certainty."""
    if not _NEGATIONS.isdisjoint(entry.words) and all(_DOUBTS.isdisjoint(each.words) for each in sources):
        return False
    verb = entry.word(entry.action)
    own = set(stems(verb))
    alike = own.union(*(words for words in _SAME_DEED if own & words))
    places = [(each, n) for each in sources for n, word in enumerate(each.words) if alike.intersection(stems(word))]
    if not places:
        # A plain verb may stand for another, but an arrest or a verdict must be in the sources.
        return meaning(verb) not in ("turning point", "decision") or not own
    return any(_is_news(entry, source, n) and _agrees(entry, source, n) for source, n in places)


def _is_news(entry: Clauses, source: Clauses, n: int) -> bool:
    """Says whether a source's word is part of its news, and not of background such as "the ferry that sank"."""
    if source.places[n] not in ("side", "loose"):
        return True
    joins = [at for at in range(n) if source.words[at] in _OLDER | english.SUBORDINATORS]
    is_older = joins and (source.words[joins[-1]] in _OLDER or source.word(joins[-1] - 1) in _SPANS)
    return len(stems(" ".join(entry.words))) >= _FEWEST_FROM_A_SIDE_CLAUSE + 2 * bool(is_older)


def _agrees(entry: Clauses, source: Clauses, n: int) -> bool:
    """Says whether the entry keeps a source's "not", "will" or "denied" before this word, and who did it to whom."""
    before = source.words[max(0, n - 3) : n]
    while before and before[-1] in english.BE | {"have", "yet", "formally"}:
        before.pop()
    is_doubted = not _DOUBTS.isdisjoint(before[-1:]) or (
        source.places[n] != "side" and source.word(source.action) in _DENIALS and n > source.action
    )
    if is_doubted and (_DOUBTS | _DENIALS).isdisjoint(entry.words):
        return False
    if n != source.action or entry.is_passive != source.is_passive:
        return True
    doer, other = (set(stems(" ".join(part))) for part in (entry.words[: entry.verb], entry.words[entry.action + 1 :]))
    first, last = (set(stems(" ".join(part))) for part in (source.words[: source.verb], source.words[n + 1 :]))
    return not (doer and doer <= last - first and other & first - last)
