"""Finds the sentences that may tell an event, dates them, and judges how well each would do as an entry."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np

from tls_assets.methods.common.collection import as_day
from tls_assets.methods.editorial.classifier import EntryClassifier
from tls_assets.methods.editorial.entry_features import entry_features
from tls_assets.methods.editorial.meanings import TURNING_POINT
from tls_assets.methods.editorial.parsing import ParsedStory
from tls_assets.methods.editorial.story import Story
from tls_assets.text.entries import unbulleted

_MOST_PARSED = 1400
"""The number of a story's sentences that are parsed. Parsing is the method's main cost."""
_DEEPEST = 8
"""The last place in its article at which a sentence that names no day can be a candidate."""
_LEAST_CHANCE = 0.04
_TALK = r"^[\"“'‘`]|\?\W*$|\b(?:I|[Ww]e|[Yy]ou)\b"
_IF_TURNING_POINT, _IF_TALK = 1.8, 0.4
"""The factors of a sentence's promise if it has a phrase for a turning point, and if it is a question or speech."""
_LIVE_BLOG = re.compile(r"as it happened|\blive(?: (?:updates|blog|coverage)\b|:|$)", re.I)
_SENTENCE = re.compile(r"[^(\[](?:.{12,}[.!।۔]|.{4,}[。！])[\"”’»“']?", re.S)
"""A sentence in any language, as against a credit or an editor's note in brackets."""
_UNJUDGED_OPENING, _UNJUDGED_OTHER = 0.9, 0.45


@dataclass(frozen=True)
class Candidate:
    """A sentence as the report of an event on one day."""

    row: int
    day: int
    chance: float
    """The chance that the sentence is publishable on that day. Outside English, it is a guess from its place."""
    milestone: float
    """The chance that the sentence tells a turning point, going by its wording alone."""
    names_day: bool
    """Whether the sentence or its lead names the day. Otherwise the day is only that of publication."""
    features: frozenset[str] = frozenset()
    """The classifier's features of the sentence. There are none outside English, which it can't read."""


def find_candidates(parsed: ParsedStory, classifier: EntryClassifier) -> list[Candidate]:
    """Reads the most promising sentences, and keeps those that may report an event inside the window."""
    story, found = parsed.story, []
    for row in _promising(story).tolist():
        readings = _judged(parsed, classifier, row) if story.is_english[row] else _unjudged(parsed, row)
        inside = [each for each in readings if story.start <= each.day <= story.end]
        best = max(inside, key=lambda each: each.chance, default=None)
        if best and (best.chance >= _LEAST_CHANCE or story.position[row] < 1):
            found.append(best)
    return found


def _promising(story: Story) -> np.ndarray:
    """Picks the rows to parse: openings and dated sentences that are close to the story, from quiet days above all."""
    rows, days = story.mentions
    is_past = (days <= story.published[rows]) & (days >= story.start) & (days <= story.end)
    day = story.published.copy()
    day[rows[is_past]] = days[is_past]
    is_dated = np.bincount(rows[is_past], minlength=len(day)) > 0
    place = np.where(story.position < _DEEPEST, 1 / (1 + story.position.clip(0)), 0)
    closeness = 0.1 + story.names_story + np.sqrt(story.relevance[story.article]) / 2
    promise = (place + 0.7 * is_dated) * closeness
    rows = np.flatnonzero(promise * (day >= story.start) * (day <= story.end))
    texts = story.texts.gather(rows)
    promise[rows] *= np.where(texts.str.to_lowercase().str.contains(TURNING_POINT.pattern), _IF_TURNING_POINT, 1)
    promise[rows] *= np.where(texts.str.contains(_TALK), _IF_TALK, 1)
    # Each further sentence of a day promises less than the one before.
    rows = rows[np.lexsort((-promise[rows], day[rows]))]
    before = np.arange(len(rows)) - np.searchsorted(day[rows], day[rows])
    return np.sort(rows[np.argsort(-(promise[rows] / (3 + before) ** 0.3).round(9), kind="stable")[:_MOST_PARSED]])


def _judged(parsed: ParsedStory, classifier: EntryClassifier, row: int) -> list[Candidate]:
    """Judges an English sentence on each day that its event may be of. A fragment or a label tells no event."""
    sentence, found = parsed[row], []
    if _LIVE_BLOG.search(sentence.text) if parsed.is_headline(row) else not sentence.is_whole:
        return []
    for day in parsed.event_days(row):
        features = entry_features(parsed, row, day)
        names_day = day in (sentence.days or sentence.days_in("loose") or parsed.lead_days(row))
        found.append(Candidate(row, day, *classifier.chances(features), names_day, frozenset(features)))
    return found


def _unjudged(parsed: ParsedStory, row: int) -> list[Candidate]:
    """Dates a sentence of another language by the first past day that it names, or that a headline's lead does."""
    story, body = parsed.story, parsed.opening(row)
    if not parsed.is_headline(row) and not _SENTENCE.fullmatch(unbulleted(story.texts[row])):
        return []
    published = int(story.published[row])
    times = story.named_times(max(row, body.start) if body else row)
    days = [day for time in times if len(time) == 10 and (day := as_day(date.fromisoformat(time))) <= published]
    chance = _UNJUDGED_OPENING if story.position[row] < 1 else _UNJUDGED_OTHER
    return [Candidate(row, days[0] if days else published, chance, 0.5, bool(days))]
