"""Kills a run at random moments, and checks each rerun against an undisturbed one. Usage: kills.py [50]."""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from processes import TLS, light_experiment, running, wait_for
from scripted import Server, write_dataset

from tls_assets.corpus.sources import Part
from tls_assets.stages import STAGES
from tls_assets.warehouse.catalogue import ensure_catalogue, query
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.workspace import Workspace


def fresh(folder: Path) -> Workspace:
    shutil.rmtree(folder / "workspace", ignore_errors=True)
    workspace = Workspace(folder / "workspace", create=True)
    ensure_catalogue(workspace)
    Datasets(workspace).add("d", Part(str(folder / "d")))
    return workspace


def tables(workspace: Workspace) -> list:
    return [query(workspace, f"FROM {asset} ORDER BY ALL") for asset in STAGES]


def first_write(workspace: Workspace) -> float:
    """Most of a short run is importing, when a kill has nothing to damage. So moments count from here."""
    wait_for((workspace.root / "dagster").exists)
    return time.monotonic()


kills, chance, server = int(sys.argv[1]) if sys.argv[1:] else 50, random.Random(0), Server()
with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    write_dataset(folder / "d", topics=3)
    command = [*TLS, "run", light_experiment(server, folder / "e.toml"), "--workspace", folder / "workspace"]
    command += ["--set", "generator.concurrency=1"]
    workspace, server.delay, with_answers = fresh(folder), 0.1, 0
    with running(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as undisturbed:
        started = first_write(workspace)
        assert undisturbed.wait() == 0
    seconds, expected = time.monotonic() - started, tables(workspace)
    for kill in range(1, kills + 1):
        workspace = fresh(folder)
        with running(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            first_write(workspace)
            time.sleep(moment := chance.uniform(0, seconds))
        stored = [json.loads(path.read_text())["request"]["messages"] for path in workspace.calls.glob("*/??*.json")]
        with_answers += bool(stored)
        server.requests.clear()
        rerun = subprocess.run(command, capture_output=True, text=True, check=False)
        assert rerun.returncode == 0, f"killed at {moment:.2f} s: {rerun.stderr}"
        assert tables(workspace) == expected, f"killed at {moment:.2f} s: the tables differ"
        assert not [body for body in server.requests if body["messages"] in stored], "a stored answer was asked again"
        print(
            f"kill {kill} at {moment:.1f} of {seconds:.1f} s, with {len(stored)} answers stored: recovered", flush=True
        )
    assert with_answers, "no kill came after a stored answer, so this run shows too little"
    print(f"All {kills} recovered, {with_answers} of them with answers stored.")
