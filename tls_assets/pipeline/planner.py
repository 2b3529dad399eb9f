"""What a run would compute, why, and at what cost."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from tls_assets.llm.identity import Identities
from tls_assets.llm.model import Usage
from tls_assets.llm.rehearsal import WouldAsk
from tls_assets.llm.runtime import Runtime
from tls_assets.llm.speed import VERDICT_EFFORT, seconds_an_effort
from tls_assets.pipeline.computing import Computer
from tls_assets.pipeline.graph import Graph, Node
from tls_assets.pipeline.registry import Partition, Registry
from tls_assets.pipeline.resolving import ResolvedExperiment, resolve_spec
from tls_assets.pipeline.status import Checker, graph_of, out_of_date, publish
from tls_assets.stages import STAGES
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.ledger import StageLedger
from tls_assets.warehouse.results import Record, Results
from tls_assets.warehouse.workspace import Workspace

# What a call usually reads and writes, for a stage whose prompts can't be made yet. Other stages ask for verdicts.
_USUAL_EFFORT = {"snippets": 1500, "milestones": 450, "timelines": 2500}
_SECONDS_A_RESULT = 0.2


@dataclass
class Planned:
    """What a run would do for one asset."""

    computed: int = 0
    reused: int = 0
    model_calls: int = 0
    seconds: float = 0.0
    timed: bool = True
    """False where the seconds are a guess, since this machine has not yet run the model."""
    exact: bool = True
    """False where an input is yet to be computed. If that comes out as before, these results are reused after all."""
    stale: bool = False
    """Also where every result is stored, but the relation shows others, as after an undone change."""
    reasons: list[str] = field(default_factory=list)


def plan(
    workspace: Workspace, partition: Partition, identities: Identities, *, retry_fallbacks: bool = False
) -> dict[str, Planned]:
    """Plans a run of a partition, by asset. It reads a changed source into memory, and changes no result."""
    results, datasets = Results(workspace, in_memory=True), Datasets(workspace)
    load = cache(partial(datasets.preview, results=results))
    experiment = resolve_spec(partition.spec, identities, load(partition.dataset))
    recipes = experiment.recipes(load(partition.dataset))
    # The flags learn what the plan has found, such as a new revision of a model.
    if (known := Registry(workspace).get(partition.id)) and known.spec == partition.spec:
        publish(workspace, known, recipes)
        Checker(workspace).check(known)
    graph = graph_of(workspace, partition, recipes, load, results)
    graph.retrying = "a plan" if retry_fallbacks else None
    topics, before = graph.topics(partition.topics), datasets.topics(partition.dataset)
    changed = sum(before.get(topic) != graph.datasets[partition.dataset][topic] for topic in topics)
    corpus = Planned(changed, len(topics) - changed, stale=changed > 0, reasons=["its source changed"][:changed])
    return {"corpus": corpus} | Planner(workspace, experiment, graph, partition.spec.name).plan(topics)


class Planner:
    """Counts the results of a graph that are missing, and estimates their calls and time."""

    def __init__(self, workspace: Workspace, experiment: ResolvedExperiment, graph: Graph, name: str) -> None:
        self._workspace, self._graph, self._name = workspace, graph, name
        self._rehearsal = Computer(experiment, graph, Runtime(workspace.calls, rehearsal=True), "")

    def plan(self, topics: Sequence[str]) -> dict[str, Planned]:
        """Returns the plan of each stage for these topics."""
        graph, assets = self._graph, {asset: Planned() for asset in STAGES}
        for node, changes in out_of_date(self._workspace, graph, self._name, topics).items():
            is_stored = node in graph.nodes(node.asset, node.topic) and graph.find(node)
            reasons = (f"stored already ({change.words})" if is_stored else change.words for change in changes)
            planned = assets[node.asset]
            planned.stale, planned.reasons = True, list(dict.fromkeys([*planned.reasons, *reasons]))
        for asset, planned in assets.items():
            current = StageLedger(self._workspace, asset, self._name, graph.dataset).current()
            keys = {(topic, row["reference"]): row["key"] for topic, rows in current.items() for row in rows}
            for node in (node for topic in topics for node in graph.nodes(asset, topic)):
                if graph.find(node):
                    planned.reused += 1
                else:
                    key = keys.get((node.topic, node.reference))
                    self._add(planned, node, graph.results.record(key, quiet=True) if key else None)
        return assets

    def _add(self, planned: Planned, node: Node, earlier: Record | None) -> None:
        """Adds a missing result to its asset's plan. `earlier` is the one that it would replace."""
        stage = self._rehearsal.stage(node)
        planned.computed += 1
        planned.exact &= self._graph.key(node) is not None
        planned.seconds += earlier.seconds - earlier.model_seconds if earlier else _SECONDS_A_RESULT
        if stage.model and stage.model_settings:
            calls, effort = self._rehearsed(node) or self._expected(node, earlier)
            rate, timed = seconds_an_effort(stage.model_settings, stage.model)
            planned.model_calls += calls
            planned.seconds += effort * rate
            planned.timed &= timed or not calls

    def _rehearsed(self, node: Node) -> tuple[int, int] | None:
        """Counts a result's calls and their effort against the call cache, if its inputs exist and that is cheap."""
        if not self._graph.key(node) or node.asset not in _USUAL_EFFORT:
            return None
        try:
            self._rehearsal.stage(node).strategy.run(self._rehearsal.given(node, Usage()))
        except WouldAsk as stopped:
            return stopped.calls, stopped.effort
        return 0, 0

    def _expected(self, node: Node, earlier: Record | None) -> tuple[int, int]:
        """Guesses a result's calls and their effort: as many as last time, or else what its strategy expects."""
        if earlier and earlier.recipe["model"]:
            calls = earlier.counts.get("questions", 0)
        else:
            dates = self._graph.task(node)["l"] if STAGES[node.asset].per_task else 0
            articles = self._graph.datasets[node.dataset][node.topic].articles
            calls = self._rehearsal.stage(node).strategy.expected_calls(articles, dates)
        return calls, calls * _USUAL_EFFORT.get(node.asset, VERDICT_EFFORT)


def duration(seconds: float) -> str:
    """Writes a time in the unit that suits it, as "40 s", "12 min" or "2.5 h"."""
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
