"""Finds the damaged files that have no spare, and reminds of those that no run has rebuilt yet."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path

from tls_assets.files import digest
from tls_assets.warehouse.ledger import read_entry
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

_UNTIL = {
    "calls": "The relation `calls` lacks this answer, and the model is asked again if a run needs it",
    "ledger": "What it recorded is missing from the history. Import or run again whatever else is missing",
    "datasets": "Import its dataset again",
}
_UNTIL_RUN = "Its rows are missing until its experiment is run again"


def stored_files(folder: Path, pattern: str) -> list[Path]:
    """Lists the files that match a pattern, without the empty ones that keep views from failing."""
    return sorted(path for path in folder.glob(pattern) if path.stem != "0")


def _is_json_object(path: Path) -> bool:
    try:
        return isinstance(json.loads(path.read_bytes()), dict)
    except ValueError:
        return False


def damaged_files(workspace: Workspace) -> Iterator[Path]:
    """Finds every damaged file. It reads the whole workspace, so it is for `tls gc` and for after a failed query."""
    root = workspace.root
    workspace.spares.restore_all(thorough=True)
    yield from (path for path in stored_files(root, "results/*/*.parquet") if digest(path.read_bytes()) != path.stem)
    yield from (path for path in stored_files(root, "ledger/*/*.parquet") if read_entry(path) is None)
    for pattern in ("records/*.json", "configs/*.json", "status/*.json", "calls/*/*.json"):
        yield from (path for path in stored_files(root, pattern) if not _is_json_object(path))


def set_aside_files(workspace: Workspace) -> list[Path]:
    """Lists the files in `damaged/`."""
    return sorted(path for path in (workspace.root / "damaged").rglob("*") if path.is_file())


def remind_of_damage(workspace: Workspace) -> None:
    """Logs each file that was set aside and has not been made again."""
    for aside in set_aside_files(workspace):
        name = aside.relative_to(workspace.root / "damaged")
        if (workspace.root / name).exists():
            aside.unlink(missing_ok=True)
        else:
            advice = _UNTIL.get(name.parts[0], _UNTIL_RUN)
            log.info(
                f"{workspace.root / name} is damaged, and was set aside. {advice}. `tls gc --delete` ends this notice."
            )
