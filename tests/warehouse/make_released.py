"""Writes format-N.tar.xz: a workspace that a release stored, and its relations as JSON.

Run it with a checkout of that release, and that checkout's tests/, on PYTHONPATH: commit 26a08d8 for format 1, and
commit fe0b428 for format 2.
"""

import json
import os
import shutil
import tarfile
from pathlib import Path

import polars as pl
from scripted import DEMO, Server, demo_articles, demo_reference, write_dataset

from tls_assets.cli import main
from tls_assets.warehouse.catalogue import records
from tls_assets.warehouse.workspace import FORMAT, Workspace

# Named in the workspace, and gone by the time that a test opens it.
FOLDER = Path(f"/tmp/format-{FORMAT}")
archive, server = Path(__file__).resolve().with_name(f"format-{FORMAT}.tar.xz"), Server()
FOLDER.mkdir()
os.chdir(FOLDER)
os.environ["TLS_WORKSPACE"] = "workspace"


def tls(*arguments):
    assert main([*map(str, arguments)]) == 0


articles = pl.DataFrame(demo_articles()).select("time", "title", "text")
articles[:8].write_csv("a.csv")
articles[8:].write_csv("b.csv")
Path("one.json").write_text(json.dumps(demo_reference()[:4]))
Path("two.json").write_text(json.dumps(demo_reference()))
tls("import", "a.csv", "--name", "grown", "--reference", "one.json")
for method in ("pubcount", "chieu"):
    tls("run", method, "--dataset", "grown")
tls("import", "b.csv", "--name", "grown", "--add", "--reference", "two.json")
tls("run", "pubcount", "--dataset", "grown")
tls("import", write_dataset(Path("three"), topics=3), "--name", "three")
tls("run", "datewise", "--dataset", "three")
tls("import", shutil.copytree(DEMO, "demo"), "--name", "demo")
for method in ("fs-llm-tls", "llm-tls"):
    tls("run", server.experiment(Path(f"{method}.toml"), method), "--dataset", "demo")

if FORMAT > 1:
    tls("run", "cascade-extractive", "--dataset", "demo")
    tls("register", "two.json", "--name", "theirs", "--dataset", "demo")
    tls("labels", "export", "fs-llm-tls", "sheet.csv", "--dataset", "demo")
    pl.read_csv("sheet.csv").head(8).with_columns(same=pl.Series(["yes", "no"] * 4)).write_csv("sheet.csv")
    tls("labels", "import", "sheet.csv", "--by", "a reader")
    edits = ["2018-06-24,pin,Rain stops the first search.", "2018-06-27,pin,", "2018-06-25,drop,"]
    Path("edits.csv").write_text("\n".join(["date,action,text", *edits]))
    tls("import", "a.csv", "--name", "edited", "--edits", "edits.csv")
    tls("run", "editorial", "--dataset", "edited")
    tls("import", "a.csv", "--name", "steady")
    tls("run", "editorial", "--dataset", "steady", "--steady")
    tls("import", "b.csv", "--name", "steady", "--add")
    tls("run", "editorial", "--dataset", "steady")

views = [row["name"] for row in records(Workspace(), "SHOW TABLES") if not row["name"].startswith("_")]
relations = {name: records(Workspace(), f"FROM {name}") for name in views if "embeddings" not in name}
Path("relations.json").write_text(json.dumps(relations, default=str))
Path("workspace/tls.duckdb").unlink()
shutil.rmtree("workspace/dagster")
with tarfile.open(archive, "w:xz") as packed:
    for name in ("workspace", "relations.json"):
        packed.add(name)
shutil.rmtree(FOLDER)
