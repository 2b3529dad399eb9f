"""The methods without a model, by ROUGE and by the matcher, on T17 and 17 ENTITIES topics: `semantic.py WORKSPACE`.

It takes about an hour of one core. Verdicts are kept in the workspace, so it can be interrupted.
"""

import sys
import time
from itertools import combinations

from shared import benchmark_workspace, task_scores

from tls_assets.metrics.averaging import dataset_score, statistics
from tls_assets.metrics.significance import compare, holm
from tls_assets.output import table_text

SYSTEMS = {
    "datewise": ["datewise"],
    "clust": ["clust"],
    "martschat": ["martschat"],
    "editorial": ["editorial"],
}
METRICS = ["ar1", "date_f1", "sa_score", "sa_date_f1", "sta_rouge1", "sta_rouge1_all"]


def p_values(scores: dict, metric: str) -> list[str]:
    """For each pair of systems, with topics as the unit, and after Holm's correction."""
    tasks = list(scores["editorial"])
    sides = [statistics(metric, [own[task] for task in tasks]) for own in scores.values()]
    tests = [compare(a, b, [topic for topic, _ in tasks], 10_000, 0) for a, b in combinations(sides, 2)]
    adjusted = holm([test.p for test in tests])
    return [f"{t.first - t.second:+.3f}, p {t.p:.4f} ({p:.3f})" for t, p in zip(tests, adjusted, strict=True)]


workspace = benchmark_workspace(sys.argv[1], large=True)
for dataset in ("t17-raw", "entities-17"):
    scores = {}
    for name, system in SYSTEMS.items():
        task_scores(workspace, dataset, *system)
        started = time.process_time()
        scores[name] = task_scores(workspace, dataset, *system, "judge.kind=matcher", "judge.trace=false")
        print(f"{name} on {dataset}: judged in {time.process_time() - started:.0f} CPU s", flush=True)
    rows = [[name, *(dataset_score(metric, [*own.values()]) for metric in METRICS)] for name, own in scores.items()]
    print(table_text([dataset, *METRICS], rows, "markdown"))
    pairs = [f"{a} - {b}" for a, b in combinations(scores, 2)]
    rows = list(zip(pairs, *(p_values(scores, metric) for metric in METRICS), strict=True))
    print(table_text(["difference", *METRICS], rows, "markdown"), flush=True)
