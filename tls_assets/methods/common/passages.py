"""The passage of each article that a language model reads, and what ties its snippets to their sentences."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from tls_assets.methods.strategy import Given
from tls_assets.metrics.terms import terms
from tls_assets.text.cleaning import as_prose
from tls_assets.text.dates import date_mentions
from tls_assets.text.keywords import has_keyword
from tls_assets.text.sentences import split_sentences

_MOST_DAYS = 12
_LONGEST_FALLBACK = 500


def _content(text: str) -> set[str]:
    return set(terms([text], "unicode"))


@dataclass(frozen=True)
class Passage:
    """The part of an article that the model reads, with the days that it mentions."""

    article_id: str
    published: date
    title: str
    sentences: list[str]
    mentions: list[list[tuple[str, str]]]
    """For each sentence: the day, and the words that name it."""

    @classmethod
    def of(cls, article: dict[str, Any], max_words: int) -> "Passage":
        sentences: list[str] = []
        room = max_words
        for sentence in article["sentences"] or split_sentences(article["text"]):
            tokens = as_prose(sentence).split()
            if sentences and len(tokens) > room:
                break
            sentences.append(" ".join(tokens[:room]))
            room -= len(tokens)
        mentions = [
            [(m.value, text[m.start : m.end]) for m in date_mentions(text, article["published"]) if m.day]
            if not article["language"]
            else []
            for text in sentences
        ]
        return cls(
            article["article_id"], article["published"], as_prose(article["title"] or "")[:300], sentences, mentions
        )

    @property
    def name(self) -> str:
        opening = self.title or " ".join(self.sentences)
        return f"article {self.article_id} of {self.published} ({opening[:60]!r})"

    @property
    def days(self) -> dict[str, str]:
        days = {self.published.isoformat(): "published"}
        for day, wording in (mention for sentence in self.mentions for mention in sentence):
            if len(days) < _MOST_DAYS:
                days.setdefault(day, wording)
        return days

    def fields(self, topic: str, text: str) -> dict[str, str]:
        return {
            "topic": topic,
            "published": self.published.isoformat(),
            "days": "; ".join(f"{day} ({wording})" for day, wording in self.days.items()),
            "article": f"{self.title}\n{text}".strip(),
        }

    def row(self, text: str, when: str | None, origin: str) -> dict[str, Any]:
        """Ties a snippet to the sentence that shares most of its words."""
        told = _content(text)
        held = [told & _content(sentence) for sentence in self.sentences]
        best = max(range(len(held)), key=lambda n: len(held[n]), default=None)
        found = (told & _content(self.title)).union(*held)
        known = when in self.days
        return {
            "article_id": self.article_id,
            "published": self.published,
            "date": date.fromisoformat(when) if when and known else self.published,
            "date_source": ("model" if origin == "generated" else "mention") if known else "published",
            "text": " ".join(text.split()),
            "origin": origin,
            "sentence": best,
            "source": self.title if best is None else self.sentences[best],
            "grounding": len(found) / len(told) if told else 1.0,
        }

    def fallback(self, keywords: tuple[str, ...]) -> list[dict[str, Any]]:
        """The first sentence on the topic, if there is one."""
        lead = next((text for text in [*self.sentences, self.title] if text and has_keyword(text, keywords)), None)
        return [self.row(lead[:_LONGEST_FALLBACK], None, "fallback")] if lead else []


def passages_of(given: Given, max_words: int) -> list[Passage]:
    passages = [Passage.of(article, max_words) for article in given["corpus"].iter_rows(named=True)]
    lengths = given["corpus"]["text"].str.count_matches(r"\S*\w\S*")
    given.counts["articles_cut_to_max_words"] += int((lengths > max_words).sum())
    return passages
