"""Trains `editorial`'s classifier on entries/labels.csv, writes its weights, and says how it does on unseen stories."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score
from stories import inputs, stories

from tls_assets.methods.common.collection import as_day
from tls_assets.methods.common.selection import DOUBTFUL_BELOW
from tls_assets.methods.editorial.classifier import FAULTS, EntryClassifier, Labelled, train_classifier
from tls_assets.methods.editorial.entry_features import entry_features
from tls_assets.methods.editorial.folds import MARK_LENGTH, WEIGHTS, sentence_key
from tls_assets.methods.editorial.parsing import ParsedStory
from tls_assets.methods.editorial.story import Story
from tls_assets.methods.strategy import Given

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
