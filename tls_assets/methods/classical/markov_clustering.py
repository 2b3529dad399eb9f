"""Markov clustering (van Dongen 2000) with expansion 2 and inflation 2."""

import numpy as np

from tls_assets.methods.common.collection import Sparse

_PRUNE = 0.001
_ROUNDS = 100
_DENSE_UP_TO = 2000


def markov_flow(weights: Sparse) -> Sparse:
    """Computes where a random walk from each node (a column) ends, given edge weights without a diagonal."""
    from scipy.sparse import csc_array, eye_array

    flow = _normalised(csc_array(weights + eye_array(weights.shape[0])))
    for _ in range(_ROUNDS):
        previous, flow = flow, _squared(flow)
        flow.data **= 2
        flow = _normalised(flow)
        highest = np.repeat(np.maximum.reduceat(flow.data, flow.indptr[:-1]), np.diff(flow.indptr))
        flow.data[flow.data < np.minimum(_PRUNE, highest)] = 0
        flow.eliminate_zeros()
        if abs(flow - previous).max() < 1e-8:
            break
    return flow


def _normalised(flow: Sparse) -> Sparse:
    flow.data /= np.repeat(np.add.reduceat(flow.data, flow.indptr[:-1]), np.diff(flow.indptr))
    return flow


def _squared(flow: Sparse) -> Sparse:
    from scipy.sparse import csc_array

    # The first rounds on a burst of coverage are nearly dense, where BLAS is many times faster.
    if flow.shape[0] <= _DENSE_UP_TO and flow.nnz > 0.1 * flow.shape[0] ** 2:
        dense = flow.toarray()
        return csc_array(dense @ dense)
    return flow @ flow


def attractors(flow: Sparse) -> list[np.ndarray]:
    """Returns, for each node that keeps some of its own flow, the nodes that flow to it. These may overlap."""
    rows = flow.tocsr()
    found = {tuple(sorted(rows.indices[rows.indptr[n] : rows.indptr[n + 1]])) for n in np.flatnonzero(flow.diagonal())}
    return [np.array(members) for members in sorted(found)]
