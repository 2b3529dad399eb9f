"""Scores anyone's timelines against their references, from memory, files or folders. It needs no workspace."""

import logging
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from tls_assets.corpus.timeline_files import read_timelines
from tls_assets.corpus.timeline_folders import entries, files_by_topic, one_for_each, unnumbered
from tls_assets.errors import InputError
from tls_assets.files import Location
from tls_assets.metrics import task_rouge
from tls_assets.metrics.rouge import f_score
from tls_assets.metrics.terms import Tokenizer
from tls_assets.output import counted
from tls_assets.timeline import Timeline

if TYPE_CHECKING:
    from tls_assets.experiment.overrides import Overrides

log = logging.getLogger(__name__)

Timelines = Mapping[Any, Sequence[str]] | str | PathLike[str]


class _Task(NamedTuple):
    """A prediction, and the references that it is scored against."""

    topic: str | None
    """The topic's name, where the references come from a folder."""
    prediction: Timeline
    references: list[Timeline]


def score_timelines(
    prediction: Timelines,
    references: Timelines | Sequence[Timelines],
    tokenizer: Tokenizer,
    semantic: bool,
    topic: str | None,
    settings: "Overrides",
    workspace: Location | None,
) -> dict[str, Any]:
    """Reads and pairs the timelines, scores each pair, and averages the scores. `api.score` describes the result."""
    if settings and not semantic:
        raise InputError("--set sets up the judge, so it needs --semantic (in Python, semantic=True)")
    listed = [references] if isinstance(references, Mapping | str | PathLike) else list(references)
    tasks = _tasks(prediction, listed)
    results = [task_rouge.score(task.prediction, task.references, tokenizer=tokenizer) for task in tasks]
    if semantic:
        from tls_assets.analysis.standalone_judge import Judging

        with Judging(settings, workspace) as judging:
            for result, task in zip(results, tasks, strict=True):
                judged = [judging.scores(task.prediction, each, topic, task.topic) for each in task.references]
                result["semantic"] = _averaged(judged)
            told = [" ".join(entry) for task in tasks for each in task.references for entry in each.values()]
            judging.trained_on(told, "dates")
    if len(tasks) == 1:
        return results[0]
    named = [({"topic": task.topic} if task.topic else {}) | each for task, each in zip(tasks, results, strict=True)]
    return dict(_averaged(results), tasks=named)


def _tasks(prediction: Timelines, references: list[Timelines]) -> list[_Task]:
    """Pairs one prediction with all the references, or several predictions with one reference each."""
    if isinstance(prediction, str | PathLike) and Path(prediction).is_dir():
        return _tasks_by_name(Path(prediction), references)
    predicted = [timeline for _, timeline in _read(prediction, "the prediction")] or [{}]
    expected = []
    for n, reference in enumerate(references, 1):
        found = _read(reference, f"reference {n}")
        if isinstance(reference, str | PathLike) and not (found and all(timeline for _, timeline in found)):
            raise InputError(f"{reference}: holds no timeline, so there is nothing to score against")
        expected += found
    if len(predicted) == 1:
        return [_Task(expected[0][0] if expected else None, predicted[0], [timeline for _, timeline in expected])]
    if len(predicted) != len(expected):
        raise InputError(
            f"{prediction}: holds {len(predicted)} timelines, so it takes as many references, in the same order, "
            f"and {len(expected)} were given"
        )
    return [_Task(topic, own, [reference]) for own, (topic, reference) in zip(predicted, expected, strict=True)]


def _read(given: Timelines, name: str) -> list[tuple[str | None, Timeline]]:
    """Reads each timeline, with its topic where the folder's layout gives that."""
    if not isinstance(given, str | PathLike):
        return [(None, task_rouge.checked(given, name))]
    if not (path := Path(given)).is_dir():
        return [(None, timeline) for timeline in read_timelines(path)]

    if files := sorted([*path.glob("timelines.jsonl"), *path.glob("*/timelines.jsonl")]):
        return [(file.resolve().parent.name, timeline) for file in files for timeline in read_timelines(file)]
    return [(None, timeline) for file in entries(path) if file.is_file() for timeline in read_timelines(file)]


def _tasks_by_name(predictions: Path, references: list[Timelines]) -> list[_Task]:
    """Pairs two folders by name, with one task for each reference, as on the leaderboard."""
    if len(references) != 1 or isinstance(references[0], Mapping) or not (folder := Path(references[0])).is_dir():
        raise InputError(f"{predictions}: is a folder, so it takes one folder of references, with the same names")
    own = {name.lower() for name in entries(predictions).values()}
    topics = [
        name if entry.is_dir() or name.lower() in own else unnumbered(name) for entry, name in entries(folder).items()
    ]
    expected, predicted = files_by_topic(folder, topics), files_by_topic(predictions, topics, str(folder))
    tasks = []
    for topic, files in predicted.items():
        timelines = [timeline for file in expected[topic] for timeline in read_timelines(file)]
        if not timelines or not all(timelines):
            raise InputError(f"{folder}: holds no timeline for {topic}, so there is nothing to score against")
        paired = zip(one_for_each(files, len(timelines), predictions, topic), timelines, strict=True)
        tasks += [_Task(topic, prediction, [reference]) for prediction, reference in paired]
    if not tasks:
        raise InputError(f"{predictions}: holds no timeline file. Name each as its reference is named in {folder}")
    if left := [topic for topic in expected if topic not in predicted]:
        log.warning(f"{predictions}: no prediction for {counted(len(left), 'topic')}, left unscored: {', '.join(left)}")
    return tasks


def _averaged(parts: list[Any], *, f_of_means: bool = True) -> Any:
    """Averages scores over tasks as the field does: it takes the means of P and R, and F from those."""
    if len(parts) == 1 or isinstance(parts[0], str):
        return parts[0]
    if not isinstance(parts[0], dict):
        return fmean(known) if (known := [part for part in parts if part is not None]) else None
    means = {
        key: _averaged([part[key] for part in parts], f_of_means=f_of_means and key != "window") for key in parts[0]
    }
    if "f_score" in means and f_of_means:
        means["f_score"] = f_score(means["precision"], means["recall"])
    for key in [key for key in means if key.startswith("sa_date_f1")]:
        means[key] = f_score(means[key.replace("f1", "p")], means[key.replace("f1", "r")])
    return means
