"""The strategy `written`, in which a language model chooses events from the pool and words them."""

import logging
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
from pydantic import Field

from tls_assets.llm import schema
from tls_assets.llm.question import Question
from tls_assets.methods.editorial.choosing import extracted_milestones
from tls_assets.methods.editorial.pool import AFTER_POOL
from tls_assets.methods.editorial.writing import Listed, listed_events, written_milestones
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import MILESTONES, Row, table

log = logging.getLogger(__name__)

_SPARE_EVENTS_FOR_EACH_DATE = 2
_MOST_SENTENCES_IN_A_REPLY, _DAYS_AT_ONCE_IF_WEAK = 200, 4
_FEWEST_BILLIONS, _FEWEST_TO_TELL = 7, 3
_SIZE = re.compile(r"(?<![\w.])e?(\d+(?:\.\d+)?)([bm])(?![a-z\d])", re.I)
_CHOOSE = (
    "For now, only choose. Give the numbers of the $count most important events, the most important first. "
    'Reply with JSON alone, such as {"events": [12, 3]}.'
)
_SEVERAL = "{} sentences, or fewer if that day has no more to tell, each on another fact of it, the main one first"
_WRITE = (
    'Write the entries of $count different days, the most important first. An entry\'s "text" is $length, and its '
    '"events" are the numbers of the events that it rests on, the main one first. Reply with JSON alone, such as '
    '{"entries": [{"events": [12], "day": "2001-02-03", "text": "..."}]}.'
)


@dataclass(frozen=True)
class _Page:
    """The events of one stretch of time that the model reads at once, and how many it is to choose."""

    events: list[Listed]
    count: int


class Cascade(Strategy):
    """Has a language model choose l days from the pool's best events, and word their entries.

    The model's milestones come first, and those of `editorial` fill any days that it leaves.
    """

    strategy: Literal["written"] = "written"
    events: int = Field(300, ge=1)
    """How many of the pool's events the model reads. A long timeline raises it to k + 2 times l."""
    model_chooses: bool | None = None
    """Whether the model's choice of events counts. Unless set, it does where the model is large and does choose."""

    version = 7
    needs = needs("snippets clusters topic window l k")
    follows = AFTER_POOL
    prompt_file = Path(__file__).with_name("cascade.txt")
    required_placeholders = frozenset({"events", "task"})
    optional_placeholders = frozenset({"topic"})

    def expected_calls(self, articles: int, dates: int) -> int:
        return 1

    def run(self, given: Given) -> pl.DataFrame:
        pool = given["clusters"].to_dicts()
        extracts = extracted_milestones(pool, given.sentences)
        if not extracts:
            return table([], MILESTONES)
        shown = max(self.events, (given.sentences + _SPARE_EVENTS_FOR_EACH_DATE) * given.dates)
        written = self._chosen_and_worded(given, pool[:shown])
        if written is None:
            given.counts["choices_left_to_editorial"] += 1
            written = _worded(given, pool, extracts)
        days, told = {row["date"] for row in written}, {n for row in written for n in row["tells"]}
        unwritten = [row for row in extracts if row["date"] not in days and row["cluster_id"] not in told]
        filled = {row["date"] for row in unwritten}
        given.counts["days_filled_by_editorial"] += min(len(filled), max(0, given.dates - len(days)))
        return table(written + unwritten, MILESTONES)

    def _chosen_and_worded(self, given: Given, pool: list[Row]) -> list[Row] | None:
        """Gives the model's own timeline, or None if its choice of events is not to be used."""
        if self.model_chooses is None and _is_small(given.model.identity.model):
            _distrust(given, "is too small to judge importance")
            return None
        if self.model_chooses is False:
            return None
        events, must_judge = listed_events(given, pool), self.model_chooses is None
        enough = math.ceil(1.3 * given.dates * given.sentences)
        # Until the list fits into the context, the model keeps the best of each of its pages.
        while len(events) > enough and not given.model.fits(_choosing(given, _Page(events, enough))):
            pages = _pages(given, events, max(enough, len(events) // 3), _choosing, by_day=False)
            replies = given.model.ask([_choosing(given, page) for page in pages])
            picks = [_picks(page, reply["events"] if reply else []) for page, reply in zip(pages, replies, strict=True)]
            if must_judge and _takes_in_order(pages, picks):
                _distrust(given, "takes events in the order listed")
                return None
            # A page that got no answer keeps its best events by rank.
            kept = [own or _best(page.events)[: page.count] for page, own in zip(pages, picks, strict=True)]
            before, events, must_judge = len(events), [each for own in kept for each in sorted(own)], False
            if len(events) == before:
                break
        pages = _pages(given, events, given.dates, _writing, by_day=True)
        replies = [reply["entries"] if reply else [] for reply in given.model.ask([_writing(given, p) for p in pages])]
        numbers = [[n for entry in entries for n in entry["events"][:1]] for entries in replies]
        if must_judge and _takes_in_order(pages, [*map(_picks, pages, numbers)]):
            _distrust(given, "takes events in the order listed")
            return None
        return written_milestones(
            given, [(page.events, own[: page.count]) for page, own in zip(pages, replies, strict=True)]
        )


def _worded(given: Given, pool: list[Row], extracts: list[Row]) -> list[Row]:
    """Has the model word the events that `editorial` chose, a few days at a time. Their days and order stay."""
    days = list(dict.fromkeys(row["date"] for row in extracts))[: given.dates]
    events = listed_events(given, [pool[row["cluster_id"]] for row in extracts if row["date"] in days])
    pages = _pages(given, events, len(days), _writing, by_day=True, fewest=math.ceil(len(days) / _DAYS_AT_ONCE_IF_WEAK))
    replies = given.model.ask([_writing(given, page) for page in pages])
    answers = [(page.events, reply["entries"] if reply else []) for page, reply in zip(pages, replies, strict=True)]
    written = written_milestones(given, answers, keep_days=True)
    left = set(days) - {row["date"] for row in written}
    unwritten = [row | {"tells": [row["cluster_id"]]} for row in extracts if row["date"] in left]
    return sorted(written + unwritten, key=lambda row: days.index(row["date"]))


def _question(given: Given, page: _Page, task: str, reply: schema.Schema, tokens: int) -> Question:
    first, last = page.events[0].day, page.events[-1].day
    lines = "\n".join(f"{number}. {event.line}" for number, event in enumerate(page.events, 1))
    fields = {"topic": given.topic, "events": lines, "task": task.replace("$count", str(page.count))}
    about = f"the events from {first} to {last}"
    return Question(f"{first}/{last}", given.prompt, fields, ("events",), reply, tokens, about=about)


def _choosing(given: Given, page: _Page) -> Question:
    """Asks for the numbers of a page's most important events."""
    reply = schema.record(events=schema.array({"type": "integer"}, 1, page.count))
    return _question(given, page, _CHOOSE, reply, 40 + 6 * page.count)


def _writing(given: Given, page: _Page) -> Question:
    """Asks for the entries of a page's most important days."""
    k = given.sentences
    length = "one sentence" if k == 1 else _SEVERAL.format(k)
    entry = schema.record(events=schema.array({"type": "integer"}, 1, k + 2), day=schema.TEXT, text=schema.TEXT)
    reply = schema.record(entries=schema.array(entry, 1, page.count))
    return _question(given, page, _WRITE.replace("$length", length), reply, 40 + page.count * (45 + 45 * k))


def _pages(
    given: Given,
    events: list[Listed],
    count: int,
    question: Callable[[Given, _Page], Question],
    *,
    by_day: bool,
    fewest: int = 1,
) -> list[_Page]:
    """Cuts the events into the fewest stretches of time that each fit into one call.

    `count` events are to be chosen or, if `by_day`, that many days. A page's share follows the pool's own ranking.
    """
    units = [list(own) for _, own in groupby(events, lambda each: each.day if by_day else each)]
    best = set(sorted(range(len(units)), key=lambda n: _best(units[n])[0].rank)[:count])
    # A page costs tokens both for what it lists and for what is chosen from it.
    costs = np.cumsum([len(unit) / len(events) + (n in best) / len(best) for n, unit in enumerate(units)])
    for parts in range(fewest, fewest + 2 * len(units)):
        cuts = [0, *np.searchsorted(costs, np.arange(1, parts) * 2 / parts + 1e-9).tolist(), len(units)]
        spans = [range(first, last) for first, last in pairwise(cuts)]
        pages = [_Page([each for n in span for each in units[n]], len(best.intersection(span))) for span in spans]
        pages = [page for page in pages if page.count]
        is_short = not by_day or all(page.count * given.sentences <= _MOST_SENTENCES_IN_A_REPLY for page in pages)
        if is_short and all(given.model.fits(question(given, page)) for page in pages):
            break
    return pages


def _best(events: list[Listed]) -> list[Listed]:
    return sorted(events, key=lambda each: each.rank)


def _picks(page: _Page, numbers: list[int]) -> list[Listed]:
    return [page.events[n - 1] for n in dict.fromkeys(numbers) if 1 <= n <= len(page.events)][: page.count]


def _is_small(model: str) -> bool:
    """Says whether a model's name gives it too few parameters to judge importance, as "granite-3.3-2b" does."""
    sizes = [float(n) / (1000 if unit in "mM" else 1) for n, unit in _SIZE.findall(model)]
    return bool(sizes) and max(sizes) < _FEWEST_BILLIONS


def _takes_in_order(pages: list[_Page], picks: list[list[Listed]]) -> bool:
    """Says whether a model mostly picked the earliest days in each prompt's list of events, in the order listed."""
    in_order = 0
    for page, own in zip(pages, picks, strict=True):
        days = sorted({each.day for each in page.events})
        if own == sorted(own) and len(days) > len(own) + 1 and all(each.day in days[: len(own)] for each in own):
            in_order += len(own)
    return _FEWEST_TO_TELL <= sum(map(len, picks)) < 2 * in_order


def _distrust(given: Given, reason: str) -> None:
    advice = "To let it choose all the same, set milestones.model_chooses=true"
    log.warning(f"{given.topic}: the model {reason}, so it only words editorial's events. {advice}")
