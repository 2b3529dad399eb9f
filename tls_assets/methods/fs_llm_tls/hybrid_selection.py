"""FS-LLM-TLS, stage 4: some milestones are chosen by the size of their cluster, and the rest by the model."""

from math import ceil
from pathlib import Path
from typing import Literal

import polars as pl
from pydantic import Field

from tls_assets.llm.question import Question
from tls_assets.methods.common.batches import batches
from tls_assets.methods.common.picks import picked, picks_schema
from tls_assets.methods.common.selection import Chosen
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import Row
from tls_assets.period import Period


class HybridSelection(Strategy):
    """Takes the n x l milestones of the largest clusters, and has the model pick the rest from the next 4l."""

    strategy: Literal["hybrid"] = "hybrid"
    n: float = Field(0.5, ge=0, le=1)
    """The share of the timeline's dates that is chosen by size."""
    candidates: int = Field(4, ge=1)
    """The model picks from this many times l milestones."""
    one_per_date: bool = True

    version = 2
    needs = needs("milestones topic l")
    prompt_file = Path(__file__).with_name("selection.txt")
    required_placeholders = frozenset({"candidates"})
    optional_placeholders = frozenset({"topic", "chosen", "count"})

    def asks_model(self) -> bool:
        return self.n < 1

    def expected_calls(self, articles: int, dates: int) -> int:
        return 0 if self.n == 1 else 1 + dates // 15

    def run(self, given: Given) -> pl.DataFrame:
        milestones, chosen = given["milestones"].to_dicts(), Chosen(self.one_per_date)
        chosen.take(milestones, round(self.n * given.dates), "size")
        candidates = [row for row in milestones if chosen.is_open(row)][: self.candidates * given.dates]
        wanted = given.dates - len(chosen.rows)
        if 0 < wanted < len(candidates):
            chosen.take(_pick_in_passes(given, candidates, wanted, chosen.rows), given.dates, "model")
            given.counts["picks_filled_by_size"] += chosen.take(milestones, given.dates, "fill")
        else:
            chosen.take(milestones, given.dates, "size")
        return chosen.timeline()


def _pick_in_passes(given: Given, candidates: list[Row], wanted: int, chosen: list[Row]) -> list[Row]:
    """Returns the model's picks. Candidates that don't fit one prompt are first thinned, a batch at a time."""
    # The entries so far may take half of the context at most, or a long timeline would leave no room for candidates.
    has_room = not chosen or given.model.fits(_question(given, chosen, chosen, 1))

    def question(batch: list[Row], count: int) -> Question:
        return _question(given, chosen if has_room else None, batch, count)

    def fits(batch: list[Row]) -> bool:
        return given.model.fits(question(batch, min(wanted, len(batch))))

    while len(parts := batches(candidates, fits)) > 1:
        survivors = max(wanted, min(2 * wanted, len(candidates) // 2))
        lists = [(part, ceil(survivors * len(part) / len(candidates))) for part in parts]
        if all(count == len(part) for part, count in lists):
            return []
        picks = picked(given, lists, question)
        # Where a batch has too few picks, its largest clusters go on to the next pass.
        candidates = [
            row
            for (part, count), own in zip(lists, picks, strict=True)
            for row in sorted(sorted(part, key=lambda row: row not in own)[:count], key=part.index)
        ]
        if len(candidates) <= wanted:
            return [row for own in picks for row in own]
    return picked(given, [(candidates, wanted)], question)[0]


def _question(given: Given, chosen: list[Row] | None, candidates: list[Row], count: int) -> Question:
    """Asks for the most important candidates. `chosen` is the timeline so far, or None where it doesn't fit."""
    so_far = "\n".join(f"- {_when(row)}: {row['sentences'][0]}" for row in chosen or []) or "(nothing yet)"
    fields = {
        "topic": given.topic,
        "count": str(count),
        "chosen": "(too many to list)" if chosen is None else so_far,
        "candidates": "\n".join(f"{n}. {_when(row)}: {row['text']}" for n, row in enumerate(candidates, 1)),
    }
    subject = f"{count} of {len(candidates)} from cluster {candidates[0]['cluster_id']}"
    shape = picks_schema(len(candidates), count)
    return Question(subject, given.prompt, fields, ("chosen", "candidates"), shape, max_tokens=24 + 5 * count)


def _when(milestone: Row) -> str:
    return Period.of(milestone["date"], milestone["precision"]).isoformat()
