"""A workspace's Dagster instance, and how its runs are tied to the definitions that `tls ui` serves."""

import logging
import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import dagster as dg

# Dagster has no public way to say where a run's job is defined. pyproject.toml pins its minor version.
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from tls_assets.defs import migration, partitions
from tls_assets.errors import TlsError
from tls_assets.files import digest, shipped, user_cache, write_whole
from tls_assets.pipeline.registry import Registry
from tls_assets.warehouse.workspace import FORMAT, Workspace

log = logging.getLogger(__name__)

MODULE = "tls_assets.defs.definitions"
_REPOSITORY = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(MODULE), "__repository__")
_DATABASES = ("history/runs.db", "history/runs/index.db", "schedules/schedules.db")


def dagster_home(workspace: Workspace) -> Path:
    """Returns the folder of a workspace's Dagster instance."""
    home = workspace.root / "dagster"
    if "[" not in str(home):
        return home
    # Dagster takes the path of its settings for a glob, would find none, and would send its usage reports.
    link = user_cache() / "dagster-homes" / digest(str(home))
    for folder in (home, link.parent):
        folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(home, target_is_directory=True)
    return link


def open_instance(workspace: Workspace) -> dg.DagsterInstance:
    """Opens a workspace's Dagster instance, after making it, or setting aside any of its databases that is damaged."""
    # Two first runs at once would both create the instance's tables.
    with workspace.lock("dagster"):
        home = dagster_home(workspace)
        if not (home / "dagster.yaml").exists():
            write_whole(home / "dagster.yaml", (shipped("dagster_home") / "dagster.yaml").read_bytes())
        lost = [path.resolve() for name in _DATABASES if (path := home / name).exists() and _is_damaged(path)]
        for path in lost:
            log.info(f"{path} is damaged. It was set aside: the UI loses its history of runs, and no result is lost.")
            for each in path.parent.glob(f"{path.name}-*"):
                each.unlink()
            path.replace(path.with_suffix(".damaged"))
        if unmigrated := not (home / "format").exists():
            migration.add_launcher(home / "dagster.yaml")
        try:
            instance = dg.DagsterInstance.from_config(os.fspath(home))
        except Exception as error:
            # The file may name any storage, and each raises errors of its own.
            raise TlsError(f"{home / 'dagster.yaml'}: {error.__cause__ or error}") from None
        if unmigrated:
            for run in instance.get_runs():
                adopt(instance, run)
            migration.list_each_partition_once(workspace, instance)
        # In a storage that is new, such as PostgreSQL, every experiment would otherwise count as retired.
        is_new = not (instance.get_dynamic_partitions(partitions.NAME) or instance.get_runs(limit=1))
        if lost or unmigrated or is_new:
            (workspace.root / partitions.OFFERED).unlink(missing_ok=True)
            instance.add_dynamic_partitions(
                partitions.NAME, [each.key for each in Registry(workspace).all() if each.key]
            )
            write_whole(home / "format", str(FORMAT).encode())
        return instance


def _is_damaged(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database)) as connection:
            return connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB")


def origin(job: str) -> RemoteJobOrigin:
    """Says where the UI finds a job's definition."""
    return RemoteJobOrigin(_REPOSITORY, job)


def adopt(instance: dg.DagsterInstance, run: dg.DagsterRun) -> None:
    """Gives a run from `tls run` an origin, without which the UI can't re-execute it or list it under its job."""
    if not run.remote_job_origin:
        instance.run_storage.replace_job_origin(run, origin(run.job_name))
        instance.add_run_tags(run.run_id, {".dagster/repository": _REPOSITORY.get_label()})
