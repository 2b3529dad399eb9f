"""LLM-TLS, stage 3: TextRank chooses the snippets that tell each cluster."""

from typing import Literal

import numpy as np
import polars as pl
from pydantic import Field

from tls_assets.methods.common.encoder import AFTER_ENCODER, dense
from tls_assets.methods.common.milestones import milestone, pool
from tls_assets.methods.common.pagerank import pagerank
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import MILESTONES, table


class TextRank(Strategy):
    """Takes a cluster's k most central snippets as its milestone. Those that a model wrote count double at restarts."""

    strategy: Literal["textrank"] = "textrank"
    pool: int = Field(5, ge=1)
    """Milestones are made for this many times l clusters."""

    version = 2
    needs = needs("snippets embeddings clusters l k")
    follows = AFTER_ENCODER

    def run(self, given: Given) -> pl.DataFrame:
        vectors, texts = dense(given["embeddings"]), given["snippets"]["text"]
        restart = np.where((given["snippets"]["origin"] == "generated").to_numpy(), 2.0, 1.0)
        rows = []
        for cluster in pool(given, self.pool):
            ids = cluster["snippet_ids"]
            similarity = (vectors[ids] @ vectors[ids].T).clip(0).astype(np.float64)
            rank = pagerank(similarity.dot, len(ids), restart[ids])
            # Two snippets are always equally central, and the last bits of float32 differ between processors.
            chosen = [ids[n] for n in np.argsort(-(rank / rank.max()).round(4), kind="stable")[: given.sentences]]
            rows.append(milestone(cluster, [texts[n] for n in chosen], "snippet", chosen))
        return table(rows, MILESTONES)
