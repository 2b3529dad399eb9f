"""The stage that looks for each reference event in what came before the timeline, to tell where it was lost."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any, Self

import polars as pl

from tls_assets.corpus.dataset import as_timeline
from tls_assets.methods.common.sentences import Sentences
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import table
from tls_assets.metrics.event_search import EventSearch
from tls_assets.metrics.judge import TextPair, text_probabilities
from tls_assets.scoring.schemas import TRACES

_ASKED_AMONG = {"timelines": 3, "milestones": 1, "snippets": 3, "corpus": 6}
"""The most texts that the judge is shown for one event, from the last stage back."""
_SURE = 0.9
"""The search for an event goes on past a weaker Yes, so that a new threshold up to this one calls no model."""
_LONGEST = 600
"""Characters. A longer line of an article is a table or a page's clutter."""


class Tracing(Strategy):
    """It traces found events too, and stores probabilities, so that it rests on no verdict about the timeline."""

    passed: tuple[str, ...]
    """The stages that the method has no use for."""
    extractive: bool
    """Whether every sentence is a snippet."""
    sure: float
    """The probability at which the search for an event ends."""

    # It splits the articles as that strategy does.
    version = 2 + Sentences.version
    needs = needs("corpus reference topic snippets clusters milestones timelines")

    @classmethod
    def of(cls, method: Mapping[str, Strategy], passed: Iterable[str], threshold: float) -> Self:
        extractive = isinstance(method.get("snippets"), Sentences)
        return cls(passed=tuple(sorted(passed)), extractive=extractive, sure=max(threshold, _SURE))

    def reads(self) -> frozenset[str]:
        return self.needs - set(self.passed)

    def asks_model(self) -> bool:
        return True

    def expected_calls(self, articles: int, dates: int) -> int:
        return 4 * dates

    def run(self, given: Given) -> pl.DataFrame:
        events = {day: summary for day, summary in as_timeline(given["reference"]).items() if "".join(summary).strip()}
        pools = [
            (
                among,
                texts,
                EventSearch(texts["text"].to_list(), [days.to_list() for days in texts.select(pl.col(pl.Date))]),
            )
            for among, texts in self._pools(given)
            if len(texts)
        ]
        waiting: dict[date, list[dict[str, Any]]] = {
            day: [
                texts.row(n, named=True) | {"among": among, "reference_date": day}
                for among, texts, search in pools
                for n in search.likeliest(summary, day, _ASKED_AMONG[among], on_its_day=among == "timelines")
            ]
            for day, summary in events.items()
        }
        rows: list[dict[str, Any]] = []
        # A round for each rank, so that an event which its first text tells costs one verdict.
        while asked := [queue.pop(0) for queue in waiting.values() if queue]:
            pairs = [
                TextPair(given.topic, " ".join(events[row["reference_date"]]).strip(), row["text"]) for row in asked
            ]
            for row, pair, probability in zip(
                asked, pairs, text_probabilities(given.model, given.prompt, pairs), strict=True
            ):
                rows.append(row | {"pair": pair.id, "probability": probability})
                if (probability or 0) >= self.sure:
                    del waiting[row["reference_date"]]
        # Where every sentence is a snippet, either the event's day was passed over, or only its sentence was.
        passed_over = pl.lit(self.extractive) & ~pl.col("reference_date").is_in(given["timelines"]["date"].implode())
        in_corpus = pl.when(passed_over).then(pl.lit("not selected")).otherwise(pl.lit("not extracted"))
        return (
            table(rows, TRACES)
            .with_columns(pl.col("stage").fill_null(in_corpus))
            .sort("reference_date", maintain_order=True)
        )

    def _pools(self, given: Given) -> Iterator[tuple[str, pl.DataFrame]]:
        """Texts with their source, and with the stage that lost the event if they tell it."""
        # In a long entry the judge overlooks an event that it knows in the one sentence.
        yield "timelines", given["timelines"].select("date", "text", stage=pl.lit("found"))
        chosen = given["timelines"]["cluster_id"].implode()
        if "snippets" not in self.passed:
            snippets = given["snippets"].with_columns(source=pl.coalesce("source", "text"))
            if "milestones" not in self.passed:
                merged = (
                    given["milestones"]
                    .drop_nulls("merged_into")
                    .select("date", "text", snippet_id=pl.col("snippet_ids").list.first())
                )
                cited = merged.join(snippets.drop("date", "text"), on="snippet_id", maintain_order="left")
                yield "milestones", cited.with_columns(stage=pl.lit("merged"))
            if "clusters" not in self.passed and not self.extractive:
                # A snippet whose cluster is on the timeline, under words that don't tell it, was lost in merging.
                used = given["clusters"].filter(pl.col("cluster_id").is_in(chosen))["snippet_ids"].explode().implode()
                stage = (
                    pl.when(pl.col("snippet_id").is_in(used)).then(pl.lit("merged")).otherwise(pl.lit("not selected"))
                )
                yield "snippets", snippets.with_columns(stage=stage)
        sentences = Sentences().run(given).with_columns(source="text")
        yield "corpus", sentences.filter(pl.col("text").str.len_chars() <= _LONGEST)
