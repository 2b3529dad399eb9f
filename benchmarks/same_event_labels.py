"""Joins the matcher's training labels to their texts. same_event/README.md says where those come from."""

import csv
import json
import logging
import warnings
from dataclasses import dataclass
from pathlib import Path

from shared import data

from tls_assets.corpus.timeline_files import read_timelines
from tls_assets.files import digest
from tls_assets.metrics.audit import LabelledPair, read_pairs
from tls_assets.text.cleaning import as_prose
from tls_assets.warehouse.catalogue import query
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

FOLDER = Path(__file__).with_name("same_event")
# The first third of each dataset's topics, in the order of their names' SHA-256.
SET_ASIDE = {
    *("haiti", "syria", "h1n1"),
    *("Julian_Assange", "Dmitry_Medvedev", "Oscar_Pistorius", "John_Boehner", "Charles_Taylor", "Ehud_Olmert"),
}
_STORED_TEXTS = """
    SELECT string_agg(text, ' ' ORDER BY position) FROM reference_timelines GROUP BY dataset, topic, reference, date
    UNION SELECT string_agg(text, ' ' ORDER BY position) FROM timelines_history GROUP BY key, experiment, run_id, date
    UNION SELECT text FROM snippets_history WHERE experiment = 'cascade-extractive'"""


@dataclass(frozen=True, kw_only=True)
class Label(LabelledPair):
    """A labelled pair, with the kind of text that its prediction is."""

    kind: str
    second: bool | None
    """Another labeller's answer."""


def text_key(text: str) -> str:
    return digest(text.strip())[:10]


def labels(workspace: Workspace, *, set_aside: bool) -> list[Label]:
    """Reads the labels of the topics set aside, or those of the others."""
    texts, answers = _texts(workspace), {"1": True, "0": False, "": None}
    with (FOLDER / "labels.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if (row["topic"] in SET_ASIDE) == set_aside]
    found = [
        Label(
            topic=row["topic"],
            prediction=texts[row["prediction"]],
            reference=texts[row["reference"]],
            same=row["same"] == "1",
            kind=row["kind"],
            second=answers[row["second"]],
        )
        for row in rows
        if row["prediction"] in texts and row["reference"] in texts
    ]
    log.info(f"{len(found)} labels, and {len(rows) - len(found)} more whose texts this workspace lacks")
    earlier = read_pairs(data("same-event/milestone-pairs.jsonl"))
    known = {pair.texts for pair in found}
    return found + [
        Label(**vars(pair), kind="earlier set", second=None)
        for pair in earlier
        if (pair.topic in SET_ASIDE) == set_aside and pair.texts not in known
    ]


def _texts(workspace: Workspace) -> dict[str, str]:
    """Finds, by its hash, every text that a label may refer to."""
    texts = [text for (text,) in query(workspace, _STORED_TEXTS)[1] if text]
    with warnings.catch_warnings(action="ignore"):
        for path in data("crisis-references").glob("*/timelines.jsonl"):
            texts += [" ".join(entry) for timeline in read_timelines(path) for entry in timeline.values()]
    found = {text_key(text): text.strip() for text in texts}
    # A written text quotes its source by the positions of the words, so that the file holds only our own.
    for source, *parts in map(json.loads, (FOLDER / "written.jsonl").read_text(encoding="utf-8").splitlines()):
        if source in found:
            words = as_prose(found[source]).split()
            text = " ".join(part if isinstance(part, str) else " ".join(words[slice(*part)]) for part in parts)
            found[text_key(text)] = text
    return found
