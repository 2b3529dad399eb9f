"""Gathers positions into groups, by their labels or by the links of a graph."""

import numpy as np

from tls_assets.methods.common.collection import Sparse


def components(links: Sparse) -> list[np.ndarray]:
    """Returns the nodes of each connected part of a graph."""
    from scipy.sparse.csgraph import connected_components

    labels = connected_components(links, directed=False)[1]
    return groups(labels)


def groups(labels: np.ndarray) -> list[np.ndarray]:
    """Returns the positions that hold each distinct label, in the order of the labels."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
