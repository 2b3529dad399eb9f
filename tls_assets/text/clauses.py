"""Finds a sentence's main clause and its verb by rules, which do well enough on news."""

import re
from bisect import bisect_right
from typing import Literal

from tls_assets.text import english
from tls_assets.text.english import AUXILIARIES, RELATIVES, REPORTING, SUBORDINATORS, verb_form

Place = Literal["main", "reported", "attribution", "meanwhile", "loose", "side"]
"""The kind of clause that a word stands in. A loose phrase may share the main clause's day, and a side clause can't.

main         Police said                          attribution  ..., a paper reported
reported     ... that Marl fled                   meanwhile    ... as the ferry sank
loose        ... after a row                      side         ... who owned the ferry
"""
Tense = Literal["past", "perfect", "pluperfect", "present", "future", "modal", "none"]

_TOKEN = re.compile(r"\w+(?:[-'.,]\w+)*|--|[,;:()\"“”–—]|(?<= )-(?= )")
_DASHES = frozenset(("--", "–", "—", "-"))
_PAUSES = _DASHES | frozenset(",;:()")
_NO_VERB_AFTER = (english.DETERMINERS | english.PREPOSITIONS | english.BEFORE_ADJECTIVES) - {"this", "some"}
_STARTS_ANOTHER = SUBORDINATORS | RELATIVES | english.DETERMINERS | english.PRONOUNS | {"to", ","}
_PLURAL_SUBJECTS = ("they", "we", "i", "you", "police", "people")


class Clauses:
    """The words of an English sentence, with the clause that each is in, and the main clause's subject and verb."""

    def __init__(self, text: str) -> None:
        tokens = list(_TOKEN.finditer(text.replace("’", "'")))
        self._starts = [token.start() for token in tokens]
        self.words = [token[0].lower() for token in tokens]
        """The words in lower case, with the pauses and quotation marks."""
        self.capitalised = [token[0][0].isupper() for token in tokens]
        self.places: list[Place] = ["main"] * len(tokens)
        # A headline may capitalise every word, and then a capital marks no name.
        has_names = any(len(token[0]) > 4 and token[0][0].islower() for token in tokens)
        self._forms = [None if capital and has_names else self._form(n) for n, capital in enumerate(self.capitalised)]
        self.subject = self._after_opening()
        """Where the main clause begins."""
        self.verb = self._main_verb()
        """The main clause's finite verb, or the number of words if there is none."""
        if is_headline := text[-1:].isalnum():
            # A headline is in the present, and what looks past in it is a participle.
            self.verb = next((n for n in range(self.subject, self.verb) if self._forms[n] == "present"), self.verb)
        self.action = self._last_of_group(self.verb)
        """The verb that carries the meaning: "arrested" in "has been arrested"."""
        self.tense: Tense = "future" if is_headline and self._has_infinitive_first() else self._tense()
        self._place_rest()

    def word(self, n: int) -> str:
        """Gives the word at a place, or an empty string outside the sentence."""
        return self.words[n] if 0 <= n < len(self.words) else ""

    def word_at(self, offset: int) -> int:
        """Finds the place of the word that holds a character of the text."""
        return max(0, bisect_right(self._starts, offset) - 1)

    @property
    def is_passive(self) -> bool:
        """Whether the main verb is in the passive voice."""
        return not self.word(self.action).endswith("ing") and not english.BE.isdisjoint(
            self.words[self.verb : self.action]
        )

    @property
    def is_denied(self) -> bool:
        """Whether the main verb has a "not" or a "never"."""
        return any(word in ("not", "never") or word.endswith("n't") for word in self.words[self.verb : self.action + 2])

    def _form(self, n: int) -> str | None:
        """Gives a word's verb form, if its neighbours let it be a verb."""
        if not n or not (form := verb_form(word := self.words[n])):
            return None
        before, after = self.word(n - 1), self.word(n + 1)
        if word in AUXILIARIES:
            return None if before in ("to", "the", "a", "of", "in") else form
        if before in _NO_VERB_AFTER or before.endswith("'s"):
            return None
        if form == "past":
            # "The report, leaked by an aide," and "a man accused of fraud" only describe.
            describes = (
                after == "by" or (after == "of" and word != "died") or before in ("being", "be", "been", "having")
            )
            return "participle" if describes else form
        if after == "of" or after in AUXILIARIES:
            return None
        return form if form == "present" or before.endswith("s") or before in _PLURAL_SUBJECTS else None

    def _is_sure_verb(self, n: int) -> bool:
        """Says whether a word can only be a verb. A present form, such as "plans", may as well be a noun."""
        return self._forms[n] in ("past", "modal") or bool(self._forms[n] and self.words[n] in AUXILIARIES)

    def _mark_side(self, start: int, end: int) -> None:
        self.places[start:end] = ["side"] * (end - start)

    def _after_opening(self) -> int:
        """Finds the subject, past any opening such as "After the ferry sank on Monday,"."""
        start = 0
        while "," in self.words[start:-1] and any(self._forms[(comma := self.words.index(",", start)) :]):
            first = self.word(start + (self.words[start] in ("but", "and")))
            has_verb = any(form in ("past", "present", "modal") for form in self._forms[start:comma])
            is_adverbial = (
                first in english.PREPOSITIONS or first in english.OPENERS or first.endswith(("ing", "ly", "day"))
            )
            if first in SUBORDINATORS or first == "with" or (first.endswith("ed") and not has_verb):
                self._mark_side(start, comma)
            elif is_adverbial and not has_verb:
                self._mark_side(next((n for n in range(start, comma) if self.words[n] in SUBORDINATORS), comma), comma)
            else:
                break
            start = comma + 1
        return start

    def _main_verb(self) -> int:
        """Finds the first sure verb outside the subject's asides, or else the first word that may be a verb."""
        none = possible = len(self.words)
        n = self.subject
        while n < none:
            is_in_subject = n > self.subject and (possible == none or not _PAUSES.isdisjoint(self.words[n + 1 :]))
            if is_in_subject and (end := self._end_of_aside(n)):
                self._mark_side(n, end)
                n = end
                continue
            if self._is_sure_verb(n):
                # In "Marl quits after ferry sank", the possible verb was the main one.
                return n if _STARTS_ANOTHER.isdisjoint(self.words[possible:n]) else possible
            if self._forms[n]:
                possible = min(possible, n)
            n += 1
        return possible

    def _end_of_aside(self, n: int) -> int | None:
        """Finds the end of a relative clause, a bracket or a description that starts at this word."""
        word, later = self.words[n], range(n + 1, len(self.words) - 1)
        if word in _DASHES and not any(self._forms[:n]):
            return next((end + 1 for end in later if self.words[end] in _DASHES), None)
        if word == "(":
            return next((end for end in later if self.words[end] == ")"), None)
        if self.words[n - 1] in _PAUSES and (word in RELATIVES or self._describes(n)):
            return next(
                (end for end in later if self.words[end] in _PAUSES and any(self._forms[end + 1 : end + 6])), None
            )
        if word in RELATIVES or (word == "that" and any(self._forms[n + 1 : n + 2])):
            own = self._last_of_group(next((at for at in later if self._forms[at]), len(self.words)))
            return next((end for end in range(own + 2, len(self.words)) if self._is_sure_verb(end)), None)
        return None

    def _describes(self, n: int) -> bool:
        """Says whether a past form only describes, as in "Marl, charged in May, fled"."""
        word = self.word(n + self.words[n].endswith("ly"))
        is_first_pause = sum(each in _PAUSES for each in self.words[:n]) == 1
        return verb_form(word) == "past" and is_first_pause and word not in AUXILIARIES and word not in REPORTING

    def _last_of_group(self, verb: int) -> int:
        """Finds the last verb of a group such as "has been arrested"."""
        last = n = verb
        while self.word(last) in AUXILIARIES and (word := self.word(n := n + 1)):
            if word in english.AFTER_AUXILIARIES or verb_form(word) in ("past", "bare") or word.endswith("ing"):
                last = n
            elif word not in english.BETWEEN_VERBS and not word.endswith("ly"):
                break
        return last

    def _has_infinitive_first(self) -> bool:
        """Says whether an infinitive comes before the verb, as in the headline "Marl to be sentenced"."""
        after_to = (self.word(n + 1) for n in range(self.verb) if self.words[n] == "to")
        return any(word == "be" or verb_form(word) == "bare" for word in after_to)

    def _tense(self) -> Tense:
        first, last = self.word(self.verb), self.word(self.action)
        if not first:
            return "none"
        is_planned = self.word(self.action + 1) == "to" and (last in english.PLANNED or last in english.BE)
        if is_planned or first in ("will", "won't", "shall"):
            return "future"
        if first in english.MODALS:
            return "modal"
        is_past = self._forms[self.verb] in ("past", "participle")
        if first in english.HAVE and self.action > self.verb:
            return "pluperfect" if is_past else "perfect"
        return "past" if is_past else "present"

    def _place_rest(self) -> None:
        """Marks the clause of each word after the main verb."""
        rest = range(self.action + 1, len(self.words))
        attribution = next((n for n in rest if self.words[n] == "," and self._is_attribution(n + 1)), None)
        place: Place = "main"
        for n in rest:
            self.places[n] = place = "attribution" if n == attribution else self._place_from(n, place)

    def _place_from(self, n: int, place: Place) -> Place:
        """Gives the kind of clause that a word is in, given that of the word before it."""
        word, before, is_main = self.words[n], self.words[n - 1], place == "main"
        is_reporting = self.words[self.action] in REPORTING
        if is_main and is_reporting and (word in ("that", ":") or self._is_sure_verb(n)):
            return "reported"
        if word in RELATIVES or word in (";", "that"):
            return "side"
        is_at_once = (word == "as" and before != "such") or (word == "when" and before != ",")
        if is_main and is_at_once and self.tense == "past" and not is_reporting:
            return "meanwhile"
        if word in ("when", "while", "because", "although"):
            return "side"
        is_gerund = word.endswith("ing")
        if word in SUBORDINATORS or (before in _PAUSES and (is_gerund or word in ("but", "with"))):
            return "side" if place == "side" else "loose"
        is_verb = self._is_sure_verb(n) or (is_gerund and (before in SUBORDINATORS or before in ("of", "for")))
        if is_verb and before not in AUXILIARIES and place in ("main", "loose"):
            # A second verb joined by "and" may share the first one's day.
            return "loose" if is_main else "side"
        return "loose" if place == "side" and before == "," and word in ("on", "yesterday", "today") else place

    def _is_attribution(self, start: int) -> bool:
        """Says whether a clause has little but a verb of reporting, as in "..., police said on Monday"."""
        for n, word in enumerate(self.words[start : start + 9], start):
            if word in REPORTING:
                return not any(each == "that" or each in AUXILIARIES for each in self.words[n + 1 : n + 6])
            if word in RELATIVES or word in SUBORDINATORS or word in ("and", "but"):
                break
        return False
