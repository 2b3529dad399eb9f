"""FS-LLM-TLS, stage 2: HDBSCAN groups snippets into events, by meaning and time."""

from typing import Literal

import numpy as np
import polars as pl
from pydantic import Field

from tls_assets.methods.common.collection import Sparse
from tls_assets.methods.common.encoder import AFTER_ENCODER, dense
from tls_assets.methods.common.event_clusters import cluster_period, in_window, periods_of, ranked_clusters
from tls_assets.methods.common.groups import components, groups
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.period import Period

_BLOCK = 256
_CROWD = 128
"""The most earlier neighbours that a snippet keeps. The clustering is exact unless some snippet has more."""


class Hdbscan(Strategy):
    """Clusters snippets into events with HDBSCAN, on their cosine distance plus a cost for each day between them.

    A snippet that is dated to a month or a year joins the nearest cluster within that period, if one is near enough.
    """

    strategy: Literal["hdbscan"] = "hdbscan"
    day_cost: float = Field(0.05, gt=0)
    """The distance that each day between two snippets adds."""
    max_distance: float = Field(0.45, gt=0, le=2)
    """Snippets further apart are never neighbours."""
    merge_distance: float = Field(0.3, ge=0)
    """Snippets this near are never parted."""

    version = 3
    needs = needs("snippets embeddings window keywords")
    follows = AFTER_ENCODER

    def run(self, given: Given) -> pl.DataFrame:
        periods, vectors = periods_of(given["snippets"]), dense(given["embeddings"])
        ids = in_window(given, periods)
        clusters: list[list[int]] = []
        for precision in ("day", "month", "year"):
            alone = self._join(clusters, [n for n in ids if periods[n].precision == precision], periods, vectors)
            clusters += self._cluster(given["snippets"][alone], vectors)
        return ranked_clusters(given, clusters, periods)

    def _join(self, clusters: list[list[int]], ids: list[int], periods: list[Period], vectors: np.ndarray) -> list[int]:
        """Adds each snippet to the cluster of its nearest neighbour within its period. Returns those that have none."""
        members: dict[Period, dict[int, list[int]]] = {periods[n]: {} for n in ids}
        for cluster in clusters:
            dated = cluster_period(cluster, periods)
            for period in members:
                if dated in period:
                    members[period] |= dict.fromkeys(cluster, cluster)
        alone = []
        for n in ids:
            others = list(members[periods[n]])
            if others and (distances := 1 - vectors[others] @ vectors[n]).min() <= self.merge_distance:
                members[periods[n]][others[distances.argmin()]].append(n)
            else:
                alone.append(n)
        return alone

    def _cluster(self, snippets: pl.DataFrame, vectors: np.ndarray) -> list[list[int]]:
        """Groups the ids of snippets that all have one precision."""
        if snippets.is_empty():
            return []
        # HDBSCAN takes a zero in a sparse matrix for no edge, so identical snippets become one point.
        points = snippets.group_by("date", "text").agg("snippet_id").sort("date", "text")
        copies = points["snippet_id"].to_list()
        forest = self._spanning_forest(vectors[[ids[0] for ids in copies]], points["date"].to_physical().to_numpy())
        return [[snippet for point in event for snippet in copies[point]] for event in self._events(forest)]

    def _spanning_forest(self, vectors: np.ndarray, days: np.ndarray) -> Sparse:
        """Finds the shortest links that hold neighbours together. With `min_samples` = 1, HDBSCAN uses no others."""
        from scipy.sparse import csr_matrix
        from scipy.sparse.csgraph import minimum_spanning_tree

        earlier, links = np.arange(0), []
        # Points are in date order, so each block meets only those before it that are near enough in time.
        for start in range(0, len(days), _BLOCK):
            block = np.arange(start, min(start + _BLOCK, len(days)))
            earlier = earlier[days[earlier] >= days[start] - self.max_distance / self.day_cost]
            others = np.concatenate([earlier, block])
            gaps = days[block, None] - days[None, others]
            distance = np.maximum(1 - vectors[block] @ vectors[others].T, 1e-6) + self.day_cost * gaps
            distance[(block[:, None] <= others) | (distance > self.max_distance)] = np.inf
            # A point deep inside an event joins its nearest, and later ones meet the crowd around it in its stead.
            # That keeps the time linear where thousands of reports tell one event.
            inside = (distance <= self.merge_distance).sum(axis=1) >= _CROWD
            earlier = np.concatenate([earlier, block[~inside]])
            for rows, most in ((inside, 1), (~inside, _CROWD)):
                links.append(_nearest(distance[rows], block[rows], others, most))
        lengths, *ends = map(np.concatenate, zip(*links, strict=True))
        forest = minimum_spanning_tree(csr_matrix((lengths, ends), shape=(len(days), len(days))))
        return forest + forest.T

    def _events(self, forest: Sparse) -> list[np.ndarray]:
        """Runs HDBSCAN on the forest, and returns the points of each event."""
        from hdbscan import HDBSCAN
        from scipy.sparse import csr_matrix

        clusterer = HDBSCAN(min_cluster_size=2, min_samples=1, metric="precomputed", allow_single_cluster=True)
        first = np.arange(forest.shape[0])
        # It rejects a graph that isn't connected.
        for tree in components(forest):
            labels = clusterer.fit_predict(forest[tree][:, tree]) if len(tree) > 2 else np.zeros(len(tree))
            for members in groups(labels):
                if labels[members[0]] >= 0:
                    first[tree[members]] = tree[members[0]]
        clustered = csr_matrix((np.ones(len(first)), (np.arange(len(first)), first)), shape=forest.shape)
        # Noise stays, as clusters of one, but for the points within merge_distance of another. HDBSCAN's own
        # epsilon doesn't hold those together in a lone group, of which it keeps only the densest pair.
        return components(clustered + forest - forest.multiply(forest > self.merge_distance))


def _nearest(distance: np.ndarray, rows: np.ndarray, columns: np.ndarray, most: int) -> tuple[np.ndarray, ...]:
    """Returns the length and the two ends of each row's shortest links, up to `most` of them."""
    if np.isfinite(distance).sum(axis=1).max(initial=0) > most:
        places = np.argpartition(distance, most - 1)[:, :most]
        i, j = np.nonzero(np.isfinite(np.take_along_axis(distance, places, axis=1)))
        j = places[i, j]
    else:
        i, j = np.nonzero(np.isfinite(distance))
    return distance[i, j], rows[i], columns[j]
