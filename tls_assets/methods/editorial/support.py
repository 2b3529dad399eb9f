"""Checks that a sentence which a model wrote says only what its sources say."""

import re
from collections.abc import Mapping
from itertools import pairwise

from tls_assets.methods.editorial.meanings import TURNING_POINT, meaning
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
_COMPOUND = re.compile(rf"\b(twenty|{_TENS.replace(' ', '|')})-(one|two|three|four|five|six|seven|eight|nine)\b")
_WORD = re.compile(r"[^\W\d_]+")
_WORDS_FOR_EACH_NEW_ONE, _FEWEST_FROM_A_SIDE_CLAUSE = 5, 4
_NEGATIONS = frozenset(("not", "never", "no", "without", "didn't", "wasn't", "hasn't", "won't", "cannot"))
_DOUBTS = _NEGATIONS | {"will", "would", "may", "might", "could", "should", "to", "if", "whether", "allegedly"}
_CLAIMS = frozenset(
    stems("deny denial allege allegation accuse claim suspect suspicion rumour rumor threaten demand urge")
)
_CRIMES = frozenset(
    stems("murder manslaughter rape fraud bribe bribery corruption theft steal stole abuse assault drunk")
)
_LIGHT_VERBS = english.REPORTING | {"gave", "made", "took", "held", "broke", "granted", "attended", "began", "became"}
_OLDER = english.RELATIVES | {"that", "since", "before"}
_SPANS = frozenset(("day", "days", "week", "weeks", "month", "months", "year", "years"))
_SAME_NAME = ("US America American Americans", "UK Britain British", "Gov Governor", "Gen General", "Sen Senator")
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
        "exploded explosion blast",
        "invaded invasion",
        "arrested detained",
        "charged indicted indictment",
        "released freed",
        "sank sinks sinking sunk",
        "met meet meeting talks",
        "began begin begun started opened launched",
        "testified testimony evidence",
        "married marriage wedding wed",
        "found discovered located",
    )
]


def supporting(
    text: str, sources: Mapping[int, str], topic: str, *, is_english: bool = True, is_earlier: bool = False
) -> list[int]:
    """Finds the sources that a written sentence rests on, the main one first. It finds none if they don't support it.

    They must hold the sentence's names and numbers, and nearly all its words. In English they must also tell its deed
    as their news. An entry that `is_earlier` than their event may tell their background.
    """
    told = " ".join(sources.values())
    words, known = set(stems(text)), _with_abbreviations(f"{told} {topic}")
    if not words or _adds_detail(text, known, is_english=is_english) or not _numbers(text) <= _numbers(told):
        return []
    found, left = [], {n: words & set(stems(source)) for n, source in sources.items()}
    while left[best := max(left, key=lambda n: len(left[n]))]:
        found.append(best)
        left = {n: shared - left[best] for n, shared in left.items()}
    if not found or not is_english:
        return found
    parsed = {n: Clauses(sources[n]) for n in dict.fromkeys([*found, *sources])}
    witnesses = _witnesses(Clauses(text), parsed, is_earlier) if _has_names(text, known) else []
    return list(dict.fromkeys([*found, *witnesses[:1]])) if witnesses else []


def _with_abbreviations(text: str) -> str:
    """Adds the initials of each name of several words, and other forms of some, so that "UK" supports "Britain"."""
    names = re.findall(r"[A-Z][a-z]+(?: [A-Z][a-z]+)+", text.replace("The ", ""))
    text = " ".join([text, *("".join(word[0] for word in name.split()) for name in names)])
    words = set(_WORD.findall(text.replace(".", "")))
    return " ".join([text, *(group for group in _SAME_NAME if words.intersection(group.split()))])


def _synonyms(words: set[str]) -> set[str]:
    return words.union(*(alike for alike in _SAME_DEED if words & alike))


def _adds_detail(text: str, known: str, *, is_english: bool) -> bool:
    """Says whether a sentence has words that its sources lack: many, two in a row, or a grave one such as "murder"."""
    held = _synonyms(set(stems(known)))
    # Other languages have no stemmer here, so the start of a word stands for its stem.
    starts = {word[:5] for word in held}
    words = [word for word in _WORD.findall(text.lower()) if stems(word) and word not in _SPELLED]
    words = [word for word in words if word not in english.REPORTING]
    is_new = [stems(word)[0] not in held and stems(word)[0][:5] not in starts for word in words]
    if sum(is_new) > max(1, len(words) // (_WORDS_FOR_EACH_NEW_ONE if is_english else 3)):
        return True
    new = [word for word, flag in zip(words, is_new, strict=True) if flag]
    is_grave = (
        meaning(word) == "turning point" or TURNING_POINT.match(word) or stems(word)[0] in _CRIMES for word in new
    )
    return is_english and (any(map(all, pairwise(is_new))) or any(is_grave))


def _numbers(text: str) -> set[str]:
    text = _COMPOUND.sub(lambda parts: str(int(_SPELLED[parts[1]]) + int(_SPELLED.get(parts[2], 1))), text.lower())
    return {_SPELLED.get(found, found.replace(",", "")) for found in _NUMBER.findall(text)}


def _has_names(text: str, told: str) -> bool:
    """Says whether every capitalised word is in the sources. Its stem will do, as will "Kenyan" for "Kenya"."""
    spelled, held = {word.lower() for word in _WORD.findall(told.replace(".", ""))}, _synonyms(set(stems(told)))
    names = (word for word in _WORD.findall(text.replace(".", "")) if word[0].isupper())
    return all(
        name.lower() in spelled
        or (not name.isupper() and held.issuperset(stems(name)))
        or any(len(name) > 3 and word.startswith(name[:5].lower().rstrip("y")) for word in spelled)
        for name in names
        if len(name) > 1
    )


def _witnesses(entry: Clauses, sources: dict[int, Clauses], is_earlier: bool) -> list[int]:
    """Finds the sources that state what the entry's main verb says, as their news and with the same certainty."""
    if not _NEGATIONS.isdisjoint(entry.words) and all(_DOUBTS.isdisjoint(each.words) for each in sources.values()):
        return []
    verb, main = entry.word(entry.action), next(iter(sources))
    alike = _synonyms(set(stems(verb)))
    places = [(n, at) for n in sources for at, word in enumerate(sources[n].words) if alike.intersection(stems(word))]
    if not places:
        # A plain verb may stand for another, but not for an arrest or a verdict, nor they for it.
        is_plain = not alike or verb in _LIGHT_VERBS or not (_is_decisive(entry) or _is_decisive(sources[main]))
        return [main] if is_plain else []
    stated = ((n, at) for n, at in places if is_earlier or _is_news(entry, sources[n], at))
    return [n for n, at in stated if _agrees(entry, sources[n], at)]


def _is_decisive(sentence: Clauses) -> bool:
    return meaning(sentence.word(sentence.action)) in ("turning point", "decision")


def _is_news(entry: Clauses, source: Clauses, n: int) -> bool:
    """Says whether a source's word is part of its news, and not of background such as "the ferry that sank"."""
    if source.places[n] not in ("side", "loose"):
        return True
    joins = [at for at in range(n) if source.words[at] in _OLDER | english.SUBORDINATORS]
    # The clauses of "alleged that Marl fled" and "a speech in which Marl resigned" go on with the news.
    joins = [
        at for at in joins if (at, source.words[at]) != (source.action + 1, "that") and source.word(at - 1) != "in"
    ]
    is_older = bool(joins) and (source.words[joins[-1]] in _OLDER or source.word(joins[-1] - 1) in _SPANS)
    if is_older and _is_decisive(source) and n > source.action:
        return False
    return len(stems(" ".join(entry.words))) >= _FEWEST_FROM_A_SIDE_CLAUSE + 2 * is_older


def _agrees(entry: Clauses, source: Clauses, n: int) -> bool:
    """Says whether the entry keeps a source's "not", "will" or "alleged" before this word, and who did it to whom."""
    before = source.words[max(0, n - 3) : n]
    while before and before[-1] in english.BE | {"have", "yet", "formally"}:
        before.pop()
    is_claimed = source.places[n] != "side" and any(
        source.places[at] != "side" and _CLAIMS.intersection(stems(word)) for at, word in enumerate(source.words[:n])
    )
    is_charge = before[-1:] in (["of"], ["with"]) and source.words[n].endswith("ing")
    is_hedged = not _DOUBTS.isdisjoint(entry.words) or not _CLAIMS.isdisjoint(stems(" ".join(entry.words)))
    if (is_claimed or is_charge or not _DOUBTS.isdisjoint(before[-1:])) and not is_hedged:
        return False
    if n != source.action or entry.is_passive != source.is_passive:
        return True
    doer, other = (set(stems(" ".join(part))) for part in (entry.words[: entry.verb], entry.words[entry.action + 1 :]))
    first, last = (set(stems(" ".join(part))) for part in (source.words[: source.verb], source.words[n + 1 :]))
    return not (doer and doer <= last - first and other & first - last)
