"""Makes the `timelines` table of a story that has a chronology: its decided entries, and a method's for the rest."""

import logging
import re
from collections.abc import Callable
from dataclasses import asdict, replace

import polars as pl

from tls_assets.chronology.document import Chronology, entry_id, untold
from tls_assets.methods.common.selection import Chosen
from tls_assets.methods.strategy import Given, needs
from tls_assets.methods.tables import TIMELINES, Row, table
from tls_assets.text.cleaning import for_reading
from tls_assets.timeline import BY_A_PERSON, Entry

log = logging.getLogger(__name__)

VERSION = 2
NEEDS = needs("snippets milestones l days chronology steady")


def with_chronology(select: Callable[[Given], pl.DataFrame], given: Given) -> pl.DataFrame:
    """Runs a strategy on the days that are open, and lays the held entries and a person's over what it selects."""
    own, held = (Chronology.of(given.inputs.get(name)) for name in ("chronology", "steady"))
    first, last = given.inputs["days"]
    taken = [day for day in own.days() if first <= day <= last and not (own.is_settled(day) or held.is_settled(day))]
    room = given.dates - len({entry.date for entry in own.standing() if entry.date in taken and not entry.dropped})
    inputs = {**given.inputs, "milestones": given["milestones"].filter(~pl.col("date").is_in(taken)), "l": room}
    chosen = select(replace(given, inputs=inputs)) if room > 0 else pl.DataFrame(schema=TIMELINES)
    texts = chosen.group_by("date").agg(pl.col("text").str.join("\n")).rows()
    draft = [Entry(entry_id(day, text), day, text=text) for day, text in texts]
    entries, rows = own.over(held.over(draft)), []
    for entry in (each for each in entries if not each.dropped):
        if not first <= entry.date <= last:
            given.counts["edits_outside_the_chosen_days"] += 1
        else:
            rows += chosen.filter(date=entry.date).to_dicts() if entry.status == "proposed" else _rows(given, entry)
    if suggested := [each for each in untold(draft, entries) if each.date not in own.days() | held.days()]:
        given.counts["suggested_events"] += len(suggested)
        log.info(f"Suggested events, among days that are settled: {len(suggested)}. --format review shows them.")
    return table(rows, TIMELINES).with_columns(position=pl.int_range(pl.len(), dtype=pl.Int32).over("date"))


def _rows(given: Given, entry: Entry) -> list[Row]:
    """Makes the rows of a decided entry. A pin without a text takes its day's milestone or most typical snippet."""
    row: Row = {"date": entry.date, "precision": entry.precision, "selected_by": entry.status}
    if entry.text:
        row |= {"cites": _cited(given["snippets"], entry)} | (asdict(entry.assessment) if entry.assessment else {})
        return [row | {"text": text} for text in entry.text.splitlines()]
    milestones, chosen = given["milestones"].filter(date=entry.date), Chosen(one_per_date=True)
    chosen.take(milestones.with_columns(merged_into=None).to_dicts(), 1, BY_A_PERSON)
    typical = [row | {"text": for_reading(text), "cites": [n]} for n, text in _most_typical(given["snippets"], entry)]
    if not (rows := chosen.timeline().to_dicts() or typical):
        log.warning(f"{entry.period} is pinned without a text, and no article tells of it.")
    return rows


def _cited(snippets: pl.DataFrame, entry: Entry) -> list[int]:
    """Finds the snippets of an entry's quotations, since snippets are numbered anew when articles are added."""
    quotes = [(source.article_id, _letters(sentence)) for source in entry.sources for sentence in source.sentences]
    own = snippets.filter(pl.col("article_id").is_in([name for name, _ in quotes]))
    texts = [
        (n, name, _letters(text))
        for n, name, text in own.select("snippet_id", "article_id", pl.coalesce("source", "text")).rows()
    ]
    found = ([(len(text), n) for n, name, text in texts if name == cited and text in quote] for cited, quote in quotes)
    return [max(parts)[1] for parts in found if parts]


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", for_reading(text))


def _most_typical(snippets: pl.DataFrame, entry: Entry) -> list[tuple[int, str]]:
    """Finds the snippet of an entry's day whose words the others share most, if the day has any."""
    word = pl.col("text").str.to_lowercase().str.extract_all(r"\w{4,}").list.unique()
    words = snippets.filter(date=entry.date).select("snippet_id", "text", word=word).explode("word")
    shared = words.with_columns(others=pl.len().over("word").log())
    scored = shared.group_by("snippet_id", "text").agg(score=(pl.col("others").sum() / (pl.len() + 5)).round(9))
    return scored.sort("score", "snippet_id", descending=[True, False]).head(1).select("snippet_id", "text").rows()
