"""The methods of the 2020 paper: scores and speed on T17, and DATEWISE and CLUST beside news-tls's own figures."""

import csv
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

from shared import best_of, compute, data, peak_megabytes, t17_workspace

from tls_assets.corpus.sources import Part
from tls_assets.metrics.rouge import f_score
from tls_assets.warehouse.catalogue import query
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.workspace import Workspace

PRESETS = ["datewise", "martschat", "clust", "pubcount", "tran", "chieu", "oracle-text", "oracle-date", "oracle-full"]
VARIANTS = [("datewise", "milestones.max_words=0"), ("datewise-news-tls", "snippets.tagger=own")]


def figures(run, _step) -> str:
    scores = "SELECT ar1, ar2, date_f1 FROM leaderboard WHERE experiment = ? AND dataset = ?"
    (row,) = query(run.workspace, scores, [run.partition.spec.name, run.partition.dataset])[1]
    return " / ".join(f"{value:.4f}" for value in row)


def t17(folder: str) -> None:
    started = time.perf_counter()
    workspace = t17_workspace(folder)
    imported = time.perf_counter() - started
    command = [Path(sys.executable).with_name("tls"), "run", "datewise", "--workspace", folder]
    first, again = (best_of(1, lambda: subprocess.run(command, capture_output=True, check=True)) for _ in range(2))
    bare = best_of(1, lambda: subprocess.run([sys.executable, "-c", "import dagster"], check=True))
    memory = peak_megabytes(resource.RUSAGE_CHILDREN)
    print(f"T17: import {imported:.1f} s, tls run datewise {first:.1f} s and {memory:.0f} MB, again {again:.1f} s")
    print(f"Importing Dagster alone takes {bare:.1f} s")
    for experiment in [*((preset,) for preset in PRESETS), *VARIANTS]:
        print(*experiment, figures(*compute(workspace, "t17-raw", *experiment)), flush=True)
    print(f"peak memory of all methods: {peak_megabytes():.0f} MB")


def beside_news_tls(folder: str) -> None:
    with data("golden/news-tls-scores.csv").open() as file:
        golden = list(csv.DictReader(file))
    for method in ("datewise", "clust"):
        # A workspace each, so that neither reuses the other's sentences and vectors.
        workspace = Workspace(Path(folder, method), create=True)
        for dataset in ("t17", "entities"):
            Datasets(workspace).add(dataset, Part(str(data(dataset))))
            rows = [row for row in golden if (row["dataset"], row["method"]) == (dataset, method)]
            means = {name: fmean(float(row[name]) for row in rows) for name in list(rows[0])[4:]}
            theirs = " / ".join(f"{f_score(means[f'{m}_p'], means[f'{m}_r']):.4f}" for m in ("ar1", "ar2", "date"))
            started = time.process_time()
            result = compute(workspace, dataset, f"{method}-news-tls")
            seconds, budget = time.process_time() - started, means["cpu_seconds"] * len(rows)
            print(
                f"{method} on {dataset}: {figures(*result)} in {seconds:.1f} CPU s; news-tls {theirs} in {budget:.1f}"
            )


with tempfile.TemporaryDirectory() as scratch:
    t17(sys.argv[1] if sys.argv[1:] else f"{scratch}/t17")
    beside_news_tls(scratch)
