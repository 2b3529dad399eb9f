"""Stored results: an immutable Parquet file named by its content, and a record under the key that it answers.

The record is written last, so a result exists whole or not at all, and the first writer of a key wins.
"""

import io
import json
import logging
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import polars as pl

from tls_assets.corpus.dataset import CORPUS
from tls_assets.errors import TlsError
from tls_assets.files import digest, write_json, write_whole
from tls_assets.methods.conforming import conformed
from tls_assets.stages import STAGES
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

SPARED = ("corpus", "references", "chronology", "steady", "metrics")
"""The tables that have a spare: what was imported or decided, and scores, since an old one can't be computed again."""

_SCHEMAS = {"corpus": CORPUS} | {asset: relation.schema for asset, relation in STAGES.items()}
_WORTH_KEEPING = 2000
_KEPT_BYTES = 200e6


@dataclass(frozen=True)
class Record:
    """How one result came about, and the `content` hash that names its table."""

    key: str
    asset: str
    content: str
    rows: int
    recipe: dict[str, Any]
    """All that the key is a hash of: settings, prompt, model and the inputs' content."""
    counts: dict[str, int]
    calls: list[dict[str, str]]
    seconds: float
    cpu_seconds: float
    model_seconds: float
    run_id: str
    computed_at: str
    packages: dict[str, str]


def parquet_bytes(frame: pl.DataFrame) -> bytes:
    """Writes a frame as Parquet, with the same bytes for the same rows."""
    buffer = io.BytesIO()
    # A fixed group size keeps the bytes, and so the hash, independent of how the frame was put together.
    frame.rechunk().write_parquet(buffer, row_group_size=100_000, compression_level=1)
    return buffer.getvalue()


def _holds(path: Path, content: str) -> bool:
    return path.exists() and digest(path.read_bytes()) == content


class Results:
    """A workspace's stored tables and their records.

    With `in_memory`, what is put stays off the disk, as a plan needs. Without `verify`, a record is taken for proof
    that its table is whole.
    """

    def __init__(self, workspace: Workspace, *, in_memory: bool = False, verify: bool = True) -> None:
        self._verify = verify
        self._held: dict[str, pl.DataFrame] | None = {} if in_memory else None
        self._workspace = workspace
        self._root = workspace.root
        self._whole: set[Path] = set()
        self._recent: dict[str, pl.DataFrame] = {}

    def path(self, asset: str, content: str) -> Path:
        return self._root / "results" / asset / f"{content}.parquet"

    def record_path(self, key: str) -> Path:
        return self._root / "records" / f"{key}.json"

    def put(self, asset: str, frame: pl.DataFrame) -> str:
        """Stores a table, and returns the hash that names it."""
        data = parquet_bytes(frame)
        content = digest(data)
        if self._held is not None:
            self._held[content] = frame
        elif not self.is_whole(asset, content, quiet=True):
            write = self._workspace.spares.keep if asset in SPARED else write_whole
            write(self.path(asset, content), data)
            self._whole.add(self.path(asset, content))
            if asset != "corpus":
                self._keep(content, frame)
        return content

    def read(self, asset: str, content: str) -> pl.DataFrame:
        """Reads the table with this hash."""
        if self._held and content in self._held:
            return self._held[content]
        if content in self._recent:
            return self._recent[content]
        if not self.is_whole(asset, content, quiet=True):
            raise TlsError(f"{self.path(asset, content)} is damaged or missing. Run its experiment again")
        frame = pl.read_parquet(self.path(asset, content), glob=False)
        # A table that an earlier release stored may lack today's columns.
        return self._keep(content, conformed(frame, _SCHEMAS.get(asset, frame.schema)))

    def _keep(self, content: str, frame: pl.DataFrame) -> pl.DataFrame:
        """Keeps a large table in memory, since later stages read the same few again and again."""
        if len(frame) >= _WORTH_KEEPING:
            self._recent[content] = frame
            while len(self._recent) > 2 and sum(kept.estimated_size() for kept in self._recent.values()) > _KEPT_BYTES:
                del self._recent[next(iter(self._recent))]
        return frame

    def head(self, asset: str, content: str) -> pl.DataFrame:
        """Reads a table's first rows."""
        return pl.read_parquet(self.path(asset, content), glob=False, n_rows=20)

    def is_whole(self, asset: str, content: str, *, quiet: bool = False) -> bool:
        """Says whether a table's file has its hash, after restoring it from its spare if need be."""
        path = self.path(asset, content)
        if path not in self._whole and content not in (self._held or ()):
            if not _holds(path, content) and not (self._workspace.spares.restore(path) and _holds(path, content)):
                if not quiet:
                    log.info(f"{path} is {'damaged' if path.exists() else 'missing'}, and has to be rebuilt.")
                return False
            self._whole.add(path)
        return True

    def record(self, key: str, *, quiet: bool = False) -> Record | None:
        """Reads the record under a key, or None if it is missing or damaged."""
        path = self.record_path(key)
        try:
            return Record(**json.loads(path.read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            if not quiet:
                log.info(f"{path} is damaged, and has to be rebuilt.")
            return None

    def find(self, key: str, *, quiet: bool = False) -> Record | None:
        """Returns the record under a key, if it and its table are whole."""
        record = self.record(key, quiet=quiet or not self._verify)
        is_whole = record and (not self._verify or self.is_whole(record.asset, record.content, quiet=quiet))
        return record if is_whole else None

    def commit(self, record: Record) -> Record:
        """Stores a record, and returns the one that stands, which is another writer's if that came first."""
        path = self.record_path(record.key)
        write_json(path, asdict(record), replace=path.exists() and not self.find(record.key, quiet=True))
        return self.record(record.key) or record


class MemoryResults:
    """A store that lasts for one timeline. Nothing is looked up across runs, so a table's name needn't be its hash."""

    def __init__(self) -> None:
        self._frames: dict[str, pl.DataFrame] = {}
        self._records: dict[str, Record] = {}

    def put(self, asset: str, frame: pl.DataFrame) -> str:
        self._frames[content := uuid.uuid4().hex] = frame
        return content

    def read(self, asset: str, content: str) -> pl.DataFrame:
        return self._frames[content]

    def is_whole(self, asset: str, content: str, *, quiet: bool = False) -> bool:
        return content in self._frames

    def find(self, key: str, *, quiet: bool = False) -> Record | None:
        return self._records.get(key)

    record = find

    def commit(self, record: Record) -> Record:
        return self._records.setdefault(record.key, record)


Store = Results | MemoryResults
