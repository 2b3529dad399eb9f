"""`tls.duckdb`: views over the workspace's files, and no data of its own.

Any open DuckDB connection locks out other processes' writes. So runs only add files, which open connections see
through the views' globs, and the database itself is replaced by rename when its views or its place change.
"""

import glob
import logging
import re
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from tls_assets.chronology.document import DOCUMENT
from tls_assets.corpus.dataset import CORPUS, TIMELINE
from tls_assets.errors import InputError, TlsError
from tls_assets.files import digest, shipped, write_whole
from tls_assets.stages import STAGES
from tls_assets.warehouse import statistics
from tls_assets.warehouse.damage import damaged_files, remind_of_damage
from tls_assets.warehouse.ledger import CHRONOLOGIES, IMPORTS, LABELS, STAGE_ENTRIES
from tls_assets.warehouse.results import parquet_bytes
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

T = TypeVar("T")

_PARQUET = {
    "ledger/imports": IMPORTS,
    "ledger/labels": LABELS,
    "results/corpus": CORPUS,
    "results/references": TIMELINE,
    "ledger/chronologies": CHRONOLOGIES,
    "results/chronology": DOCUMENT,
    **{f"ledger/{asset}": STAGE_ENTRIES for asset in STAGES},
    **{f"results/{asset}": stage.schema for asset, stage in STAGES.items()},
}
_JSON = ("records", "configs", "status", "calls/00")
_HELD = re.compile(r"\block\b|another process|already open", re.I)
# The oldest storage version that holds these views. DuckDB's own default doesn't open in its releases 1.4 and 1.5.
_STORAGE_VERSION = "v1.2.0"
# Extensions would be downloaded, and nothing is to leave the machine.
_CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False, "storage_compatibility_version": _STORAGE_VERSION}


def literal(text: str) -> str:
    """Quotes a text for SQL."""
    return "'" + text.replace("'", "''") + "'"


@cache
def _statements() -> str:
    """Joins the files of `sql/` in the order of their numbers. `each_asset` is a template, run once for every asset."""
    parts = [f"CREATE MACRO _stage_order(asset) AS list_position({list(STAGES)}, asset);"]
    for path in sorted(shipped("sql").glob("*.sql")):
        text = path.read_text(encoding="utf-8")
        if "each_asset" not in path.name:
            parts.append(text)
            continue
        for asset, stage in STAGES.items():
            unit = "experiment, dataset, topic" + (", reference" if stage.per_task else "")
            parts.append(text.format(asset=asset, unit=unit, columns=", ".join(f'"{name}"' for name in stage.schema)))
    every = "[" + ", ".join(f"in_workspace('ledger/{asset}/*.parquet')" for asset in STAGES) + "]"
    return "\n".join(parts).replace("{every ledger}", every)


def _script(workspace: Workspace) -> str:
    root = literal(glob.escape(workspace.root.as_posix()) + "/")
    return f"CREATE MACRO in_workspace(pattern) AS {root} || pattern;\n{_statements()}"


def _open(path: Path | str) -> Any:
    import duckdb

    return duckdb.connect(path, config=_CONFIG)


def ensure_catalogue(workspace: Workspace, *, damaged: bool = False) -> None:
    """Makes `tls.duckdb`, or replaces one that is damaged, has other views or was made elsewhere."""
    script = _script(workspace)
    stamp = workspace.root / "catalogue.stamp"
    if not damaged and workspace.database.exists() and stamp.exists() and stamp.read_bytes() == digest(script).encode():
        return
    with workspace.lock("catalogue"):
        # A view over a glob that matches nothing fails, so every folder starts with an empty file.
        for folder, schema in _PARQUET.items():
            workspace.spares.keep(workspace.root / folder / "0.parquet", parquet_bytes(pl.DataFrame(schema=schema)))
        for folder in _JSON:
            workspace.spares.keep(workspace.root / folder / "0.json", b"")
        statistics.seed(workspace)
        temporary = workspace.root / f".{uuid.uuid4().hex}.tmp"
        try:
            with _open(temporary) as connection:
                connection.execute(script)
                if workspace.database.exists() and _may_hold_more(connection, workspace.database):
                    _set_aside(workspace.database)
            temporary.replace(workspace.database)
        finally:
            temporary.unlink(missing_ok=True)
        # A log left by a client that wrote to the old file would be replayed onto the new one.
        workspace.database.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        write_whole(stamp, digest(script).encode())


def _may_hold_more(new: Any, old: Path) -> bool:
    """Says whether the old database has a table, view or macro that the new one lacks, or can't be read to tell."""
    import duckdb

    theirs = """
        WITH named AS (
            SELECT database_name, schema_name, view_name AS name FROM duckdb_views() WHERE NOT internal
            UNION SELECT database_name, schema_name, function_name FROM duckdb_functions() WHERE NOT internal
        )
        SELECT schema_name, name FROM named WHERE database_name = 'old' AND name[1] <> '_' AND name <> 'f_score'
        EXCEPT SELECT schema_name, name FROM named WHERE database_name <> 'old'
        UNION SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = 'old'"""
    try:
        return bool(new.execute(f"ATTACH {literal(str(old))} AS old (READ_ONLY); {theirs}").fetchall())
    except duckdb.Error:
        return True


def _set_aside(database: Path) -> None:
    """Renames `tls.duckdb` with its log, so that what a user has put into it is not lost."""
    aside = next(path for n in count(1) if not (path := database.with_name(f"tls-kept-{n}.duckdb")).exists())
    with suppress(FileNotFoundError):
        database.with_suffix(".duckdb.wal").rename(aside.with_suffix(".duckdb.wal"))
    database.rename(aside)
    log.warning(f"{database} had to be made again. The old one may hold tables of yours, so it is kept as {aside}")


def connect(workspace: Workspace) -> Any:
    """Opens the views for reading, with the statistics behind them up to date."""
    connection = _read_only(workspace)
    statistics.refresh(workspace, connection)
    return connection


def refresh(workspace: Workspace) -> None:
    """Brings the views and their statistics up to date after a change, for the clients that stay open."""
    _around_damage(workspace, lambda: connect(workspace).close())


def _read_only(workspace: Workspace) -> Any:
    """Opens `tls.duckdb`. While another client holds the file, the same views are built in memory."""
    import duckdb

    ensure_catalogue(workspace)
    try:
        return duckdb.connect(workspace.database, read_only=True, config=_CONFIG)
    except duckdb.Error as error:
        if not isinstance(error, duckdb.ConnectionException) and not _HELD.search(str(error)):
            _rebuild(workspace)
    connection = _open(":memory:")
    connection.execute(_script(workspace))
    return connection


def _rebuild(workspace: Workspace) -> None:
    log.info(f"{workspace.database} is damaged.")
    ensure_catalogue(workspace, damaged=True)


def _around_damage(workspace: Workspace, work: Callable[[], T]) -> T:
    """Runs a query. If it fails through no fault of its own, it is run again with any damaged files set aside."""
    import duckdb

    try:
        try:
            return work()
        except (duckdb.ParserException, duckdb.BinderException, duckdb.InterruptException):
            raise
        except duckdb.Error as error:
            if isinstance(error, duckdb.CatalogException) and not _has_views(workspace):
                _rebuild(workspace)
            elif isinstance(error, duckdb.CatalogException):
                raise
            else:
                for path in list(damaged_files(workspace)):
                    workspace.set_aside(path)
                remind_of_damage(workspace)
            return work()
    except duckdb.Error as error:
        raise (TlsError if str(workspace.root) in str(error) else InputError)(str(error)) from None


def _has_views(workspace: Workspace) -> bool:
    with _read_only(workspace) as connection:
        return bool(connection.execute("FROM duckdb_views() WHERE view_name = 'leaderboard'").fetchall())


def query(workspace: Workspace, sql: str, parameters: Sequence[Any] = ()) -> tuple[list[str], list[tuple[Any, ...]]]:
    """Answers a query with its column names and its rows."""

    def work() -> tuple[list[str], list[tuple[Any, ...]]]:
        with connect(workspace) as connection:
            cursor = connection.execute(sql, parameters)
            return ([column[0] for column in cursor.description or ()], cursor.fetchall()) if cursor else ([], [])

    return _around_damage(workspace, work)


def frame(workspace: Workspace, sql: str, parameters: Sequence[Any] = ()) -> pl.DataFrame:
    """Answers a query with a Polars frame."""

    def work() -> pl.DataFrame:
        with connect(workspace) as connection:
            relation = connection.sql(sql, params=parameters)
            return pl.DataFrame(None if relation is None else relation.to_arrow_table())

    return _around_damage(workspace, work)


def records(workspace: Workspace, sql: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
    """Answers a query with a dict for each row."""
    header, rows = query(workspace, sql, parameters)
    return [dict(zip(header, row, strict=True)) for row in rows]


def snapshot(workspace: Workspace, path: Path) -> int:
    """Writes every public relation as a native table of a new database. Returns how many."""
    if path.exists():
        raise InputError(f"{path}: exists. Remove it, or choose another name")
    return _around_damage(workspace, lambda: _snapshot(workspace, path))


def _snapshot(workspace: Workspace, path: Path) -> int:
    refresh(workspace)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with _open(":memory:") as connection:
            attach = f"ATTACH {literal(str(temporary))} AS snapshot (STORAGE_VERSION '{_STORAGE_VERSION}')"
            connection.execute(f"{_script(workspace)}; {attach}")
            views = "SELECT view_name FROM duckdb_views() WHERE NOT internal AND NOT starts_with(view_name, '_')"
            names = [name for (name,) in connection.execute(views).fetchall()]
            for name in names:
                connection.execute(f"CREATE TABLE snapshot.main.{name} AS FROM memory.main.{name}")
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    return len(names)
