"""Lists the features by which the classifier judges a sentence. A feature is a name, and a sentence has it or not."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

from tls_assets.methods.editorial.meanings import meaning
from tls_assets.methods.editorial.parsing import REMEMBERED, Parsed, ParsedStory
from tls_assets.text import english
from tls_assets.text.clauses import Clauses

_SHAPES = {
    "question": r"\?",
    "unfinished": r"[^.!?\"”’')]$",
    "lower start": r"^\W*[a-z]",
    "opens with quote": r"^[\"“'‘]",
    "colon": r": ",
    "furniture": r"\||https?:|www\.|©|\b(?:Photograph|Photo|REUTERS|Posted by|GMT|BST)\b|^By |\*",
    "caption": r"\d\d?, \d{4}\.$|, (?:left|right|cent(?:er|re)),|\((?:[LRC]|left|right)\)",
    "glued": r"[a-z'] (?:The|An?|It|He|She|They|We|This|There|But|In|As|When|After|Both) [a-z]",
    "glued name": r"[a-z\"'] (?:The|An|In|But) [A-Z]",
    "opens with backward glance": r"^(?:But|And|Yet|So|However|Meanwhile|Also|Instead)\b",
    "odd start": r"^[^\w\"“'‘]|^[^(]*\)|^\w{1,2}\W*$",
    "open bracket": r"\([^)]*$",
    "number": r"\d",
    "weekday and year": r"day,? [A-Z]\w+\.? \d\d?, \d{4}",
    "explains": r"^(?:Why|How|What|Who)\b",
    "capitals": r"\b[A-Z]{5,}\b",
    "this period": r"\b[Tt]his (?:week|month|year)\b",
    "ahead": r"\b(?:will|expected|tomorrow|next (?:week|month)|due to|set to|prepar\w+|ahead of)\b",
    "hedge": r"\b(?:may|might|could|should|perhaps|seem\w*|likely|probably)\b",
}
_SHAPE_PATTERNS = {name: re.compile(pattern) for name, pattern in _SHAPES.items()}
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_JOINS = english.SUBORDINATORS | english.RELATIVES | english.PREPOSITIONS | english.DETERMINERS | {"and", "but", "that"}
_NO_ACTION = english.REPORTING | english.AUXILIARIES
_OBJECT_WORDS = 4
_TITLES = frozenset(("mr", "mrs", "ms", "dr", "gen", "lord", "sir", "judge"))


def entry_features(parsed: ParsedStory, row: int, day: int) -> list[str]:
    """Lists the features of the sentence in a row, as an entry of that day."""
    sentence = parsed[row]
    position = -1 if parsed.is_headline(row) else 0 if sentence.opens_post else int(parsed.story.position[row])
    kind = "title" if position < 0 else "lead" if sentence is parsed.lead(row) else "body"
    dating = _dating(sentence, day)
    found = [f"position {_band(position, 0, 1, 2, 3, 5, 10)}", f"kind {kind}", f"{kind} {dating}"]
    found += _of_sentence(sentence, kind)
    found += _time(parsed, row, day, kind, dating)
    found += _story(parsed, row, kind)
    return found


def _band(value: float, *edges: float) -> int:
    """Numbers the band between these edges that a value falls into."""
    return bisect_right(edges, value)


def _dating(sentence: Parsed, day: int) -> str:
    """Says how the days that a sentence names relate to the day of its entry."""
    if sentence.days:
        return "own day" if day in sentence.days else "other day"
    return "loose day" if day in sentence.days_in("loose") else "vague" if sentence.is_vague else "undated"


@lru_cache(REMEMBERED)
def _of_sentence(sentence: Parsed, kind: str) -> tuple[str, ...]:
    """Lists the features that depend on the sentence alone, and so can be remembered."""
    return (*_form(sentence, kind), *_wording(sentence.clauses), *_meanings(sentence.clauses, kind))


def _form(sentence: Parsed, kind: str) -> Iterator[str]:
    """Yields the features of a sentence's shape, tense and subject."""
    text, c = sentence.text, sentence.clauses
    title = "title " if kind == "title" else ""
    yield from (title + name for name, pattern in _SHAPE_PATTERNS.items() if pattern.search(text))
    yield f"{title}length {_band(len(c.words), 6, 9, 13, 18, 25, 35, 50, 65)}"
    yield f"{title}quoted {_band(sum(map(len, _QUOTED.findall(text))) / len(text), 0.01, 0.2, 0.5, 0.8)}"
    yield f"{kind} {c.tense}"
    yield f"{title}{c.tense} {'passive' if c.is_passive else 'state' if c.word(c.action) in english.BE else 'active'}"
    yield f"names {_band(sum(c.capitalised[1:]), 1, 2, 3, 5, 8)}"
    yield from (f"has {place}" for place in sorted(set(c.places)))
    if c.is_denied:
        yield "denied"
    if kind != "title" and _runs_on(c):
        yield "runs on"
    # Outside headlines and chronologies, only a caption tells an action in the present.
    if not title and c.tense == "present" and c.word(c.action) not in _NO_ACTION:
        yield f"narrating, heading {bool(sentence.days_in('heading'))}, attributed {'attribution' in c.places}"
        yield f"narrating, length {_band(len(c.words), 12, 20)}"
        yield f"narrating, dated {bool(sentence.days_in('main', 'loose', 'side'))}"
    subject = c.words[c.subject : c.verb]
    names = sum(c.capitalised[c.subject + (c.subject == 0 and len(subject) > 1) : c.verb])
    first = c.word(c.subject)
    head = (
        "pronoun"
        if first in english.PRONOUNS
        else "title"
        if first in _TITLES
        else "the"
        if first == "the"
        else "other"
    )
    yield f"{title}subject {head} names {min(names, 2)} length {_band(len(subject), 2, 3, 5, 9)}"
    if not english.FIRST_PERSON.isdisjoint(c.words):
        yield f"first person, quoted {bool(_QUOTED.search(text))}"
    # A pronoun before any name has nothing to refer to.
    pronoun = next(
        (n for n, word in enumerate(c.words) if word in ("he", "she", "him", "his", "her", "they", "them")), None
    )
    if pronoun is not None:
        yield f"pronoun after a name {any(c.capitalised[1:pronoun])}"


def _runs_on(c: Clauses) -> bool:
    """Detects a caption glued to a sentence: a name and then a second verb, with nothing to join them."""
    for n in range(c.action + 2, len(c.words)):
        before = c.words[n - 1]
        if c.capitalised[n] and before.isalpha() and before not in _JOINS and not english.verb_form(before):
            is_seam = not c.capitalised[n - 1] or c.words[n] in english.DETERMINERS
            for word in c.words[n + 1 : n + 9] if is_seam else ():
                if word in ("has", "have", "is", "are", "was", "were", "says", "say"):
                    return True
                if (
                    word in english.RELATIVES
                    or word in english.SUBORDINATORS
                    or word == "that"
                    or not word[0].isalnum()
                ):
                    break
    return False


def _time(parsed: ParsedStory, row: int, day: int, kind: str, dating: str) -> Iterator[str]:
    """Yields the features of the times that a sentence and its article's lead name."""
    sentence, lead, published = parsed[row], parsed.lead(row), int(parsed.story.published[row])
    c, lag = sentence.clauses, _band(published - day, 0, 1, 2, 4, 6, 7, 31)
    yield f"{dating} lag {lag}"
    yield f"{dating} {c.tense}"
    # In an article's body, a turning point without a day is usually background.
    yield f"{kind} {dating} {c.tense}, means {meaning(c.word(c.action))}"
    yield f"{kind} {dating}, {'some' if sentence.times else 'no'} time, passive {c.is_passive}"
    yield f"can date {day in parsed.event_days(row)}"
    for time in sentence.times:
        which = "vague" if time.day is None else "same" if time.day == day else "earlier" if time.day < day else "later"
        distance = _band(time.word - c.action, -3, 0, 2, 5, 10, 18)
        yield f"{which} in {time.place}"
        yield f"{which} in {time.place} at {distance}"
        yield f"{which} after={c.word(time.word - 1)}"
    if dating == "own day":
        return
    if lead is None:
        told = "none" if len(parsed.opening(row)) > 1 else "undated"
    elif days := parsed.lead_days(row):
        told = "same" if day in days else "other"
    elif days := parsed.later_days(row):
        told = "later same" if day in days else "later other"
    else:
        ahead = any(time.day and time.day > published for time in lead.times)
        told = "ahead" if ahead else _dating(lead, day)
    yield f"{kind} {dating}, lead {told}, lag {min(lag, 3)}"
    yield f"{c.tense}, lead {told}"
    if lead and lead is not sentence:
        yield f"{kind}, lead in {lead.clauses.tense}, {told}"
        own = {word[:5] for word in c.words if len(word) > 3}
        shared = len(own & {word[:5] for word in lead.clauses.words}) / max(len(own), 1)
        yield f"{kind} shares {_band(shared, 0.15, 0.35, 0.6)} with lead {told}"
    yield f"{kind} weekday {(day + 3) % 7 == 0}, lead {told}"


def _story(parsed: ParsedStory, row: int, kind: str) -> Iterator[str]:
    """Yields the features of how much a sentence has to do with the story's keywords and names."""
    story, sentence = parsed.story, parsed[row]
    if not story.keywords:
        yield "no keywords"
        return
    c, article = sentence.clauses, story.article[row]
    where = "none"
    if story.names_story[row]:
        last_words = tuple(keyword.split()[-1] for keyword in story.keywords)
        named = [n for n, word in enumerate(c.words) if word.startswith(last_words)]
        places = ["subject" if n < c.verb and c.places[n] == "main" else c.places[n] for n in named]
        where = min(places, key=lambda place: (place != "subject", place != "main"), default="main")
        yield from (f"keyword after={c.word(n - 1)}" for n in named[:1] if not c.capitalised[n - 1])
        yield from ("keyword owns" for n in named[:1] if c.words[n].endswith("'s"))
    density = _band(story.density[article], 0.05, 0.1, 0.2, 0.35, 0.5)
    yield f"keyword in {where}"
    yield f"{kind} keyword {where != 'none'}, opening {bool(story.opens_on_story[article])}"
    yield f"keyword {where != 'none'}, density {density}"
    yield f"keyword {where != 'none'}, typical {_band(story.typicality[row], 0.5, 0.75, 1, 1.3, 1.7)}"
    # A reader knows the names that run through the story.
    if subject := [n for n in range(c.subject, c.verb) if c.capitalised[n] and c.words[n] not in _TITLES][-1:]:
        known = _band(story.share_of_articles(c.words[subject[0]]), 0.02, 0.06, 0.15, 0.4)
        yield f"subject known {known}, bare {c.verb - c.subject < 3}"


def _wording(c: Clauses) -> Iterator[str]:
    """Yields a sentence's words, and those around its subject and verb."""
    action = c.word(c.action)
    yield f"first={c.word(0)}"
    yield f"first={c.word(0)} {c.word(1)}"
    yield f"subject={c.word(c.subject)}"
    yield f"verb={action}"
    yield f"stem={action[:4]}"
    yield f"before verb={c.word(c.verb - 1)}"
    yield f"after verb={c.word(c.action + 1)}"
    yield f"verb={action} {c.word(c.action + 1)}"
    yield from (f"word={word}" for word, capital in zip(c.words, c.capitalised, strict=True) if not capital)


def _meanings(c: Clauses, kind: str) -> Iterator[str]:
    """Yields the classes of a sentence's words. Words of like meaning then share a weight, as each is rare."""
    action = meaning(c.word(c.action))
    yield f"means {action}"
    yield f"means {action}, {c.tense}, title {kind == 'title'}"
    yield f"means {action}, {kind}"
    for n, word in enumerate(c.words):
        if n != c.action and (sense := meaning(word)):
            near = c.places[n] == "main" and 0 < n - c.action <= _OBJECT_WORDS
            yield f"means {sense} in {'object' if near else 'subject' if n < c.verb else c.places[n]}"
            if near or c.places[n] in ("reported", "attribution"):
                yield f"means {action}, then {sense} in {c.places[n]}"
