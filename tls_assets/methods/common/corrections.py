"""Lays a person's edits, and the entries that a steady refresh holds, over what any strategy selects."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Any

import polars as pl

from tls_assets.corpus.edits import DROP, EDITS, KEEP, THROUGH
from tls_assets.methods.common.selection import Chosen
from tls_assets.methods.strategy import Given, needs
from tls_assets.methods.tables import TIMELINES, table
from tls_assets.text.cleaning import for_reading
from tls_assets.text.keywords import words
from tls_assets.timeline import BY_A_PERSON

VERSION = 1
NEEDS = needs("snippets milestones l edits held")

Row = dict[str, Any]

_TELLS_IT = 0.6
"""The share of an entry's words that a snippet must hold, to be cited in place of those of the day's milestone."""
_REPORTED_WITHIN = 2


def corrected(select: Callable[[Given], pl.DataFrame], given: Given) -> pl.DataFrame:
    """Up to the last settled day the timeline is what was held or handed back. The strategy chooses only after it."""
    edits = given.inputs.get("edits", pl.DataFrame(schema=EDITS)).rows()
    handed_back = max((day for day, action, _ in edits if action == THROUGH), default=date.min)
    edited = {day: (action, sentences) for day, action, sentences in edits if action != THROUGH}
    first, last = given.inputs.get("since", date.min), given.inputs.get("cutoff", date.max)
    given.counts["edits_outside_the_chosen_days"] += sum(not first <= day <= last for day in edited)
    edited, held = {day: edit for day, edit in edited.items() if first <= day <= last}, _held(given)
    # A person's entry is held only for as long as they pin it.
    steady = {day: rows for day, rows in held.items() if rows[0]["selected_by"] != BY_A_PERSON}
    settled = max([handed_back, *steady])

    entries = {day: rows for day, rows in steady.items() if day > handed_back and day not in edited}
    for day, (action, sentences) in edited.items():
        if action != DROP:
            entries[day] = _pinned(given, day, action, sentences, held.get(day))
    taken = [day for day in edited if day > settled]
    room = given.dates - sum(bool(entries.get(day)) for day in taken)
    rows = [row for own in entries.values() for row in own]
    if room > 0:
        open_ = given["milestones"].filter(~pl.col("date").is_in(taken))
        chosen = select(replace(given, inputs={**given.inputs, "milestones": open_, "l": room}))
        rows += chosen.filter(pl.col("date") > settled, ~pl.col("date").is_in(taken)).to_dicts()
    timeline = table(rows, TIMELINES).sort("date", maintain_order=True)
    return timeline.with_columns(position=pl.int_range(pl.len(), dtype=pl.Int32).over("date"))


def _held(given: Given) -> dict[date, list[Row]]:
    """Snippets are numbered anew with each article, so a held entry finds its own again by article and text."""
    by_day = defaultdict(list)
    if "held" in given.inputs:
        cited = given["held"].select(pl.col("sources").explode().struct.unnest())
        found = given["snippets"].join(cited, on=["article_id", "text"], how="semi")
        ids = {(article, text): n for n, article, text in found.select("snippet_id", "article_id", "text").iter_rows()}
        for row in given["held"].to_dicts():
            cites = [ids.get((source["article_id"], source["text"])) for source in row["sources"] or ()]
            given.counts["held_sources_no_longer_there"] += cites.count(None)
            by_day[row["date"]].append(row | {"cluster_id": None, "cites": [n for n in cites if n is not None]})
    return dict(by_day)


def _pinned(given: Given, day: date, action: str, sentences: list[str], held: list[Row] | None) -> list[Row]:
    milestones, chosen = given["milestones"].filter(date=day).head(1), Chosen(one_per_date=True)
    chosen.take(milestones.with_columns(merged_into=None).to_dicts(), 1, "rank")
    own = held or chosen.timeline().to_dicts()
    if own and sentences in ([], [" ".join(for_reading(row["text"]).split()) for row in own]):
        return own if action == KEEP else [row | {"selected_by": BY_A_PERSON} for row in own]
    entry = {"date": day, "selected_by": BY_A_PERSON}
    if not sentences:
        best = _most_typical(given["snippets"].filter(date=day))
        given.counts["pinned_days_that_no_article_tells_of"] += not best
        return [entry | {"text": for_reading(text), "cites": [n]} for n, text in best]
    before = [n for row in held for n in row["cites"]] if held else milestones["snippet_ids"].explode().to_list()
    return [entry | {"text": text, "cites": _sources(given["snippets"], day, text, before)} for text in sentences]


def _sources(snippets: pl.DataFrame, day: date, text: str, before: list[int]) -> list[int]:
    """Those that the day had, unless the text is plainly about something else that the articles tell."""
    lag = (pl.col("published") - day).dt.total_days()
    near = snippets.filter(
        (pl.col("date") == day) | lag.is_between(0, _REPORTED_WITHIN) | pl.col("snippet_id").is_in(before)
    )
    told = set(words(text))
    shares = {n: len(told & set(words(own))) / max(1, len(told)) for n, own in near.select("snippet_id", "text").rows()}
    best = max(shares, key=shares.__getitem__, default=None)
    if best is None or shares[best] < _TELLS_IT or any(shares[n] >= _TELLS_IT for n in before):
        return before
    return [best]


def _most_typical(snippets: pl.DataFrame) -> list[tuple[int, str]]:
    """The snippet whose words the others share most, if there is any."""
    bags = snippets.select(
        "snippet_id", "text", word=pl.col("text").str.to_lowercase().str.extract_all(r"\w{4,}").list.unique()
    )
    shared = bags.explode("word").with_columns(others=pl.len().over("word").log())
    scored = shared.group_by("snippet_id", "text").agg(score=(pl.col("others").sum() / (pl.len() + 5)).round(9))
    return scored.sort("score", "snippet_id", descending=[True, False]).head(1).select("snippet_id", "text").rows()
