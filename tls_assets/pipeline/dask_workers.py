"""Computes topics on a Dask cluster. Workers write their results into the shared workspace, as a local run would."""

import pickle
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tls_assets.errors import InputError, TlsError
from tls_assets.experiment.plugins import Plugin, load, plugin_of
from tls_assets.llm.runtime import EMBEDDED_ENGINES, Runtime, turn_lock
from tls_assets.pipeline.computing import Computer
from tls_assets.pipeline.graph import Graph
from tls_assets.pipeline.resolving import ResolvedExperiment
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.results import Record, Results
from tls_assets.warehouse.workspace import Workspace

_KEPT: dict[Path, tuple[Runtime, threading.Lock]] = {}
"""A worker's runtime with an embedded model, by call cache. It outlives a topic, so that the model is loaded once."""


@contextmanager
def _runtime(calls: Path, embedded: bool) -> Iterator[Runtime]:
    """Gives a worker's task its runtime: a new one, or for an embedded model the one that the worker keeps."""
    if not embedded:
        with closing(Runtime(calls)) as runtime:
            yield runtime
        return
    new = Runtime(calls), threading.Lock()
    if (kept := _KEPT.setdefault(calls, new)) is new:
        threading.Thread(target=_give_way, args=kept, daemon=True).start()
    with kept[1]:
        yield kept[0]


def _give_way(runtime: Runtime, busy: threading.Lock) -> None:
    """Unloads a worker's idle model whenever another run on its machine waits for a turn."""
    while True:
        time.sleep(1)
        with busy:
            if runtime.keeps_others_waiting():
                runtime.close()


def _unload(calls: Path) -> None:
    """Unloads the model that a worker keeps for a workspace, unless it is in use."""
    if (kept := _KEPT.get(calls)) and kept[1].acquire(blocking=False):
        kept[0].close()
        kept[1].release()


def _is_embedded(experiment: ResolvedExperiment, asset: str) -> bool:
    model = experiment.stages[asset].model
    return bool(model and model.engine in EMBEDDED_ENGINES)


def _compute(
    root: Path,
    plugins: list[Plugin],
    packed: bytes,
    dataset: str,
    asset: str,
    topic: str,
    run_id: str,
    retrying: str | None,
) -> list[Record]:
    """Computes one asset of one topic on a worker, and returns the records that it made."""
    # The experiment comes pickled, since a user's strategies must be imported before it can be read.
    for plugin in plugins:
        found = plugin_of(load(plugin.target).model_construct())
        if not found or found.source != plugin.source:
            raise TlsError(f"a worker has another version of {plugin.target}, or it was edited during the run")
    workspace, (experiment, recipes, decided, labels) = Workspace(root), pickle.loads(packed)
    graph = Graph(recipes, dataset, Datasets(workspace).topics, Results(workspace), decided, labels)
    graph.retrying = retrying
    with _runtime(workspace.calls, _is_embedded(experiment, asset)) as runtime:
        computer = Computer(experiment, graph, runtime, run_id)
        for node in graph.nodes(asset, topic):
            computer.ensure(node)
    return computer.computed


class Cluster:
    """One run's connection to a Dask scheduler."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("running on Dask needs this package's extra [dask]") from None
        try:
            self._client = Client(address, timeout=15, set_as_default=False)
        except (OSError, ValueError) as error:
            raise TlsError(f"the Dask scheduler at {address} can't be reached ({error})") from None
        self._loaded: set[Path] = set()

    def compute(
        self,
        workspace: Workspace,
        experiment: ResolvedExperiment,
        graph: Graph,
        asset: str,
        topics: Sequence[str],
        run_id: str,
    ) -> Iterator[tuple[str, list[Record]]]:
        """Yields each topic as it ends, with what was computed for it. Dask gives a lost worker's topic to another."""
        from distributed import KilledWorker, as_completed

        plugins = [plugin for stage in experiment.stages.values() for plugin in stage.plugins]
        packed = pickle.dumps((experiment, graph.recipes, graph.decided, graph.labels))
        shared = (workspace.root, plugins, packed, graph.dataset, asset)
        waiting, running, ended = deque(topics), {}, as_completed(loop=self._client.loop)

        def submit(worker: str | None) -> None:
            topic, where = waiting.popleft(), {"workers": [worker], "allow_other_workers": True} if worker else {}
            future = self._client.submit(_compute, *shared, topic, run_id, graph.retrying, pure=False, **where)
            running[future] = topic, worker
            ended.add(future)

        for worker in (self._hosts(workspace) if _is_embedded(experiment, asset) else [None] * len(topics))[
            : len(topics)
        ]:
            submit(worker)
        for future in ended:
            topic, worker = running.pop(future)
            try:
                computed = future.result()
            except KilledWorker:
                cause = "every worker that took it died, perhaps for lack of memory"
                raise TlsError(f"{asset} of {topic}: {cause}") from None
            if waiting:
                submit(worker)
            yield topic, computed

    def close(self) -> None:
        """Unloads the models that this run had its workers load, and disconnects."""
        with closing(self._client), suppress(OSError):
            for calls in self._loaded:
                self._client.run(_unload, calls, on_error="ignore")

    def _hosts(self, workspace: Workspace) -> Sequence[str | None]:
        """Chooses the workers that load an embedded model: one of each group that would have to take turns."""
        self._loaded.add(workspace.calls)
        self._client.wait_for_workers(1)
        return list({lock: worker for worker, lock in sorted(self._client.run(turn_lock).items())}.values())
