"""Trains the shipped rankers, with our own tagger, and writes each method's folder of weights."""

import json
import sys
import tempfile

import polars as pl
from shared import benchmark_workspace, compute

from tls_assets.methods.common.learning import fit
from tls_assets.pipeline.training import weights_path
from tls_assets.pipeline.training_sets import marks

NAMES = {"t17-raw": "T17", "entities": "13 ENTITIES topics"}
LEARNING = [
    (["t17-raw"], ("tran",)),
    (["t17-raw"], ("datewise", "clusters.ranker=classification")),
    (["t17-raw"], ("clust", "clusters.ranker=regression-dates")),
    (["t17-raw"], ("clust", "clusters.ranker=regression-rouge")),
]

with tempfile.TemporaryDirectory() as folder:
    workspace = benchmark_workspace(sys.argv[1] if sys.argv[1:] else folder)
    for datasets, experiment in LEARNING:
        frames, seen = [], set()
        for dataset in datasets:
            run, step = compute(workspace, dataset, *experiment, until="examples")
            frames += [run.graph.results.read("examples", record.content) for record in step.records.values()]
            seen |= {mark for topic in run.dataset.values() for mark in marks(topic)}
        examples = pl.concat(frames)
        for learner, model in fit(examples, run.experiment.stages["rankers"].learning).iter_rows():
            about = {"trained_on": " and ".join(NAMES[name] for name in datasets), "references": sorted(seen)}
            stored = json.dumps(about | {"model": json.loads(model)}, separators=(",", ":"))
            weights_path(learner).write_text(stored + "\n")
