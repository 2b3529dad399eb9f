"""CLUST (Gholipour Ghalandari and Ifrim 2020): articles are clustered into events, which are dated and ranked."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from pydantic import Field

from tls_assets.corpus.dataset import as_timeline
from tls_assets.methods.classical.markov_clustering import attractors, markov_flow
from tls_assets.methods.classical.summarizers import centroid_opt, rouge_1
from tls_assets.methods.classical.tf_idf import AFTER_TERMS
from tls_assets.methods.common.collection import Collection, Mentions, Sparse, as_date, summing, tf_idf
from tls_assets.methods.common.groups import components
from tls_assets.methods.common.learning import examples_table, unit_columns
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import clusters_table

_BLOCK = 128


@dataclass(frozen=True)
class _Event:
    """A cluster of articles, with its day and the features that a regression ranks it by."""

    articles: np.ndarray
    day: int
    is_mentioned: bool
    """Whether the articles mention the day. If they mention none, it is the first article's."""
    features: list[float]


class Clust(Strategy):
    """Groups similar articles of nearby days by Markov clustering, and dates each group by its most mentioned day."""

    strategy: Literal["markov"] = "markov"
    ranker: Literal["size", "mentioncount", "regression-dates", "regression-rouge"] = "mentioncount"
    lead: int = Field(5, ge=0)
    """How many of each article's first sentences may tell its cluster. 0 is all."""
    mentions: Mentions = "first"
    news_tls: bool = False
    """Whether to follow the paper's code, news-tls, where it departs from the paper."""

    needs = needs("snippets embeddings rankers keywords window days")
    follows = AFTER_TERMS

    def reads(self) -> frozenset[str]:
        reads = super().reads() if self.learner() else super().reads() - {"rankers"}
        return reads if self.news_tls else reads - {"days"}

    def learner(self) -> str | None:
        return f"clusters-{self.ranker}" if self.ranker.startswith("regression") else None

    def examples(self, given: Given) -> pl.DataFrame:
        collection, reference = Collection(given, self.mentions), as_timeline(given["reference"])
        events, labels = self._events(collection), []
        for event in events:
            expected = reference.get(as_date(event.day))
            if expected is None or self.ranker == "regression-dates":
                labels.append(float(expected is not None))
                continue
            rows = self._candidates(collection, event)
            chosen = rows[centroid_opt(collection.vectors[rows], collection.has_keyword[rows], given.sentences)]
            labels.append(rouge_1(collection.texts.gather(chosen).to_list(), expected))
        return examples_table(str(self.learner()), _features(events), labels)

    def run(self, given: Given) -> pl.DataFrame:
        collection = Collection(given, self.mentions)
        events = self._events(collection)
        sizes = np.array([len(event.articles) for event in events])
        mentions = np.array([len(collection.mentioning(event.day)) * event.is_mentioned for event in events])
        if learner := self.learner():
            scores, ties = given.predict(learner, _features(events)), sizes
        else:
            scores, ties = (sizes, mentions) if self.ranker == "size" else (mentions, sizes)
        # news-tls may leave the window, but no entry may leave the days that the user has set.
        first, last = given.inputs["days"] if self.news_tls else given.window
        return clusters_table(
            {
                "date": as_date(events[n].day),
                "size": len(events[n].articles),
                "score": float(scores[n]),
                "snippet_ids": collection.ids(self._candidates(collection, events[n])),
            }
            for n in np.lexsort((-ties, -scores))
            if first <= as_date(events[n].day) <= last
        )

    def _candidates(self, collection: Collection, event: _Event) -> np.ndarray:
        return collection.leads(collection.of_articles(event.articles), self.lead)

    def _events(self, collection: Collection) -> list[_Event]:
        """Clusters the articles, and dates each cluster. In news-tls that date may lie outside the window."""
        published = collection.article_published
        if not len(published):
            return []
        flow = markov_flow(self._edges(collection))
        rows, days = collection.mentions
        if not self.news_tls:
            inside = (days >= collection.start) & (days <= collection.end)
            rows, days = rows[inside], days[inside]
        bounds, listed = np.searchsorted(rows, collection.article_rows).tolist(), days.tolist()
        events = []
        for articles in attractors(flow) if self.news_tls else components(flow):
            mentioned = Counter(day for n in articles.tolist() for day in listed[bounds[n] : bounds[n + 1]])
            appeared = Counter(published[articles].tolist())
            day = max(mentioned, key=mentioned.__getitem__, default=min(appeared))
            span, most = max(appeared) - min(appeared), max(mentioned.values(), default=0)
            features = [len(articles), span, max(appeared.values()), most, mentioned.total()]
            events.append(_Event(articles, day, bool(mentioned), features))
        return events

    def _edges(self, collection: Collection) -> Sparse:
        """Links articles at most a day apart by their cosine. In news-tls their titles count too."""
        from scipy.sparse import coo_array

        published, size = collection.article_published, len(collection.article_published)
        rows = np.arange(len(collection.article)) if self.news_tls else collection.body
        vectors = tf_idf(summing(collection.article[rows], size) @ collection.counts[rows])
        parts = []
        for start in range(0, size, _BLOCK):
            end = np.searchsorted(published, published[start : start + _BLOCK][-1] + 1, side="right")
            block = (vectors[start : start + _BLOCK] @ vectors[start:end].T).tocoo()
            i, j = block.row + start, block.col + start
            near = (i < j) & (published[j] - published[i] <= 1)
            parts.append((block.data[near], i[near], j[near]))
        cosine, i, j = map(np.concatenate, zip(*parts, strict=True))
        back = np.full(len(i), True)
        if self.news_tls:
            # Its edges to the next day go one way, and those within the first two days land in shifted columns.
            early = published[j] <= published[0] + 1
            back, j = (published[i] == published[j]) & ~early, np.where(early, j - i - 1, j)
            cosine = np.where(i == j, 0, cosine)
        ends = np.concatenate([i, j[back]]), np.concatenate([j, i[back]])
        return coo_array((np.concatenate([cosine, cosine[back]]), ends), shape=(size, size))


def _features(events: list[_Event]) -> np.ndarray:
    return unit_columns(np.array([event.features for event in events], float).reshape(-1, 5))
