"""The sentences that could tell a day, each with its chance of being publishable there."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tls_assets.methods.cascade.choosing import considered, roughly_ranked
from tls_assets.methods.cascade.short_list import LikelyDay
from tls_assets.methods.cascade.words import Evidence, word_ids
from tls_assets.methods.editorial.classifier import Classifier, sentence_key, shipped
from tls_assets.methods.editorial.entry_features import entry_features
from tls_assets.methods.editorial.reports import OPENING, Reports
from tls_assets.text.entries import unbulleted

_SURE = 0.9
"""Above this chance sentences count alike, so that the best told of them wins and not the safest."""
_QUALITY, _IMPORTANCE = 2.0, 0.15
_OPENINGS_TRIED, _FRAGMENT = 5, 0.3
_TERSE, _WORDS_OF_FULL_HEADLINE = 0.7, 7
"""A short headline such as "Owner arrested" is publishable, but its lead says who and why."""


@dataclass(frozen=True)
class Option:
    row: int
    text: str
    words: list[int]
    chance: float
    """Of being publishable. If it wasn't judged, a guess from its place in the article."""
    importance: float
    """The chance that its event is a milestone."""
    is_judged: bool
    """The classifier reads only English."""
    is_opening: bool
    """A headline or a first sentence."""
    can_date: bool
    names_day: bool
    """Whether it or its lead does, or the day is only that of publication."""
    is_terse: bool

    @property
    def quality(self) -> float:
        return min(self.chance / _SURE, 1)

    def fitness(self, k: int) -> float:
        """In an entry of several sentences, each has the others for its context."""
        detail = _TERSE if self.is_terse else 1
        return float(detail * self.quality ** (_QUALITY / k**1.5) * self.importance ** (_IMPORTANCE / k))


class Options:
    def __init__(self, evidence: Evidence, snippets: pl.DataFrame) -> None:
        self._evidence, self.reports = evidence, Reports(evidence)
        leads = snippets.filter(pl.col("sentence") == 0).select("text", "published")
        self._classifier = Classifier(shipped(), (sentence_key(*lead) for lead in leads.iter_rows()))

    def of(self, likely: LikelyDay, k: int) -> list[Option]:
        """Reading a sentence is the method's main cost, so it reads the most promising until enough are good."""
        found: list[Option] = []
        wanted = 2.0 * k + 0.5
        for row in self._promising(likely, k):
            # Only an entry of several sentences has room for one that doesn't date the event.
            if (can_date := self._can_date(row, likely.day)) or k > 1:
                found.append(option := self._option(row, likely.day, can_date=can_date))
                if (wanted := wanted - can_date * option.fitness(k)) <= 0:
                    break
        return found

    def _promising(self, likely: LikelyDay, k: int) -> list[int]:
        e, naming = self._evidence, self._evidence.mentioning(likely.day)
        reporting = np.unique(e.article[naming[e.position[naming] < OPENING]])
        openings = e.of_articles(reporting)
        rows = np.union1d(likely.rows, openings[e.position[openings] < OPENING])
        rows = rows[e.published[rows] >= likely.day]
        if k == 1:
            rows = rows[np.isin(rows, naming) | (e.published[rows] == likely.day) | np.isin(e.article[rows], reporting)]
        best, rest = np.split(roughly_ranked(e, rows, likely.chances, k), [considered(k) * 2 // 3])
        return [*best.tolist(), *rest[e.position[rest] < 1][:_OPENINGS_TRIED].tolist()]

    def _can_date(self, row: int, day: int) -> bool:
        e = self._evidence
        return self.reports.can_date(row, day) if e.is_english[row] else bool(e.published[row] == day)

    def _option(self, row: int, day: int, *, can_date: bool) -> Option:
        e = self._evidence
        is_judged, is_opening = bool(e.is_english[row]), bool(e.position[row] < 1)
        if is_judged:
            report = self.reports[row]
            chance, importance = self._classifier.chances(entry_features(self.reports, row, day))
            chance *= 1 if report.is_whole or self.reports.is_headline(row) else _FRAGMENT
            text, names_day = report.as_entry(day), day in (report.days or self.reports.article_days(row))
        else:
            text, chance, importance, names_day = unbulleted(e.texts[row]), _SURE / (2 - is_opening), 1, False
        is_terse = is_judged and self.reports.is_headline(row) and len(text.split()) < _WORDS_OF_FULL_HEADLINE
        return Option(
            row, text, word_ids(text), chance, importance, is_judged, is_opening, can_date, names_day, is_terse
        )
