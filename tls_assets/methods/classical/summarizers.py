"""Extractive summarizers. Each takes unit vectors, which of them may be chosen, and k, and returns positions."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from tls_assets.methods.common.collection import Sparse, row_sum
from tls_assets.methods.common.pagerank import pagerank
from tls_assets.metrics.rouge import prf
from tls_assets.metrics.terms import terms

_SAME = 0.9999
_BLOCK = 256


def greedy(vectors: Sparse, allowed: np.ndarray, k: int, gain: Callable[[list[int]], np.ndarray]) -> list[int]:
    """Takes the allowed sentence of highest gain k times, passing over copies. Ties go to the earlier."""
    chosen: list[int] = []
    open_ = allowed.copy()
    while len(chosen) < k and open_.any():
        chosen.append(int(np.where(open_, gain(chosen).round(12), -np.inf).argmax()))
        open_[chosen[-1]] = False
        if len(chosen) < k:
            open_ &= vectors @ row_sum(vectors, chosen[-1:]) <= _SAME
    return chosen


def centrality(vectors: Sparse) -> np.ndarray:
    """Sums each sentence's similarity to all of them, without building the matrix of similarities."""
    return np.asarray(vectors @ row_sum(vectors, slice(None)))


def centroid_rank(vectors: Sparse, allowed: np.ndarray, k: int) -> list[int]:
    """Takes the sentences that lie nearest to the centroid of all."""
    scores = centrality(vectors)
    return greedy(vectors, allowed, k, lambda _: scores)


def centroid_opt(vectors: Sparse, allowed: np.ndarray, k: int) -> list[int]:
    """Grows the summary whose own sum lies nearest to the centroid of all (Gholipour Ghalandari 2017)."""
    toward, length = centrality(vectors), (np.diff(vectors.indptr) > 0).astype(float)

    def cosine(chosen: list[int]) -> np.ndarray:
        if not chosen:
            return toward
        summary = row_sum(vectors, chosen)
        norms = np.sqrt(np.square(summary).sum() + 2 * (vectors @ summary) + length)
        return np.asarray((toward[chosen].sum() + toward) / np.where(norms > 0, norms, 1))

    return greedy(vectors, allowed, k, cosine)


def textrank(vectors: Sparse, allowed: np.ndarray, k: int) -> list[int]:
    """Takes the sentences of highest PageRank in the graph of their cosines."""
    transposed = vectors.T
    scores = pagerank(lambda flow: vectors @ (transposed @ flow), vectors.shape[0])
    return greedy(vectors, allowed, k, lambda _: scores)


def submodular(vectors: Sparse, allowed: np.ndarray, k: int) -> list[int]:
    """Grows the summary that best covers the sentences and draws on different groups of them (Lin and Bilmes 2011)."""
    size, total = vectors.shape[0], centrality(vectors)
    cap, reward, cluster = 5 / size * total, total / size, _k_means(vectors, round(0.2 * size))

    def gain(chosen: list[int]) -> np.ndarray:
        room = np.maximum(cap - vectors @ row_sum(vectors, chosen), 0)
        blocks = (vectors[start : start + _BLOCK] @ vectors.T for start in range(0, size, _BLOCK))
        coverage = np.concatenate([np.minimum(block.toarray(), room).sum(axis=1) for block in blocks])
        earned = np.bincount(cluster[chosen], reward[chosen], cluster.max() + 1)[cluster]
        return np.asarray(coverage + 6 * (np.sqrt(earned + reward) - np.sqrt(earned)))

    return greedy(vectors, allowed, k, gain)


def _k_means(vectors: Sparse, clusters: int) -> np.ndarray:
    """Labels each sentence with its k-means cluster."""
    import warnings

    from scipy.sparse import csr_array
    from sklearn.cluster import KMeans

    used, columns = np.unique(vectors.indices, return_inverse=True)
    if clusters < 2 or not len(used):
        return np.zeros(vectors.shape[0], np.int64)
    narrow = csr_array((vectors.data, columns.astype(np.int32), vectors.indptr.astype(np.int32)))
    with warnings.catch_warnings(action="ignore"):  # Repeated sentences make for fewer clusters than asked.
        return np.asarray(KMeans(clusters, n_init=1, random_state=0).fit_predict(narrow), np.int64)


SUMMARIZERS = {
    "centroid-opt": centroid_opt,
    "centroid-rank": centroid_rank,
    "textrank": textrank,
    "submodular": submodular,
}


def rouge_1(sentences: list[str], expected: list[str]) -> float:
    """Computes the ROUGE-1 F-score of some sentences against the expected ones."""
    return unigram_f(Counter(terms(sentences)), Counter(terms(expected)))


def unigram_f(predicted: Counter[str], expected: Counter[str]) -> float:
    """Computes the ROUGE-1 F-score from two counts of terms."""
    hits = (predicted & expected).total()
    return prf(hits, predicted.total(), hits, expected.total())["f_score"]
