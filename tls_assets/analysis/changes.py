"""What differs between the timelines of two runs, entry by entry."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from tls_assets.analysis.chains import Chain, State, state
from tls_assets.pipeline.registry import check_topics
from tls_assets.text.cleaning import for_reading
from tls_assets.text.keywords import words
from tls_assets.timeline import BY_A_PERSON
from tls_assets.warehouse.workspace import Workspace

COLUMNS = ("topic", "reference", "change", "date", "text", "earlier_date", "earlier_text", "by_a_person")
_SAME_ENTRY = 0.6
"""The share of their words that a dropped and an added entry must have in common to be one that moved."""

_Entries = dict[date, str]


def _entries(chain: Chain | None) -> _Entries:
    texts: dict[date, list[str]] = {}
    for day, text in chain["timelines"].sort("date", "position").select("date", "text").rows() if chain else ():
        texts.setdefault(day, []).append(for_reading(text or ""))
    return {day: " ".join(own) for day, own in texts.items()}


def _likeness(a: str, b: str) -> float:
    first, second = set(words(a)), set(words(b))
    return len(first & second) / max(1, len(first | second))


def _differences(before: _Entries, after: _Entries) -> Iterator[tuple[str, date | None, date | None]]:
    """Each change, with its day now and its day before."""
    old, new = ({day for day in own if own[day] != other.get(day)} for own, other in ((before, after), (after, before)))
    pairs = [(_likeness(before[was], after[day]), was == day, day, was) for was in old for day in new]
    # The most alike pair up first, and then whatever shares a day.
    for likeness, same_day, day, was in sorted(pairs, reverse=True):
        if day in new and was in old and (same_day or likeness >= _SAME_ENTRY):
            new.remove(day)
            old.remove(was)
            yield "reworded" if same_day else "moved", day, was
    yield from (("added", day, None) for day in new)
    yield from (("dropped", None, was) for was in old)


def changes_between(
    workspace: Workspace, dataset: str, first: str, second: str | None, topics: Sequence[str]
) -> tuple[str, list[tuple[Any, ...]]]:
    """Lists what changed from `first` to `second`, or else in the last run of `first`, and names those runs."""
    later = state(workspace, dataset, second or first)
    check_topics({topic for topic, _ in later.chains}, topics)
    finished = [run["run_id"] for run in later.runs if run["made_timelines"]]
    before = finished[: finished.index(later.run_id) if later.run_id in finished else -1]
    if not (second or before):
        return f"in the first run of {later.experiment}", _changes(replace(later, chains={}), later, topics)
    earlier = state(workspace, dataset, first if second else f"{later.experiment}@{before[-1]}")
    return f"from {earlier.label} to {later.label}", _changes(earlier, later, topics)


def _changes(earlier: State, later: State, topics: Sequence[str] = ()) -> list[tuple[Any, ...]]:
    rows = []
    for task in dict.fromkeys([*later.chains, *earlier.chains]):
        if topics and task[0] not in topics:
            continue
        chain = later.chains.get(task)
        before, after = _entries(earlier.chains.get(task)), _entries(chain)
        pinned = set(chain["timelines"].filter(selected_by=BY_A_PERSON)["date"]) if chain else set()
        for change, day, was in sorted(_differences(before, after), key=lambda found: (found[1] or found[2], found[0])):
            rows.append((*task, change, day, day and after[day], was, was and before[was], day in pinned))
    return rows
