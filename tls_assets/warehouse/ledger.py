"""Append-only ledgers: what each import held, and which results each run made current.

Nothing is rewritten in place, so a reader never meets a half-written file, and superseded numbers stay.
"""

import logging
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from tls_assets.files import digest
from tls_assets.warehouse.results import parquet_bytes
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

Row = dict[str, Any]
"""One row of a ledger, by the names of its columns."""

_STAMP = {"entry": pl.String(), "recorded_at": pl.Datetime("us")}
_TASK = {"dataset": pl.String(), "topic": pl.String(), "reference": pl.Int32()}

IMPORTS = pl.Schema(
    {
        **_TASK,
        "window_start": pl.Date(),
        "window_end": pl.Date(),
        "margin_days": pl.Int32(),
        "l": pl.Int32(),
        "k": pl.Int32(),
        "keywords": pl.List(pl.String),
        "articles": pl.Int32(),
        "corpus_content": pl.String(),
        "reference_content": pl.String(),
        **_STAMP,
    }
)
STAGE_ENTRIES = pl.Schema(
    {
        "experiment": pl.String(),
        **_TASK,
        "asset": pl.String(),
        # NULL where the experiment passes through the stage.
        "key": pl.String(),
        "content": pl.String(),
        "inputs": pl.List(pl.String),
        "config": pl.String(),
        "flags": pl.List(pl.String),
        "run_id": pl.String(),
        **_STAMP,
        # This result and each of its own topic's that it came from, down to the corpus and the reference.
        "behind": pl.List(pl.Struct({"asset": pl.String(), "key": pl.String(), "content": pl.String()})),
        # The entry of the ledger of imports that the run read.
        "imported": pl.String(),
    }
)
CHRONOLOGIES = pl.Schema(
    {
        **_TASK,
        # NULL for a person's chronology, which is for every experiment. Otherwise `--steady` holds it for this one.
        "experiment": pl.String(),
        # NULL where `--afresh` has ended that.
        "content": pl.String(),
        # The file that was handed in, the export that it came from, and its entries in short, as JSON.
        **dict.fromkeys(("origin", "export", "stamps"), pl.String()),
        **_STAMP,
    }
)
LABEL_COLUMNS = {"labeller": pl.String(), "pair": pl.String(), "same": pl.Boolean()}
LABELS = pl.Schema(LABEL_COLUMNS | _STAMP)


class Label(NamedTuple):
    """A person's verdict on one of the judge's pairs."""

    labeller: str
    pair: str
    same: bool


def newest_labels(workspace: Workspace) -> list[Label]:
    """Lists each labeller's newest label of each pair, with the oldest first."""
    entries = filter(None, map(read_entry, workspace.root.glob("ledger/labels/*-*.parquet")))
    rows = sorted((row for rows in entries for row in rows), key=lambda row: (row["recorded_at"], row["pair"]))
    newest = {(row["labeller"], row["pair"]): n for n, row in enumerate(rows)}
    return [Label(*(rows[n][column] for column in Label._fields)) for n in sorted(newest.values())]


def read_entry(path: Path) -> list[Row] | None:
    """Reads the rows of a ledger's entry, or None if its file is damaged."""
    try:
        return pl.read_parquet(path, glob=False).to_dicts()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None


class Ledger:
    """The entries about one subject, such as an experiment on a dataset, in one of the workspace's ledgers."""

    def __init__(self, workspace: Workspace, name: str, schema: pl.Schema, *subject: str) -> None:
        self._workspace = workspace
        self._folder = workspace.root / "ledger" / name
        self._prefix = digest(subject)[:16]
        self._schema = schema

    def files(self) -> list[Path]:
        """Lists the entries' files, oldest first."""
        return sorted(self._folder.glob(f"{self._prefix}-*.parquet"))

    def newest_first(self) -> Iterator[list[Row]]:
        """Yields the rows of each entry, and sets aside any that is damaged."""
        for path in reversed(self.files()):
            if rows := read_entry(path) or (self._workspace.spares.restore(path) and read_entry(path)):
                yield rows
            else:
                self._workspace.set_aside(path)
                log.info(f"{path} is damaged. It was set aside, and what is current will be entered again.")

    def entry(self, name: str | None = None) -> list[Row]:
        """Returns the rows of the newest entry, or of the one with this name."""
        return next((rows for rows in self.newest_first() if name in (None, rows[0]["entry"])), [])

    def append(self, rows: list[Row]) -> None:
        """Writes these rows as a new entry."""
        # A counter orders entries, since clocks differ between machines and can be set back.
        earlier = [int(path.name.split("-")[1]) for path in self._folder.glob(f"{self._prefix}-*")]
        entry = f"{max(earlier, default=0) + 1:08d}-{uuid.uuid4().hex[:8]}"
        stamp = {"entry": entry, "recorded_at": datetime.now(UTC).replace(tzinfo=None)}
        frame = pl.DataFrame([row | stamp for row in rows], schema=self._schema)
        self._workspace.spares.keep(self._folder / f"{self._prefix}-{entry}.parquet", parquet_bytes(frame))


class StageLedger(Ledger):
    """The ledger that says which result of one asset is current for each topic of an experiment on a dataset."""

    def __init__(self, workspace: Workspace, asset: str, experiment: str, dataset: str) -> None:
        super().__init__(workspace, asset, STAGE_ENTRIES, experiment, dataset)

    def current(self) -> dict[str, list[Row]]:
        """Returns each topic's current rows, with the topic that was entered most recently last."""
        current: dict[str, list[Row]] = {}
        for entry in reversed([*self.newest_first()]):
            for row in entry:
                current.pop(row["topic"], None)
            for row in entry:
                current.setdefault(row["topic"], []).append(row)
        return current

    def would_change(self, rows: list[Row]) -> bool:
        """Says whether entering these rows would change what is current."""
        current = self.current()
        if not current:
            return any(row["key"] for row in rows)
        topics = dict.fromkeys(row["topic"] for row in rows)
        standing = [row for topic in topics for row in current.get(topic, [])]
        # The leaderboard follows the configuration that was entered last.
        latest = next(reversed(current.values()))[0]["config"]
        return [*map(_essence, standing)] != [*map(_essence, rows)] or any(row["config"] != latest for row in rows)


def _essence(row: Row) -> list[Any]:
    return [row[name] for name in ("topic", "reference", "key", "content", "inputs", "config", "flags", "behind")]
