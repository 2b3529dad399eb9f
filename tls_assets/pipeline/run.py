"""One run of an experiment on a dataset, taken an asset at a time."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from filelock import FileLock, Timeout

from tls_assets.files import digest
from tls_assets.llm.identity import Identities
from tls_assets.llm.model import Usage
from tls_assets.llm.runtime import Runtime
from tls_assets.metrics.judge import probe
from tls_assets.pipeline.bindings import Binder
from tls_assets.pipeline.computing import Computer
from tls_assets.pipeline.dask_workers import Cluster
from tls_assets.pipeline.freshness import outside_state, publish_experiment
from tls_assets.pipeline.frozen import freeze
from tls_assets.pipeline.graph import Graph, Node
from tls_assets.pipeline.planner import Planner, duration
from tls_assets.pipeline.registry import Partition, check_topics
from tls_assets.pipeline.steady import held_timelines
from tls_assets.progress import bar
from tls_assets.stages import STAGES
from tls_assets.warehouse.catalogue import connect
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.ledger import Bindings
from tls_assets.warehouse.results import Record, Results
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
    records: dict[Node, Record]
    superseded: dict[Node, str]
    """The content that was current before, where this step replaced it."""


def partition_lock(workspace: Workspace, partition: Partition) -> FileLock:
    """Two runs of one experiment on one dataset take turns, so that its assets are of one configuration."""
    return workspace.lock(digest(partition.key))


class Run:
    def __init__(
        self,
        workspace: Workspace,
        partition: Partition,
        topics: Sequence[str],
        run_id: str,
        dask: str | None = None,
        *,
        retry_fallbacks: bool = False,
    ) -> None:
        self.workspace = workspace
        self.partition = partition
        self._run_id = run_id
        self._lock = partition_lock(workspace, partition)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            log.info(f"Another run of {partition.key} is under way. Waiting for it to end.")
            self._lock.acquire()
        try:
            # Waits out a garbage collection that began before we held our lock.
            workspace.lock("gate").acquire().lock.release()
            self._start(topics, retry_fallbacks)
            if dask and self.frozen.experiment.limits_calls:
                log.info("This run stays off Dask, whose workers couldn't keep to one `max_calls`.")
                dask = None
            self._cluster = Cluster(dask) if dask else None
        except BaseException:
            self._lock.release()
            raise

    def _start(self, topics: Sequence[str], retry_fallbacks: bool) -> None:
        workspace, dataset, datasets = self.workspace, self.partition.dataset, Datasets(self.workspace)
        self._runtime = Runtime(workspace.calls)
        outside, experiment = outside_state(self.partition), self.partition.spec.load()
        before = datasets.topics(dataset)
        self.frozen = freeze(experiment, Identities(workspace.models))
        self.results = Results(workspace)
        load = cache(datasets.refresh)
        held = held_timelines(workspace, self.partition, load(dataset), self.results)
        self.graph = Graph(self.frozen, dataset, load, self.results, held)
        self.graph.retrying = self._run_id if retry_fallbacks else None
        self.dataset = self.graph.datasets[dataset]
        self.reimported = [name for name, topic in self.dataset.items() if before.get(name) != topic]
        check_topics(self.graph.topics(None), topics)
        self.topics = self.graph.topics(topics or self.partition.topics)
        self._computer = Computer(self.graph, self._runtime, self._run_id)
        self._steps: dict[str, Step] = {}
        imported = datasets.last_entry(dataset, dict(self.dataset))
        self._binder = Binder(self.graph, self.partition.spec.name, self._run_id, imported)
        config = self.graph.config
        workspace.keep_json(
            workspace.root / "configs" / f"{config}.json", {"config": config} | self.frozen.description()
        )
        publish_experiment(workspace, self.partition, self.graph, outside)
        connect(workspace).close()
        for role, model in self.frozen.models().items():
            log.info(f"{role}: {model}")
        if sources := sorted({each.trained_on for topic in self.topics for each in self.graph.shipped(topic)}):
            log.info(f"rankers: the shipped weights, trained on {'; '.join(sources)}")
        if any(stage.model for stage in self.frozen.stages.values()):
            planned = Planner(workspace, self.graph, self.partition.spec.name).plan(self.topics).values()
            if calls := sum(each.model_calls for each in planned):
                how = "roughly" if all(each.timed for each in planned) else "at a guess"
                log.info(
                    f"Expect up to {calls} model calls, and {how} {duration(sum(each.seconds for each in planned))}."
                )

    def close(self) -> None:
        self._runtime.close()
        if self._cluster:
            self._cluster.close()
        self._lock.release()

    def step(self, asset: str) -> Step:
        """Brings an asset up to date, after those before it, so that any selection of assets can be materialized."""
        for name in list(STAGES)[: list(STAGES).index(asset) + 1]:
            if name not in self._steps:
                self._steps[name] = self._step(name)
        return self._steps[asset]

    def tally(self, asset: str) -> dict[str, int]:
        computed = [record for record in self._computer.computed if record.asset == asset]
        fresh = Counter(record.key for record in computed)
        wanted = Counter(record.key for record in self._steps[asset].records.values())
        calls = sum(record.counts.get("model_calls", 0) for record in computed)
        return {"computed": len(computed), "reused": (wanted - fresh).total(), "model_calls": calls}

    def tallies(self) -> dict[str, dict[str, int]]:
        return {asset: self.tally(asset) for asset in self._steps}

    def probe_judge(self) -> dict[str, int] | None:
        """Its answers are cached like any, so it costs calls once for each judge and prompt."""
        stage, judge = self.frozen.stages.get("alignments"), self.frozen.experiment.judge
        if not (stage and stage.model and stage.prompt and judge.probe):
            return None
        if not any(self.dataset[topic].references for topic in self.topics):
            return None
        return probe(self._runtime.model(judge, stage.model, Usage(), "probing the judge"), stage.prompt, judge.cut)

    def _step(self, asset: str) -> Step:
        if asset == "alignments":
            self.probe_judge()
        name, dataset = self.partition.spec.name, self.partition.dataset
        ledger = Bindings(self.workspace, asset, name, dataset)
        current = ledger.current()
        before = {
            Node(asset, dataset, topic, row["reference"]): row["content"]
            for topic, rows in current.items()
            for row in rows
        }
        records: dict[Node, Record] = {}
        done = []
        try:
            with bar(asset, len(self.topics), "topic", hidden=len(self.topics) == 1) as progress:
                for topic in self._as_ready(asset):
                    records |= {node: self._computer.ensure(node) for node in self.graph.nodes(asset, topic)}
                    done.append(topic)
                    progress.update()
        finally:
            # Topics that ended before a failure keep their results. The one that failed enters nothing.
            # A registered system loses the topics that its new files lack.
            withdrawn = sorted(current.keys() & self.dataset.keys() - set(self.graph.topics(None)))
            entered = [*(topic for topic in self.topics if topic in done), *withdrawn]
            rows = [row for topic in entered for row in self._binder.rows(asset, topic)]
            # An entry under `metrics` is what marks a run as finished, even where there was nothing to score.
            if rows and (ledger.would_change(rows) or (asset == "metrics" and not before)):
                ledger.append(rows)
        replaced = {
            node: before[node] for node, record in records.items() if before.get(node) not in (None, record.content)
        }
        return Step(dict(sorted(records.items())), replaced)

    def _as_ready(self, asset: str) -> Iterator[str]:
        """The topics. On a cluster each comes once a worker has stored its results, which are then found here."""
        remote = [
            topic
            for topic in self.topics
            if self._cluster and not all(map(self.graph.find, self.graph.nodes(asset, topic)))
        ]
        yield from (topic for topic in self.topics if topic not in remote)
        if self._cluster and remote:
            # A worker on this machine would wait for ever for the model that probing the judge has loaded.
            self._runtime.close()
            for topic, computed in self._cluster.compute(self.workspace, self.graph, asset, remote, self._run_id):
                self._computer.computed += computed
                self.graph.forget_missing()
                yield topic
