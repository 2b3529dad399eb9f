"""Times the common commands beside those of another checkout, such as the last release. Usage: commands.py CHECKOUT."""

import os
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from shared import data

ROUNDS = 2
COMMANDS = [
    "--help",
    f"score {data('golden/prediction-100.txt')} {data('golden/reference-100.txt')}",
    f"summarize {data('wikinews/wikinews_2020.csv')} --keywords covid-19",
    f"import {data('t17')} --name t17",
    "run datewise",
    "run editorial",
    "run editorial",
    "plan clust",
    "sql 'FROM leaderboard'",
    "compare editorial datewise",
    "explain editorial",
    "export editorial --topic mj",
    "report",
]


def cpu_seconds(checkout: Path, command: str, folder: str) -> float:
    """Runs a command of a checkout's package in a folder, which holds its workspace."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"PYTHONPATH": str(checkout), "TLS_WORKSPACE": f"{folder}/workspace"}
    arguments = [sys.executable, "-m", "tls_assets", *shlex.split(command)]
    subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


checkouts = Path(sys.argv[1]).resolve(), Path(__file__).resolve().parents[1]
best = [[float("inf")] * 2 for _ in COMMANDS]
for _ in range(ROUNDS):
    with tempfile.TemporaryDirectory() as theirs, tempfile.TemporaryDirectory() as ours:
        for command, seconds in zip(COMMANDS, best, strict=True):
            for side, folder in enumerate((theirs, ours)):
                seconds[side] = min(seconds[side], cpu_seconds(checkouts[side], command, folder))
for command, (before, now) in zip(COMMANDS, best, strict=True):
    print(f"{command[:28]:28} {before:5.2f} -> {now:5.2f} CPU s ({now / before:.2f})")
