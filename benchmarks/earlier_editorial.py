"""Writes an earlier release's `editorial` timelines of the stories set aside, as a baseline for editorial.py.

Usage: PYTHONPATH=CHECKOUT python earlier_editorial.py FOLDER
"""

import sys
from pathlib import Path

from set_aside import ASIDE, SHORT, UNJUDGED, import_stories

import tls_assets

folder = Path(sys.argv[1]).resolve()
import_stories(workspace := folder / "workspace")
for dataset, topics in ASIDE.items():
    for name, length in (("earlier", {}), ("earlier-25", SHORT)):
        if length or len(topics) > 1:
            tls_assets.run("editorial", dataset, UNJUDGED | length, name=name, topics=topics, workspace=workspace)
for relation in ("timelines", "timeline_sources", "lineage"):
    tls_assets.sql(f"FROM {relation}", workspace=workspace).write_parquet(folder / f"{relation}.parquet")
