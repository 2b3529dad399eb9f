"""Which topics a topic's rankers may be trained on: never itself, under its own name or another."""

import re
from collections.abc import Mapping
from functools import cached_property

from tls_assets.corpus.tasks import Task
from tls_assets.files import digest
from tls_assets.warehouse.results import Store
from tls_assets.warehouse.topics import StoredTopic

LEAVE_ONE_OUT_UP_TO = 50
"""A model for each topic costs the square of their number. With more topics, each fold of them shares one."""
FOLDS = 10
# The share of their words that two references have in common.
_NEARLY_THE_SAME, _ALIKE = 0.9, 0.5


def task_mark(task: Task) -> str:
    """Hashes a reference's first day, last day and number of dates, by which it is known under any name."""
    margin = task.margin_days
    return digest([task.window_start.toordinal() + margin, task.window_end.toordinal() - margin, task.l])[:12]


def marks(topic: StoredTopic) -> set[str]:
    """Returns the marks of a topic's references."""
    return {task_mark(topic.tasks[n]) for n in topic.references}


class _Story:
    """A topic, with the marks and words of its references, by which a copy of it is recognised."""

    def __init__(self, topic: StoredTopic, store: Store) -> None:
        self.topic, self.marks, self._store = topic, marks(topic), store

    @cached_property
    def wordings(self) -> list[set[str]]:
        frames = (self._store.read("references", content) for content in self.topic.references.values())
        texts = (" ".join(f"{day} {' '.join(sentences)}" for day, sentences in frame.iter_rows()) for frame in frames)
        return [set(re.findall(r"\w[\w-]*", text.lower())) for text in texts]

    def is_twin(self, other: "_Story", *, same_dataset: bool) -> bool:
        own, its = self.topic, other.topic
        same_span, same_articles = bool(self.marks & other.marks), own.corpus == its.corpus
        if own.name.lower() == its.name.lower() or (same_articles and own.keywords == its.keywords):
            return True
        # Another dataset may hold the same reference in another tokenisation.
        if same_span and not same_dataset:
            return True
        enough = _ALIKE if same_span or same_articles else _NEARLY_THE_SAME
        return any(
            (shared := len(a & b)) >= enough * (len(a) + len(b) - shared) for a in self.wordings for b in other.wordings
        )


class TrainingSets:
    """Chooses among a dataset's `topics` those that another topic's rankers may be trained on."""

    def __init__(self, topics: Mapping[str, StoredTopic], store: Store) -> None:
        self._store = store
        self._stories = {
            name: _Story(topic, store) for name, topic in topics.items() if topic.references and topic.articles
        }
        folds = FOLDS if len(self._stories) > LEAVE_ONE_OUT_UP_TO else LEAVE_ONE_OUT_UP_TO
        self._fold = {name: n % folds for n, name in enumerate(sorted(self._stories))}

    def of(self, topic: StoredTopic, *, same_dataset: bool) -> list[StoredTopic]:
        """Lists the topics that are neither in this topic's fold nor copies of it."""
        own = (same_dataset and self._stories.get(topic.name)) or _Story(topic, self._store)
        fold = self._fold.get(topic.name) if same_dataset else None
        return [
            other.topic
            for name, other in self._stories.items()
            if self._fold[name] != fold and not own.is_twin(other, same_dataset=same_dataset)
        ]
