"""Workspaces reuse a stage's results while its version and settings stand, so its output must stand with them."""

import json
import math
import re
import zlib
from pathlib import Path

import numpy as np
from scripted import write_dataset

from tls_assets.experiment.loading import presets, specs
from tls_assets.files import digest
from tls_assets.llm.runtime import Runtime
from tls_assets.methods.common.selection import Top
from tls_assets.pipeline.registry import Partition
from tls_assets.pipeline.run import Run
from tls_assets.warehouse.workspace import Workspace

RECORDED = Path(__file__).with_name("outputs.json")
RECORD = 'make test ARGS="--record-outputs tests/methods/test_versions.py"'
STAGES = ("snippets", "embeddings", "examples", "clusters", "milestones", "timelines", "alignments", "metrics")


def bags_of_words(_runtime, _model, _identity, texts):
    """A real encoder's last digits differ between processors."""
    vectors = np.zeros((len(texts), 256), np.float32)
    for row, text in enumerate(texts):
        for word in re.findall(r"\w+", text.lower()):
            vectors[row, zlib.crc32(word.encode()) % 256] += 1 + zlib.adler32(word.encode()) % 97 / 97
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def fingerprint(frame):
    """A hash of what must be equal, and the sum of what may differ in its last digits."""
    floats = []
    if "precision" in frame.columns and frame["precision"].is_null().all():
        frame = frame.drop("precision")

    def exact(value):
        if isinstance(value, float):
            return floats.append(abs(value) if math.isfinite(value) else 0)
        return list(map(exact, value)) if isinstance(value, list | tuple) else str(value)

    return [digest(exact(frame.rows()))[:12], float(f"{math.fsum(floats):.7g}")]


def outputs(tls, server, preset):
    # Without a revision, the scores' signature would hold the server's port.
    model = f"base_url={server.url}", "model=scripted", "revision=1"
    settings = [f"{role}.{each}" for role in ("generator", "judge") for each in model]
    settings += ["judge.enabled=true", "judge.trace=true"] if preset == "fs-llm-tls" else ["judge.enabled=false"]
    settings += ["snippets.tagger=own"] * preset.endswith("news-tls")
    run = Run(Workspace(tls.root), Partition(specs(preset, settings)[0], "d"), ["t0"], preset)
    try:
        for asset in (name for name in STAGES if name in run.experiment.stages):
            recipe = run.experiment.stages[asset].recipe
            known_by = digest([recipe["version"], recipe["settings"], recipe["prompt"]])[:12]
            for record in run.step(asset).records.values():
                yield asset, [known_by, *fingerprint(run.graph.results.read(asset, record.content))]
    finally:
        run.close()


def unannounced(found, recorded):
    """The first stage that gives something else, unless it or one above it has a new version, setting or prompt."""
    for asset, (known_by, exact, total) in found.items():
        if asset not in recorded or recorded[asset][0] != known_by:
            return None
        if exact != recorded[asset][1] or not math.isclose(total, recorded[asset][2], rel_tol=1e-4):
            return asset
    return None


def test_a_stage_whose_output_changes_has_a_new_version(tls, server, tmp_path, monkeypatch, request):
    monkeypatch.setattr(Runtime, "encode", bags_of_words)
    tls.add(write_dataset(tmp_path / "d", topics=3))
    found, recorded = {name: dict(outputs(tls, server, name)) for name in presets()}, json.loads(RECORDED.read_text())

    changed = {name: asset for name in found if (asset := unannounced(found[name], recorded.get(name, {})))}
    assert not changed, f"Raise the `version` of these presets' strategies, and then run {RECORD}"
    if request.config.getoption("--record-outputs"):
        rows = (f"{json.dumps(name)}: {json.dumps(stages)}" for name, stages in found.items())
        RECORDED.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    versions = [
        {name: {asset: row[0] for asset, row in stages.items()} for name, stages in each.items()}
        for each in (found, json.loads(RECORDED.read_text()))
    ]
    assert versions[0] == versions[1], f"A version, setting or prompt is new. Run {RECORD}"


def test_the_guard_names_the_stage_that_changed(tls, server, tmp_path, monkeypatch):
    tls.add(write_dataset(tmp_path / "d", topics=3))
    recorded, whole = json.loads(RECORDED.read_text())["pubcount"], Top.run
    monkeypatch.setattr(Top, "run", lambda self, given: whole(self, given).head(-1))
    assert unannounced(dict(outputs(tls, server, "pubcount")), recorded) == "timelines"
    monkeypatch.setattr(Top, "version", Top.version + 1)
    assert unannounced(dict(outputs(tls, server, "pubcount")), recorded) is None
