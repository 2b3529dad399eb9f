"""From format 1 to format 2, which names what each ledger row came from, keeps each import apart, and has spares."""

import json
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path

import polars as pl

from tls_assets.corpus.benchmarks.layouts import read_benchmark
from tls_assets.corpus.sources import OWN_FILES
from tls_assets.files import digest, fingerprint
from tls_assets.llm.fallbacks import fallback_flags
from tls_assets.stages import STAGES
from tls_assets.warehouse.damage import damaged_files, stored_files
from tls_assets.warehouse.datasets import Datasets, Source, entered
from tls_assets.warehouse.ledger import IMPORTS, STAGE_ENTRIES, Ledger, Row, read_entry
from tls_assets.warehouse.parts import Share, StoredPart
from tls_assets.warehouse.results import SPARED, Results, parquet_bytes
from tls_assets.warehouse.topics import StoredTopic
from tls_assets.warehouse.workspace import Workspace


def migrate(workspace: Workspace) -> None:
    """Rewrites the ledgers and the datasets' sources, and makes the spares."""
    root = workspace.root
    for path in list(damaged_files(workspace)):
        workspace.set_aside(path)
    _add_chains(workspace)
    for path in stored_files(root, "ledger/imports/*.parquet"):
        workspace.spares.keep(path, parquet_bytes(pl.DataFrame(read_entry(path), schema=IMPORTS)))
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
    """Converts a dataset's `Source` from format 1, which kept only the sum of its imports."""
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


def _add_chains(workspace: Workspace) -> None:
    """Gives each ledger row the results that it came from, its fallbacks' flags, and the import that its run read."""
    paths = (path for asset in STAGES for path in stored_files(workspace.root, f"ledger/{asset}/*.parquet"))
    entries = {path: rows for path in paths if (rows := read_entry(path))}
    by_key = {row["key"]: row for rows in entries.values() for row in rows if row["key"]}
    records = {key: record for key in by_key if (record := Results(workspace).record(key, quiet=True))}
    began: dict[str, datetime] = {}
    for first, *_ in entries.values():
        began[first["run_id"]] = min(first["recorded_at"], began.get(first["run_id"], datetime.max))

    def chain(key: str | None) -> dict[str, Row]:
        if not (row := by_key.get(key)):
            return {}
        inputs = [] if row["asset"] == "rankers" else row["inputs"]
        return {asset: each for key in inputs for asset, each in chain(key).items()} | {row["asset"]: row}

    for path, rows in entries.items():
        if "behind" in rows[0]:
            continue
        imports = Ledger(workspace, "imports", IMPORTS, rows[0]["dataset"]).newest_first()
        imported = next(
            (each[0]["entry"] for each in imports if each[0]["recorded_at"] <= began[rows[0]["run_id"]]), None
        )
        for row in rows:
            made = [records[each["key"]] for each in chain(row["key"]).values() if each["key"] in records]
            read = {name: content for record in made for name, content in record.recipe["inputs"].items()}
            behind = [{name: each[name] for name in ("asset", "key", "content")} for each in chain(row["key"]).values()]
            behind += [{"asset": name, "content": read[name]} for name in ("corpus", "reference") if name in read]
            row |= {"behind": behind, "imported": imported}
            if row["asset"] == "metrics":
                row["flags"] += fallback_flags({record.asset: record.counts for record in made})
        workspace.spares.keep(path, parquet_bytes(pl.DataFrame(rows, schema=STAGE_ENTRIES)))
