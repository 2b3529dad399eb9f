"""Scores `editorial` and `cascade` on T17, 21 ENTITIES topics and two invented stories: `editorial.py WORKSPACE`.

`cascade` replays a large model's answers from cascade-answers.tsv. Requests that have no answer there are left in
WORKSPACE/batch. With `--semantic` after the workspace, the matcher also judges the ENTITIES topics that are set aside.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from shared import data
from stored_answers import MODEL, batch_folder
from stories import ENTITIES, HERE, SET_ASIDE, must_haves, told

import tls_assets
from tls_assets.errors import AwaitingAnswers
from tls_assets.metrics.averaging import dataset_score

INVENTED = {"tarrowick": ["tarrowick"], "harrowmere": None}
METRICS = ("ar1", "ar2", "date_f1", "sa_score")


def prepared(workspace: Path) -> Path:
    """Imports the stories into a new workspace, and puts the committed answers into its batch folder."""
    if not workspace.exists():
        tls_assets.import_dataset(data("t17-raw"), "t17", keywords=data("t17-keywords.json"), workspace=workspace)
        for folder in ENTITIES:
            tls_assets.import_dataset(data(folder), "entities", add=folder != "entities", workspace=workspace)
        for name, keywords in INVENTED.items():
            path = HERE / "invented" / f"{name}.jsonl"
            tls_assets.import_dataset(path, name, keyword=keywords, topic=name, workspace=workspace)
    return batch_folder(workspace / "batch", HERE / "cascade-answers.tsv")


def run_all(workspace: Path, method: str, *, semantic: bool) -> None:
    """Runs a method at each reference's length, and as METHOD-25 with 25 entries of one sentence."""
    settings = {"judge.enabled": False, "judge.trace": False}
    if method == "cascade":
        settings |= {"generator.model": MODEL, "generator.batch": str(workspace / "batch")}
    short = settings | {"task.dates": 25, "task.sentences": 1}
    aside = [name for name in SET_ASIDE if name[0].isupper()]
    runs = [("entities", method, settings, None), ("t17", method, settings, None)]
    runs += [("entities", f"{method}-25", short, aside), ("t17", f"{method}-25", short, [*SET_ASIDE - {*aside}])]
    runs += [(name, f"{method}-25", short, None) for name in INVENTED]
    if semantic:
        runs.append(("entities", f"{method}-judged", settings | {"judge.enabled": True}, aside))
    for dataset, name, chosen, topics in runs:
        try:
            tls_assets.run(method, dataset, chosen, name=name, topics=topics, workspace=workspace)
        except AwaitingAnswers:
            requests = workspace / "batch" / "requests.jsonl"
            print(f"{name} lacks answers on {dataset}: {requests.rename(workspace / f'{name}-{dataset}.jsonl')}")


def show(workspace: Path) -> None:
    """Prints the scores, the must-haves that were told, and the tokens."""

    def rows(query: str) -> list[tuple]:
        return tls_assets.sql(query, workspace=workspace).rows()

    scores: dict = defaultdict(lambda: defaultdict(dict))
    for name, dataset, topic, reference, metric, value in rows(
        "SELECT experiment, dataset, topic, reference, metric, value FROM metrics WHERE experiment NOT LIKE '%-25'"
    ):
        for part in ("all", "set aside") if topic in SET_ASIDE else ("all",):
            scores[dataset, part, name][topic, reference][metric] = value
    for key, tasks in sorted(scores.items()):
        own = list(tasks.values())
        print(*key, f"{len(own)} tasks:", *(f"{m} {dataset_score(m, own):.3f}" for m in METRICS if m in own[0]))
    found = defaultdict(list)
    for name, dataset, topic, entries in rows(
        """SELECT experiment, dataset, topic, list((date, text)) FROM (
            SELECT experiment, dataset, topic, date, text FROM timelines WHERE experiment LIKE '%-25' UNION ALL
            SELECT 'top 300', dataset, topic, date, text FROM events WHERE experiment = 'editorial-25' AND rank <= 300
        ) GROUP BY ALL"""
    ):
        if topic in must_haves():
            found[dataset, name] += told(topic, (entry.values() for entry in entries))
    for key, hits in sorted(found.items()):
        print(*key, f"tells {sum(hits)} of {len(hits)} must-haves ({np.mean(hits):.0%})")
    costs = "SELECT dataset, questions, prompt_tokens, completion_tokens FROM costs WHERE experiment = 'cascade'"
    for row in rows(f"{costs} AND questions > 0"):
        print("cascade on {}: {} calls, {:,} tokens in and {:,} out".format(*row))


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    prepared(folder)
    for each in ("editorial", "cascade"):
        run_all(folder, each, semantic="--semantic" in sys.argv)
    show(folder)
