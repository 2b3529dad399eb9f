"""A sentence read as a report: its clean text, its clauses, and the day of the event that it tells."""

import math
import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

import numpy as np

from tls_assets.methods.cascade.words import Evidence
from tls_assets.methods.common.collection import as_date, as_day
from tls_assets.methods.editorial.clauses import Clauses
from tls_assets.methods.editorial.verbs import DETERMINERS
from tls_assets.text.calendar import DAY, MONTH, TH, WEEKDAY
from tls_assets.text.dates import date_mentions
from tls_assets.text.entries import cleaned
from tls_assets.text.trimming import trimmed

_VAGUE_PAST = re.compile(
    r"\b(?:last (?:week(?:end)?|summer|autumn|fall|winter|spring)|(?:weeks|months|years|days|decades?) (?:ago|earlier)"
    r"|earlier (?:this|in the) (?:week|month|year)|(?:(?:at|over) the|this past) weekend"
    r"|recently|previously|at the time)\b(?!['’]s)",
    re.I,
)
# Where the tagger gives no day for these, the event still has one of its own, and must not take its article's.
_A_DAY = re.compile(
    rf"(?:(?<=\b[Oo]n )|(?<=\bsaid ))(?:an? )?(?:{WEEKDAY}|{DAY}{TH} (?:{MONTH})|(?:{MONTH}) {DAY}{TH})\b"
)
# After these a day is a limit or an object, and not when the clause's verb happened.
_NOT_WHEN = frozenset(
    (
        "since",
        "until",
        "till",
        "by",
        "before",
        "after",
        "for",
        "to",
        "through",
        "than",
        "about",
        "over",
        "of",
        "from",
        "between",
        "dated",
    )
) | DETERMINERS - {"this"}
_CAPTION = re.compile(r"\b(?:REUTERS|Photo(?:graph)?\b|Getty|pictured|file (?:photo|picture))|\d\d?, \d{4}\.$")
_DIGIT = re.compile(r"\d")
_WHOLE = re.compile(r"[\"“'‘(\[]?[^\W_a-z].*[.!?][\"”’')\]]*")
_CLOCK = re.compile(r"\d[.:]\d\d")
OPENING, _LONGEST_HEADING = 4, 40
_LONGEST, _NEAR_VERB = 1200, 7
REMEMBERED = 8192
"""A topic's tasks read many of the same sentences."""
_FRESH_DAYS, _NEWS_FOR_DAYS = 2, 14


@dataclass(frozen=True)
class Time:
    day: int | None
    """None for a month, a year, "last week" or a day that is not known."""
    place: str
    """In the sentence's clauses, or "object" where it is no adverb, as in "since Monday" and "Monday's vote"."""
    word: int
    is_relative: bool = False
    """As "Monday" and "yesterday" are."""


@dataclass(frozen=True, eq=False)
class Report:
    text: str
    clauses: Clauses
    times: list[Time]
    published: date

    @staticmethod
    @lru_cache(REMEMBERED)
    def of(sentence: str, published: date) -> "Report":
        text, heading = cleaned(sentence if len(sentence) <= _LONGEST else sentence[:_LONGEST] + "…")
        clauses = Clauses(text)
        spans: list[tuple[int, int, date | None]] = [(*found.span(), None) for found in _VAGUE_PAST.finditer(text)]
        mentions = date_mentions(text, published)
        for mention in mentions:
            if mention.day or mention.value < str(published)[: len(mention.value)]:
                spans.append((mention.start, mention.end, mention.day))
        for found in _A_DAY.finditer(text):
            if not any(each.day and each.start - 2 <= found.end() <= each.end for each in mentions):
                spans.append((*found.span(), None))
        times = []
        for start, end, day in spans:
            word = clauses.word_at(start)
            place = _place(clauses, word, (published - day).days if day else None, text[end : end + 2] in ("'s", "’s"))
            times.append(Time(as_day(day) if day else None, place, word, not _DIGIT.search(text, start, end)))
        # A chronology puts the day before the sentence. A time stamp or a caption there says nothing of the event.
        if heading and len(heading) < _LONGEST_HEADING and not _CLOCK.search(heading):
            times += [Time(as_day(each.day), "heading", 0) for each in date_mentions(heading, published) if each.day]
        return Report(text, clauses, times, published)

    def days_in(self, *places: str) -> list[int]:
        return [time.day for time in self.times if time.day is not None and time.place in places]

    @cached_property
    def days(self) -> list[int]:
        """Those that the sentence gives its own event."""
        return self.days_in("main") or self.days_in("heading") or self.days_in("reported", "attribution", "meanwhile")

    @cached_property
    def is_whole(self) -> bool:
        return bool(_WHOLE.fullmatch(self.text))

    def as_entry(self, day: int) -> str:
        """Without the words for the day that the entry states. Those for another day show that it isn't meant."""
        return trimmed(self.text, as_date(day), self.published)

    @cached_property
    def is_vague(self) -> bool:
        """Whether it dates its event only to a past week, month or year, or to a day that is not known."""
        return not self.days and any(time.day is None and time.place == "main" for time in self.times)


class Reports:
    """A task's sentences, each read when it is first wanted."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self._read: dict[int, Report] = {}
        self.names_a_day = np.bincount(evidence.mentions[0], minlength=len(evidence.texts)) > 0
        starts = evidence.article_rows[:-1]
        bodies = starts + (evidence.position[starts] < 0)
        self._bodies = bodies.tolist()
        self._ends_of_openings = np.minimum(bodies + OPENING, evidence.article_rows[1:]).tolist()
        self._shares: dict[str, float] = {}
        self._leads: dict[int, Report | None] = {}

    def __getitem__(self, row: int) -> Report:
        if row not in self._read:
            e = self.evidence
            self._read[row] = Report.of(e.texts[row], as_date(e.published[row]))
        return self._read[row]

    @cached_property
    def keyword_stems(self) -> tuple[str, ...]:
        return tuple(keyword.split()[-1] for keyword in self.evidence.keywords)

    def share_of_articles(self, word: str) -> float:
        if word not in self._shares:
            self._shares[word] = float(self.evidence.shares[self.evidence.columns(word)].max(initial=0))
        return self._shares[word]

    @cached_property
    def _typicality(self) -> np.ndarray:
        e = self.evidence
        mean = (e.present @ e.shares) / (np.diff(e.present.indptr) + 3)
        return np.asarray(mean / max(mean.mean(), 1e-9))

    def typicality(self, row: int) -> float:
        """How common its words are in the story, where 1 is an average sentence."""
        return float(self._typicality[row])

    def is_headline(self, row: int) -> bool:
        """An export of headlines alone gives each as its article's whole text."""
        return bool(self.evidence.position[row] < 0) or (len(self.opening(row)) == 1 and self[row].text[-1:] != ".")

    def opening(self, row: int) -> range:
        """The first rows of its article's body."""
        article = self.evidence.article[row]
        return range(self._bodies[article], self._ends_of_openings[article])

    def lead(self, row: int) -> Report | None:
        """Its article's first sentence that is no caption, heading or fragment."""
        article = int(self.evidence.article[row])
        if article not in self._leads:
            opening = (self[each] for each in self.opening(row))
            self._leads[article] = next((each for each in opening if _is_statement(each)), None)
        return self._leads[article]

    def article_days(self, row: int) -> list[int]:
        """The days that its article's lead reports on. A day ahead is a plan, and one long past is background."""
        lead, published = self.lead(row), int(self.evidence.published[row])
        days = lead.days or lead.days_in("loose") if lead else []
        return [day for day in days if 0 <= published - day <= _NEWS_FOR_DAYS]

    def later_days(self, row: int) -> list[int]:
        """Where the lead names no day: the recent one that the rest of the opening first reports on."""
        lead, published = self.lead(row), int(self.evidence.published[row])
        if not lead or lead.days or lead.is_vague:
            return []
        dated = (self[each].days for each in self.opening(row) if self.names_a_day[each])
        return [day for day in next(filter(None, dated), []) if 0 <= published - day <= _FRESH_DAYS]

    def can_date(self, row: int, day: int) -> bool:
        """Whether the sentence's event may be of that day. A day in a side clause doesn't date the main one."""
        report, published = self[row], int(self.evidence.published[row])
        if day > published:
            return False
        if report.days or day in report.days_in("loose"):
            return day in (report.days or [day])
        if report.is_vague:
            return False
        # A headline takes its lead's day, and so does a sentence that goes on with the lead's story.
        days, lead = self.article_days(row), self.lead(row)
        is_headline = self.is_headline(row)
        if days and (is_headline or (lead and lead.days and report.clauses.tense != "perfect")):
            return day in days
        if is_headline and lead and lead.is_vague:
            return False
        return day == published or day in (days or self.later_days(row))


def _is_statement(report: Report) -> bool:
    is_caption = report.clauses.tense == "present" and _CAPTION.search(report.text)
    return report.clauses.tense != "none" and report.is_whole and not is_caption


def _place(clauses: Clauses, word: int, days_ago: int | None, is_possessive: bool) -> str:
    place, tense, distance = clauses.places[word], clauses.tense, word - clauses.action
    # In "she agreed to return on Friday", a day ahead can't be when she agreed.
    is_planned = days_ago is not None and days_ago < 0 and tense in ("past", "perfect")
    before = clauses.word(word - 1)
    if place != "side" and (is_planned or is_possessive or before in _NOT_WHEN or before.endswith("'s")):
        return "object"
    # In "she has been jailed for the fire in 2016", the time is the fire's.
    is_old = days_ago is None or days_ago > _FRESH_DAYS
    is_detached = distance > (0 if tense in ("perfect", "present") else _NEAR_VERB if days_ago is None else math.inf)
    return "loose" if place == "main" and is_old and is_detached else place
