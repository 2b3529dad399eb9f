"""Splits a list into runs that each fit a model's context."""

from bisect import bisect_left
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def batches(items: list[T], fits: Callable[[list[T]], bool]) -> list[list[T]]:
    """Splits items into as few runs as fit, of about equal length. A run holds at least two, so that merging ends."""
    if len(items) <= 2 or fits(items):
        return [items]
    runs = []
    while items:
        longest = bisect_left(range(1, len(items) + 1), True, key=lambda n: not fits(items[:n]))
        remaining_runs = -(-len(items) // max(2, longest))
        length = max(2, -(-len(items) // remaining_runs))
        runs.append(items[:length])
        items = items[length:]
    return runs
