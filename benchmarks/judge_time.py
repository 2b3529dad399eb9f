"""Times the default judge on one system's timelines for all of T17: `judge_time.py NEW_WORKSPACE [METHOD]`."""

import sys
import time

from shared import compute, t17_workspace

workspace, method = t17_workspace(sys.argv[1]), (sys.argv[2:] or ["datewise"])[0]
compute(workspace, "t17-raw", method, until="timelines")
for stage in ("alignments", "traces"):
    wall, processor = time.perf_counter(), time.process_time()
    _, step = compute(workspace, "t17-raw", method, "judge.kind=matcher", until=stage)
    seconds = f"{time.perf_counter() - wall:.0f} s, {time.process_time() - processor:.0f} CPU s"
    print(f"{stage}: {step.tally['model_calls']} verdicts in {seconds}", flush=True)
