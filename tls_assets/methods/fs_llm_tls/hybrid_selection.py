"""FS-LLM-TLS, stage 4: milestones chosen by size, and by the model."""

from pathlib import Path
from typing import Literal

import polars as pl
from pydantic import Field

from tls_assets.llm import schema
from tls_assets.llm.question import Question
from tls_assets.methods.common.batches import batches
from tls_assets.methods.common.selection import Chosen, Row
from tls_assets.methods.strategy import Given, Strategy, needs


class Hybrid(Strategy):
    """FS-LLM-TLS, stage 4: the top nL by size, and the rest picked by the model from the next 4L, in two passes."""

    strategy: Literal["hybrid"] = "hybrid"
    n: float = Field(0.5, ge=0, le=1)
    candidates: int = Field(4, ge=1)
    one_per_date: bool = True

    needs = needs("milestones topic l")
    prompt_file = Path(__file__).with_name("selection.txt")
    required_placeholders = frozenset({"candidates"})
    optional_placeholders = frozenset({"topic", "chosen", "count"})

    def asks_model(self) -> bool:
        return self.n < 1

    def expected_calls(self, articles: int, dates: int) -> int:
        return 0 if self.n == 1 else 1 + dates // 15

    def run(self, given: Given) -> pl.DataFrame:
        milestones, chosen = given["milestones"].to_dicts(), Chosen(self.one_per_date)
        chosen.take(milestones, round(self.n * given.dates), "size")
        candidates = [row for row in milestones if chosen.is_open(row)][: self.candidates * given.dates]
        wanted = given.dates - len(chosen.rows)
        if 0 < wanted < len(candidates):
            chosen.take(self._pick(given, candidates, wanted, chosen.rows), given.dates, "model")
            given.counts["picks_filled_by_size"] += chosen.take(milestones, given.dates, "fill")
        else:
            chosen.take(milestones, given.dates, "size")
        return chosen.timeline()

    def _pick(self, given: Given, candidates: list[Row], wanted: int, chosen: list[Row]) -> list[Row]:
        """Pass one repeats on its survivors until they fit one prompt, and pass two picks from those."""

        def question(batch: list[Row], count: int) -> Question:
            fields = {
                "topic": given.topic,
                "count": str(count),
                "chosen": "\n".join(f"- {row['date']}: {row['sentences'][0]}" for row in chosen) or "(nothing yet)",
                "candidates": "\n".join(f"{n}. {row['date']}: {row['text']}" for n, row in enumerate(batch, 1)),
            }
            picks = schema.array(schema.choice(list(range(1, len(batch) + 1))), count, count)
            subject = f"{count} of {len(batch)} from cluster {batch[0]['cluster_id']}"
            return Question(
                subject, given.prompt, fields, ("chosen", "candidates"), schema.record(picks=picks), 24 + 5 * count
            )

        while True:
            parts = batches(candidates, lambda batch: given.model.fits(question(batch, min(wanted, len(batch)))))
            last = len(parts) == 1
            survivors = wanted if last else max(wanted, min(2 * wanted, len(candidates) // 2))
            counts = [min(len(part), -(-survivors * len(part) // len(candidates))) for part in parts]
            if not last and sum(counts) == len(candidates):
                return candidates  # No part can spare one, so size decides among them.
            replies = given.model.ask([question(part, count) for part, count in zip(parts, counts, strict=True)])
            candidates = []
            for part, count, reply in zip(parts, counts, replies, strict=True):
                picks = list(dict.fromkeys(n for n in (reply["picks"] if reply else []) if 1 <= n <= len(part)))[:count]
                given.counts["invalid_picks"] += count - len(picks)
                if not last:
                    picks = sorted(picks + [n for n in range(1, len(part) + 1) if n not in picks][: count - len(picks)])
                candidates += [part[n - 1] for n in picks]
            if last or len(candidates) <= wanted:
                return candidates
