"""FS-LLM-TLS, stage 1: the model writes snippets of each article."""

from pathlib import Path
from typing import Literal

import polars as pl
from pydantic import Field

from tls_assets.llm import schema
from tls_assets.llm.question import Question
from tls_assets.methods.common.passages import Passage, offered, passages_of
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import snippets_table
from tls_assets.text.keywords import words


class ArgumentSnippets(Strategy):
    """Has the model give who, what, when and a snippet for each article's news, and for the events that it recalls."""

    strategy: Literal["arguments"] = "arguments"
    max_events: int = Field(3, ge=1, le=20)
    """The most snippets that one article gives."""
    max_words: int = Field(1500, ge=10)
    """How many words of each article the model reads."""
    min_grounding: float = Field(0.6, ge=0, le=1)
    """The share of a further snippet's words that its article must hold. Small models invent events to fill a list."""

    version = 3
    needs = needs("corpus topic keywords")
    prompt_file = Path(__file__).with_name("snippets.txt")
    required_placeholders = frozenset({"article"})
    optional_placeholders = frozenset({"topic", "published", "days", "max_events"})

    def expected_calls(self, articles: int, dates: int) -> int:
        return articles

    def run(self, given: Given) -> pl.DataFrame:
        passages = passages_of(given, self.max_words)
        replies = given.model.ask([self._question(given, passage) for passage in passages])
        rows = []
        for passage, reply in zip(passages, replies, strict=True):
            if reply is None:
                rows += passage.fallback(given.keywords)
                continue
            events = {event["snippet"].strip(): event for event in reply["events"] if words(event["snippet"])}
            kept = list(events.values())[: self.max_events]
            given.counts["empty_or_surplus_events"] += len(reply["events"]) - len(kept)
            given.counts["articles_without_events"] += not kept
            for n, event in enumerate(kept):
                row = passage.snippet(event["snippet"], offered(given, event["when"], passage.dates))
                if n and row["grounding"] < self.min_grounding:
                    given.counts["ungrounded_events_dropped"] += 1
                    continue
                rows.append(row | {"who": event["who"], "what": event["what"]})
        return snippets_table(rows)

    def _question(self, given: Given, passage: Passage) -> Question:
        # A date held only to digits comes out as 1960-60-60, so the model chooses among the dates that the text names.
        when = schema.choice(list(passage.dates))
        event = schema.record(who=schema.TEXT, what=schema.TEXT, when=when, snippet=schema.TEXT)
        fields = passage.fields(given.topic, " ".join(passage.sentences), passage.dates)
        fields["max_events"] = str(self.max_events)
        shape = schema.record(events=schema.array(event, 0, self.max_events))
        limit = 20 + 120 * self.max_events
        return Question(passage.article_id, given.prompt, fields, ("article",), shape, limit, about=passage.name)
