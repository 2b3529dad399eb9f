"""An experiment's scores task by task, and the paired test of two experiments."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from tls_assets.metrics.averaging import TaskScores, dataset_scores, statistics
from tls_assets.metrics.caveats import score_flags
from tls_assets.metrics.significance import SEED, TRIALS, Comparison, compare

TaskId = tuple[str, int | None]
"""A topic, and the number of one of its references."""


@dataclass(frozen=True)
class ScoredTask:
    """The scores of one timeline against one reference."""

    values: TaskScores
    signatures: dict[str, str]
    reference_content: str
    """The hash of the reference, as it was when the timeline was scored."""
    flags: Sequence[str]

    @classmethod
    def of(cls, metrics: pl.DataFrame, reference_content: str, flags: Sequence[str]) -> "ScoredTask":
        """Reads a task's stored `metrics` table."""
        names = metrics["metric"].to_list()
        values, signatures = (dict(zip(names, metrics[column], strict=True)) for column in ("value", "signature"))
        return cls(values, signatures, reference_content, flags)


@dataclass(frozen=True, eq=False)
class ExperimentScores:
    """An experiment's scores on some tasks of a dataset."""

    name: str
    tasks: dict[TaskId, ScoredTask]

    @property
    def values(self) -> list[TaskScores]:
        """The values of each task's metrics."""
        return [task.values for task in self.tasks.values()]

    @cached_property
    def averages(self) -> dict[str, float]:
        """The leaderboard's metrics, averaged over the tasks."""
        return dataset_scores(self.values)

    @cached_property
    def flags(self) -> list[str]:
        """The flags of any of its tasks, followed by those that its scores call for."""
        return sorted({flag for task in self.tasks.values() for flag in task.flags}) + score_flags(self.values)

    def signatures(self, metric: str) -> frozenset[str]:
        """Returns the signatures under which a metric was measured. There is none if it wasn't."""
        return frozenset(task.signatures[metric] for task in self.tasks.values() if metric in task.signatures)

    def paired_with(self, other: "ExperimentScores") -> list[TaskId]:
        """Returns the tasks on which both were scored against the same version of the reference."""
        both = sorted(self.tasks.keys() & other.tasks.keys())
        return [task for task in both if self.tasks[task].reference_content == other.tasks[task].reference_content]

    def tested_against(
        self, other: "ExperimentScores", metric: str, unit: str = "task", trials: int = TRIALS, seed: int = SEED
    ) -> Comparison | None:
        """Tests the difference by `task` or by `topic`, on the paired tasks for which both have a value, if any."""
        tasks = [task for task in self.paired_with(other) if self.has(metric, task) and other.has(metric, task)]
        if not tasks:
            return None
        ours, theirs = (statistics(metric, [side.tasks[task].values for task in tasks]) for side in (self, other))
        return compare(ours, theirs, [task[0] if unit == "topic" else repr(task) for task in tasks], trials, seed)

    def has(self, metric: str, task: TaskId) -> bool:
        """Says whether a metric is defined for a task."""
        return self.tasks[task].values.get(metric) is not None
