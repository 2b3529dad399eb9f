"""MARTSCHAT2018 (Martschat and Markert 2018), the submodular baseline, as AsMDS + TempDiv + DateRef."""

import heapq
import math
from collections import Counter
from typing import Literal

import numpy as np

from tls_assets.methods.classical.direct_summarization import DirectSummarization
from tls_assets.methods.classical.summarizers import centrality
from tls_assets.methods.common.collection import Collection, Sparse
from tls_assets.methods.common.groups import groups


class Martschat2018(DirectSummarization):
    """Greedily chooses the sentences that add most coverage, spread over time, and days that are often mentioned."""

    strategy: Literal["martschat"] = "martschat"

    def choose(
        self, collection: Collection, rows: np.ndarray, days: np.ndarray, vectors: Sparse, m: int
    ) -> list[tuple[int, float]]:
        similarity = centrality(vectors)
        members = {int(days[group[0]]): group for group in groups(days)}
        scale = sum(math.sqrt(similarity[group].sum()) for group in members.values()) or 1
        mention_rows, mentioned = collection.mentions
        refers = np.isin(mention_rows, rows) & (mentioned != collection.published[mention_rows])
        refers &= mentioned == collection.sentence_days[mention_rows]
        references = Counter(mentioned[refers].tolist())
        total, referring = similarity.sum() or 1, references.total() or 1

        # Within a day every term of the gain rises with similarity, so only each day's best sentence competes.
        queues = {
            day: group[np.argsort(-similarity[group], kind="stable")].tolist()[::-1]
            for day, group in members.items()
            if collection.start <= day <= collection.end
        }
        held = dict.fromkeys(queues, 0.0)

        def offer(day: int, *, first: bool) -> tuple[float, int, int]:
            """Takes a day's best remaining sentence. Returns its gain, negated for the heap, its place and the day."""
            n = queues[day].pop()
            diversity = math.sqrt(held[day] + similarity[n] / scale) - math.sqrt(held[day])
            referred = references[day] / referring if first else 0
            return -(similarity[n] / total + diversity + referred), n, day

        offers = sorted(offer(day, first=True) for day in queues)
        chosen: list[tuple[int, float]] = []
        while offers and len(chosen) < m:
            loss, n, day = heapq.heappop(offers)
            chosen.append((n, -loss))
            held[day] += similarity[n] / scale
            if queues[day]:
                heapq.heappush(offers, offer(day, first=False))
        return chosen
