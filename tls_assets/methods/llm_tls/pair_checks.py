"""LLM-TLS, stage 2: the model checks which events are the same."""

from collections import defaultdict, deque
from datetime import date
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl
from pydantic import Field

from tls_assets.llm.question import Question
from tls_assets.methods.common.encoder import AFTER_ENCODER, dense
from tls_assets.methods.common.event_clusters import by_size, in_window
from tls_assets.methods.strategy import Given, Strategy, needs


class PairChecks(Strategy):
    """LLM-TLS: each event is checked against its nearest earlier ones of the same day, and every Yes merges."""

    strategy: Literal["pair-checks"] = "pair-checks"
    neighbours: int = Field(20, ge=1)
    threshold: float = Field(0.5, gt=0, le=1)

    needs = needs("snippets embeddings window topic")
    follows = AFTER_ENCODER
    prompt_file = Path(__file__).with_name("pair-check.txt")
    required_placeholders = frozenset({"a", "b"})
    optional_placeholders = frozenset({"topic", "day"})

    def expected_calls(self, articles: int, dates: int) -> int:
        return 2 * articles

    def run(self, given: Given) -> pl.DataFrame:
        from scipy.cluster.hierarchy import DisjointSet

        ids = in_window(given)["snippet_id"].to_list()
        dates, texts = given["snippets"]["date"].to_list(), given["snippets"]["text"].to_list()
        events = DisjointSet(ids)
        waiting = self._candidates(given, ids, dates)
        # A check is skipped once its two events are joined, so one day's go in turn. Days are independent: a batch.
        while batch := [pair for pairs in waiting if (pair := _next_open(pairs, events))]:
            fields = [{"topic": given.topic, "day": str(dates[a]), "a": texts[a], "b": texts[b]} for a, b in batch]
            questions = [
                Question(f"{a}-{b}", given.prompt, f, ("a", "b")) for (a, b), f in zip(batch, fields, strict=True)
            ]
            for pair, probability in zip(batch, given.model.ask(questions), strict=True):
                if (probability or 0) >= self.threshold:
                    events.merge(*pair)
        return by_size(map(list, events.subsets()), dates)

    def _candidates(self, given: Given, ids: list[int], dates: list[date]) -> list[deque[tuple[int, int]]]:
        embeddings = given["embeddings"]
        vectors = dense(embeddings, "vector" if embeddings["dated_vector"].has_nulls() else "dated_vector")[ids]
        by_day: dict[date, deque[tuple[int, int]]] = defaultdict(deque)
        for n, event in enumerate(ids):
            nearest = np.argsort(-(vectors[:n] @ vectors[n]), kind="stable")[: self.neighbours]
            by_day[dates[event]] += [(event, ids[m]) for m in nearest if dates[ids[m]] == dates[event]]
        return list(by_day.values())


def _next_open(pairs: deque[tuple[int, int]], events: Any) -> tuple[int, int] | None:
    while pairs:
        if not events.connected(*(pair := pairs.popleft())):
            return pair
    return None
