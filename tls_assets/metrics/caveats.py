"""Derives flags from the scores themselves, and says which flags keep an experiment from being ranked."""

from collections.abc import Iterable, Sequence
from itertools import chain
from statistics import fmean

from tls_assets.metrics.averaging import TaskScores, total
from tls_assets.output import counted
from tls_assets.text.keywords import words
from tls_assets.timeline import Timeline

TOO_LONG = "much longer than its reference"
_UNRANKED = {TOO_LONG, "oracle", "out of date"}
_TIMES_THE_DATES, _TIMES_THE_WORDS = 2, 4


def score_flags(tasks: Sequence[TaskScores]) -> list[str]:
    """Returns the flags that follow from the values of an experiment's scores on some tasks."""
    flags = []
    if _is_too_long(tasks):
        flags.append(TOO_LONG)
    if overruled := total("overruled_verdicts", tasks):
        flags.append(f"{counted(overruled, 'verdict')} overruled by labels")
    if total("unknown_verdicts", tasks):
        flags.append("some verdicts unknown")
    return flags


def length_ratios(prediction: Timeline, reference: Timeline) -> dict[str, float]:
    """Measures a timeline's dates and its words, as multiples of its reference's."""
    predicted, expected = (len(words(" ".join(chain(*timeline.values())))) for timeline in (prediction, reference))
    return {"length_ratio": len(prediction) / max(1, len(reference)), "words_ratio": predicted / max(1, expected)}


def _is_too_long(tasks: Sequence[TaskScores]) -> bool:
    """Says whether the timelines' length alone would raise SA-Score, which measures only recall."""
    # A method is told how many dates to give, but not how many words, so one terse reference proves nothing.
    words_ratio = fmean(task.get("words_ratio") or 0 for task in tasks)
    return max(map(_length_ratio, tasks)) >= _TIMES_THE_DATES or words_ratio > _TIMES_THE_WORDS


def _length_ratio(task: TaskScores) -> float:
    """Returns the predicted dates for each reference date. Where that isn't stored, it is the dates' R over P."""
    return task.get("length_ratio") or (task.get("date_r") or 0) / (task.get("date_p") or 1)


def is_ranked(flags: Iterable[str]) -> bool:
    """Says whether an experiment with these flags may be ranked against others."""
    return _UNRANKED.isdisjoint(flags)


def ce_source(tasks: Sequence[TaskScores]) -> str | None:
    """Says whose verdicts CE and DACE count: `judge`, `labels`, or `judge and labels`. None if no judge ran."""
    if all(task.get("ce") is None for task in tasks):
        return None
    if not (labelled := total("labelled_pairs", tasks)):
        return "judge"
    return "labels" if labelled == total("candidate_pairs", tasks) else "judge and labels"
