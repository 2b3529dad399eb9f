from collections import Counter
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hdbscan import HDBSCAN
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from tls_assets.methods.fs_llm_tls.event_clustering import Hdbscan
from tls_assets.methods.strategy import Given
from tls_assets.methods.tables import snippets_table


def story(seed, events, noise):
    """Unit vectors around their events' centres, and days that trail each event's."""
    chance = np.random.default_rng(seed)
    vectors = chance.normal(size=(events.max() + 1, 32))[events] + chance.normal(size=(len(events), 32)) * noise
    days = events % 20 + chance.integers(0, 3, len(events))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), days


def clustered(vectors, days):
    rows = ({"date": date(2020, 1, 1) + timedelta(int(day)), "text": str(n)} for n, day in enumerate(days))
    inputs = {"snippets": snippets_table(rows), "embeddings": pl.DataFrame({"vector": vectors.tolist()})}
    return sorted(
        Hdbscan()
        .run(Given(inputs | {"window": (date.min, date.max), "keywords": ()}, Counter()))["snippet_ids"]
        .to_list()
    )


def members(labels):
    return [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]


@pytest.mark.parametrize("seed", range(3))
def test_the_spanning_forest_gives_what_hdbscan_finds_among_all_pairs(seed):
    vectors, days = story(seed, np.arange(600) % 40, noise=0.7)
    distance = (1 - vectors @ vectors.T + 0.05 * np.abs(days[:, None] - days)) * (1 - np.eye(600))
    near, joined = csr_matrix(distance * (distance <= 0.45)), distance <= 0.3
    clusterer = HDBSCAN(min_cluster_size=2, min_samples=1, metric="precomputed", allow_single_cluster=True)
    for part in members(connected_components(near)[1]):
        labels = clusterer.fit_predict(near[part][:, part]) if len(part) > 2 else np.zeros(len(part))
        joined[np.ix_(part, part)] |= (labels[:, None] == labels) & (labels >= 0)
    assert clustered(vectors, days) == sorted(members(connected_components(joined)[1]))


def test_crowded_events_stay_whole_and_a_small_one_among_them_is_found():
    events = np.random.default_rng(0).permutation(np.repeat([0, 1, 21], [1500, 1500, 3]))
    assert clustered(*story(0, events, noise=0.3)) == sorted(members(events))
