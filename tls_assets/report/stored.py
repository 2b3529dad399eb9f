"""A workspace's timelines, each with the articles that it was made from."""

import logging
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from tls_assets.analysis.stored_results import TaskResults, experiment_results
from tls_assets.analysis.stored_results import experiments as names_of_experiments
from tls_assets.corpus.dataset import published_within
from tls_assets.corpus.timeline_folders import file_stems
from tls_assets.errors import InputError, closest
from tls_assets.output import printable
from tls_assets.pipeline.chronologies import Chronologies
from tls_assets.pipeline.citations import cited_timeline
from tls_assets.pipeline.graph import Holder
from tls_assets.timeline import CitedTimeline
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.results import Results
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)


class TimelineId(NamedTuple):
    """Names the timeline that an experiment made for one task."""

    experiment: str
    topic: str
    reference: int | None


class StoredTimeline(NamedTuple):
    """A timeline with its sources, and the stored results that it came from."""

    id: TimelineId
    timeline: CitedTimeline
    tables: TaskResults


def stored_timelines(
    workspace: Workspace, dataset: str, experiments: Sequence[str], topics: Sequence[str], *, as_scored: bool = True
) -> list[StoredTimeline]:
    """Reads the experiments' timelines, ordered by topic and reference, and then as `experiments` is."""
    found, results = [], Results(workspace)
    for experiment in experiments:
        tasks = experiment_results(workspace, dataset, experiment, results=results, as_scored=as_scored).tasks
        for (topic, reference), tables in tasks.items():
            if not topics or topic in topics:
                several = sum(name == topic for name, _ in tasks) > 1
                title = topic.replace("_", " ") + (f", reference {reference}" if several else "")
                timeline = cited_timeline(title, tables, tables.days)
                found.append(StoredTimeline(TimelineId(experiment, topic, reference), timeline, tables))
    return sorted(found, key=lambda stored: (stored.id.topic, stored.id.reference or 0))


def articles_by_day(stored: StoredTimeline, datasets: Datasets, dataset: str) -> dict[date, int]:
    """Counts the articles on each day of a timeline's window, as they were imported then."""
    topic = datasets.topics(dataset, stored.tables.imported)[stored.id.topic]
    task, corpus = topic.tasks[stored.id.reference], stored.tables.results.read("corpus", topic.corpus)
    return dict(published_within(corpus, task.window_start, task.window_end)["published"].value_counts().rows())


def newest_timelines(
    workspace: Workspace, dataset: str, experiment: str, topics: Sequence[str]
) -> dict[str, CitedTimeline]:
    """Reads an experiment's timelines by the names of their files, with any edits that no run has taken yet."""
    found, known = stored_timelines(workspace, dataset, [experiment], topics), Datasets(workspace).topics(dataset)
    for topic in sorted(set(topics) - {each.id.topic for each in found}):
        raise InputError(f"{experiment} has no timeline for {topic!r}. {closest(topic, known)}")
    if not found:
        raise InputError(f"{experiment!r} has no timeline on {dataset}")
    is_earlier_run = experiment not in names_of_experiments(workspace, dataset)
    if (changed := {kind for each in found for kind in each.tables.outdated_by}) == {"edits"} and not is_earlier_run:
        log.info(printable(f"This has the newest edits. `tls run` fills any day that they leave to {experiment}."))
    elif changed:
        log.warning(printable(f"{experiment} is out of date. Changed since: {', '.join(sorted(changed))}."))
    decided, timelines = Chronologies(workspace, dataset).newest(), {}
    stems = file_stems([*dict.fromkeys([*known, *(each.id.topic for each in found)])])
    for (_, topic, reference), timeline, tables in found:
        if Holder(topic) in decided and topic in known and "milestones" in tables and not is_earlier_run:
            contents = {"chronology": decided[Holder(topic)], "corpus": known[topic].corpus}
            newer = {name: tables.results.read(name, content) for name, content in contents.items()}
            timeline = cited_timeline(timeline.title, tables, tables.days, newer)
        timelines[stems[topic] + ("" if reference is None else f".{reference}")] = timeline
    return timelines
