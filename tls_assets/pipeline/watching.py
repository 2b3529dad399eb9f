"""Which experiments to re-evaluate, for the sensor and the schedule."""

import time
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

from filelock import Timeout

from tls_assets.errors import TlsError
from tls_assets.files import digest
from tls_assets.pipeline.freshness import up_to_date_flags
from tls_assets.pipeline.frozen import Frozen, freeze
from tls_assets.pipeline.graph import Graph
from tls_assets.pipeline.planner import Planned, plan
from tls_assets.pipeline.registry import Partition, Registry
from tls_assets.pipeline.run import partition_lock
from tls_assets.pipeline.timed_identities import TimedIdentities
from tls_assets.stages import STAGES
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.ledger import Bindings
from tls_assets.warehouse.workspace import Workspace

# Dagster gives a tick 60 seconds.
SECONDS_FOR_SERVERS, _SECONDS_FOR_ALL = 15, 40


def inputs(graph: Graph) -> str:
    """Stands for the settings, prompts, models, articles and references that a run works from."""
    return digest([graph.config, graph.datasets])


@dataclass(frozen=True)
class Due:
    partition: Partition
    assets: dict[str, Planned]
    inputs: str
    run_key: str
    """New for each change. It covers what is current too, or a model going from A to B to A would be missed."""
    limits_calls: bool

    @property
    def why(self) -> str:
        asset, planned = next((asset, planned) for asset, planned in self.assets.items() if planned.stale)
        return f"{asset}: {'; '.join(planned.reasons)}"


@dataclass
class Survey:
    due: list[Due] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    seen: dict[str, str] = field(default_factory=dict)
    """Pass it to the next survey, which then plans only where something has changed."""

    @contextmanager
    def skipping(self, key: str) -> Iterator[None]:
        try:
            yield
        except Timeout:
            self.skipped.append(f"{key}: a run is under way")
        except (TlsError, OSError) as error:
            self.skipped.append(f"{key}: {error}")


def survey(workspace: Workspace, seen: dict[str, str], queued: Collection[str], failed: Collection[str] = ()) -> Survey:
    """Looks at the partitions that have finished once, and at those in `failed`.

    `queued` are those with a run about to start, which will see any change for itself.
    """
    found, deadline = Survey(), time.monotonic() + _SECONDS_FOR_ALL
    # An open SQL client learns of an edited file from this.
    up_to_date_flags(workspace.root)
    identities = TimedIdentities(workspace.models, SECONDS_FOR_SERVERS)
    sources = {name: source.state() for name, source in Datasets(workspace).sources().items()}
    partitions = Registry(workspace).all()
    freezing: dict[str, Future[Frozen]] = {}
    # A thread for each, so that none waits behind another's server.
    with ThreadPoolExecutor(len(partitions) + 1) as threads:
        for key, partition in partitions.items():
            if key in queued:
                found.skipped.append(f"{key}: a run is about to start")
            elif key in failed or _entries(workspace, partition, "metrics"):
                with found.skipping(key):
                    freezing[key] = threads.submit(freeze, partition.spec.load(), identities)
    for key, future in freezing.items():
        with found.skipping(key):
            partition, frozen = partitions[key], future.result()
            partition_lock(workspace, partition).acquire(timeout=0).lock.release()
            current = [name for asset in STAGES for name in _entries(workspace, partition, asset)]
            datasets = [sources.get(partition.dataset), sources.get(str(frozen.experiment.rankers.dataset))]
            outside = [frozen.files, partition.spec.settings()]
            state = digest([frozen.config, outside, partition.topics, current, datasets])
            if state != seen.get(key):
                if time.monotonic() > deadline:
                    raise TlsError("there was no time left in this tick")
                graph, assets = plan(workspace, partition, identities, costs=False)
                if any(planned.stale for planned in assets.values()):
                    # The plan's own inputs, in case a file was saved between the two readings.
                    change = digest([key, inputs(graph), outside, partition.topics, current])
                    found.due.append(Due(partition, assets, inputs(graph), change, frozen.experiment.limits_calls))
            found.seen[key] = state
    return found


def _entries(workspace: Workspace, partition: Partition, asset: str) -> list[str]:
    return [path.name for path in Bindings(workspace, asset, partition.spec.name, partition.dataset).files()]
