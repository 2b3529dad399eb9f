"""LLM-TLS, stage 2: the model checks pairs of events, and those that it calls the same are clustered."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
from pydantic import Field

from tls_assets.llm.question import Question
from tls_assets.methods.common.encoder import AFTER_ENCODER, dense
from tls_assets.methods.common.event_clusters import in_window, periods_of, ranked_clusters
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.period import Period

Pair = tuple[int, int]
"""The snippet ids of an event and of a neighbour that it is checked against."""


class PairChecks(Strategy):
    """Has the model check each event against its nearest earlier ones of the same day. Every Yes merges two clusters.

    An event that is dated to a month or a year is checked against those within that period, and joins only the first
    that gets a Yes, so that it never merges the clusters of two days.
    """

    strategy: Literal["pair-checks"] = "pair-checks"
    neighbours: int = Field(20, ge=1)
    """How many nearest earlier events are fetched, before those of other days are discarded."""
    threshold: float = Field(0.5, gt=0, le=1)
    """The probability from which a verdict is Yes."""

    version = 2
    needs = needs("snippets embeddings window topic keywords")
    follows = AFTER_ENCODER
    prompt_file = Path(__file__).with_name("pair-check.txt")
    required_placeholders = frozenset({"a", "b"})
    optional_placeholders = frozenset({"topic", "day"})

    def expected_calls(self, articles: int, dates: int) -> int:
        return 2 * articles

    def run(self, given: Given) -> pl.DataFrame:
        from scipy.cluster.hierarchy import DisjointSet

        periods, texts = periods_of(given["snippets"]), given["snippets"]["text"].to_list()
        ids = sorted(in_window(given, periods), key=lambda n: periods[n].rank)
        clusters, joined = DisjointSet(ids), set[int]()

        def question(event: int, neighbour: int) -> Question:
            fields = {"topic": given.topic, "day": periods[event].isoformat(), "a": texts[event], "b": texts[neighbour]}
            return Question(f"{event}-{neighbour}", given.prompt, fields, ("a", "b"))

        def is_open(pair: Pair) -> bool:
            return not (clusters.connected(*pair) or (pair[0] in joined and periods[pair[0]].precision != "day"))

        rounds = _two_rounds if given.model.identity.engine == "batch" else _many_rounds
        for pairs in rounds(self._pairs_by_period(given, ids, periods), is_open):
            for pair, probability in zip(pairs, given.model.ask([question(*pair) for pair in pairs]), strict=True):
                if (probability or 0) >= self.threshold and is_open(pair):
                    clusters.merge(*pair)
                    joined.add(pair[0])
        return ranked_clusters(given, map(list, clusters.subsets()), periods)

    def _pairs_by_period(self, given: Given, ids: list[int], periods: list[Period]) -> list[list[Pair]]:
        """Pairs each event with its nearest among those before it in `ids`, if they lie within its period."""
        embeddings = given["embeddings"]
        vectors = dense(embeddings, "vector" if embeddings["dated_vector"].has_nulls() else "dated_vector")[ids]
        pairs: dict[Period, list[Pair]] = defaultdict(list)
        for n, event in enumerate(ids):
            nearest = np.argsort(-(vectors[:n] @ vectors[n]), kind="stable")[: self.neighbours]
            pairs[periods[event]] += [(event, ids[m]) for m in nearest if periods[ids[m]] in periods[event]]
        return list(pairs.values())


def _many_rounds(by_period: list[list[Pair]], is_open: Callable[[Pair], bool]) -> Iterator[list[Pair]]:
    """Yields one open pair of every day at a time, since a verdict can make the day's later checks needless."""
    queues = [filter(is_open, pairs) for pairs in by_period]
    while pairs := [pair for queue in queues if (pair := next(queue, None))]:
        yield pairs


def _two_rounds(by_period: list[list[Pair]], is_open: Callable[[Pair], bool]) -> Iterator[list[Pair]]:
    """Yields each event's nearest pair, and then all that are still open, since a round of batch files takes hours."""
    by_event = [list(own) for pairs in by_period for _, own in groupby(pairs, key=lambda pair: pair[0])]
    yield [own[0] for own in by_event]
    yield [pair for own in by_event for pair in own[1:] if is_open(pair)]
