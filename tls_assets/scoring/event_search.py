"""Picks, from thousands of dated texts, the few that may tell an event. The judge then says whether they do."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl

from tls_assets.metrics.terms import terms
from tls_assets.period import Period

_LATER_SENTENCE = 0.8
"""The weight in a search of a reference entry's sentences after its first, which tells the main event."""
_DAYS_AFTER = (-7, -2, -1, 0, 1, 3, 10, 35)
_TIMELINESS = (0.2, 0.35, 0.7, 1.0, 1.0, 0.8, 0.55, 0.4)
"""The weight of a text that lies so many days after the event. A text outside this span is never picked."""
_TIMELINESS_WITHIN = {"month": 0.7, "year": 0.4}
"""The weight of a text that names the event's month or year, as one that recalls it later does."""


class EventSearch:
    """An index of texts by their words and their times."""

    def __init__(self, texts: pl.DataFrame) -> None:
        """Indexes rows with a `text`, the day when it was `published`, and the ISO periods that it is `about`."""
        from sklearn.feature_extraction.text import CountVectorizer

        self._texts = texts["text"].to_list()
        self._published = texts["published"]
        rows = texts.with_row_index("row").select("row", "about").explode("about").drop_nulls()
        self._rows_about = {
            Period.parse(iso): np.array(own) for iso, own in rows.group_by("about").agg("row").iter_rows()
        }
        # The empty term keeps the vocabulary from being empty.
        self._counter = CountVectorizer(analyzer=lambda text: ["", *terms([text], "unicode")], binary=True)
        self._holds = self._counter.fit_transform(self._texts).tocsc()
        self._rarity = np.log((len(texts) + 1) / np.diff(self._holds.indptr))
        self._brevity = np.maximum(self._holds.sum(axis=1).A1, 20) ** -0.5

    def likeliest(self, event: Sequence[str], day: date, count: int) -> list[int]:
        """Returns the rows of distinct texts near `day` that hold most of one of the event's sentences, best first."""
        shares = np.zeros(len(self._texts))
        for n, row in enumerate(self._counter.transform(event)):
            weights = self._rarity[row.indices]
            # The constant keeps a sentence of two or three words from being found everywhere.
            share = self._holds[:, row.indices] @ weights / (weights.sum() + self._rarity.max())
            shares = np.maximum(shares, share * (_LATER_SENTENCE if n else 1))
        scores = shares * self._brevity * self._timeliness(day)
        found: dict[str, int] = {}
        for position in np.argsort(-scores, kind="stable").tolist():
            if len(found) == count or not scores[position]:
                break
            found.setdefault(self._texts[position], position)
        return list(found.values())

    def _timeliness(self, day: date) -> np.ndarray:
        """Weighs each text by the nearer of its publication and the times that it is about."""
        days_after = (self._published - day).dt.total_days().to_numpy()
        weights = np.nan_to_num(np.interp(days_after, _DAYS_AFTER, _TIMELINESS, 0, 0))
        for period, rows in self._rows_about.items():
            if period.precision == "day":
                weight = float(np.interp((period.first - day).days, _DAYS_AFTER, _TIMELINESS, 0, 0))
            else:
                weight = _TIMELINESS_WITHIN[period.precision] * (Period(day) in period)
            if weight:
                weights[rows] = np.maximum(weights[rows], weight)
        # An earlier article that names the day can only preview the event.
        return np.where(days_after < _DAYS_AFTER[0], 0, weights)
