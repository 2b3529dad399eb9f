"""One run of an experiment on a dataset. `Run.step` is the loop over the stages."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache

from filelock import FileLock, Timeout

from tls_assets.errors import AwaitingAnswers, InputError
from tls_assets.llm.identity import Identities
from tls_assets.llm.model import Usage
from tls_assets.llm.runtime import Runtime
from tls_assets.metrics.judge import probe
from tls_assets.pipeline.chronologies import Chronologies
from tls_assets.pipeline.computing import Computer
from tls_assets.pipeline.dask_workers import Cluster
from tls_assets.pipeline.entries import EntryWriter
from tls_assets.pipeline.graph import Node
from tls_assets.pipeline.planner import Planner, duration
from tls_assets.pipeline.registry import Partition, Registry, check_topics
from tls_assets.pipeline.resolving import resolve_spec
from tls_assets.pipeline.status import Checker, graph_of, publish
from tls_assets.progress import bar
from tls_assets.stages import STAGES
from tls_assets.warehouse import catalogue
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.ledger import StageLedger
from tls_assets.warehouse.results import Record, Results
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
    """The outcome of one asset in a run: its results' records, and counts of what was computed and reused."""

    records: dict[Node, Record]
    tally: dict[str, int]
    """How many results were `computed` and `reused`, and the `model_calls` that it took."""


def partition_lock(workspace: Workspace, partition: Partition) -> FileLock:
    """Returns the lock by which runs of one partition take turns, so that its assets are of one configuration."""
    return workspace.lock(partition.id)


class Run:
    """Brings the assets of one partition up to date. It holds the partition's lock until it is closed."""

    def __init__(
        self,
        workspace: Workspace,
        partition: Partition,
        topics: Sequence[str],
        run_id: str,
        dask: str | None = None,
        *,
        retry_fallbacks: bool = False,
        remote_budget: int | None = None,
    ) -> None:
        self.workspace, self.partition, self._run_id = workspace, partition, run_id
        self.runtime = Runtime(workspace.calls, remote_budget=remote_budget)
        self.steps: dict[str, Step] = {}
        self.expected = "no model calls"
        with ExitStack() as stack:
            stack.callback(self._take_turn().release)
            stack.callback(self.runtime.close)
            self._load(topics, retry_fallbacks)
            stack.callback(catalogue.refresh, workspace)
            stack.callback(self._publish_status)
            self._announce()
            limited = remote_budget is not None and any(each.is_remote for each in self.experiment.model_settings())
            if dask and (limited or self.experiment.settings.needs_one_process):
                log.info("This run stays off Dask, whose workers couldn't share one limit on calls or one batch file.")
                dask = None
            self._cluster = Cluster(dask) if dask else None
            if self._cluster:
                stack.callback(self._cluster.close)
            self._open = stack.pop_all()

    def close(self) -> None:
        """Frees the models and the lock, and brings the flags up to date."""
        self._open.close()

    def step(self, asset: str) -> Step:
        """Brings an asset up to date, after all that come before it."""
        for name in STAGES:
            if asset not in self.steps and name not in self.steps:
                self.steps[name] = self._step(name)
        return self.steps[asset]

    def tallies(self) -> dict[str, dict[str, int]]:
        """Returns the tally of each asset so far."""
        return {asset: step.tally for asset, step in self.steps.items()}

    def probe_judge(self) -> dict[str, int] | None:
        """Tries the judge on easy pairs, if it will be used. Its answers are cached, so that costs calls only once."""
        stage, judge = self.experiment.stages.get("alignments"), self.experiment.settings.judge
        has_references = any(self.dataset[topic].references for topic in self.topics)
        if not (stage and stage.model and stage.prompt and judge.probe and has_references):
            return None
        return probe(self.runtime.model(judge, stage.model, Usage(), "probing the judge"), stage.prompt, judge.cut)

    def _take_turn(self) -> FileLock:
        lock = partition_lock(self.workspace, self.partition)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info(f"Another run of {self.partition} is under way. Waiting for it to end.")
            lock.acquire()
        return lock

    def _load(self, topics: Sequence[str], retry_fallbacks: bool) -> None:
        """Imports any source that has changed, resolves the experiment, and flags what is now out of date."""
        workspace, dataset, datasets = self.workspace, self.partition.dataset, Datasets(self.workspace)
        # Waits out a garbage collection that began before we held our lock.
        workspace.lock("gate").acquire().lock.release()
        self.results, before, load = Results(workspace), datasets.topics(dataset), cache(datasets.refresh)
        self.dataset = load(dataset)
        self.reimported = [name for name, topic in self.dataset.items() if before.get(name) != topic]
        self.experiment = resolve_spec(self.partition.spec, Identities(workspace.models), self.dataset)
        recipes = self.experiment.recipes(self.dataset)
        Chronologies(workspace, dataset).hold_steady(self.partition, self.dataset)
        self.graph = graph_of(workspace, self.partition, recipes, load, self.results)
        self.graph.retrying = self._run_id if retry_fallbacks else None
        check_topics(self.graph.topics(), topics)
        self.topics = self.graph.topics(topics or self.partition.topics)
        if not self.topics:
            raise InputError(f"{dataset} no longer has any of the topics of {self.partition.spec.name}. Name some")
        self._computer = Computer(self.experiment, self.graph, self.runtime, self._run_id)
        shared = {"experiment": self.partition.spec.name, "dataset": dataset, "config": recipes.config}
        shared |= {"run_id": self._run_id, "imported": datasets.last_entry(dataset, self.dataset)}
        self._entries = EntryWriter(self.experiment, self.graph, shared)
        description = {"config": recipes.config} | self.experiment.description()
        workspace.keep_json(workspace.root / "configs" / f"{recipes.config}.json", description)
        self._registered = Registry(workspace).add(self.partition)
        publish(workspace, self.partition, recipes)
        catalogue.ensure_catalogue(workspace)
        checker = Checker(workspace)
        checker.check_all()
        self.status = checker.check(self._registered)

    def _announce(self) -> None:
        """Logs the models and weights that the run uses, and the calls to expect."""
        for role, model in self.experiment.models().items():
            log.info(f"{role}: {model}")
        if sources := sorted({each.trained_on for topic in self.topics for each in self._entries.shipped(topic)}):
            log.info(f"rankers: the shipped weights, trained on {'; '.join(sources)}")
        if self.experiment.model_settings():
            planned = Planner(self.workspace, self.experiment, self.graph, self.partition.spec.name).plan(self.topics)
            if calls := sum(each.model_calls for each in planned.values()):
                how = "roughly" if all(each.timed for each in planned.values()) else "at a guess"
                seconds = sum(each.seconds for each in planned.values())
                self.expected = f"up to {calls} model calls, and {how} {duration(seconds)}"
                log.info(f"Expect {self.expected}.")

    def _publish_status(self) -> None:
        self.status = Checker(self.workspace).check(self._registered, again=True)

    def _step(self, asset: str) -> Step:
        ledger = StageLedger(self.workspace, asset, self.partition.spec.name, self.partition.dataset)
        current, done = ledger.current(), list[str]()
        try:
            self._compute(asset, done)
        finally:
            # Topics that ended before a failure keep their results. A registered system loses those that it now lacks.
            withdrawn = sorted(current.keys() & self.dataset.keys() - set(self.graph.topics()))
            entered = [*(topic for topic in self.topics if topic in done), *withdrawn]
            rows = [row for topic in entered for row in self._entries.rows(asset, topic)]
            # An entry under `metrics` is what marks a run as finished, even where there was nothing to score.
            if rows and (ledger.would_change(rows) or (asset == "metrics" and not current)):
                ledger.append(rows)
                self._publish_status()
        nodes = sorted(node for topic in self.topics for node in self.graph.nodes(asset, topic))
        records = {node: self._computer.ensure(node) for node in nodes}
        step = Step(records, self._tally(asset, records))
        if records:
            tally = "{computed} computed, {reused} reused, {model_calls} model calls".format(**step.tally)
            notes = Usage(sum((Counter(record.counts) for record in records.values()), Counter())).notes()
            log.info(f"{asset}: {tally} ({notes})" if notes else f"{asset}: {tally}")
        return step

    def _compute(self, asset: str, done: list[str]) -> None:
        """Computes an asset for each topic, and adds those that end to `done`.

        Requests that wait for a batch's answers don't stop the other topics, so that one file holds them all.
        """
        waiting = None
        if asset == "alignments":
            with suppress(AwaitingAnswers):
                self.probe_judge()
        with bar(asset, len(self.topics), "topic", hidden=len(self.topics) == 1) as progress:
            for topic in self._as_ready(asset):
                for node in (nodes := self.graph.nodes(asset, topic)):
                    try:
                        self._computer.ensure(node)
                    except AwaitingAnswers as error:
                        waiting = error
                if all(map(self.graph.find, nodes)):
                    done.append(topic)
                progress.update()
        if waiting:
            raise waiting
        if asset == "alignments":
            self.probe_judge()

    def _tally(self, asset: str, records: dict[Node, Record]) -> dict[str, int]:
        computed = [record for record in self._computer.computed if record.asset == asset]
        reused = Counter(record.key for record in records.values()) - Counter(record.key for record in computed)
        calls = sum(record.counts.get("model_calls", 0) for record in computed)
        return {"computed": len(computed), "reused": reused.total(), "model_calls": calls}

    def _as_ready(self, asset: str) -> Iterator[str]:
        """Yields the topics. On a cluster each comes once a worker has stored its results, which are found here."""
        cluster, graph = self._cluster, self.graph
        remote = [topic for topic in self.topics if cluster and not all(map(graph.find, graph.nodes(asset, topic)))]
        yield from (topic for topic in self.topics if topic not in remote)
        if cluster and remote:
            # A worker on this machine would wait for ever for the model that probing the judge has loaded.
            self.runtime.close()
            for topic, computed in cluster.compute(self.workspace, self.experiment, graph, asset, remote, self._run_id):
                self._computer.computed += computed
                graph.forget_missing()
                yield topic
