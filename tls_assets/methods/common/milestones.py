"""Chooses the clusters that get a milestone, and makes their rows."""

from collections.abc import Iterable
from datetime import date

from tls_assets.methods.strategy import Given
from tls_assets.methods.tables import Row


def pool(given: Given, factor: int) -> list[Row]:
    """Returns the clusters that get a milestone: the top `factor` x l, and more if needed to cover l dates.

    The pool doesn't depend on selection's n, so a new n writes no milestone.
    """
    kept: list[Row] = []
    days: set[date] = set()
    for cluster in given["clusters"].iter_rows(named=True):
        if len(kept) < factor * given.dates or (len(days) < given.dates and cluster["date"] not in days):
            kept.append(cluster)
            days.add(cluster["date"])
    return kept


def milestone(cluster: Row, sentences: list[str], origin: str, cited: Iterable[int]) -> Row:
    """Makes a row of `milestones` from a cluster's row, its sentences and the ids of the snippets that they cite."""
    return cluster | {"text": " ".join(sentences), "sentences": sentences, "origin": origin, "snippet_ids": list(cited)}
