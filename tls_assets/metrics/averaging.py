"""Averages tasks' scores over a dataset as the field does: the means of precision and recall, and F from those."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from tls_assets.errors import InputError, closest

TaskScores = Mapping[str, float | None]
"""One task's value of each metric. A metric may be undefined, as SA-ROUGE is where no event was matched."""

TITLES = {
    "ar1": "AR-1",
    "ar2": "AR-2",
    "date_f1": "Date-F1",
    "sa_score": "SA-Score",
    "sa_date_f1": "SA Date-F1",
    "sa_rouge1": "SA-R1",
    "sa_rouge2": "SA-R2",
    "sta_rouge1": "STA-R1",
    "sta_rouge2": "STA-R2",
    "ce": "CE",
    "dace": "DACE",
}
"""The metrics of the leaderboard, each with the name that the papers print."""
HEADLINE = ("ar1", "ar2", "date_f1", "sa_score", "sa_date_f1")


def require_metric(experiment: str, metric: str, known: Collection[str]) -> None:
    """Raises an error that says what to do, unless the metric is among those that an experiment has."""
    if metric not in known:
        unjudged = metric.startswith(("sa_", "sta_", "ce", "dace")) and "sa_score" not in known
        advice = "Run it with --set judge.enabled=true" if unjudged else closest(metric, known)
        raise InputError(f"{experiment} has no metric {metric!r}. {advice}")


def statistics(metric: str, tasks: Sequence[TaskScores]) -> np.ndarray:
    """Returns what is averaged, a row for each task: P and R if the metric is their F, or else its value or NaN."""
    stem, _, matching = metric.partition("_f1")
    parts = [f"{stem}_p{matching}", f"{stem}_r{matching}"]
    # The windowed score is a mean of F by its definition.
    names = parts if all(part in tasks[0] for part in parts) and not metric.startswith("window") else [metric]
    return np.array([[task.get(name) for name in names] for task in tasks], dtype=float)


def from_means(means: np.ndarray) -> np.ndarray:
    """Turns the means along the last axis into a score: the F of two means, or a single mean as it is."""
    if means.shape[-1] == 1:
        return means[..., 0]
    summed = means.sum(axis=-1)
    return np.divide(2 * means.prod(axis=-1), summed, out=np.zeros_like(summed), where=summed > 0)


def dataset_score(metric: str, tasks: Sequence[TaskScores]) -> float:
    """Averages one metric over the tasks for which it is defined."""
    return float(from_means(np.nanmean(statistics(metric, tasks), axis=0, keepdims=True))[0])


def dataset_scores(tasks: Sequence[TaskScores]) -> dict[str, float]:
    """Averages each metric of the leaderboard that is defined for at least one task."""
    defined = [metric for metric in TITLES if any(task.get(metric) is not None for task in tasks)]
    return {metric: dataset_score(metric, tasks) for metric in defined}


def total(count: str, tasks: Sequence[TaskScores]) -> int:
    """Adds up a count, such as `unknown_verdicts`, over the tasks that have it."""
    return int(sum(task.get(count) or 0 for task in tasks))
