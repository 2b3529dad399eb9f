"""A task is a topic with one reference. It holds all that a method may know of that reference: window, l and k."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

from tls_assets.corpus.dataset import Topic


@dataclass(frozen=True)
class Task:
    """The window that a timeline may span, its number of dates (l), and its most sentences for a date (k)."""

    reference: int | None
    """The reference's position among the topic's, from 0. None for a topic that has none."""
    window_start: date
    window_end: date
    margin_days: int
    """How far the window reaches past the reference's first and last day."""
    l: int  # noqa: E741
    k: int


def tasks(topic: Topic, margin_days: int) -> list[Task]:
    """Gives a task for each of a topic's references. A topic without any gets one, sized by its articles."""
    margin = timedelta(margin_days)
    found = []
    for n, timeline in enumerate(topic.references):
        # round() goes half to even, as the published protocol does.
        k = max(1, round(sum(map(len, timeline.values())) / len(timeline)))
        found.append(Task(n, min(timeline) - margin, max(timeline) + margin, margin_days, len(timeline), k))
    if not found and (days := sorted(set(topic.corpus["published"]))):
        # In a small collection each article may have an event of its own.
        length = min(len(topic.corpus), max(12, min(25, round(2 * math.sqrt(len(days))))))
        # Where all articles are of a day or two, a date must hold several events.
        sentences = max(1, length // (2 * len(days)))
        # A first report often tells of the days just before it.
        found.append(Task(None, days[0] - timedelta(7), days[-1], 0, length, sentences))
    return found
