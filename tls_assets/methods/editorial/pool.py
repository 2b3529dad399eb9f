"""The strategy `events`, which makes the pool of events that `editorial`, `cascade` and a person all choose from."""

from dataclasses import replace
from typing import Literal

import polars as pl

from tls_assets.methods.common.collection import as_date
from tls_assets.methods.editorial.candidates import Candidate, find_candidates
from tls_assets.methods.editorial.classifier import EntryClassifier
from tls_assets.methods.editorial.folds import WEIGHTS, shipped, story_marks
from tls_assets.methods.editorial.grouping import Events
from tls_assets.methods.editorial.importance_features import importance_features
from tls_assets.methods.editorial.parsing import ParsedStory
from tls_assets.methods.editorial.ranking import Ranked, importance, rank_events
from tls_assets.methods.editorial.story import Story
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import Row, clusters_table
from tls_assets.text.copies import copy_groups, is_furniture
from tls_assets.text.entries import unbulleted
from tls_assets.text.trimming import trimmed

AFTER_POOL = {"clusters": ("events",)}
_MOST_EVENTS, _MOST_SENTENCES = 600, 6
_TELLS_THE_SAME = 0.2
"""The likeness to an event's best sentence that another needs for its article to be cited."""


class Pool(Strategy):
    """Makes a cluster for each event of the story, the most important first.

    A cluster's `sentences` are ready to be entries, the best first. Its `snippet_ids` and `confidences` are theirs, in
    the same order. It has `cited` one snippet of each article that reports it.
    """

    strategy: Literal["events"] = "events"

    version = 6
    needs = needs("snippets embeddings keywords window")
    follows = {"snippets": ("sentences",), "embeddings": ("words",)}  # noqa: RUF012
    tuned_on = frozenset((WEIGHTS / "tuned-on.txt").read_text().split())

    def run(self, given: Given) -> pl.DataFrame:
        copies, marks = copy_groups(given["snippets"]), story_marks(given["snippets"])
        if not (found := find_events(given, copies, marks)):
            return clusters_table([])
        parsed, events = found
        odds = importance(importance_features(parsed, events), shipped("importance"), marks)
        clusters = [_cluster(parsed, events, ranked) for ranked in rank_events(events, odds, _MOST_EVENTS)]
        in_copies = _same_in_copies(given, copies, {n for cluster in clusters for n in cluster["cited"]})
        for cluster in clusters:
            cluster["cited"] += [copy for n in cluster["cited"] for copy in in_copies.get(n, ())]
        return clusters_table(clusters)


def find_events(given: Given, copies: pl.DataFrame, marks: set[str]) -> tuple[ParsedStory, Events] | None:
    """Finds the events of a task, if it has any. Near copies of an article and a site's furniture are left out."""
    originals = copies["original"].unique()
    given.counts["near_copies_counted_once"] += len(copies) - len(originals)
    kept = given["snippets"]["article_id"].is_in(originals.implode()) & ~is_furniture(given["snippets"], copies)
    tables = {name: given[name].filter(kept) for name in ("snippets", "embeddings")}
    story = Story(replace(given, inputs={**given.inputs, **tables}))
    if story.texts.is_empty():
        return None
    parsed = ParsedStory(story)
    candidates = find_candidates(parsed, EntryClassifier(shipped("entries"), marks))
    return (parsed, Events(story, candidates)) if candidates else None


def _cluster(parsed: ParsedStory, events: Events, ranked: Ranked) -> Row:
    story, day, best = parsed.story, int(events.days[ranked.event]), ranked.candidates[0]
    sentences: dict[str, Candidate] = {}
    for candidate in (events.candidates[n] for n in ranked.candidates[:_MOST_SENTENCES]):
        sentences.setdefault(_as_entry(parsed, candidate, day), candidate)
    reports: dict[int, int] = {}
    for row in (events.rows[n] for n in ranked.candidates if n == best or events.likeness[best, n] >= _TELLS_THE_SAME):
        reports.setdefault(story.article[row], story.snippet_ids[row])
    return {
        "date": as_date(day),
        "size": len(set(story.article[events.rows[ranked.candidates]].tolist())),
        "score": ranked.score,
        "sentences": list(sentences),
        "snippet_ids": [int(story.snippet_ids[each.row]) for each in sentences.values()],
        "confidences": [round(each.chance, 3) if each.features else None for each in sentences.values()],
        "cited": [*map(int, reports.values())],
    }


def _as_entry(parsed: ParsedStory, candidate: Candidate, day: int) -> str:
    story, row = parsed.story, candidate.row
    if not story.is_english[row]:
        return unbulleted(story.texts[row])
    return trimmed(parsed[row].text, as_date(day), as_date(story.published[row]))


def _same_in_copies(given: Given, copies: pl.DataFrame, ids: set[int]) -> dict[int, list[int]]:
    """Finds, for each of these snippets, the one that is most like it in each near copy of its article."""
    snippets = given["snippets"].select("snippet_id", "article_id", terms=given["embeddings"]["terms"])
    copied = copies.filter(pl.col("article_id") != pl.col("original")).join(snippets, on="article_id")
    pairs = copied.join(snippets[sorted(ids)], left_on="original", right_on="article_id", suffix="_cited")
    closest = (
        pairs.with_columns(shared=pl.col("terms").list.set_intersection("terms_cited").list.len())
        .sort("shared", "snippet_id", descending=[True, False])
        .unique(["snippet_id_cited", "article_id"], keep="first")
        .filter(2 * pl.col("shared") >= pl.col("terms_cited").list.n_unique())
    )
    return dict(closest.group_by("snippet_id_cited").agg(pl.col("snippet_id").sort()).rows())
