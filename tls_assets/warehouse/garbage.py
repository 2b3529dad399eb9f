"""Finds the files that no kept number depends on."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from filelock import Timeout

from tls_assets.errors import TlsError
from tls_assets.stages import STAGES
from tls_assets.warehouse.catalogue import refresh
from tls_assets.warehouse.damage import damaged_files, set_aside_files, stored_files
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.ledger import read_entry
from tls_assets.warehouse.results import Record, Results
from tls_assets.warehouse.workspace import Workspace

_BRIEF_LOCKS = {"gate", "spares", "status", "statistics"}
_NEVER_DELETED = ("chronology", "steady")
"""The folders of the chronologies, of which every version is kept."""
_Entries = dict[Path, list[dict[str, Any]]]


def collect(workspace: Workspace, *, delete: bool, superseded: bool, calls: bool) -> dict[str, dict[Path, int]]:
    """Returns the unneeded files by kind, each with its size, and deletes them if asked."""
    with _alone(workspace):
        found = _garbage(workspace, superseded=superseded, calls=calls)
        sizes = {kind: {path: path.stat().st_size for path in paths} for kind, paths in found.items()}
        if delete:
            for path in chain(*found.values()):
                workspace.spares.discard(path)
    refresh(workspace)
    return sizes


@contextmanager
def _alone(workspace: Workspace) -> Iterator[None]:
    """Holds the locks of runs and imports during garbage collection, or raises an error if one is under way."""
    with workspace.lock("gate"), ExitStack() as held:
        for name in {"datasets", *(path.stem for path in (workspace.root / "locks").glob("*.lock"))} - _BRIEF_LOCKS:
            try:
                held.enter_context(workspace.lock(name).acquire(timeout=0))
            except Timeout:
                raise TlsError("a run or an import is under way. Collect garbage when it has ended") from None
        yield


def _contents(row: dict[str, Any]) -> set[str]:
    return {row[name] for name in ("content", "corpus_content", "reference_content") if row.get(name)}


def _read_ledgers(workspace: Workspace) -> _Entries:
    paths = (
        path for name in ("imports", *STAGES) for path in stored_files(workspace.root / "ledger" / name, "*.parquet")
    )
    return {path: rows for path in paths if (rows := read_entry(path))}


def _current(entries: _Entries) -> set[Path]:
    latest = {}
    for path, rows in entries.items():
        for row in rows:
            # An import replaces the whole dataset, and a run only its own topics.
            latest[
                path.parent, row["dataset"], row.get("experiment"), row["topic"] if "experiment" in row else None
            ] = path
    return set(latest.values())


def _with_inputs(contents: set[str], records: list[Record]) -> set[str]:
    """Adds to these tables all that they were made from. Stages come in order, so one pass from the last will do."""
    needed = set(contents)
    for record in sorted(records, key=lambda record: -list(STAGES).index(record.asset)):
        if record.content in needed:
            for value in record.recipe["inputs"].values():
                needed.update([value] if isinstance(value, str) else value)
    return needed


def _garbage(workspace: Workspace, *, superseded: bool, calls: bool) -> dict[str, list[Path]]:
    """Lists the unneeded files by kind, in an order in which deleting can stop at any point and do no harm."""
    damaged = set(damaged_files(workspace))
    root, results, entries = workspace.root, Results(workspace), _read_ledgers(workspace)
    records = {path: results.record(path.stem, quiet=True) for path in stored_files(root / "records", "*.json")}
    readable = [record for record in records.values() if record]

    def named_in(paths: set[Path]) -> set[str]:
        return {content for path in paths for row in entries[path] for content in _contents(row)}

    kept = _current(entries) if superseded else set(entries)
    # A current number may rest on results that have since been replaced, and lineage finds those by their entry.
    behind = _with_inputs(named_in(kept), readable) - named_in(kept)
    kept |= {path for path in entries if named_in({path}) & behind}
    imported = {row.get("imported") for path in kept for row in entries[path]}
    kept |= {path for path, rows in entries.items() if rows[0]["entry"] in imported}
    needed = _with_inputs(named_in(kept), readable)
    # Each import's own share is what a dataset is added up from again.
    needed |= {c for source in Datasets(workspace).sources().values() for part in source.parts for _, c in part.files()}

    asked = {call["call"] for record in readable if record.content in needed for call in record.calls}
    unused = {
        "superseded ledger entries": sorted(set(entries) - kept),
        "unused records": [path for path, record in records.items() if record and record.content not in needed],
        "unused results": [
            path
            for path in stored_files(root / "results", "*/*.parquet")
            if path.stem not in needed and path.parent.name not in _NEVER_DELETED
        ],
        "unused model answers": [
            path for path in stored_files(root / "calls", "*/*.json") if calls and path.stem not in asked
        ],
    }
    return {kind: [path for path in paths if path not in damaged] for kind, paths in unused.items()} | {
        "damaged files": [*sorted(damaged), *set_aside_files(workspace)],
        "leftovers of interrupted writes": [*root.rglob(".*.tmp"), *root.glob("ledger/*/*.damaged")],
    }
