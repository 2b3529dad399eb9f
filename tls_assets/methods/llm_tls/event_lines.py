"""LLM-TLS, stage 1: the model writes one line for each article."""

from datetime import date
from pathlib import Path
from typing import Literal

import polars as pl
from pydantic import Field

from tls_assets.llm import schema
from tls_assets.llm.question import Question
from tls_assets.methods.common.passages import Passage, offered, passages_of
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import Row, snippets_table
from tls_assets.text.keywords import words


class EventLines(Strategy):
    """Has the model give each article's one most important event, as a day and a sentence."""

    strategy: Literal["event-line"] = "event-line"
    max_words: int = Field(1100, ge=10)
    """How many words of each article the model reads."""
    dated_sentences: bool = False
    """Whether every sentence that mentions a day is an event too, which LLM-TLS calls its hybrid input."""

    version = 3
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
                rows.append(passage.snippet(reply["event"], offered(given, reply["day"], passage.days)))
            else:
                given.counts["articles_without_events"] += 1
            if self.dated_sentences:
                rows += _dated_sentences(Passage.of(article, len(article["text"]) + 1))
        distinct: dict[tuple[date, str], Row] = {}
        for row in rows:
            distinct.setdefault((row["date"], row["text"]), row)
        given.counts["repeated_events"] += len(rows) - len(distinct)
        return snippets_table(distinct.values())

    def _question(self, given: Given, passage: Passage) -> Question:
        pairs = zip(passage.sentences, _first_days(passage), strict=True)
        text = " ".join(f"{sentence} ({day})" if day else sentence for sentence, day in pairs)
        shape = schema.record(day=schema.choice(list(passage.days)), event=schema.TEXT)
        fields = passage.fields(given.topic, text, passage.days)
        return Question(passage.article_id, given.prompt, fields, ("article",), shape, 128, about=passage.name)


def _first_days(passage: Passage) -> list[date | None]:
    """Lists the first day that each sentence mentions."""
    return [next((period.first for period, _ in own if period.precision == "day"), None) for own in passage.mentions]


def _dated_sentences(passage: Passage) -> list[Row]:
    """Makes a snippet of each sentence that mentions a day."""
    shared = {"article_id": passage.article_id, "published": passage.published, "date_source": "mention"}
    return [
        shared | {"date": day, "precision": "day", "text": text, "origin": "sentence", "sentence": n}
        for n, (text, day) in enumerate(zip(passage.sentences, _first_days(passage), strict=True))
        if day
    ]
