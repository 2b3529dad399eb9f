"""Lists what differs between the timelines of two runs, and what the later run suggests."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from tls_assets.analysis.stored_results import TaskResults, experiment_results
from tls_assets.chronology.document import untold
from tls_assets.pipeline.citations import cited_timeline, events
from tls_assets.pipeline.registry import check_topics
from tls_assets.text.cleaning import for_reading
from tls_assets.text.keywords import words
from tls_assets.timeline import BY_A_PERSON, Entry
from tls_assets.warehouse.workspace import Workspace

_SAME_ENTRY = 0.6
"""The share of their words that a dropped and an added entry must have in common to be one that moved."""
_FEWEST_EVENTS = 12

_Difference = tuple[str, Entry | None, Entry | None]
"""A kind of change, with the entry as it is and as it was."""


class Change(NamedTuple):
    """One row of `tls changes`."""

    topic: str
    reference: int | None
    change: str
    date: str | None
    text: str | None
    earlier_date: str | None
    earlier_text: str | None
    by_a_person: bool


def _shown(entry: Entry | None) -> tuple[str | None, str | None]:
    return (str(entry.period), " ".join(map(for_reading, entry.text.splitlines()))) if entry else (None, None)


def _likeness(a: Entry, b: Entry) -> float:
    first, second = set(words(a.text)), set(words(b.text))
    return 2 if a.id == b.id else len(first & second) / max(1, len(first | second))


def differences(before: Sequence[Entry], after: Sequence[Entry]) -> Iterator[_Difference]:
    """Finds the entries that were added, dropped, moved or reworded."""
    same = {*map(_shown, before)} & {*map(_shown, after)}
    old, new = ([entry for entry in entries if _shown(entry) not in same] for entries in (before, after))
    pairs = [(_likeness(was, now), was.date == now.date, now, was) for was in old for now in new]
    # The most alike pair up first, and then whatever shares a day.
    for likeness, same_day, now, was in sorted(pairs, key=lambda pair: pair[:2], reverse=True):
        if now in new and was in old and (same_day or likeness >= _SAME_ENTRY):
            new.remove(now)
            old.remove(was)
            yield "reworded" if was.period == now.period else "moved", now, was
    yield from (("added", now, None) for now in new)
    yield from (("dropped", None, was) for was in old)


def _day_and_kind(difference: _Difference) -> tuple[list[date], str]:
    kind, *entries = difference
    return [entry.date for entry in entries if entry][:1], kind


def _of_task(earlier: TaskResults | None, later: TaskResults | None) -> Iterator[_Difference]:
    """Finds one task's differences. With a chronology, they include changed sources and new articles' events."""
    before, after = (cited_timeline("", each, each.days) if each else None for each in (earlier, later))
    yield from differences(before.entries if before else [], after.entries if after else [])
    if not (earlier and later and before and after and {"chronology", "steady"} & later.keys()):
        return
    marked = {(entry.id, each.label) for entry in before.entries for each in entry.sources if each.change}
    for entry in after.entries:
        for change in {each.change for each in entry.sources if each.change and (entry.id, each.label) not in marked}:
            yield f"source {change}", entry, None
    known, decided = set(earlier["corpus"]["article_id"]), [*after.entries, *after.dropped]
    best = [event[0] for event in events(later, max(_FEWEST_EVENTS, len(after)))]
    for event in untold(best, decided):
        # On a day that has an entry, an event that an earlier article reports too is likely to be that entry's.
        needed = all if event.date in {entry.date for entry in decided} else any
        if needed(source.article_id not in known for source in event.sources):
            yield "suggested", event, None


def changes_between(
    workspace: Workspace, dataset: str, first: str, second: str | None, topics: Sequence[str]
) -> tuple[str, list[Change]]:
    """Lists what changed from `first` to `second`, or else in the last run of `first`, and names those runs."""
    later, span, earlier_tasks = experiment_results(workspace, dataset, second or first), "", {}
    check_topics({topic for topic, _ in later.tasks}, topics)
    finished = [run["run_id"] for run in later.runs if run["made_timelines"]]
    before = finished[: finished.index(later.run_id) if later.run_id in finished else -1]
    if second or before:
        earlier = experiment_results(workspace, dataset, first if second else f"{later.experiment}@{before[-1]}")
        span, earlier_tasks = f"from {earlier.label} to {later.label}", earlier.tasks
    rows = []
    for task in (task for task in later.tasks | earlier_tasks if task[0] in (topics or task)):
        found = _of_task(earlier_tasks.get(task), later.tasks.get(task))
        for change, now, was in sorted(found, key=_day_and_kind):
            rows.append(Change(*task, change, *_shown(now), *_shown(was), bool(now and now.status == BY_A_PERSON)))
    return span or f"in the first run of {later.experiment}", rows
