"""Trains `editorial`'s classifier on entries/labels.csv, writes its weights, and says how it does on unseen stories."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from stories import inputs, stories

from tls_assets.methods.common.collection import as_day, list_matrix
from tls_assets.methods.common.selection import DOUBTFUL_BELOW
from tls_assets.methods.editorial.classifier import SCALE, EntryClassifier
from tls_assets.methods.editorial.entry_features import entry_features
from tls_assets.methods.editorial.folds import FOLDS, MARK_LENGTH, WEIGHTS, LinearModel, Member, sentence_key
from tls_assets.methods.editorial.parsing import ParsedStory
from tls_assets.methods.editorial.story import Story
from tls_assets.methods.strategy import Given

FAULTS = ("not an event", "off-topic", "wrong date", "needs context")
MINOR, MILESTONE, UNRANKED = "minor", "milestone", "publishable"
"""The labels of publishable sentences. Some were labelled without asking which of the first two they are."""
_STRENGTH, _FEWEST_STORIES, _FEWEST_SENTENCES = 0.12, 3, 5
_WORD_SCALE = 0.5
"""A word counts this much beside another feature, since a sentence's dozens of words would drown the rest."""


@dataclass(frozen=True)
class Labelled:
    """A training sentence: its story, its `sentence_key`, its features and its label."""

    story: str
    key: str
    features: list[str]
    label: str


def train_classifier(labelled: Sequence[Labelled]) -> LinearModel:
    """Fits the regressions once for each fold of the stories, leaving that fold out."""
    stories = defaultdict(list)
    for each in labelled:
        for name in set(each.features):
            stories[name].append(each.story)
    # A word of only one or two stories would teach their subject.
    names = sorted(
        name
        for name, found in stories.items()
        if len(set(found)) >= _FEWEST_STORIES and len(found) >= _FEWEST_SENTENCES
    )
    scale = np.array([_WORD_SCALE if name.startswith("word=") else 1 for name in names])
    columns = {name: n for n, name in enumerate(names)}
    known = [sorted({columns[name] for name in each.features if name in columns}) for each in labelled]
    held = list_matrix(np.concatenate(known, dtype=np.int32), np.array([*map(len, known)]), len(names), np.float64)
    matrix = (held * scale).tocsr()
    labels = np.array([each.label for each in labelled])
    folds = np.unique([each.story for each in labelled], return_inverse=True)[1] % FOLDS
    members = []
    for fold in range(FOLDS):
        rows, weights = folds != fold, []
        for fault in (*FAULTS, MINOR):
            model = LogisticRegression(C=_STRENGTH, solver="liblinear").fit(matrix[rows], labels[rows] != fault)
            weights.append((np.append(model.coef_[0] * scale, model.intercept_) * SCALE).round().astype(int).tolist())
            rows &= (labels != fault) & ((labels != UNRANKED) | (fault != FAULTS[-1]))
        left_out = sorted({each.key[:MARK_LENGTH] for each, own in zip(labelled, folds, strict=True) if own == fold})
        members.append(Member(weights=weights, left_out=" ".join(left_out)))
    return LinearModel(features=names, members=members)


labels = pl.read_csv(
    Path(__file__).with_name("entries") / "labels.csv", schema_overrides={"key": pl.String, "day": pl.Date}
)
labelled, first_story = [], {}
for topic in stories(aside=False):
    given = Given(inputs(topic), Counter())
    snippets, parsed = given["snippets"], ParsedStory(Story(given))
    rows = {sentence_key(*sentence): row for row, sentence in enumerate(snippets.select("text", "published").rows())}
    for article in topic.corpus["article_id"] if topic.name.startswith("wikinews") else ():
        first_story.setdefault(article, topic.name)
    for key, day, label in labels.filter(story=topic.name).select("key", "day", "label").rows():
        if (row := rows.get(key)) is not None:
            # An article in several stories must be left out with one of them, whichever it was labelled for.
            story = first_story.get(snippets["article_id"][row], topic.name)
            labelled.append(Labelled(story, key, entry_features(parsed, row, as_day(day)), label))

stored = train_classifier(labelled)
(WEIGHTS / "entries.json").write_text(json.dumps(stored, separators=(",", ":")) + "\n")

keys = pl.DataFrame([(each.story, each.key) for each in labelled], ["story", "key"], orient="row").rows_by_key("story")
unseeing = {story: EntryClassifier(stored, [key[:MARK_LENGTH] for (key,) in own]) for story, own in keys.items()}
chances = np.array([unseeing[each.story].chances(each.features)[0] for each in labelled])
right = np.array([each.label not in FAULTS for each in labelled])
print(
    f"{len(labelled)} of {len(labels)} labelled sentences were found, and {right.mean():.0%} of them are publishable."
)
print(f"Leaving the story out, AUC is {roc_auc_score(right, chances):.3f}.")
print(f"Of those at {DOUBTFUL_BELOW} or more, {right[chances >= DOUBTFUL_BELOW].mean():.1%} are publishable.")
