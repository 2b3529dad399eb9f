"""DATEWISE (Gholipour Ghalandari and Ifrim 2020): days are ranked, and each gets its candidate sentences."""

from typing import Literal

import numpy as np
import polars as pl
from pydantic import Field

from tls_assets.methods.classical.tf_idf import AFTER_TERMS
from tls_assets.methods.common.collection import NO_ROWS, Collection, Mentions, as_date, as_day, row_sum
from tls_assets.methods.common.learning import examples_table, unit_columns
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import Row, clusters_table

_SENTENCES, _PUBLISHED = 0, 6
"""The columns of `_counts` that the rankers mentioncount and pubcount go by."""


class Datewise(Strategy):
    """Ranks the days of the window, and makes a cluster of candidate sentences for each of the best.

    As in the paper, P is the sentences published on or just after a day, and M is those that mention it.
    """

    strategy: Literal["dates"] = "dates"
    ranker: Literal["pubcount", "mentioncount", "regression", "classification", "oracle"] = "regression"
    candidates: Literal["p", "m", "p+m", "pm-mean"] = "pm-mean"
    lead: int = Field(5, ge=0)
    """How many of each article's first sentences P holds. 0 is all."""
    days_after: int = Field(2, ge=0)
    """How many days after a day P reaches."""
    titles: bool = False
    """Whether the candidates are replaced by the titles of their articles."""
    pool: int = Field(1, ge=1)
    """Clusters are made for this many times l days."""
    mentions: Mentions = "first"
    news_tls: bool = False
    """Whether to follow the paper's code, news-tls, where it departs from the paper."""

    needs = needs("snippets embeddings rankers reference keywords window l")
    follows = AFTER_TERMS

    def reads(self) -> frozenset[str]:
        unused = {"rankers": not self.learner(), "reference": self.ranker != "oracle"}
        return frozenset(name for name in self.needs if not unused.get(name))

    def learner(self) -> str | None:
        return f"dates-{self.ranker}" if self.ranker in ("regression", "classification") else None

    def examples(self, given: Given) -> pl.DataFrame:
        collection = Collection(given, self.mentions)
        days, counts = self._counts(collection)
        labels = np.isin(days, given["reference"]["date"].to_physical().to_numpy())
        # news-tls also trains on days outside the window.
        used = ((days >= collection.start) & (days <= collection.end)) | self.news_tls
        return examples_table(str(self.learner()), unit_columns(counts)[used], labels[used])

    def run(self, given: Given) -> pl.DataFrame:
        collection = Collection(given, self.mentions)
        clusters: list[Row] = []
        for day, score in self._ranked(given, collection):
            if len(clusters) == self.pool * given.dates:
                break
            rows = self._candidates(collection, day)
            rows = collection.titles(rows) if self.titles else rows
            if collection.has_keyword[rows].any():
                clusters.append(
                    {"date": as_date(day), "size": len(rows), "score": score, "snippet_ids": collection.ids(rows)}
                )
            else:
                given.counts["days_without_keyword_sentence"] += 1
        return clusters_table(clusters)

    def _counts(self, collection: Collection) -> tuple[np.ndarray, np.ndarray]:
        """Returns the candidate days, and seven counts for each.

        They are the sentences that mention it (all, published later, published earlier), the articles that mention it
        (likewise), and the articles published on it.
        """
        rows, mentioned = collection.mentions
        # news-tls knows only the days that are mentioned, and never fills the last feature.
        published = NO_ROWS if self.news_tls and self.ranker != "pubcount" else collection.article_published
        days = np.union1d(mentioned, published)
        index, lag = np.searchsorted(days, mentioned), collection.published[rows] - mentioned
        once_per_article = np.unique(collection.article[rows] * len(days) + index, return_index=True)[1]
        columns = [
            np.bincount(at[chosen], minlength=len(days))
            for at, lags in ((index, lag), (index[once_per_article], lag[once_per_article]))
            for chosen in (slice(None), lags > 0, lags < 0)
        ]
        columns.append(np.bincount(np.searchsorted(days, published), minlength=len(days)))
        return days, np.column_stack(columns).astype(float)

    def _ranked(self, given: Given, collection: Collection) -> list[tuple[int, float]]:
        """Returns the days of the window with their scores, best first."""
        if self.ranker == "oracle":
            return [(as_day(day), 1.0) for day in given["reference"]["date"]]
        days, counts = self._counts(collection)
        eligible = (days >= collection.start) & (days <= collection.end)
        if learner := self.learner():
            scores = given.predict(learner, unit_columns(counts))
        else:
            scores = counts[:, _PUBLISHED if self.ranker == "pubcount" else _SENTENCES]
            eligible &= scores > 0
        return [(int(days[n]), float(scores[n])) for n in np.argsort(-scores, kind="stable") if eligible[n]]

    def _candidates(self, collection: Collection, day: int) -> np.ndarray:
        """Returns the rows of the sentences that may tell a day."""
        m = collection.mentioning(day)
        p = collection.published_between(day, day + self.days_after, self.lead)
        if self.news_tls:
            # Its P leaves out the sentences that mention any day.
            p = p[~np.isin(p, collection.mentions[0])]
        both = np.concatenate([m, p[~np.isin(p, m)]])
        if self.candidates == "pm-mean" and len(p) and len(m):
            return self._pm_mean(collection, p, m, both)
        return {"p": p, "m": m}.get(self.candidates, both)

    def _pm_mean(self, collection: Collection, p: np.ndarray, m: np.ndarray, both: np.ndarray) -> np.ndarray:
        """Keeps the sentences most like the terms that P and M share, cutting at the knee of their similarities."""
        vectors = collection.vectors[both]
        # The paper's Eq. 1 divides each mean by its set's size once more, and news-tls doesn't.
        power = 1 if self.news_tls else 2
        of_p, of_m = (row_sum(vectors, np.isin(both, rows)) / len(rows) ** power for rows in (p, m))
        date_vector = np.where((of_p > 0) & (of_m > 0), of_p + of_m, 0)
        similarity = vectors @ date_vector / (np.sqrt(np.square(date_vector).sum()) or 1)
        falling = np.sort(similarity)[::-1]
        knee = np.abs(falling - np.linspace(falling[0], falling[-1], len(falling))).argmax()
        # news-tls reads the knee's value off the unsorted list.
        kept = both[similarity > max(0, (similarity if self.news_tls else falling)[knee])]
        return kept if len(kept) else both
