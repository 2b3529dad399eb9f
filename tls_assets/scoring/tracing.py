"""The stage that looks for each reference event in what came before the timeline, to tell where it was lost."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Self

import polars as pl

from tls_assets.corpus.dataset import as_timeline
from tls_assets.methods.common.sentences import Sentences
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import Row, table
from tls_assets.metrics.judge import TextPair, text_probabilities
from tls_assets.period import Period
from tls_assets.scoring.event_search import EventSearch
from tls_assets.scoring.schemas import TRACES

_ASKED_AMONG = {"timelines": 3, "milestones": 1, "snippets": 3, "corpus": 6}
"""The most texts of each table that the judge is shown for one event, from the last stage back."""
_SURE = 0.9
"""The search for an event goes on past a weaker Yes, so that a new threshold up to this one calls no model."""
_LONGEST = 600
"""The most characters in a sentence. A longer line of an article is a table or a page's clutter."""


class Tracing(Strategy):
    """Asks the judge which texts of each stage tell each reference event.

    It traces found events too, and stores probabilities, so that new labels or a new threshold call no model.
    """

    passed: tuple[str, ...]
    """The stages that the method has no use for."""
    extractive: bool
    """Whether every sentence is a snippet."""
    sure: float
    """The probability at which the search for an event ends."""

    # It splits the articles as that strategy does.
    version = 3 + Sentences.version
    needs = needs("corpus reference topic snippets clusters milestones timelines")

    @classmethod
    def of(cls, method: Mapping[str, Strategy], passed: Iterable[str], threshold: float) -> Self:
        """Sets up the stage for a method's strategies."""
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
        waiting: dict[date, list[Row]] = {day: [] for day in events}
        for among, texts, days in self._pools(given, [*events]):
            if len(texts):
                search = EventSearch(texts)
                for day in days:
                    likeliest = texts[search.likeliest(events[day], day, _ASKED_AMONG[among])]
                    waiting[day] += likeliest.with_columns(among=pl.lit(among), reference_date=day).to_dicts()
        rows: list[Row] = []
        # A round for each rank, so that an event which its first text tells costs one verdict.
        while asked := [queue.pop(0) for queue in waiting.values() if queue]:
            pairs = [
                TextPair(given.topic, " ".join(events[row["reference_date"]]).strip(), row["text"]) for row in asked
            ]
            answers = text_probabilities(given.model, given.prompt, pairs)
            for row, pair, answer in zip(asked, pairs, answers, strict=True):
                rows.append(row | {"pair": pair.id, "probability": answer})
                if (answer or 0) >= self.sure:
                    del waiting[row["reference_date"]]
        # Where every sentence is a snippet, either the event's day was passed over, or only its sentence was.
        passed_over = pl.lit(self.extractive) & ~pl.col("reference_date").is_in(given["timelines"]["date"].implode())
        in_corpus = pl.when(passed_over).then(pl.lit("not selected")).otherwise(pl.lit("not extracted"))
        return (
            table(rows, TRACES)
            .with_columns(pl.col("stage").fill_null(in_corpus))
            .sort("reference_date", maintain_order=True)
        )

    def _pools(self, given: Given, days: list[date]) -> Iterator[tuple[str, pl.DataFrame, list[date]]]:
        """Yields the pools of texts to search for events: each with its table's name, its rows and the days to try."""
        # In a long entry the judge may overlook an event that it knows in the one sentence.
        entries = _dated(given["timelines"].drop_nulls("text")).with_columns(published="date", stage=pl.lit("found"))
        for day in days:
            yield "timelines", entries.filter(date=day), [day]
        if "snippets" not in self.passed:
            snippets = given["snippets"].with_columns(source=pl.coalesce("source", "text"))
            if "milestones" not in self.passed:
                merged = _dated(given["milestones"].drop_nulls("merged_into"))
                merged = merged.select("about", "text", snippet_id=pl.col("snippet_ids").list.first())
                cited = merged.join(snippets.drop("text"), on="snippet_id", maintain_order="left")
                yield "milestones", cited.with_columns(stage=pl.lit("merged")), days
            if "clusters" not in self.passed and not self.extractive:
                # A snippet whose cluster is on the timeline, under words that don't tell it, was lost in merging.
                chosen = given["clusters"].filter(pl.col("cluster_id").is_in(entries["cluster_id"].implode()))
                is_used = pl.col("snippet_id").is_in(chosen["snippet_ids"].explode().implode())
                stage = pl.when(is_used).then(pl.lit("merged")).otherwise(pl.lit("not selected"))
                yield "snippets", _dated(snippets).with_columns(stage=stage), days
        sentences = Sentences().run(given).with_columns(source="text", about="mentions")
        yield "corpus", sentences.filter(pl.col("text").str.len_chars() <= _LONGEST), days


def _dated(rows: pl.DataFrame) -> pl.DataFrame:
    """Adds the column `about`, which holds the day, month or year that each row is dated to."""
    periods = [[Period.of(*own).isoformat()] for own in rows.select("date", "precision").iter_rows()]
    return rows.with_columns(about=pl.Series(periods, dtype=pl.List(pl.String)))
