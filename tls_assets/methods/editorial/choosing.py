"""Chooses a timeline from the pool without a language model. This is the method's one chooser of sentences."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

import polars as pl

from tls_assets.methods.common.selection import DOUBTFUL_BELOW, Chosen
from tls_assets.methods.editorial.pool import AFTER_POOL
from tls_assets.methods.editorial.words import stems
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import MILESTONES, Row, table

_LEAST_CHANCE, _LEAST_IF_WIDELY_TOLD, _WIDELY = 0.3, 0.1, 3
_FURTHER_DOUBTFUL_BELOW = 0.45
"""The confidence under which a day's further sentence is doubtful. It has the first for its context."""
_MOSTLY, _ALTERNATIVES = 0.6, 2
_WEEKS_AGO = re.compile(r"\b(?:weeks?|fortnight) ago\b(?! (?:today|yesterday|tomorrow|on))", re.I)


@dataclass(frozen=True, eq=False)
class _Sentence:
    """One of the sentences of an event of the pool."""

    event: Row
    place: int
    words: frozenset[str]

    @property
    def chance(self) -> float:
        """The sentence's confidence. One that was not judged is taken on trust."""
        confidence = self.event["confidences"][self.place]
        return 1.0 if confidence is None else float(confidence)

    @property
    def can_open(self) -> bool:
        """Whether the sentence may open an entry. The top event and those that are widely told get by with less."""
        least = _LEAST_IF_WIDELY_TOLD if self.event["size"] >= _WIDELY else _LEAST_CHANCE
        return self.place == 0 and (self.chance >= least or self.event["cluster_id"] == 0)


class Extracted(Strategy):
    """Tells each day of the pool by up to k of its events' own sentences. A day ranks as its best event does."""

    strategy: Literal["trimmed"] = "trimmed"

    version = 4
    needs = needs("clusters k")
    follows = AFTER_POOL

    def run(self, given: Given) -> pl.DataFrame:
        return table(extracted_milestones(given["clusters"].to_dicts(), given.sentences), MILESTONES)


def extracted_milestones(pool: list[Row], k: int) -> list[Row]:
    """Gives a milestone for each event that has a sentence in its day's entry, the best day first."""
    by_day: dict[date, list[_Sentence]] = defaultdict(list)
    for event in pool:
        by_day[event["date"]] += [
            _Sentence(event, n, frozenset(stems(text))) for n, text in enumerate(event["sentences"])
        ]
    in_story = _word_weights([each for sentences in by_day.values() for each in sentences])
    entries = [entry for sentences in by_day.values() if (entry := _entry(sentences, in_story, k))]
    milestones = []
    for entry in sorted(entries, key=lambda entry: entry[0].event["cluster_id"]):
        for event in {each.event["cluster_id"]: each.event for each in entry}.values():
            places = [each.place for each in entry if each.event is event]
            others = [each for each in by_day[event["date"]] if each not in entry][:_ALTERNATIVES]
            alternatives = [each.event["sentences"][each.place] for each in others]
            # A headline needs a full stop where another sentence stands beside it.
            texts = [f"{text}." if len(entry) > 1 and text[-1].isalnum() else text for text in event["sentences"]]
            milestones.append(extracted(event | {"sentences": texts}, places) | {"alternatives": alternatives})
    return milestones


def extracted(event: Row, places: Sequence[int] = (0,)) -> Row:
    """Makes a milestone of some of an event's own sentences, by default its best."""
    own = {name: [event[name][place] for place in places] for name in ("sentences", "confidences", "snippet_ids")}
    cited = list(dict.fromkeys([*own["snippet_ids"], *(event["cited"] if 0 in places else ())]))
    return event | own | {"text": " ".join(own["sentences"]), "origin": "snippet", "snippet_ids": cited}


def _word_weights(sentences: list[_Sentence]) -> dict[str, float]:
    """Weighs each word by the sentences that hold it, and by how good and important those are."""
    weights: Counter[str] = Counter()
    for each in sentences:
        weights.update(dict.fromkeys(each.words, each.event["score"] * each.chance))
    return dict(weights)


def _entry(sentences: list[_Sentence], in_story: dict[str, float], k: int) -> list[_Sentence]:
    """Opens a day's entry with its best event, and adds the sentences that tell most that is new, for their length."""
    entry = [each for each in sentences if each.can_open][:1]
    left = [each for each in sentences if each.chance >= _LEAST_CHANCE and each not in entry]
    untold = {word: weight**0.5 * in_story[word] ** 0.4 for word, weight in _word_weights(sentences).items()}

    def gain(each: _Sentence) -> float:
        news = math.fsum(untold[word] for word in each.words) / (len(each.words) + 4) ** 1.3
        return float(round(news * each.chance**0.7 * each.event["score"] ** 0.1, 9))

    while 0 < len(entry) < k:
        told = entry[-1].words
        left = [each for each in left if len(each.words & told) < _MOSTLY * min(len(each.words), len(told))]
        if not left:
            break
        untold |= dict.fromkeys(told, 0.0)
        entry.append(max(left, key=gain))
    return entry


class Days(Strategy):
    """Takes the first l days of the milestones, each with all of its milestones, and marks the doubtful sentences."""

    strategy: Literal["days"] = "days"

    version = 2
    needs = needs("corpus snippets milestones l")
    follows = AFTER_POOL

    def run(self, given: Given) -> pl.DataFrame:
        days = given["milestones"]["date"].unique(maintain_order=True).head(given.dates)
        milestones, chosen = given["milestones"].filter(pl.col("date").is_in(days.implode())), Chosen(False)
        chosen.take(milestones.to_dicts(), len(milestones), "rank")
        unjudged = milestones.filter(pl.col("origin") != "generated", pl.col("confidences").list.first().is_null())
        given.counts["entries_not_judged_as_not_in_english"] += unjudged["date"].n_unique()
        least = pl.when(pl.col("position") == 0).then(DOUBTFUL_BELOW).otherwise(_FURTHER_DOUBTFUL_BELOW)
        doubted = (row for row in chosen.rows if _has_doubtful_day(given, row) or _has_rounded_day(given, row))
        unsure = pl.col("cluster_id").is_in([row["cluster_id"] for row in doubted])
        return chosen.timeline().with_columns(doubtful=(pl.col("confidence") < least) | unsure)


def _has_rounded_day(given: Given, milestone: Row) -> bool:
    """Says whether a milestone has its day only from words such as "two weeks ago", which may be a few days off."""
    cited, day = given["snippets"][milestone["snippet_ids"]], milestone["date"]
    return all(
        (published - day).days in (7, 14) and _WEEKS_AGO.search(text)
        for published, text in cited.select("published", "text").rows()
    )


def _has_doubtful_day(given: Given, milestone: Row) -> bool:
    """Says whether all the articles that a milestone cites have doubtful days, and none spells its day out."""
    cited, day = given["snippets"][milestone["snippet_ids"]], milestone["date"]
    articles = given["corpus"].filter(pl.col("article_id").is_in(cited["article_id"].implode()))
    number = re.compile(rf"(?<!\d)0?{day.day}(?!\d)")
    spelled = (str(day) in named and number.search(text) for text, named in cited.select("text", "mentions").rows())
    return not articles["doubtful_day"].has_nulls() and not any(spelled)
