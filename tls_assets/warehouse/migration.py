"""From format 1 to format 2. Each step leaves alone what it has done, so a migration that was cut short goes on.

Format 2 says what each ledger row rests on, keeps each import's share of a dataset apart, and has spares.
"""

import json
import logging
from collections import defaultdict
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from tls_assets.corpus.benchmarks.layouts import read_benchmark
from tls_assets.corpus.sources import OWN_FILES
from tls_assets.files import digest, fingerprint
from tls_assets.llm.fallbacks import fallback_flags
from tls_assets.stages import STAGES
from tls_assets.warehouse.damage import damaged_files, stored_files
from tls_assets.warehouse.datasets import Datasets, Source, entered
from tls_assets.warehouse.ledger import BINDINGS, IMPORTS, Ledger, read_entry
from tls_assets.warehouse.parts import Share, StoredPart
from tls_assets.warehouse.premises import Published, experiment_premise, topic_premises, training_premise
from tls_assets.warehouse.results import SPARED, Results, parquet_bytes
from tls_assets.warehouse.topics import StoredTopic, topics_of
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

Row = dict[str, Any]


def from_format_1(workspace: Workspace) -> None:
    root = workspace.root
    log.info(f"Bringing {root} to format 2. Earlier releases will no longer open it.")
    for path in list(damaged_files(workspace)):
        workspace.set_aside(path)
    _bind_premises(workspace)
    for path in stored_files(root, "datasets/*.json"):
        try:
            if "fingerprint" in (stored := json.loads(path.read_bytes())):
                workspace.keep_json(path, asdict(_source(workspace, stored)))
        except (ValueError, TypeError, KeyError):
            workspace.set_aside(path)
    folders = ["ledger/*", "configs", "experiments", *(f"results/{name}" for name in SPARED)]
    for path in (path for folder in folders for path in stored_files(root, f"{folder}/[!.]*")):
        if not workspace.spares.path(path).exists():
            workspace.spares.keep(path, path.read_bytes())


def _source(workspace: Workspace, stored: Row) -> Source:
    """Format 1 kept only the sum of the imports. The first part gets its articles, and the last its keywords."""
    topics = Datasets(workspace).topics(stored["name"])
    parts = [StoredPart.load({"part": part, "shares": {}}) for part in stored["parts"]]
    present = [each for each in parts if all(Path(path).exists() for path in each.part.paths())]
    marks = [fingerprint(Path(path)) for each in present for path in each.part.paths()]
    lost = any(workspace.root.glob("ledger/imports/*.damaged")) or (workspace.root / "damaged/ledger/imports").exists()
    unchanged = not lost and digest(marks) == stored["fingerprint"]
    for n, each in enumerate(parts):
        found = read_benchmark(Path(str(each.part.path)), {})
        seen = each.changed() if unchanged and each in present else {}
        parts[n] = replace(each, layout=found[0] if found else OWN_FILES, seen=seen)
    for name, topic in topics.items():
        references = list(topic.references.values())
        parts[0].shares[name] = Share(topic.keywords, topic.corpus, references)
        if giving := [each for each in parts if each.part.references and name in (each.part.stories or topics)]:
            last, files = giving[-1], giving[-1].part.references
            last.shares[name] = parts[0].shares[name] if last is parts[0] else _no_articles(workspace, topic)
            # Where files hold several timelines, it is not known which came from which, so they are read again.
            last.references.update({path: references[n : n + 1] for n, path in enumerate(files)})
            last.references[files[-1]] += references[len(files) :]
            for path in files if len(references) != len(files) else ():
                last.seen.pop(path, None)
    return Source(stored["name"], parts, stored["grows"], entered(topics) if topics else None)


def _no_articles(workspace: Workspace, topic: StoredTopic) -> Share:
    results = Results(workspace)
    return Share(topic.keywords, results.put("corpus", results.read("corpus", topic.corpus).clear()), [])


def _bind_premises(workspace: Workspace) -> None:
    by_experiment: dict[tuple[str, str], dict[Path, list[Row]]] = defaultdict(dict)
    for asset in STAGES:
        for path in stored_files(workspace.root, f"ledger/{asset}/*.parquet"):
            if rows := read_entry(path):
                by_experiment[rows[0]["experiment"], rows[0]["dataset"]][path] = rows
    imports = map(read_entry, stored_files(workspace.root, "ledger/imports/*.parquet"))
    datasets = sorted({rows[0]["dataset"] for rows in imports if rows})
    for (experiment, dataset), entries in by_experiment.items():
        rows = [row for entry in entries.values() for row in entry]
        binder = _Binder(workspace, datasets, rows)
        published, latest = Published.of(workspace, experiment, dataset), max(rows, key=lambda row: row["recorded_at"])
        if not published.path.exists():
            published.publish([experiment_premise(experiment, dataset, latest["config"])], None)
        for path, entry in entries.items():
            if "rests_on" not in entry[0]:
                workspace.spares.keep(path, parquet_bytes(pl.DataFrame([*map(binder.bound, entry)], schema=BINDINGS)))


class _Binder:
    """Works out what one experiment's rows rest on, from their records and from what was imported at the time."""

    def __init__(self, workspace: Workspace, datasets: list[str], rows: list[Row]) -> None:
        self._workspace, self._results, self._datasets = workspace, Results(workspace), datasets
        self._rows = {row["key"]: row for row in rows if row["key"]}
        self._records = {key: record for key in self._rows if (record := self._results.record(key, quiet=True))}
        self._began = {
            row["run_id"]: row["recorded_at"] for row in sorted(rows, key=lambda row: row["recorded_at"])[::-1]
        }
        self._imports: dict[tuple[str, datetime], tuple[str | None, dict[str, StoredTopic]]] = {}

    def _imported(self, dataset: str, run_id: str) -> tuple[str | None, dict[str, StoredTopic]]:
        if (place := (dataset, self._began[run_id])) not in self._imports:
            entries = Ledger(self._workspace, "imports", IMPORTS, dataset).newest_first()
            rows = next((rows for rows in entries if rows[0]["recorded_at"] <= place[1]), [])
            self._imports[place] = rows[0]["entry"] if rows else None, topics_of(rows)
        return self._imports[place]

    def _chain(self, key: str | None) -> dict[str, Row]:
        if key not in self._rows:
            return {}
        row = self._rows[key]
        inputs = [] if row["asset"] == "rankers" else row["inputs"]
        return {asset: each for key in inputs for asset, each in self._chain(key).items()} | {row["asset"]: row}

    def bound(self, row: Row) -> Row:
        dataset, chain = row["dataset"], self._chain(row["key"])
        entry, topics = self._imported(dataset, row["run_id"])
        records = [self._records[each["key"]] for each in chain.values() if each["key"] in self._records]
        recipes = [record.recipe for record in records]
        read = {name: value for recipe in recipes for name, value in (recipe["facts"] | recipe["inputs"]).items()}
        behind = [{"asset": asset, "key": each["key"], "content": each["content"]} for asset, each in chain.items()]
        behind += [
            {"asset": name, "key": None, "content": read[name]} for name in ("corpus", "reference") if name in read
        ]
        premises = [experiment_premise(row["experiment"], dataset, row["config"])]
        if (topic := topics.get(row["topic"])) and len(recipes) == len(chain):
            references = {row["reference"]: read["reference"]} if "reference" in read else topic.references
            as_read = replace(topic, corpus=read.get("corpus", topic.corpus), references=references)
            premises += topic_premises(dataset, as_read, row["reference"], read)
        else:
            premises.append("records:lost")
        if "rankers" in chain:
            trained_on = self._trained_on(chain["rankers"])
            left_out = row["topic"] if trained_on == dataset else None
            premises.append(training_premise(trained_on, self._imported(trained_on, row["run_id"])[1], left_out))
        if row["asset"] == "metrics":
            row = row | {"flags": [*row["flags"], *fallback_flags({each.asset: each.counts for each in records})]}
        return row | {"behind": behind, "rests_on": premises, "imported": entry}

    def _trained_on(self, rankers: Row) -> str:
        """Format 1 doesn't name the dataset, so it is the one that holds the reference of the first examples."""
        if examples := rankers["inputs"] and self._results.record(rankers["inputs"][0], quiet=True):
            for name in (rankers["dataset"], *self._datasets):
                topics = self._imported(name, rankers["run_id"])[1].values()
                if any(examples.recipe["inputs"]["reference"] in topic.references.values() for topic in topics):
                    return str(name)
        return str(rankers["dataset"])
