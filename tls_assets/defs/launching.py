"""Starts runs of `timeline`: in this process, or through the daemon's queue. The UI shows both alike."""

import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from threading import RLock
from typing import Any

import dagster as dg
import polars as pl

from tls_assets.defs.instance import dagster_home, open_instance, origin
from tls_assets.defs.jobs import TIMELINE_JOB, graph
from tls_assets.defs.partitions import PARTITION_TAG, register
from tls_assets.defs.resources import OPEN_BATCHES
from tls_assets.errors import AwaitingAnswers, TlsError
from tls_assets.output import printable
from tls_assets.pipeline.registry import Partition
from tls_assets.report.stored import stored_timelines
from tls_assets.stages import STAGES
from tls_assets.timeline import Entry
from tls_assets.warehouse.catalogue import frame
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

_ONE_AT_A_TIME = RLock()
"""Makes the threads of one process take turns, since Dagster sets up `logging` for each run, and two at once hang."""


@dataclass(frozen=True)
class Finished:
    """The runs of an experiment, or of a sweep, that have ended."""

    workspace: Workspace
    partitions: Sequence[Partition]
    runs: list[dict[str, Any]]
    """For each run its experiment, its id, and how many results of each asset were computed and reused."""

    @property
    def scores(self) -> pl.DataFrame:
        """The experiments' rows of `leaderboard`."""
        where = [self.partitions[0].dataset, [partition.spec.name for partition in self.partitions]]
        return frame(self.workspace, "FROM leaderboard WHERE dataset = ? AND list_contains(?, experiment)", where)

    def only_timeline(self) -> list[Entry]:
        """Returns the entries of the timeline that was made, or none if several were."""
        partition, *others = self.partitions
        stored = Datasets(self.workspace).topics(partition.dataset)
        topics = [topic for topic in partition.topics or stored for _ in stored[topic].tasks]
        if others or len(topics) != 1:
            return []
        found = stored_timelines(self.workspace, partition.dataset, [partition.spec.name], topics, as_scored=False)
        return [entry for each in found for entry in each.timeline.entries]


@cache
def _job() -> dg.JobDefinition:
    return graph().resolve_job_def(TIMELINE_JOB.name)


def _run_config(topics: Sequence[str], **config: Any) -> dict[str, Any]:
    """Writes a run's config, which is recorded with it, so that Re-execute does the same."""
    return {"resources": {"pipeline": {"config": {"topics": list(topics), **config}}}}


def enqueue(workspace: Workspace, instance: dg.DagsterInstance, partition: Partition, by: dg.DagsterRun) -> str:
    """Puts a run into the daemon's queue, and returns its id. `by` is the run that asks, which the daemon launched."""
    assert by.job_code_origin
    run = instance.create_run_for_job(
        _job(),
        run_config=_run_config(partition.topics or ()),
        tags={
            PARTITION_TAG: str(register(workspace, instance, partition).key),
            "why": f"new_experiment {by.run_id[:8]}",
        },
        remote_job_origin=origin(TIMELINE_JOB.name),
        job_code_origin=by.job_code_origin.repository_origin.get_job_origin(TIMELINE_JOB.name),
    )
    instance.report_dagster_event(dg.DagsterEvent.job_enqueue(run), run.run_id)
    return run.run_id


@contextmanager
def _event_index_open(workspace: Workspace) -> Iterator[None]:
    """Holds Dagster's index of events open. Otherwise SQLite writes its log back after each event, which is slow."""
    index = dagster_home(workspace) / "history" / "runs" / "index.db"
    with ExitStack() as stack:
        # There is no such file where the instance is on PostgreSQL.
        with suppress(sqlite3.Error):
            connection = stack.enter_context(closing(sqlite3.connect(f"{index.as_uri()}?mode=rw", uri=True)))
            connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
        yield


def launch_all(
    workspace: Workspace, partitions: Sequence[Partition], dask: str | None, retry_fallbacks: bool
) -> Finished:
    """Runs each partition in this process. One that waits for a batch's answers doesn't hold up the others."""
    reports, waiting = [], None
    with _ONE_AT_A_TIME, open_instance(workspace) as instance:
        OPEN_BATCHES.clear()
        for partition in partitions:
            log.info(printable(str(partition)))
            try:
                reports.append(launch(workspace, instance, partition, dask=dask or "", retry_fallbacks=retry_fallbacks))
            except AwaitingAnswers as error:
                waiting = error
    if waiting:
        raise waiting
    return Finished(workspace, partitions, reports)


def launch(workspace: Workspace, instance: dg.DagsterInstance, partition: Partition, **config: Any) -> dict[str, Any]:
    """Runs one partition in this process, and returns the run's id and each asset's tally. `config` is `Pipeline`'s."""
    # Steps say on stderr what a person needs. Dagster's own log stays in the instance, for the UI.
    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    key, run_config = (
        register(workspace, instance, partition).key,
        _run_config(partition.topics or (), **config) | quiet,
    )
    try:
        with _event_index_open(workspace):
            result = _job().execute_in_process(instance=instance, partition_key=key, run_config=run_config)
    except dg.Failure as failure:
        raise (failure.__context__ if isinstance(failure.__context__, TlsError) else failure) from None
    made = (event.step_materialization_data.materialization for event in result.get_asset_materialization_events())
    metadata = {each.asset_key.path[0]: each.metadata for each in made}
    counts = ("computed", "reused", "model_calls")
    tallies = {asset: {count: metadata[asset][count].value for count in counts} for asset in ("corpus", *STAGES)}
    return {"experiment": partition.spec.name, "run_id": result.run_id, "assets": tallies}
