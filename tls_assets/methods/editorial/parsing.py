"""Parses a sentence into its clean text, its clauses and the days that it names, and dates the event that it tells."""

import math
import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

import numpy as np

from tls_assets.methods.common.collection import as_date, as_day
from tls_assets.methods.editorial.story import Story
from tls_assets.text.calendar import DAY, MONTH, TH, WEEKDAY
from tls_assets.text.clauses import Clauses
from tls_assets.text.dates import DateMention, date_mentions
from tls_assets.text.english import DETERMINERS, LIMITS
from tls_assets.text.entries import cleaned, is_whole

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
_NOT_WHEN = LIMITS | DETERMINERS - {"this"}
_CLOCK = re.compile(r"\d[.:]\d\d")
OPENING = 4
"""The number of sentences that make an article's opening."""
REMEMBERED = 8192
"""The number of parsed sentences that are kept, since a topic's tasks read many of the same."""
_LONGEST_HEADING, _LONGEST_SENTENCE, _NEAR_VERB = 40, 1200, 7
_FRESH_DAYS, _NEWS_FOR_DAYS = 2, 14


@dataclass(frozen=True)
class Time:
    """A time that a sentence names, and where it stands."""

    day: int | None
    """The day, or None for a month, a year, "last week" or a day that is not known."""
    place: str
    """Its clause, or "object" where it is no adverb, as in "since Monday" and "Monday's vote"."""
    word: int


@dataclass(frozen=True, eq=False)
class Parsed:
    """An English sentence as clean prose, with its clauses and the times that it names."""

    text: str
    clauses: Clauses
    times: list[Time]
    opens_post: bool
    """Whether a time stamp stands before it, as in a live blog."""

    def days_in(self, *places: str) -> list[int]:
        """Lists the days that the sentence names in these kinds of clause."""
        return [time.day for time in self.times if time.day is not None and time.place in places]

    @cached_property
    def days(self) -> list[int]:
        """The days that the sentence gives its own event."""
        return self.days_in("main") or self.days_in("heading") or self.days_in("reported", "attribution", "meanwhile")

    @cached_property
    def is_whole(self) -> bool:
        """Whether the text is a whole sentence, and no fragment or caption."""
        return is_whole(self.text)

    @cached_property
    def is_vague(self) -> bool:
        """Whether the sentence dates its event only to a past week, month or year, or to a day that is not known."""
        return not self.days and any(time.day is None and time.place == "main" for time in self.times)


@lru_cache(REMEMBERED)
def parse(sentence: str, published: date, tagged: tuple[str, ...] | None = None) -> Parsed:
    """Parses an English sentence. `tagged` are the times that the tagger found in it when it read the whole article."""

    def mentions_in(text: str) -> list[tuple[DateMention, date | None]]:
        found = [] if tagged == () else date_mentions(text, published)
        return [(mention, _day_in_article(mention.day, tagged)) for mention in found]

    text, heading = cleaned(sentence if len(sentence) <= _LONGEST_SENTENCE else sentence[:_LONGEST_SENTENCE] + "…")
    clauses, mentions = Clauses(text), mentions_in(text)
    spans: list[tuple[int, int, date | None]] = [(*found.span(), None) for found in _VAGUE_PAST.finditer(text)]
    spans += [(m.start, m.end, day) for m, day in mentions if m.day or m.value < str(published)[: len(m.value)]]
    for found in _A_DAY.finditer(text):
        if not any(m.day and m.start - 2 <= found.end() <= m.end for m, _ in mentions):
            spans.append((*found.span(), None))
    times = []
    for start, end, day in spans:
        word = clauses.word_at(start)
        place = _place(clauses, word, (published - day).days if day else None, text[end : end + 2] in ("'s", "’s"))
        times.append(Time(as_day(day) if day else None, place, word))
    # A chronology puts the day before the sentence. A time stamp or a caption there says nothing of the event.
    is_stamped = bool(_CLOCK.search(heading))
    if heading and len(heading) < _LONGEST_HEADING and not is_stamped:
        times += [Time(as_day(day), "heading", 0) for _, day in mentions_in(heading) if day]
    return Parsed(text, clauses, times, is_stamped)


def _day_in_article(day: date | None, tagged: tuple[str, ...] | None) -> date | None:
    """Corrects a day that was read from a lone sentence, whose year may stand in a heading further up."""
    if day is None or tagged is None or str(day) in tagged:
        return day
    return next((date.fromisoformat(value) for value in tagged if value[4:] == str(day)[4:]), None)


def _place(clauses: Clauses, word: int, days_ago: int | None, is_possessive: bool) -> str:
    """Says which clause the time at this word dates, or "object" if it dates none."""
    place, tense, distance = clauses.places[word], clauses.tense, word - clauses.action
    # In "she agreed to return on Friday", a day ahead can't be when she agreed.
    is_planned = days_ago is not None and days_ago < 0 and tense in ("past", "perfect")
    # In "the decision to sail on Friday has been criticised", the day belongs to the subject.
    is_in_subject = distance < 0 and tense in ("perfect", "present") and "to" in clauses.words[clauses.subject : word]
    before = clauses.word(word - 1)
    is_object = is_possessive or before in _NOT_WHEN or before.endswith("'s")
    if place != "side" and (is_planned or is_in_subject or is_object):
        return "object"
    # In "she has been jailed for the fire in 2016", the time is the fire's.
    is_old = days_ago is None or days_ago > _FRESH_DAYS
    is_detached = distance > (0 if tense in ("perfect", "present") else _NEAR_VERB if days_ago is None else math.inf)
    return "loose" if place == "main" and is_old and is_detached else place


class ParsedStory:
    """Parses each sentence of a story when it is first wanted, and dates it with the help of its article."""

    def __init__(self, story: Story) -> None:
        self.story = story
        self._parsed: dict[int, Parsed] = {}
        self._leads: dict[int, Parsed | None] = {}
        self._names_a_day = np.bincount(story.mentions[0], minlength=len(story.texts)) > 0
        starts = story.article_rows[:-1]
        bodies = starts + (story.position[starts] < 0)
        self._bodies = bodies.tolist()
        self._ends_of_openings = np.minimum(bodies + OPENING, story.article_rows[1:]).tolist()

    def __getitem__(self, row: int) -> Parsed:
        if row not in self._parsed:
            story = self.story
            # The snippets hold no tags for a headline.
            tagged = None if story.is_title[row] else story.named_times(row)
            self._parsed[row] = parse(story.texts[row], as_date(story.published[row]), tagged)
        return self._parsed[row]

    def is_headline(self, row: int) -> bool:
        """Says whether a row is a headline. An export of headlines alone gives each as its article's whole text."""
        story, article = self.story, self.story.article[row]
        is_whole_text = story.article_rows[article + 1] - story.article_rows[article] == 1
        return bool(story.position[row] < 0 or (is_whole_text and self[row].text[-1:] != "."))

    def opening(self, row: int) -> range:
        """Gives the first rows of the body of this row's article."""
        article = self.story.article[row]
        return range(self._bodies[article], self._ends_of_openings[article])

    def lead(self, row: int) -> Parsed | None:
        """Finds the first sentence of this row's article that is no caption or fragment. A blog's post leads itself."""
        if self[row].opens_post:
            return self[row]
        article = int(self.story.article[row])
        if article not in self._leads:
            opening = (self[each] for each in self.opening(row))
            statements = (each for each in opening if each.is_whole and each.clauses.tense != "none")
            self._leads[article] = next(statements, None)
        return self._leads[article]

    def lead_days(self, row: int) -> list[int]:
        """Lists the days that the article's lead reports on. A day ahead is a plan, and one long past is background."""
        lead, published = self.lead(row), int(self.story.published[row])
        days = lead.days or lead.days_in("loose") if lead else []
        return [day for day in days if 0 <= published - day <= _NEWS_FOR_DAYS]

    def later_days(self, row: int) -> list[int]:
        """Lists the recent days that the rest of the opening first reports on, where the lead names none."""
        lead, published = self.lead(row), int(self.story.published[row])
        if not lead or lead.days or lead.is_vague:
            return []
        dated = (self[each].days for each in self.opening(row) if self._names_a_day[each])
        # A day that the lead gives only in passing, as in "the ferry that sank on Monday", is older than its news.
        background = lead.days_in("side", "object")
        days = next(filter(None, dated), [])
        return [day for day in days if 0 <= published - day <= _FRESH_DAYS and day not in background]

    def event_days(self, row: int) -> list[int]:
        """Lists the days that the event of this sentence may be of. A day in a side clause is not among them."""
        sentence, published = self[row], int(self.story.published[row])
        if sentence.days:
            days = sentence.days + sentence.days_in("loose")
        else:
            days = sentence.days_in("loose") + ([] if sentence.is_vague else self._days_of_article(row))
        return [day for day in dict.fromkeys(days) if day <= published]

    def _days_of_article(self, row: int) -> list[int]:
        """Lists the days that a sentence may take from its article, when it names none itself."""
        days, lead, is_headline = self.lead_days(row), self.lead(row), self.is_headline(row)
        # A headline takes its lead's day, and so does a sentence that goes on with the lead's story.
        if days and (is_headline or (lead and lead.days and self[row].clauses.tense != "perfect")):
            return days
        if is_headline and lead and lead.is_vague:
            return []
        return [int(self.story.published[row]), *(days or self.later_days(row))]
