"""Scores `editorial`, `cascade` and DATEWISE on T17, 21 ENTITIES topics and two invented stories.

Usage: editorial.py WORKSPACE [--earlier FOLDER] [--semantic] [--methods NAME...]

`cascade` replays a large model's answers from cascade-answers.tsv, and requests without one are left in WORKSPACE.
FOLDER comes from earlier_editorial.py. With `--semantic`, the matcher also judges the topics that are set aside.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import polars as pl
from set_aside import ASIDE, HERE, INVENTED, SHORT, UNJUDGED, import_stories
from stored_answers import MODEL, batch_folder
from stories import SET_ASIDE, must_haves, told

import tls_assets
from tls_assets.errors import AwaitingAnswers
from tls_assets.metrics.averaging import dataset_score

METRICS = ("ar1", "ar2", "date_f1", "sa_score")
JUDGED = {"judge.enabled": True, "judge.kind": "matcher", "judge.trace": False}
STRONGEST_DATEWISE = {"t17": ("datewise-news-tls", {"snippets.tagger": "own"})}


def method(name: str, dataset: str, workspace: Path) -> tuple[str, dict]:
    """Gives a method's preset and settings for a dataset."""
    if name == "cascade":
        return name, {"generator.model": MODEL, "generator.batch": str(workspace / "batch")}
    if name == "earlier":
        return "datewise", {"selection.strategy": "files", "selection.path": str(workspace / name / dataset)}
    return STRONGEST_DATEWISE.get(dataset, (name, {})) if name == "datewise" else (name, {})


def run_method(name: str, workspace: Path, *, semantic: bool) -> None:
    """Runs a method at each reference's length, and as NAME-25 with 25 entries of one sentence."""
    for dataset, aside in ASIDE.items():
        preset, settings = method(name, dataset, workspace)
        runs = [] if name == "earlier" else [(f"{name}-25", UNJUDGED | SHORT, aside)]
        if dataset not in INVENTED:
            runs += [] if name == "earlier" else [(name, UNJUDGED, None)]
            runs += [(f"{name}-aside", JUDGED if semantic else UNJUDGED, aside)]
        for experiment, own, topics in runs:
            try:
                tls_assets.run(preset, dataset, settings | own, name=experiment, topics=topics, workspace=workspace)
            except AwaitingAnswers:
                waiting = (workspace / "batch" / "requests.jsonl").rename(workspace / f"{experiment}-{dataset}.jsonl")
                print(f"{experiment} lacks answers on {dataset}: {waiting}")


def write_earlier(timelines: pl.DataFrame, workspace: Path) -> None:
    """Writes the earlier release's timelines as the files of a registered system."""
    tasks = timelines.filter(experiment="earlier").sort("date", "position").group_by("dataset", "topic", "reference")
    for (dataset, topic, reference), rows in tasks:
        (folder := workspace / "earlier" / dataset).mkdir(parents=True, exist_ok=True)
        entries = {str(day): texts for day, texts in rows.group_by("date").agg("text").sort("date").rows()}
        (folder / f"{topic}.{reference}.json").write_text(json.dumps(entries))


def show_scores(workspace: Path) -> None:
    """Prints the scores at each reference's length, and the tokens that `cascade` took."""
    scores: dict = defaultdict(lambda: defaultdict(dict))
    query = "SELECT experiment, dataset, topic, reference, metric, value FROM metrics WHERE experiment NOT LIKE '%-25'"
    for name, dataset, topic, reference, metric, value in tls_assets.sql(query, workspace=workspace).rows():
        for part in (dataset, "both") if name.endswith("-aside") else (dataset,):
            scores[part, name][topic, reference][metric] = value
    for key, tasks in sorted(scores.items()):
        own = list(tasks.values())
        print(*key, f"{len(own)} tasks:", *(f"{m} {dataset_score(m, own):.3f}" for m in METRICS if m in own[0]))
    query = "SELECT dataset, questions, prompt_tokens, completion_tokens FROM costs WHERE experiment = 'cascade'"
    for row in tls_assets.sql(f"{query} AND questions > 0", workspace=workspace).rows():
        print("cascade on {}: {} calls, {:,} tokens in and {:,} out".format(*row))


def show_must_haves(workspace: Path, earlier: pl.DataFrame | None) -> None:
    """Prints how many must-haves each method tells in 25 entries, and how many the pool's top 300 hold."""
    query = """SELECT experiment, dataset, topic, date, text FROM timelines UNION ALL
        SELECT 'pool-25', dataset, topic, date, text FROM events WHERE experiment = 'editorial-25' AND rank <= 300"""
    entries = tls_assets.sql(query, workspace=workspace)
    entries = pl.concat([entries, *([] if earlier is None else [earlier.select(entries.columns)])])
    found = defaultdict(list)
    for (name, dataset, topic), rows in entries.group_by("experiment", "dataset", "topic"):
        if name.endswith("-25") and topic in SET_ASIDE & must_haves().keys():
            for part in (dataset, "invented" if dataset in INVENTED else "both"):
                found[part, name.removesuffix("-25")] += told(topic, rows.select("date", "text").rows())
    for key, hits in sorted(found.items()):
        print(*key, f"tells {sum(hits)} of {len(hits)} must-haves ({sum(hits) / len(hits):.0%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("workspace", type=lambda path: Path(path).resolve())
    parser.add_argument("--earlier", type=lambda folder: pl.read_parquet(Path(folder) / "timelines.parquet"))
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument("--methods", nargs="*", default=["editorial", "cascade", "datewise"])
    given = parser.parse_args()
    import_stories(given.workspace)
    batch_folder(given.workspace / "batch", HERE / "cascade-answers.tsv")
    if given.earlier is not None:
        write_earlier(given.earlier, given.workspace)
    for each in [*given.methods, *([] if given.earlier is None else ["earlier"])]:
        run_method(each, given.workspace, semantic=given.semantic)
    show_scores(given.workspace)
    show_must_haves(given.workspace, given.earlier)
