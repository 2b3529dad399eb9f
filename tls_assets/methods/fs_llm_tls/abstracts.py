"""FS-LLM-TLS, stage 3: the model writes an abstract of each cluster."""

from pathlib import Path
from typing import Literal

import polars as pl
from pydantic import Field

from tls_assets.llm import schema
from tls_assets.llm.question import Question
from tls_assets.methods.common.batches import batches
from tls_assets.methods.common.milestones import milestone, pool
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import MILESTONES, Row, table
from tls_assets.period import Period
from tls_assets.text.keywords import words
from tls_assets.text.sentences import split_sentences


class Abstract(Strategy):
    """Has the model write one milestone of at most k sentences from all of a cluster's snippets."""

    strategy: Literal["abstract"] = "abstract"
    pool: int = Field(5, ge=1)
    """Milestones are written for this many times l clusters."""

    needs = needs("snippets clusters topic l k")
    prompt_file = Path(__file__).with_name("milestones.txt")
    required_placeholders = frozenset({"snippets"})
    optional_placeholders = frozenset({"topic", "date", "length"})

    def expected_calls(self, articles: int, dates: int) -> int:
        return min(articles // 3, self.pool * dates)

    def run(self, given: Given) -> pl.DataFrame:
        clusters = pool(given, self.pool)
        texts = given["snippets"]["text"]
        reports = [list(dict.fromkeys(texts[n] for n in cluster["snippet_ids"])) for cluster in clusters]
        origins = ["snippet"] * len(clusters)
        # One report that is short enough is its own abstract.
        unfinished = [
            n for n, told in enumerate(reports) if len(told) > 1 or len(split_sentences(told[0])) > given.sentences
        ]
        while unfinished:
            parts = [(n, part) for n in unfinished for part in self._parts(given, clusters[n], reports[n])]
            replies = given.model.ask([self._question(given, clusters[n], part) for n, part in parts])
            for n in unfinished:
                reports[n], origins[n] = [], "fallback" if origins[n] == "fallback" else "generated"
            for (n, part), reply in zip(parts, replies, strict=True):
                reports[n].append(" ".join(reply["milestone"].split()) if reply else _most_typical(part))
                origins[n] = origins[n] if reply else "fallback"
            # Reports that overflowed the context left an abstract for each part, and those are abstracted in turn.
            unfinished = [n for n in unfinished if len(reports[n]) > 1]
        rows = []
        for cluster, (text,), origin in zip(clusters, reports, origins, strict=True):
            sentences = split_sentences(text)
            given.counts["sentences_over_k"] += len(sentences[given.sentences :])
            rows.append(milestone(cluster, sentences[: given.sentences], origin, cluster["snippet_ids"]))
        return table(rows, MILESTONES)

    def _parts(self, given: Given, cluster: Row, reports: list[str]) -> list[list[str]]:
        """Splits a cluster's reports into parts that each fit the model's context."""
        return batches(reports, lambda part: given.model.fits(self._question(given, cluster, part)))

    def _question(self, given: Given, cluster: Row, reports: list[str]) -> Question:
        k, when = given.sentences, Period.of(cluster["date"], cluster["precision"]).isoformat()
        fields = {
            "topic": given.topic,
            "date": when,
            "length": "one sentence" if k == 1 else f"at most {k} sentences",
            "snippets": "\n".join(f"- {report}" for report in reports),
        }
        shape = schema.record(milestone=schema.TEXT)
        return Question(
            str(cluster["cluster_id"]),
            given.prompt,
            fields,
            ("snippets",),
            shape,
            max_tokens=min(60 + 50 * k, 400),
            usable=lambda reply: bool(words(reply["milestone"])),
            about=f"the milestone of {when}",
        )


def _most_typical(reports: list[str]) -> str:
    """Returns the report that shares most words with the others."""
    bags = [set(words(report)) for report in reports]
    likeness = [sum(len(bag & other) / max(1, len(bag | other)) for other in bags) for bag in bags]
    return reports[likeness.index(max(likeness))]
