"""Milestones from the short list, without a language model."""

from typing import Any, Literal

import polars as pl

from tls_assets.methods.cascade.repeats import mark_repeats
from tls_assets.methods.cascade.short_list import AFTER_SHORT_LIST
from tls_assets.methods.common.milestones import milestone
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import MILESTONES, table
from tls_assets.text.trimming import trimmed


class Trimmed(Strategy):
    """Each day's chosen sentences, whole but for safe trims."""

    strategy: Literal["trimmed"] = "trimmed"
    merge_repeats: bool | None = None
    """Readers dislike repeats and ROUGE rewards them, so unless set it is on where there is no reference."""

    version = 2
    needs = needs("snippets clusters k scored")
    follows = AFTER_SHORT_LIST

    def reads(self) -> frozenset[str]:
        return super().reads() - needs("" if self.merge_repeats is None else "scored")

    def run(self, given: Given) -> pl.DataFrame:
        return self._finished(given, [extracted(given, cluster) for cluster in given["clusters"].to_dicts()])

    def _finished(self, given: Given, milestones: list[dict[str, Any]]) -> pl.DataFrame:
        if self.merge_repeats or (self.merge_repeats is None and not given.inputs["scored"]):
            given.counts["repeats_merged"] += mark_repeats(milestones, given["snippets"])
        return table(milestones, MILESTONES)


def extracted(given: Given, cluster: dict[str, Any], origin: str = "snippet") -> dict[str, Any]:
    if cluster.get("sentences"):
        return milestone(cluster, cluster["sentences"], origin, cluster["cited"])
    cited = cluster["snippet_ids"][: given.sentences]
    rows = given["snippets"].select("text", "published")[cited].iter_rows()
    return milestone(cluster, [trimmed(text, cluster["date"], published) for text, published in rows], origin, cited)
