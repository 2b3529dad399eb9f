"""Chooses ranked milestones for the timeline, and turns them into its rows."""

from collections.abc import Iterable
from datetime import date
from itertools import zip_longest
from typing import Literal

import polars as pl

from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import TIMELINES, Row, table
from tls_assets.period import Period

DOUBTFUL_BELOW = 0.8
"""The confidence under which an entry is marked for a person to check."""


class Chosen:
    """The milestones that have been chosen for a timeline so far."""

    def __init__(self, one_per_date: bool) -> None:
        self._one_per_date = one_per_date
        self.rows: list[Row] = []
        self._cluster_ids: set[int] = set()
        self._periods: dict[date, Period] = {}

    def is_open(self, milestone: Row) -> bool:
        """Says whether the milestone can still be added."""
        if milestone["cluster_id"] in self._cluster_ids:
            return False
        # July and its first day are stored as one date, and a date of the timeline has one precision.
        taken = self._periods.get(milestone["date"])
        return not taken or (not self._one_per_date and taken == _period(milestone))

    def take(self, milestones: Iterable[Row], until: int, selected_by: str) -> int:
        """Adds open milestones in order, up to a total of `until`. Returns how many it added."""
        before = len(self.rows)
        for milestone in milestones:
            if len(self.rows) < until and self.is_open(milestone):
                self.rows.append(milestone | {"selected_by": selected_by})
                self._cluster_ids.add(milestone["cluster_id"])
                self._periods[milestone["date"]] = _period(milestone)
        return len(self.rows) - before

    def timeline(self) -> pl.DataFrame:
        """Makes the `timelines` table, which has a row for each sentence of the chosen milestones."""
        rows = [
            row | {"text": sentence, "confidence": confidence}
            for row in self.rows
            for sentence, confidence in zip_longest(row["sentences"], row.get("confidences") or ())
        ]
        ordered = table(rows, TIMELINES).sort("date", maintain_order=True)
        return ordered.with_columns(
            position=pl.int_range(pl.len(), dtype=pl.Int32).over("date"), doubtful=pl.col("confidence") < DOUBTFUL_BELOW
        )


def _period(milestone: Row) -> Period:
    return Period.of(milestone["date"], milestone["precision"])


class Top(Strategy):
    """Takes the best-ranked milestone of each date, until the timeline has l dates."""

    strategy: Literal["top"] = "top"
    limit: Literal["dates", "none"] = "dates"
    """With "none" every date is taken, for methods that have already chosen l x k sentences."""

    needs = needs("milestones l")

    def run(self, given: Given) -> pl.DataFrame:
        chosen, milestones = Chosen(one_per_date=True), given["milestones"].to_dicts()
        chosen.take(milestones, given.dates if self.limit == "dates" else len(milestones), "rank")
        return chosen.timeline()
