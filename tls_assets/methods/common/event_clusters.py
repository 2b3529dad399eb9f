"""What FS-LLM-TLS and LLM-TLS share in clustering: which snippets take part, and how clusters are dated and ranked."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import polars as pl

from tls_assets.methods.common.encoder import dense
from tls_assets.methods.strategy import Given
from tls_assets.methods.tables import clusters_table
from tls_assets.period import Period
from tls_assets.text.keywords import has_keyword


def periods_of(snippets: pl.DataFrame) -> list[Period]:
    """Lists each snippet's day, month or year, indexed by snippet id."""
    return [Period.of(*row) for row in snippets.select("date", "precision").iter_rows()]


def in_window(given: Given, periods: list[Period]) -> list[int]:
    """Lists the ids of the snippets whose day, month or year overlaps the task's window."""
    start, end = given.window
    return [n for n, period in enumerate(periods) if period.first <= end and period.last >= start]


def cluster_period(members: list[int], periods: list[Period]) -> Period:
    """Dates a cluster by the commonest of its most precise snippets' dates, and by the earliest of tied ones."""
    counts = Counter(periods[n] for n in members)
    return min(counts, key=lambda period: (period.rank, -counts[period], period))


def ranked_clusters(given: Given, groups: Iterable[list[int]], periods: list[Period]) -> pl.DataFrame:
    """Makes the `clusters` table from groups of snippet ids, largest first.

    Most clusters have one snippet, so ties decide what selection sees. Among clusters of one size, those with a
    keyword come first, in an order whose every beginning is spread over the story's time.
    """
    dated = [(cluster_period(members, periods), members) for members in sorted(map(sorted, groups))]
    # A month or a year that begins before the window would put a date outside it.
    dated = [(period, members) for period, members in dated if period.first >= given.window[0]]
    given.counts["snippets_outside_window"] += len(periods) - sum(len(members) for _, members in dated)
    relevance, texts = _relevance(given["embeddings"]), given["snippets"]["text"].to_list()
    rows = [
        {
            "date": period.first,
            "precision": period.precision,
            "size": len(members),
            "score": len(members),
            "snippet_ids": members,
            "has_keyword": any(has_keyword(texts[n], given.keywords) for n in members),
            "relevance": relevance[members].mean(),
        }
        for period, members in dated
    ]
    if not rows:
        return clusters_table([])
    clusters = pl.DataFrame(rows).sort("relevance", descending=True, maintain_order=True)
    tie = ("size", "has_keyword")
    ranked = clusters.sort(*tie, _halvings().over(tie), descending=[True, True, False], maintain_order=True)
    return clusters_table(ranked.iter_rows(named=True))


def _relevance(embeddings: pl.DataFrame) -> np.ndarray:
    """Scores each snippet by its mean cosine with all of the story's snippets."""
    vectors = dense(embeddings)
    # The last bits of float32 differ between processors, and must not decide an order.
    return np.asarray((vectors @ vectors.sum(axis=0)).astype(float) / max(1, len(vectors))).round(4)


def _halvings() -> pl.Expr:
    """Makes a sort key that spreads rows over time: the best row, then the other half's best, then each quarter's.

    Sorted by this count, the rows begin with the best of all, then the best of the other half, then the best of
    each quarter that has none yet, and so on.
    """
    day = pl.col("date").to_physical().cast(pl.Int64)
    place = (day - day.min()) / (day.max() - day.min() + 1)
    # Twenty halvings part any two days of a thousand years.
    return pl.sum_horizontal(~(place * 2**level).floor().is_first_distinct() for level in range(20))
