"""LLM-TLS, stage 1: the model writes one line for each article."""

from datetime import date
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import Field

from tls_assets.llm import schema
from tls_assets.llm.question import Question
from tls_assets.methods.common.passages import Passage, passages_of
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import snippets_table
from tls_assets.text.keywords import words


class EventLines(Strategy):
    """LLM-TLS, stage 1: each article's one most important event, as a day and a sentence."""

    strategy: Literal["event-line"] = "event-line"
    max_words: int = Field(1100, ge=10)
    dated_sentences: bool = False
    """The hybrid input: every sentence with a day mention is an event too."""

    version = 2
    needs = needs("corpus topic keywords")
    prompt_file = Path(__file__).with_name("event-line.txt")
    required_placeholders = frozenset({"article"})
    optional_placeholders = frozenset({"topic", "published", "days"})

    def expected_calls(self, articles: int, dates: int) -> int:
        return articles

    def run(self, given: Given) -> pl.DataFrame:
        passages = passages_of(given, self.max_words)
        replies = given.model.ask([self._question(given, passage) for passage in passages])
        rows = []
        for article, passage, reply in zip(given["corpus"].iter_rows(named=True), passages, replies, strict=True):
            if reply is None:
                rows += passage.fallback(given.keywords)
            elif words(reply["event"]):
                given.counts["impossible_dates"] += reply["day"] not in passage.days
                rows.append(passage.row(reply["event"], reply["day"], "generated"))
            else:
                given.counts["articles_without_events"] += 1
            if self.dated_sentences:
                rows += _dated_sentences(Passage.of(article, len(article["text"]) + 1))
        distinct: dict[tuple[date, str], dict[str, Any]] = {}
        for row in rows:
            distinct.setdefault((row["date"], row["text"]), row)
        given.counts["repeated_events"] += len(rows) - len(distinct)
        return snippets_table(distinct.values())

    def _question(self, given: Given, passage: Passage) -> Question:
        pairs = zip(passage.sentences, passage.mentions, strict=True)
        text = " ".join(f"{sentence} ({days[0][0]})" if days else sentence for sentence, days in pairs)
        shape = schema.record(day=schema.choice(list(passage.days)), event=schema.TEXT)
        fields = passage.fields(given.topic, text)
        return Question(passage.article_id, given.prompt, fields, ("article",), shape, 128, about=passage.name)


def _dated_sentences(passage: Passage) -> list[dict[str, Any]]:
    shared = {"article_id": passage.article_id, "published": passage.published, "date_source": "mention"}
    return [
        shared | {"date": date.fromisoformat(days[0][0]), "text": text, "origin": "sentence", "sentence": n}
        for n, (text, days) in enumerate(zip(passage.sentences, passage.mentions, strict=True))
        if days
    ]
