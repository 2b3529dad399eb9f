"""FS-LLM-TLS, stage 3: an abstract of each cluster."""

from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import Field

from tls_assets.llm import schema
from tls_assets.llm.question import Question
from tls_assets.methods.common.batches import batches
from tls_assets.methods.common.milestones import milestone, pool
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import MILESTONES, table
from tls_assets.text.keywords import words
from tls_assets.text.sentences import split_sentences


class Abstract(Strategy):
    """FS-LLM-TLS, stage 3: the model writes one milestone from all of a cluster's snippets."""

    strategy: Literal["abstract"] = "abstract"
    pool: int = Field(5, ge=1)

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
        open_ = [
            n for n, told in enumerate(reports) if len(told) > 1 or len(split_sentences(told[0])) > given.sentences
        ]
        while open_:
            parts = [(n, part) for n in open_ for part in self._parts(given, clusters[n], reports[n])]
            replies = given.model.ask([self._question(given, clusters[n], part) for n, part in parts])
            for n in open_:
                reports[n], origins[n] = [], "fallback" if origins[n] == "fallback" else "generated"
            for (n, part), reply in zip(parts, replies, strict=True):
                reports[n].append(" ".join(reply["milestone"].split()) if reply else _most_typical(part))
                origins[n] = origins[n] if reply else "fallback"
            # Reports that overflowed the context left an abstract for each part, and those are abstracted in turn.
            open_ = [n for n in open_ if len(reports[n]) > 1]
        rows = []
        for cluster, (text,), origin in zip(clusters, reports, origins, strict=True):
            sentences = split_sentences(text)
            given.counts["sentences_over_k"] += len(sentences[given.sentences :])
            rows.append(milestone(cluster, sentences[: given.sentences], origin, cluster["snippet_ids"]))
        return table(rows, MILESTONES)

    def _parts(self, given: Given, cluster: dict[str, Any], reports: list[str]) -> list[list[str]]:
        return batches(reports, lambda part: given.model.fits(self._question(given, cluster, part)))

    def _question(self, given: Given, cluster: dict[str, Any], reports: list[str]) -> Question:
        k = given.sentences
        fields = {
            "topic": given.topic,
            "date": str(cluster["date"]),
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
            about=f"the milestone of {cluster['date']}",
        )


def _most_typical(reports: list[str]) -> str:
    bags = [set(words(report)) for report in reports]
    likeness = [sum(len(bag & other) / max(1, len(bag | other)) for other in bags) for bag in bags]
    return reports[likeness.index(max(likeness))]
