"""PageRank, which every TextRank here rests on."""

from collections.abc import Callable

import numpy as np


def pagerank(
    similarity: Callable[[np.ndarray], np.ndarray], size: int, restart: np.ndarray | None = None
) -> np.ndarray:
    """Ranks a graph's nodes by PageRank with damping 0.85. `restart` weights the nodes that a walk begins again at.

    `similarity` multiplies a vector by the graph's symmetric weights, so that their matrix need never be built.
    """
    restart = np.full(size, 1 / size) if restart is None else restart / restart.sum()
    degree = similarity(np.ones(size))
    linked = degree > 0
    rank = restart
    for _ in range(100):
        previous = rank
        flow = similarity(np.divide(rank, degree, out=np.zeros(size), where=linked))
        rank = 0.85 * (flow + rank[~linked].sum() * restart) + 0.15 * restart
        if np.abs(rank - previous).sum() < 1e-9:
            break
    return rank
