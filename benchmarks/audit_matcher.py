"""Measures the default judge against labels of all its candidates, on the topics set aside.

Usage: audit_matcher.py WORKSPACE:EXPERIMENT... An experiment is named without its settings in brackets.
benchmarks/same_event/README.md says how to make the timelines that were labelled.
"""

import csv
import re
import sys
from collections import defaultdict
from datetime import timedelta
from itertools import chain, groupby
from statistics import fmean

import numpy as np
from same_event_labels import FOLDER, SET_ASIDE

import tls_assets
from tls_assets.analysis.labels import doubtful
from tls_assets.analysis.standalone_judge import Judging
from tls_assets.files import digest
from tls_assets.metrics.audit import classification, kappa
from tls_assets.metrics.semantic import Pair
from tls_assets.output import table_text
from tls_assets.text.cleaning import for_reading

TOPICS = sorted(SET_ASIDE - {"syria"})
"""The network never saw `syria` either, but the weights of the dates were chosen with it in view."""
SHIFT = timedelta(20)
_ENTRIES = """
    SELECT dataset, topic, reference, date, list(text ORDER BY position) FILTER (text IS NOT NULL) FROM {}
    WHERE list_contains($1, topic) GROUP BY ALL ORDER BY ALL"""


def label_key(topic: str, pair: Pair) -> str:
    """Hashes a pair's dates and the letters of its texts, so that a label outlasts a change of spacing."""
    reference, prediction = (
        re.sub("[^a-z0-9]", "", for_reading(text).lower()) for text in (pair.reference_text, pair.predicted_text)
    )
    return digest([topic, str(pair.reference_date), reference, str(pair.predicted_date), prediction])[:10]


def tasks_of(system: str) -> list[tuple[tuple, dict, dict]]:
    """Reads a system's tasks on the set-aside topics: each one's name, its timeline and its reference."""
    workspace, _, experiment = system.rpartition(":")

    def timelines(relation: str, *parameters: str) -> dict:
        rows = tls_assets.sql(_ENTRIES.format(relation), [TOPICS, *parameters], workspace=workspace).rows()
        return {task: {row[3]: row[4] or [] for row in own} for task, own in groupby(rows, lambda row: row[:3])}

    references = timelines("reference_timelines")
    predictions = timelines("(FROM timelines WHERE split_part(experiment, '[', 1) = $2)", experiment)
    return [(task, prediction, references[task]) for task, prediction in predictions.items()]


def sa_score(pairs: list[Pair], approved: list[bool], events: int) -> float:
    """Gives the share of a reference's events that have an approved pair."""
    return len({pair.reference_index for pair, yes in zip(pairs, approved, strict=True) if yes}) / events


def after_the_sheet(pairs: list[Pair], said: list[bool], labels: list[bool]) -> tuple[list[bool], int]:
    """Gives the verdicts once a person has labelled what `tls labels export` asks for, and the number of those."""
    best = {p.reference_index: p for p, yes in sorted(zip(pairs, said, strict=True), key=lambda x: x[0].cosine) if yes}
    rows = [
        pair._asdict() | {"approved": yes, "matched": pair in best.values(), "gap": pair.days_apart, "n": n}
        for n, (pair, yes) in enumerate(zip(pairs, said, strict=True))
    ]
    asked = {row["n"] for _, own in groupby(rows, lambda row: row["reference_index"]) for row in doubtful([*own])}
    return [labels[n] if n in asked else yes for n, yes in enumerate(said)], len(asked)


def measured(judging: Judging, labels: dict, topic: str, prediction: dict, reference: dict) -> dict | None:
    """Judges one task as it is and shifted. The result is None if a candidate has no label."""
    name, cut, events = topic.replace("_", " "), judging.settings.cut, len(reference)
    pairs = judging.verdicts(prediction, reference, name)
    if not all(label_key(topic, pair) in labels for pair in pairs):
        return None
    first, second = ([labels[label_key(topic, pair)][n] for pair in pairs] for n in (0, 1))
    said = [pair.verdict(cut) for pair in pairs]
    corrected, asked = after_the_sheet(pairs, said, first)
    found = {
        "pairs": list(zip(first, second, said, strict=True)),
        "asked": asked,
        "labels": fmean(sa_score(pairs, own, events) for own in (first, second)),
        "judge": sa_score(pairs, said, events),
        "after the sheet": sa_score(pairs, corrected, events),
    }
    for title, shift in (("20 days later", SHIFT), ("20 days earlier", -SHIFT)):
        moved = judging.verdicts({day + shift: entry for day, entry in prediction.items()}, reference, name)
        found[title] = sa_score(moved, [pair.verdict(cut) for pair in moved], events)
    return found


def row(name: str, tasks: list[dict]) -> dict:
    """Sums up some tasks. P, R and F1 are means of those against each labeller, so no disputed pair is left out."""
    first, second, said = np.array([pair for task in tasks for pair in task["pairs"]]).T
    against = [classification(own, said) for own in (first, second)]
    return {
        "system": name,
        "tasks": len(tasks),
        "pairs": len(said),
        "same": int(first.sum()),
        "kappa": kappa(first, second),
        **{figure: fmean(own[figure] for own in against) for figure in ("precision", "recall", "f1")},
        **{score: fmean(task[score] for task in tasks) for score in tasks[0] if score not in ("pairs", "asked")},
        "in the sheet": sum(task["asked"] for task in tasks) / len(said),
    }


def main(names: list[str]) -> None:
    """Prints a row for each system, for each dataset, and for all."""
    with (FOLDER / "candidates.csv").open() as file:
        labels = {row["pair"]: (row["first"] == "1", row["second"] == "1") for row in csv.DictReader(file)}
    systems, datasets = defaultdict(list), defaultdict(list)
    with Judging(["judge.probe=false"], None) as judging:
        for system in names:
            for (dataset, topic, _), prediction, reference in tasks_of(system):
                if found := measured(judging, labels, topic, prediction, reference):
                    systems[system].append(found)
                    datasets[f"all on {dataset}"].append(found)
                else:
                    print(f"{system} on {topic} is left out, since some of its candidates have no label")
    rows = [row(*each) for each in (systems | datasets | {"all": [*chain(*systems.values())]}).items()]
    print(table_text([*rows[0]], [[*each.values()] for each in rows], "markdown"))


if __name__ == "__main__":
    main(sys.argv[1:])
