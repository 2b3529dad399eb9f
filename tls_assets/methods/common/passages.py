"""The passage of each article that a language model reads, and what ties its snippets to their sentences."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import islice
from typing import Self

from tls_assets.methods.strategy import Given
from tls_assets.methods.tables import Row
from tls_assets.metrics.terms import terms
from tls_assets.period import Period
from tls_assets.text.cleaning import as_prose
from tls_assets.text.dates import date_mentions
from tls_assets.text.keywords import has_keyword
from tls_assets.text.languages import ENGLISH
from tls_assets.text.sentences import split_sentences

_MOST_DAYS = 12
_MOST_MONTHS_AND_YEARS = 24
_LONGEST_TITLE = 300
_LONGEST_FALLBACK = 500

Choices = dict[str, str]
"""Dates in ISO form, such as "1992-07", each with the words of the article that name it."""


@dataclass(frozen=True)
class Passage:
    """The part of an article that the model reads, with the dates that it mentions."""

    article_id: str
    published: date
    title: str
    sentences: list[str]
    mentions: list[list[tuple[Period, str]]]
    """The dates that each sentence mentions, with the words that name them."""

    @classmethod
    def of(cls, article: Row, max_words: int) -> Self:
        """Takes as many of an article's first sentences as come to `max_words`, and finds their dates."""
        sentences: list[str] = []
        room, published, language = max_words, article["published"], article["language"] or ENGLISH
        for sentence in article["sentences"] or split_sentences(article["text"], language):
            tokens = as_prose(sentence).split()
            if sentences and len(tokens) > room:
                break
            sentences.append(" ".join(tokens[:room]))
            room -= len(tokens)
        mentions = [_mentions(text, published, language) for text in sentences]
        title = as_prose(article["title"] or "")[:_LONGEST_TITLE]
        return cls(article["article_id"], published, title, sentences, mentions)

    @property
    def name(self) -> str:
        """The article as a message names it: its id, day and opening words."""
        opening = self.title or " ".join(self.sentences)
        return f"article {self.article_id} of {self.published} ({opening[:60]!r})"

    @cached_property
    def days(self) -> Choices:
        """The days that an event may be dated to: the day of publication, and those that the passage mentions."""
        days = {self.published.isoformat(): "published"}
        for period, wording in (mention for sentence in self.mentions for mention in sentence):
            if period.precision == "day":
                days.setdefault(period.isoformat(), wording)
        return dict(islice(days.items(), _MOST_DAYS))

    @cached_property
    def dates(self) -> Choices:
        """The passage's `days`, followed by the months and years that it recalls.

        "This year" is not among them, since a model would give it to news that has a day.
        """
        recalled: Choices = {}
        for period, wording in (mention for sentence in self.mentions for mention in sentence):
            if period.precision != "day" and period.last < self.published:
                recalled.setdefault(period.isoformat(), wording)
        return self.days | dict(islice(recalled.items(), _MOST_MONTHS_AND_YEARS))

    def fields(self, topic: str, text: str, choices: Choices) -> dict[str, str]:
        """Gives the values of a prompt's placeholders, with `text` as the article's body."""
        return {
            "topic": topic,
            "published": self.published.isoformat(),
            "days": "; ".join(f"{iso} ({wording})" for iso, wording in choices.items()),
            "article": f"{self.title}\n{text}".strip(),
        }

    def snippet(self, text: str, when: str | None, origin: str = "generated") -> Row:
        """Makes a row of `snippets`, tied to the sentence that shares most of its words.

        Without `when`, it is dated to the day of publication.
        """
        told = _content_words(text)
        shared = [told & _content_words(sentence) for sentence in self.sentences]
        best = max(range(len(shared)), key=lambda n: len(shared[n]), default=None)
        found = (told & _content_words(self.title)).union(*shared)
        period = Period.parse(when) if when else Period(self.published)
        return {
            "article_id": self.article_id,
            "published": self.published,
            "date": period.first,
            "precision": period.precision,
            "date_source": "model" if when else "published",
            "text": " ".join(text.split()),
            "origin": origin,
            "sentence": best,
            "source": self.title if best is None else self.sentences[best],
            "grounding": len(found) / len(told) if told else 1.0,
        }

    def fallback(self, keywords: tuple[str, ...]) -> list[Row]:
        """Makes a snippet of the first sentence with a keyword, if there is one, for an article without an answer."""
        lead = next((text for text in [*self.sentences, self.title] if text and has_keyword(text, keywords)), None)
        return [self.snippet(lead[:_LONGEST_FALLBACK], None, "fallback")] if lead else []


def passages_of(given: Given, max_words: int) -> list[Passage]:
    """Makes the passage of each of the topic's articles, and counts the articles that were cut."""
    passages = [Passage.of(article, max_words) for article in given["corpus"].iter_rows(named=True)]
    lengths = given["corpus"]["text"].str.count_matches(r"\S*\w\S*")
    given.counts["articles_cut_to_max_words"] += int((lengths > max_words).sum())
    return passages


def offered(given: Given, answer: str, choices: Choices) -> str | None:
    """Returns the date that a model answered if it was among the choices. Otherwise counts it, and returns None."""
    given.counts["impossible_dates"] += answer not in choices
    return answer if answer in choices else None


def _mentions(sentence: str, published: date, language: str) -> list[tuple[Period, str]]:
    found = date_mentions(sentence, published, language)
    return [(Period.parse(mention.value), sentence[mention.start : mention.end]) for mention in found]


def _content_words(text: str) -> set[str]:
    return set(terms([text], "unicode"))
