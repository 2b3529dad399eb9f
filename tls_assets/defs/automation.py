"""Re-evaluation: a sensor that launches what is out of date, and a nightly schedule that also retries what failed.

Their runs have a budget of calls, which `resources.automatic_calls` sets and `llm.budget` enforces.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import dagster as dg

from tls_assets.defs.jobs import TIMELINE_JOB
from tls_assets.defs.partitions import PARTITION_TAG, offer_presets, watched
from tls_assets.defs.resources import HOW_TO_GO_ON, INPUTS_TAG, SHARERS_TAG, WAITING_TAG
from tls_assets.defs.stopping import clear_dead_runs
from tls_assets.defs.timed_identities import TimedIdentities
from tls_assets.errors import InputError, TlsError
from tls_assets.files import digest
from tls_assets.llm.claims import is_held
from tls_assets.pipeline.registry import Partition
from tls_assets.pipeline.resolving import resolve_spec
from tls_assets.pipeline.run import partition_lock
from tls_assets.pipeline.status import Checker, Status, publish
from tls_assets.stages import STAGES
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.ledger import StageLedger
from tls_assets.warehouse.workspace import Workspace

SECONDS_FOR_SERVERS = 15
"""How long a tick waits for servers to say what they serve. Dagster gives a tick 60 seconds in all."""


@dataclass
class Survey:
    """What one tick found: the runs to launch, and why it leaves other experiments as they are."""

    requests: list[dg.RunRequest] = field(default_factory=list)
    observations: list[dg.AssetObservation] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    @property
    def skip_reason(self) -> dg.SkipReason:
        return dg.SkipReason("; ".join(self.skipped) or "Nothing has changed.")


@dg.sensor(
    job=TIMELINE_JOB,
    minimum_interval_seconds=int(os.environ.get("TLS_SENSOR_SECONDS", "30")),
    default_status=dg.DefaultSensorStatus.RUNNING,
)
def on_change(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Launches each experiment whose model revision, prompt, settings or articles have changed, once."""
    workspace = Workspace()
    offer_presets(workspace, context.instance)
    found = survey(workspace, context.instance, retry=False)
    if not found.requests:
        return dg.SensorResult(skip_reason=found.skip_reason)
    for reason in found.skipped:
        context.log.info(f"Skipped {reason}")
    return dg.SensorResult(run_requests=found.requests, asset_events=found.observations)


@dg.schedule(job=TIMELINE_JOB, cron_schedule="0 3 * * *", default_status=dg.DefaultScheduleStatus.RUNNING)
def nightly(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
    """Brings every experiment up to date at 03:00 UTC, also where a run failed or a file is damaged."""
    found = survey(Workspace(), context.instance, retry=True)
    return found.requests or found.skip_reason


def survey(workspace: Workspace, instance: dg.DagsterInstance, *, retry: bool) -> Survey:
    """Looks at each listed experiment that has finished once. With `retry`, it also takes up those that failed."""
    clear_dead_runs(instance)
    found, last_runs, idle = Survey(), {}, []
    for partition in watched(workspace, instance):
        runs = instance.get_runs(dg.RunsFilter(tags={PARTITION_TAG: str(partition.key)}), limit=1)
        last = last_runs[partition.id] = runs[0] if runs else None
        if (last and not last.is_finished) or is_held(Path(partition_lock(workspace, partition).lock_file)):
            found.skipped.append(f"{partition}: a run is under way")
        elif _entries(workspace, partition, ["metrics"]) or (retry and last and last.is_failure):
            idle.append(partition)
    (obstacles, remote), checker = _look_up(workspace, idle), Checker(workspace, thorough=retry)
    # An SQL client that stays open learns of an edited file from this.
    Checker(workspace).check_all()
    for partition in idle:
        status, obstacle = checker.check(partition), obstacles[partition.id]
        # A file that is broken gets its run, whose failure shows the cause on the assets.
        is_broken = isinstance(obstacle, InputError) and "experiment" in status.changed
        reason = str(obstacle) if obstacle and not is_broken else None
        if status.reasons and not reason:
            reason = _held_back(instance, last_runs[partition.id], status, retry=retry)
        if reason:
            state = f" is out of date ({status.why})" if status.reasons else ""
            found.skipped.append(f"{partition}{state}: {reason}")
        elif status.reasons:
            _request(found, partition, status, _entries(workspace, partition, list(STAGES)))
    sharers = {SHARERS_TAG: str(max(1, sum(request.partition_key in remote for request in found.requests)))}
    found.requests = [request.with_replaced_attrs(tags={**request.tags, **sharers}) for request in found.requests]
    return found


def _look_up(workspace: Workspace, partitions: Sequence[Partition]) -> tuple[dict[str, Exception | None], set[str]]:
    """Resolves each experiment again and stores its recipes.

    It returns what keeps each from running, by its id, and the keys of those that ask a remote server.
    """
    identities, remote = TimedIdentities(workspace.models, SECONDS_FOR_SERVERS), set()

    def look_up(partition: Partition) -> Exception | None:
        try:
            topics = Datasets(workspace).topics(partition.dataset)
            experiment = resolve_spec(partition.spec, identities, topics)
            publish(workspace, partition, experiment.recipes(topics))
        except (TlsError, OSError) as error:
            return error
        if any(model.is_remote for model in experiment.model_settings()):
            remote.add(str(partition.key))
        if any(model.batch for model in experiment.model_settings()):
            return TlsError("it asks through batch files, so only `tls run` can take it further")
        return None

    # A thread for each, so that none waits behind another's server.
    with ThreadPoolExecutor(len(partitions) + 1) as threads:
        return dict(zip((each.id for each in partitions), threads.map(look_up, partitions), strict=True)), remote


def _held_back(instance: dg.DagsterInstance, last: dg.DagsterRun | None, status: Status, *, retry: bool) -> str | None:
    """Says why an experiment that is out of date isn't launched, if its last run has already met these inputs."""
    if not last or last.is_success:
        return None
    if INPUTS_TAG not in last.tags:
        # It ended before it could read its inputs, as a run does that is terminated in the queue.
        instance.add_run_tags(last.run_id, {INPUTS_TAG: status.inputs})
    elif last.tags[INPUTS_TAG] != status.inputs:
        return None
    if cost := last.tags.get(WAITING_TAG):
        return f"it waits, since it needs more calls to a remote server than its budget. {cost}. {HOW_TO_GO_ON}"
    if not last.is_failure:
        return f"its run {last.run_id[:8]} was stopped, and nothing has changed since. Materialize it to go on"
    return None if retry else f"its run {last.run_id[:8]} failed. Re-execute it, or it is tried again tonight"


def _request(found: Survey, partition: Partition, status: Status, entries: list[str]) -> None:
    # With the ledger's entries in it, the key is new when a model goes from A to B and back to A.
    run_key, tags = digest([partition.id, status.inputs, entries]), {"why": status.why[:250], INPUTS_TAG: status.inputs}
    found.requests.append(dg.RunRequest(run_key=run_key, partition_key=partition.key, tags=tags))
    # Dagster's own staleness knows nothing of prompts or models, so our reasons are shown on the assets.
    found.observations += [
        dg.AssetObservation(asset, partition=partition.key, metadata={"out_of_date": "; ".join(reasons)})
        for asset, reasons in status.reasons.items()
        if asset in STAGES
    ]


def _entries(workspace: Workspace, partition: Partition, assets: Sequence[str]) -> list[str]:
    ledgers = (StageLedger(workspace, asset, partition.spec.name, partition.dataset) for asset in assets)
    return [path.name for ledger in ledgers for path in ledger.files()]
