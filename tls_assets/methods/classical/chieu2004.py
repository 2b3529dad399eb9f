"""CHIEU2004 (Chieu and Lee 2004), the baseline that ranks sentences by their interest."""

from typing import Literal

import numpy as np
from pydantic import Field

from tls_assets.methods.classical.direct_summarization import DirectSummarization
from tls_assets.methods.common.collection import Collection, Sparse, summing
from tls_assets.methods.common.groups import groups


class Chieu2004(DirectSummarization):
    """Chooses the sentences most like those of nearby days. Each choice rules out the days that its reports span."""

    strategy: Literal["chieu"] = "chieu"
    reach: int = Field(10, ge=1, le=365)
    """How many days on either side count as nearby."""
    truncate: bool = False
    """Whether a sentence's interest, its summed similarity, is cut to a whole number, as in tilse."""

    def choose(
        self, collection: Collection, rows: np.ndarray, days: np.ndarray, vectors: Sparse, m: int
    ) -> list[tuple[int, float]]:
        distinct, index = np.unique(days, return_inverse=True)
        of_day = summing(index, len(distinct)) @ vectors
        # Only the best sentence of a day can be chosen, since choosing it blocks the day.
        best = []
        for day, group in zip(distinct.tolist(), groups(index), strict=True):
            if collection.start <= day <= collection.end:
                near = slice(*np.searchsorted(distinct, [day - self.reach, day + self.reach + 1]))
                similarity = (vectors[group] @ of_day[near].T).toarray()
                interest = similarity.sum(axis=1).round(9)
                interest = np.floor(interest) if self.truncate else interest
                top = interest.argmax()
                within = np.bincount(np.abs(distinct[near] - day), similarity[top], self.reach + 1).cumsum()
                best.append((-interest[top], int(group[top]), day, max(1, int(np.argmax(within >= 0.8 * within[-1])))))
        chosen: list[tuple[int, float]] = []
        blocked: set[int] = set()
        for loss, n, day, extent in sorted(best):
            if day not in blocked and len(chosen) < m:
                chosen.append((n, -loss))
                blocked.update(range(day - extent, day + extent + 1))
        return chosen
