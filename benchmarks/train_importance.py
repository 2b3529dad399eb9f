"""Trains the model by which the pool ranks its events, and writes its weights. Run train_entries.py first.

It learns from three kinds of evidence that a sentence tells a main event: a reference timeline has the same words near
its day, a large model graded it highly, and it tells a must-have. A second regression learns which days are on
references, and the two are blended.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from shared import data
from sklearn.linear_model import LogisticRegression
from stories import benchmark_stories, inputs, must_haves, told

from tls_assets.corpus.dataset import Topic
from tls_assets.corpus.tasks import tasks
from tls_assets.methods.common.collection import as_date, as_day
from tls_assets.methods.editorial.folds import FOLDS, WEIGHTS, story_marks
from tls_assets.methods.editorial.importance_features import importance_features
from tls_assets.methods.editorial.pool import find_events
from tls_assets.methods.editorial.words import stems
from tls_assets.methods.strategy import Given
from tls_assets.pipeline.training_sets import task_mark
from tls_assets.text.copies import copy_groups

GRADES = {"major": 1, "notable": 0.15, "other": 0}
PICKED, MARKS_KEPT = 0.6, 60


@dataclass
class Examples:
    """The candidates of one task. Each label is from 0 to 1."""

    story: str
    features: dict[str, np.ndarray]
    main_event: np.ndarray
    on_reference_day: np.ndarray
    days: np.ndarray
    chances: np.ndarray
    weight: float


def examples(topic: Topic, grades: list[dict], shared: dict, marks: set[str]) -> Iterator[Examples]:
    """Labels the candidates of each of a topic's tasks."""
    copies, keywords = copy_groups(shared["snippets"]), set(stems(" ".join(topic.keywords)))
    for reference in topic.references:
        given = Given(shared | {"window": (min(reference) - timedelta(7), max(reference) + timedelta(7))}, Counter())
        parsed, events = find_events(given, copies, marks)
        days, texts = events.days[events.event], [parsed[row].text for row in events.rows.tolist()]
        words = [set(stems(text)) - keywords for text in texts]
        labels = [like_reference(reference, days, words, keywords)]
        if grades:
            labels.append(graded(grades, days, words, keywords))
        if topic.name in must_haves():
            tells = [any(told(topic.name, [(as_date(day), text)])) for day, text in zip(days, texts, strict=True)]
            # The must-haves are the surest evidence, and count twice.
            labels += [tells, tells]
        on_day = np.isin(days, [*map(as_day, reference)])
        features, weight = importance_features(parsed, events), (1 if grades else 0.5) / len(topic.references)
        yield Examples(topic.name, features, np.mean(labels, axis=0), on_day, days, events.chances, weight)


def like_reference(reference: dict, days: np.ndarray, words: list[set], keywords: set) -> np.ndarray:
    """Labels each candidate by the words that it shares with a reference's sentence within two days."""
    likeness = np.zeros(len(days))
    for day, sentence in ((as_day(day), each) for day, sentences in reference.items() for each in sentences):
        wanted = set(stems(sentence)) - keywords
        for n in np.flatnonzero(abs(days - day) <= 2):
            cosine = len(wanted & words[n]) / (len(wanted) * len(words[n]) + 20) ** 0.5
            likeness[n] = max(likeness[n], cosine * (1 if days[n] == day else 0.7))
    return ((likeness - 0.1) / 0.25).clip(0, 1)


def graded(grades: list[dict], days: np.ndarray, words: list[set], keywords: set) -> np.ndarray:
    """Gives each graded sentence's label to the candidate that is the same sentence."""
    labels = np.zeros(len(days))
    for each in grades:
        wanted, near = set(stems(each["text"])) - keywords, abs(days - as_day(date.fromisoformat(each["date"]))) <= 3
        shares = {n: len(wanted & words[n]) / max(1, len(wanted | words[n])) for n in np.flatnonzero(near)}
        if shares and shares[best := max(shares, key=shares.get)] > 0.6:
            labels[best] = max(labels[best], GRADES[each["grade"]], PICKED * ("pick" in each))
    return labels


def fitted(training: list[Examples]) -> list[float]:
    """Fits both regressions and blends their weights. The intercept is last."""
    features = np.vstack([np.column_stack(list(each.features.values())) for each in training])
    hits, misses, by_day = [], [], []
    for each in training:
        # Every task has the same weight of hits, and the many reports of one event share theirs.
        hit = each.main_event / ((abs(each.days[:, None] - each.days) <= 1) @ each.main_event).clip(1) ** 0.4
        hits.append(each.weight * 25 * hit / hit.sum())
        misses.append(each.weight * (1 - each.main_event))
        day = np.unique(each.days, return_inverse=True)[1]
        balance = np.where(each.on_reference_day, 15 / len(set(day[each.on_reference_day])), 150 / (day.max() + 1))
        by_day.append(each.weight**0.5 * balance * each.chances / np.bincount(day, each.chances)[day])
    both = np.repeat([1, 0], len(features))
    of_events = regression(0.05, np.vstack([features, features]), both, np.concatenate(hits + misses))
    on_day = np.concatenate([each.on_reference_day for each in training])
    of_days = regression(0.02, features, on_day, np.concatenate(by_day))
    return ((of_events + 0.7 * of_days) / 1.5).round(3).tolist()


def regression(strength: float, features: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    model = LogisticRegression(C=strength, solver="newton-cholesky").fit(features, labels, weights)
    return np.append(model.coef_[0], model.intercept_)


grades_by_story = defaultdict(list)
for line in data("importance/grades.jsonl").read_text().splitlines():
    grade = json.loads(line)
    grades_by_story[grade["topic"]].append(grade)
found, marks_by_story, references = [], {}, set()
for topic in benchmark_stories(aside=False):
    shared = inputs(topic)
    marks = story_marks(shared["snippets"])
    found += examples(topic, grades_by_story[topic.name], shared, marks)
    marks_by_story[topic.name] = sorted(marks)[:MARKS_KEPT]
    references |= {task_mark(task) for task in tasks(topic, 0)}

members = []
for fold in range(FOLDS):
    left_out = sorted(marks_by_story)[fold::FOLDS]
    weights = fitted([each for each in found if each.story not in left_out])
    members.append({"weights": [weights], "left_out": " ".join(m for name in left_out for m in marks_by_story[name])})
model = {"features": list(found[0].features), "members": members}
(WEIGHTS / "importance.json").write_text(json.dumps(model, separators=(",", ":")) + "\n")
(WEIGHTS / "tuned-on.txt").write_text("\n".join(sorted(references)) + "\n")
