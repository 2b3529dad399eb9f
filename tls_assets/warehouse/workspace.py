"""A workspace's folder, its format and its locks."""

import json
import os
from pathlib import Path
from typing import Any

from filelock import FileLock

from tls_assets.errors import InputError
from tls_assets.files import Location, write_json
from tls_assets.warehouse.spares import Spares

FORMAT = 3
DEFAULT = Path("data/workspace")


def workspace_path(root: Location | None) -> Path:
    """Returns the folder that was named, or else $TLS_WORKSPACE, or else the default one."""
    return Path(root or os.environ.get("TLS_WORKSPACE") or DEFAULT).expanduser().resolve()


def stored_format(root: Path) -> int | None:
    """Returns the format of the workspace in a folder, or None if it holds none."""
    marker = root / "workspace.json"
    if not marker.exists():
        # A migration leaves alone what is migrated already, so the first format is always safe to assume.
        return 1 if (root / "ledger").exists() else None
    try:
        return int(json.loads(marker.read_bytes())["format"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{marker} is damaged. Delete it, and try again") from None


class Workspace:
    """A folder of datasets, results and model answers. Opening it restores any damaged file that has a spare."""

    def __init__(self, root: Location | None = None, *, create: bool = False, migrating: bool = False) -> None:
        self.root = workspace_path(root)
        self.spares = Spares(self.root, lambda: self.lock("spares"))
        if (found := stored_format(self.root)) is None:
            if not create:
                raise InputError(
                    f"{self.root}: no workspace here. Make one with `tls import`, or name one with --workspace"
                )
            if self.root.exists() and not self.root.is_dir():
                raise InputError(f"{self.root}: a workspace is a folder, and this is a file")
            write_json(self.root / "workspace.json", {"format": FORMAT}, replace=False)
        elif found > FORMAT or (found < FORMAT and not migrating):
            advice = "Upgrade tls-assets" if found > FORMAT else "`tls sql 'FROM tasks'` migrates it"
            raise InputError(
                f"{self.root}: this workspace has format {found}, and this tls-assets uses {FORMAT}. "
                f"{advice}. Nothing was changed"
            )
        self.spares.restore_all()

    @property
    def database(self) -> Path:
        return self.root / "tls.duckdb"

    @property
    def calls(self) -> Path:
        return self.root / "calls"

    @property
    def models(self) -> Path:
        return self.root / "models"

    def lock(self, name: str) -> FileLock:
        """Returns a lock on the workspace. It is held by a process, so a kill frees it."""
        (self.root / "locks").mkdir(exist_ok=True)
        return FileLock(self.root / "locks" / f"{name}.lock", thread_local=False)

    def keep_json(self, path: Path, value: Any) -> None:
        """Writes a file with its spare, unless it holds this already."""
        data = json.dumps(value, default=str).encode()
        if not path.exists() or path.read_bytes() != data:
            self.spares.keep(path, data)

    def set_aside(self, path: Path) -> None:
        """Moves a damaged file to `damaged/`, since it would break every view that reads its folder."""
        aside = self.root / "damaged" / path.relative_to(self.root)
        aside.parent.mkdir(parents=True, exist_ok=True)
        self.spares.path(path).unlink(missing_ok=True)
        path.replace(aside)
