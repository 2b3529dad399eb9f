"""Makes milestones of a cluster's own sentences."""

from collections.abc import Callable
from datetime import date
from typing import Literal

import numpy as np
import polars as pl
from pydantic import Field

from tls_assets.methods.classical.summarizers import SUMMARIZERS
from tls_assets.methods.classical.tf_idf import AFTER_TERMS
from tls_assets.methods.common.collection import Collection, tf_idf
from tls_assets.methods.common.milestones import milestone
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import MILESTONES, Row, table


def day_summaries(
    given: Given, collection: Collection, pool: int, choose: Callable[[np.ndarray, date], list[int]]
) -> pl.DataFrame:
    """Makes a milestone for the best cluster of each date, up to `pool` x l. `choose` picks among a cluster's rows."""
    found: dict[date, Row] = {}
    for cluster in given["clusters"].iter_rows(named=True):
        if len(found) == pool * given.dates:
            break
        if cluster["date"] in found:
            continue
        rows = collection.rows(cluster["snippet_ids"])
        if collection.has_keyword[rows].any():
            chosen = rows[choose(rows, cluster["date"])]
            found[cluster["date"]] = milestone(
                cluster, collection.texts.gather(chosen).to_list(), "snippet", collection.ids(chosen)
            )
        else:
            given.counts["clusters_without_keyword_sentence"] += 1
    return table(found.values(), MILESTONES)


class ExtractiveSummaries(Strategy):
    """Has an unsupervised summarizer choose k sentences of each cluster, among those that hold a keyword."""

    strategy: Literal["extract"] = "extract"
    summarizer: Literal["centroid-opt", "centroid-rank", "textrank", "submodular"] = "centroid-opt"
    pool: int = Field(1, ge=1)
    """Milestones are made for this many times l dates."""
    max_words: int = Field(40, ge=0)
    """The most words of a sentence, unless there is no other, since long lines are often run-ons. 0 is any number."""
    idf_lead: int = Field(0, ge=0)
    """How many of each article's first sentences TF-IDF is fitted on. 0 is all."""

    needs = needs("snippets embeddings clusters keywords window l k")
    follows = AFTER_TERMS

    def run(self, given: Given) -> pl.DataFrame:
        collection, summarize = Collection(given), SUMMARIZERS[self.summarizer]
        vectors = (
            tf_idf(collection.counts, collection.leads(collection.body, self.idf_lead))
            if self.idf_lead
            else collection.vectors
        )

        def choose(rows: np.ndarray, _: date) -> list[int]:
            allowed = collection.has_keyword[rows]
            if self.max_words:
                short = allowed.copy()
                short[allowed] = (
                    collection.texts.gather(rows[allowed]).str.count_matches(r"(?:^| )\w").to_numpy() <= self.max_words
                )
                allowed = short if short.any() else allowed
            return summarize(vectors[rows], allowed, given.sentences)

        return day_summaries(given, collection, self.pool, choose)


class Verbatim(Strategy):
    """Takes all of a cluster's snippets as its milestone, for methods that have already chosen their sentences."""

    strategy: Literal["verbatim"] = "verbatim"

    needs = needs("snippets clusters")

    def run(self, given: Given) -> pl.DataFrame:
        texts = given["snippets"]["text"]
        clusters = given["clusters"].iter_rows(named=True)
        return table(
            (milestone(c, texts.gather(c["snippet_ids"]).to_list(), "snippet", c["snippet_ids"]) for c in clusters),
            MILESTONES,
        )
