"""What MARTSCHAT2018 and CHIEU2004 share: both choose sentences from the whole collection at once.

Both need only sums of similarities, so neither builds the matrix that limits tilse to small collections.
"""

import numpy as np
import polars as pl

from tls_assets.methods.classical.tf_idf import AFTER_TERMS
from tls_assets.methods.common.collection import Collection, Sparse, as_date, summing, unit_rows
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import clusters_table


class DirectSummarization(Strategy):
    """Chooses l x k sentences among all that hold a keyword, and makes a cluster of each day's."""

    all_articles: bool = False
    """Whether articles published outside the window are read too, as in tilse."""

    needs = needs("snippets embeddings keywords window l k")
    follows = AFTER_TERMS

    def run(self, given: Given) -> pl.DataFrame:
        collection = Collection(given, whole=self.all_articles)
        rows = collection.body[collection.has_keyword_as_word[collection.body]]
        if not len(rows):
            return clusters_table([])
        days = collection.sentence_days[rows]
        by_day: dict[int, list[tuple[int, float]]] = {}
        for n, score in self.choose(
            collection, rows, days, _vectors(collection, rows, days), given.dates * given.sentences
        ):
            by_day.setdefault(days[n], []).append((rows[n], score))
        return clusters_table(
            {
                "date": as_date(day),
                "size": len(picks),
                "score": picks[0][1],
                "snippet_ids": collection.ids([row for row, _ in picks]),
            }
            for day, picks in by_day.items()
        )

    def choose(
        self, collection: Collection, rows: np.ndarray, days: np.ndarray, vectors: Sparse, m: int
    ) -> list[tuple[int, float]]:
        """Chooses at most m of the rows. Returns each one's place in `rows` with its score, in the order chosen."""
        raise NotImplementedError


def _vectors(collection: Collection, rows: np.ndarray, days: np.ndarray) -> Sparse:
    """Makes the rows' unit vectors with Chieu and Lee's weights: a term's count times its inverse date frequency."""
    vectors = collection.counts[rows]
    distinct, index = np.unique(days, return_inverse=True)
    dates_with_term = np.bincount((summing(index, len(distinct)) @ vectors).indices, minlength=vectors.shape[1])
    total = len(np.union1d(distinct, collection.published[rows]))
    # Under four days no term would have a positive weight.
    vectors.data *= np.log(max(4, total) / np.maximum(3, dates_with_term))[vectors.indices]
    return unit_rows(vectors)
