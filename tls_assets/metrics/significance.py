"""Tests of significance: approximate randomization, the bootstrap, Holm's correction and correlations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
import polars as pl

from tls_assets.metrics.averaging import from_means

TRIALS, SEED, ALPHA = 10_000, 0, 0.05
# Sums in another order differ in the last bit, and a tie must count as "at least as extreme".
_TIE = 1e-12


@dataclass(frozen=True)
class Comparison:
    """Two systems' scores on the same tasks, with the test of their difference."""

    first: float
    second: float
    low: float
    high: float
    """With `low`, the 95% interval of first - second."""
    p: float
    units: int
    smallest_p: float
    """What p would be if one system won every unit."""


def compare(
    first: np.ndarray, second: np.ndarray, units: Sequence[str], trials: int = TRIALS, seed: int = SEED
) -> Comparison:
    """Tests two systems by two-sided paired randomization, and bootstraps an interval for their difference.

    `first` and `second` hold each task's `statistics`, with no NaN. Tasks of one unit are swapped, and resampled,
    together. The test is exact if all possible swaps fit in `trials`.
    """
    a, b = _by_unit(first, units), _by_unit(second, units)
    n = len(a)
    scores = _score(a.sum(axis=0, keepdims=True))[0], _score(b.sum(axis=0, keepdims=True))[0]

    exact, swapped = 2**n <= trials, _swaps(n, trials, seed)
    kept = 1 - swapped
    differences = _score(kept @ a + swapped @ b) - _score(kept @ b + swapped @ a)
    extreme = int((np.abs(differences) >= abs(scores[0] - scores[1]) - _TIE).sum())
    p = extreme / 2**n if exact else (extreme + 1) / (trials + 1)

    draws = _resamples(n, trials, seed)
    low, high = np.percentile(_score(draws @ a) - _score(draws @ b), [2.5, 97.5])
    smallest = 2 / 2**n if exact else 1 / (trials + 1)
    return Comparison(float(scores[0]), float(scores[1]), float(low), float(high), p, n, smallest)


def interval(statistics: np.ndarray) -> tuple[float, float]:
    """Returns the 95% bootstrap interval of one system's score, over the tasks for which it is defined."""
    defined = statistics[~np.isnan(statistics).any(axis=1)]
    scores = from_means(_resamples(len(defined), TRIALS, SEED) @ defined / len(defined))
    low, high = np.percentile(scores, [2.5, 97.5])
    return float(low), float(high)


@lru_cache(maxsize=4)
def _swaps(units: int, trials: int, seed: int) -> np.ndarray:
    """Returns which units swap systems in each trial: every way there is, if that takes no more trials."""
    if 2**units <= trials:
        return np.array(list(product((0.0, 1.0), repeat=units)))
    return np.random.default_rng(seed).integers(0, 2, (trials, units)).astype(float)


@lru_cache(maxsize=4)
def _resamples(units: int, trials: int, seed: int) -> np.ndarray:
    """Returns how often each unit is drawn in each resample of the bootstrap."""
    return np.random.default_rng(seed).multinomial(units, np.full(units, 1 / units), trials).astype(float)


def _by_unit(statistics: np.ndarray, units: Sequence[str]) -> np.ndarray:
    """Sums the tasks' statistics for each unit, and adds a last column with the number of its tasks."""
    index = np.unique(units, return_inverse=True)[1]
    sums = np.zeros((index.max() + 1, statistics.shape[1] + 1))
    np.add.at(sums, index, np.column_stack([statistics, np.ones(len(statistics))]))
    return sums


def _score(sums: np.ndarray) -> np.ndarray:
    return from_means(sums[:, :-1] / sums[:, -1:])


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusts p-values by Holm's method, so that a level such as 0.05 holds for all of them together."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, n in enumerate(np.argsort(p_values, kind="stable")):
        highest = max(highest, min(1.0, p_values[n] * (len(p_values) - rank)))
        adjusted[n] = highest
    return adjusted


def pearson(x: Sequence[float], y: Sequence[float]) -> float | None:
    """Returns Pearson's correlation, or None if either side is constant."""
    return float(np.corrcoef(x, y)[0, 1]) if len(set(x)) > 1 and len(set(y)) > 1 else None


def spearman(x: Sequence[float], y: Sequence[float]) -> tuple[float | None, float | None]:
    """Returns Spearman's correlation and its two-sided p by Student's t. Each is None where it is undefined."""
    # scipy.stats has this function, but importing it would add most of a second to every run.
    from scipy.special import betainc

    rho = pearson(pl.Series(x).rank().to_list(), pl.Series(y).rank().to_list())
    return rho, None if rho is None or len(x) < 3 else float(betainc(len(x) / 2 - 1, 0.5, 1 - rho**2))
