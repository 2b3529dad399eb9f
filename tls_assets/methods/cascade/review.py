"""The language model helps select: it has a say on the milestones near the cut."""

import math
from pathlib import Path
from typing import Literal

import polars as pl
from pydantic import Field

from tls_assets.llm.question import Question
from tls_assets.methods.cascade.short_list import AFTER_SHORT_LIST
from tls_assets.methods.common.selection import Chosen
from tls_assets.methods.strategy import Given, Strategy, needs

_MOST_ODDS = 5.0


class Review(Strategy):
    """The top nl stand. The next are reordered by their score and the model's odds that they are major events."""

    strategy: Literal["review"] = "review"
    n: float = Field(0.7, ge=0, le=1)
    weight: float = Field(0.1, ge=0)
    """Of the model's log odds, beside the log of the short list's score."""
    token_budget: int = Field(50, ge=0)
    """Prompt tokens for each of the timeline's l dates."""

    needs = needs("milestones topic l")
    prompt_file = Path(__file__).with_name("cascade-selection.txt")
    required_placeholders = frozenset({"entry"})
    optional_placeholders = frozenset({"topic"})
    follows = AFTER_SHORT_LIST

    def asks_model(self) -> bool:
        return self.n < 1

    def expected_calls(self, articles: int, dates: int) -> int:
        return 0 if self.n == 1 else dates * self.token_budget // 80

    def run(self, given: Given) -> pl.DataFrame:
        milestones, chosen = given["milestones"].to_dicts(), Chosen(one_per_date=True)
        chosen.take(milestones, round(self.n * given.dates), "rank")
        open_, wanted = [row for row in milestones if chosen.is_open(row)], given.dates - len(chosen.rows)
        if 0 < wanted < len(open_):
            questions = [
                Question(
                    str(row["cluster_id"]),
                    given.prompt,
                    {"topic": given.topic, "entry": row["sentences"][0]},
                    ("entry",),
                    about=f"the entry of {row['date']}",
                )
                for row in open_
            ]
            answers = given.model.ask(given.model.within(questions, self.token_budget * given.dates))
            merit = {
                row["cluster_id"]: math.log(row["score"] + 1e-9) + self.weight * _log_odds(answer)
                for row, answer in zip(open_, answers, strict=False)
            }
            chosen.take(sorted(open_[: len(merit)], key=lambda row: -merit[row["cluster_id"]]), given.dates, "model")
        chosen.take(milestones, given.dates, "rank")
        return chosen.timeline()


def _log_odds(probability: float | None) -> float:
    """Limited, since a small model is sure of everything."""
    if probability is None:
        return 0.0
    return max(-_MOST_ODDS, min(_MOST_ODDS, math.log((probability + 1e-9) / (1 - probability + 1e-9))))
