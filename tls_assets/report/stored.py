"""A workspace's timelines, each with the articles that it was made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from tls_assets.analysis.chains import Chain, state
from tls_assets.corpus.dataset import published_within
from tls_assets.pipeline.citations import cited_timeline
from tls_assets.timeline import CitedTimeline
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.results import Results
from tls_assets.warehouse.workspace import Workspace


class TimelineId(NamedTuple):
    """Names the timeline that an experiment made for one task."""

    experiment: str
    topic: str
    reference: int | None


@dataclass(frozen=True)
class StoredTimeline:
    """A timeline with its sources, and the chain of results that it came from."""

    id: TimelineId
    timeline: CitedTimeline
    chain: Chain

    def coverage(self, datasets: Datasets, dataset: str) -> dict[date, int]:
        """Counts the articles on each day of the task's window, as they were imported then."""
        topic = datasets.topics(dataset, self.chain.imported)[self.id.topic]
        task, corpus = topic.tasks[self.id.reference], self.chain.results.read("corpus", topic.corpus)
        return dict(
            published_within(corpus, task.window_start, task.window_end).group_by("published").len().iter_rows()
        )


def stored_timelines(
    workspace: Workspace, dataset: str, experiments: Sequence[str], topics: Sequence[str], *, as_scored: bool = True
) -> list[StoredTimeline]:
    """Reads the experiments' timelines, ordered by topic and reference, and then as `experiments` is."""
    found, results = [], Results(workspace)
    for experiment in experiments:
        chains = state(workspace, dataset, experiment, results=results, as_scored=as_scored).chains
        for (topic, reference), chain in chains.items():
            if not topics or topic in topics:
                several = sum(name == topic for name, _ in chains) > 1
                title = topic.replace("_", " ") + (f", reference {reference}" if several else "")
                found.append(
                    StoredTimeline(TimelineId(experiment, topic, reference), cited_timeline(title, chain), chain)
                )
    return sorted(found, key=lambda stored: (stored.id.topic, stored.id.reference or 0))
