"""Computes the features that predict whether a sentence tells one of its story's main events.

Some features are the sentence's own, some are its event's, and some are its day's. None tells how near a day is to the
ends of the window, because on a benchmark those are reference dates.
"""

import numpy as np
import polars as pl

from tls_assets.methods.editorial.grouping import Events
from tls_assets.methods.editorial.meanings import TURNING_POINT
from tls_assets.methods.editorial.parsing import Parsed, ParsedStory
from tls_assets.methods.editorial.story import Story
from tls_assets.methods.editorial.words import word_lists

Features = dict[str, np.ndarray]

_SEAM = r"[,;:()–—]|\b(?:after|before|when|since|until|who|which|where|following|because|but|that)\b"
_PAST_TENSE = r"ed\b|\b(?:was|were|had|won|lost|became|took|left|began|fell|gave|met|shot|found|quit|sank|struck)\b"
_MOST_VOTERS, _SHORTEST_CLAUSE, _LEAST_LIKENESS = 8000, 18, 0.22
_SPANS = ((0, 0), (1, 1), (2, 7), (-7, -2), (8, 45), (-45, -8), (-180, 180))
_ARTICLES_COMPARED = (8, 40)
_WORDING = (*TURNING_POINT.groupindex, "turning point", "in main clause", "at main verb", "denied", "quotation")


def importance_features(parsed: ParsedStory, events: Events) -> Features:
    """Gives each feature's value for each candidate, standardised within the story."""
    story = parsed.story
    shared = _of_events(story, events) | _recollections(story, events) | _of_days(story, events.days)
    features = {name: values[events.event] for name, values in shared.items()} | _of_sentences(story, events)
    features |= _new_words(story, events)
    wording = [_wording(parsed[row]) if story.is_english[row] else {} for row in events.rows.tolist()]
    features |= {name: np.array([each.get(name, 0.0) for each in wording]) for name in _WORDING}
    # Among few candidates a feature hardly varies, and its small differences must not be blown up.
    floor = 0.04 + 15 / len(events.rows)
    return {name: ((values - values.mean()) / (values.std() + floor)).clip(-4, 6) for name, values in features.items()}


def _of_sentences(story: Story, events: Events) -> Features:
    rows, chances, position = events.rows, events.chances, story.position[events.rows]
    milestone = np.array([each.milestone for each in events.candidates])
    words, days, article = story.present[rows], events.days[events.event], story.article[rows]
    length, gap = events.lengths, days - days[:, None]
    # Sentences of one article share words anyway, so their agreement counts less.
    likeness = np.where(article[:, None] == article, 0.4, 1) * events.likeness
    np.fill_diagonal(likeness, 0)
    is_near = np.abs(gap) <= 1
    likeness_nearby = likeness * is_near
    return {
        "chance": chances,
        "log chance": np.log(chances),
        "log milestone": np.log(milestone),
        "publishable milestone": chances * milestone,
        "names its day": np.array([each.names_day for each in events.candidates]),
        "length": np.log1p(length),
        "too long": (length - 20).clip(0) / 10,
        "too short": (7 - length).clip(0),
        "headline": position < 0,
        "depth": np.log1p(position.clip(0, 10)),
        "keyword": story.names_story[rows],
        "keyword in subject": np.array(["keyword in subject" in each.features for each in events.candidates]),
        "typical words": story.typicality[rows],
        "rare words": words @ (story.shares * len(story.relevance) < 2.5) / (length + 4),
        "retold nearby": np.log1p(9 * likeness_nearby**2 @ chances),
        "like the day's news": likeness_nearby @ chances / (is_near @ chances + 1),
        "told in the week before": (likeness * ((gap < 0) & (gap >= -7))).max(axis=1),
    }


def _new_words(story: Story, events: Events) -> Features:
    """Measures the sharpest rise of any of a sentence's words, from the articles before its day to those after.

    A turning point brings words into the story that then stay, such as "engagement" or the name of a successor.
    """
    held = story.in_articles(np.flatnonzero(story.names_story)).tocoo()
    articles, words = held.shape[0], story.present[events.rows].tocoo()
    uses = np.sort(held.col.astype(np.int64) * articles + held.row)
    word = words.col.astype(np.int64) * articles
    middle = np.searchsorted(story.article_published, events.days[events.event])[words.row]
    features = {}
    for span in _ARTICLES_COMPARED:
        first, last = (middle - span).clip(0), (middle + span).clip(max=articles)
        before, after = np.diff(np.searchsorted(uses, word + np.stack([first, middle, last])), axis=0)
        rate = (before + 0.5 + 2 * (before + after) / (last - first)) / (middle - first + 3)
        expected, seen = rate * (last - middle) + 1e-9, after + 1e-9
        # This is the log of a Poisson likelihood ratio.
        surprise = np.where((after > 1) & (seen > expected), seen * np.log(seen / expected) - seen + expected, 0)
        highest = np.zeros(len(events.rows))
        np.maximum.at(highest, words.row, np.log1p(surprise))
        features[f"new word over {span} articles"] = highest
    return features


def _wording(sentence: Parsed) -> dict[str, float]:
    """Finds a sentence's phrases for turning points. One in a side clause counts less, as it is often background."""
    clauses, found = sentence.clauses, {"quotation": float('"' in sentence.text or "“" in sentence.text)}
    found["denied"] = clauses.is_denied
    for phrase in TURNING_POINT.finditer(sentence.text.lower()):
        word, kind = clauses.word_at(phrase.start()), str(phrase.lastgroup)
        is_main = clauses.places[word] in ("main", "reported")
        marks = {kind: 1 if is_main else 0.3}
        if kind != "announcement":
            at_verb = is_main and abs(word - clauses.action) <= 4
            marks |= {"turning point": 1, "in main clause": is_main, "at main verb": at_verb}
        found |= {name: max(value, found.get(name, 0)) for name, value in marks.items()}
    return found


def _of_events(story: Story, events: Events) -> Features:
    chances, days, article = events.chances, events.days, story.article[events.rows]
    milestone = np.array([each.milestone for each in events.candidates])
    weight = events.total(chances)
    return {
        "event's articles": np.log(_distinct(events.event, article, len(days))),
        "event's best chance": events.highest(chances),
        "event's mean milestone": events.total(chances**2 * np.log(milestone)) / events.total(chances**2),
        "event's best milestone": events.highest(chances * milestone),
        "event has a keyword": events.highest(story.names_story[events.rows]),
        "event's relevance": np.log1p(events.highest(story.relevance[article])),
        "event's dated sentences": np.log1p(events.total(np.array([each.names_day for each in events.candidates]))),
        "event's share of its week": weight / _sum_between(days, weight, days - 3, days + 3).clip(1e-9),
    }


def _recollections(story: Story, events: Events) -> Features:
    """Counts the articles that recall each event. Each clause about the story votes for the event most like it."""
    rows = np.flatnonzero(story.names_story | (story.relevance[story.article] >= 1))
    rows = rows[:: len(rows) // _MOST_VOTERS + 1]
    clauses = (
        pl.DataFrame({"row": rows, "text": story.texts.gather(rows).str.replace_all(_SEAM, "\n").str.split("\n")})
        .explode("text")
        .filter(pl.col("text").str.len_bytes() > _SHORTEST_CLAUSE)
    )
    alike = (story.weighted(story.word_matrix(word_lists(clauses["text"]))) @ events.vectors.T).tocoo()
    close = alike.data >= _LEAST_LIKENESS
    pull = alike.data[close] * events.total(events.chances)[alike.col[close]] ** 0.25
    order = np.argsort(-pull.round(9), kind="stable")
    clause, event = alike.row[close][order], alike.col[close][order]
    row, when = clauses["row"].to_numpy()[clause], events.days.astype("datetime64[D]")
    lag, is_past = story.published[row] - events.days[event], clauses["text"].str.contains(_PAST_TENSE).to_numpy()

    def votes(allowed: np.ndarray) -> np.ndarray:
        best = np.flatnonzero(allowed)[np.unique(clause[allowed], return_index=True)[1]]
        return np.log1p(_distinct(event[best], story.article[row[best]], len(when)))

    return {
        "reported at once": votes((lag >= 0) & (lag <= 2)),
        "recalled": votes((lag > 2) & is_past[clause]),
        "recalled by month": votes((lag > 2) & story.names_time(row, np.datetime_as_string(when, "M")[event])),
        "recalled by year": votes((lag > 2) & story.names_time(row, np.datetime_as_string(when, "Y")[event])),
    }


def _of_days(story: Story, days: np.ndarray) -> Features:
    """Counts how much the articles say of each day, by naming it and by appearing around it."""
    rows, named = story.mentions
    lag, article, on_story = story.published[rows] - named, story.article[rows], story.names_story[rows]
    relevance = story.relevance[article]

    def naming(weights: np.ndarray, once_for: np.ndarray = article, reach: int = 0) -> np.ndarray:
        """Adds up the mentions of each day. An article counts once for a day, with its weightiest mention."""
        order = np.argsort(-weights.astype(float), kind="stable")
        pairs = once_for.astype(np.int64) << 32 | named.astype(np.uint32)
        first = order[np.unique(pairs[order], return_index=True)[1]]
        return _sum_between(named[first], weights[first], days - reach, days + reach)

    def published(weights: np.ndarray, first: int, last: int) -> np.ndarray:
        return _sum_between(story.article_published, weights, days + first, days + last)

    counts = {
        "days on which it is named": naming(np.ones(len(rows)), story.published[rows]),
        "named beside a keyword": naming(on_story),
        "named later beside a keyword": naming((lag > 1) & on_story),
        "named in relevant articles": naming(relevance),
        "named on the next day": naming((lag == 1) * relevance),
        "named ahead": naming(lag < 0),
        "named with its neighbours": naming(relevance, reach=2),
        "day's articles": published(np.ones(len(story.relevance)), 0, 0),
        "articles that open on the story": published(story.opens_on_story, 0, 1),
    }
    counts |= {
        f"coverage from day {first} to {last}": published(story.relevance, first, last) for first, last in _SPANS
    }
    return {name: np.log1p(count) for name, count in counts.items()}


def _distinct(groups: np.ndarray, items: np.ndarray, size: int) -> np.ndarray:
    """Counts the distinct items of each group."""
    return np.bincount(np.unique(groups.astype(np.int64) << 32 | items) >> 32, minlength=size)


def _sum_between(days: np.ndarray, weights: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Adds up the weights whose days lie in each span from `first` to `last`."""
    order = np.argsort(days, kind="stable")
    totals = np.append(0, np.cumsum(weights[order], dtype=float))
    ends = np.searchsorted(days[order], last, "right")
    return np.asarray(totals[ends] - totals[np.searchsorted(days[order], first)]).clip(0)
