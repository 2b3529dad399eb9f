"""A workspace's Dagster instance, and how its runs are tied to the definitions that `tls ui` serves."""

import logging
import os
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import dagster as dg

# Dagster has no public way to say where a run's job is defined. pyproject.toml pins its minor version.
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from tls_assets.defs import partitions
from tls_assets.files import digest, shipped, user_cache, write_whole
from tls_assets.pipeline.registry import Registry
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

MODULE = "tls_assets.defs.definitions"
_REPOSITORY = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(MODULE), "__repository__")
_DATABASES = ("history/runs.db", "history/runs/index.db", "schedules/schedules.db")
_LAUNCHER = re.compile(r"^(?:#.*\n)*run_launcher:.*\n(?: .*\n)*", re.M)


def dagster_home(workspace: Workspace) -> Path:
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


def workspace_of(instance: dg.DagsterInstance) -> Workspace:
    """The one that the instance lies in. For an instance of the user's own, the default one."""
    root = Path(instance.root_directory).resolve().parent
    return Workspace(root if (root / "workspace.json").exists() else None)


def open_instance(workspace: Workspace) -> dg.DagsterInstance:
    # Two first runs at once would both create the instance's tables.
    with workspace.lock("dagster"):
        home = dagster_home(workspace)
        _write_settings(home / "dagster.yaml")
        lost = [path.resolve() for name in _DATABASES if (path := home / name).exists() and _is_damaged(path)]
        for path in lost:
            log.info(f"{path} is damaged. It was set aside: the UI loses its history of runs, and no result is lost.")
            for each in path.parent.glob(f"{path.name}-*"):
                each.unlink()
            path.replace(path.with_suffix(".damaged"))
        instance = dg.DagsterInstance.from_config(os.fspath(home))
        if lost:
            instance.add_dynamic_partitions(partitions.NAME, list(Registry(workspace).all()))
        return instance


def _is_damaged(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database)) as connection:
            return connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB")


def _write_settings(path: Path) -> None:
    """A workspace's copy is its owner's to edit, so it only gains our launcher, where it names none."""
    ours = (shipped("dagster_home") / "dagster.yaml").read_text(encoding="utf-8")
    theirs = path.read_text(encoding="utf-8") if path.exists() else None
    if theirs is None:
        write_whole(path, ours.encode())
    elif not _LAUNCHER.search(theirs + "\n"):
        write_whole(path, "\n".join([theirs, *_LAUNCHER.findall(ours)]).encode())


def origin(job: str) -> RemoteJobOrigin:
    return RemoteJobOrigin(_REPOSITORY, job)


def adopt(instance: dg.DagsterInstance, run: dg.DagsterRun) -> None:
    """The UI can re-execute a run, and list it under its job, only if it has an origin. One from `tls run` has none."""
    if not run.remote_job_origin:
        instance.run_storage.replace_job_origin(run, origin(run.job_name))
        instance.add_run_tags(run.run_id, {".dagster/repository": _REPOSITORY.get_label()})
