"""What a run would compute, why, and at what cost. The command, the UI and the sensor all ask here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from tls_assets.llm.identity import Identities, Identity
from tls_assets.llm.model import Usage
from tls_assets.llm.rehearsal import WouldAsk
from tls_assets.llm.runtime import Runtime
from tls_assets.llm.speed import VERDICT_EFFORT, seconds_an_effort
from tls_assets.pipeline.computing import Computer
from tls_assets.pipeline.frozen import freeze
from tls_assets.pipeline.graph import Graph, Node
from tls_assets.pipeline.registry import Partition
from tls_assets.pipeline.steady import held_timelines
from tls_assets.stages import STAGES
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.ledger import Bindings
from tls_assets.warehouse.premises import Published
from tls_assets.warehouse.results import Record, Results
from tls_assets.warehouse.workspace import Workspace

# What a call usually reads and writes, for a stage whose prompts can't be made yet. Other stages ask for verdicts.
_USUAL_EFFORT = {"snippets": 1500, "milestones": 450, "timelines": 2500}
_SECONDS_A_RESULT = 0.2


@dataclass
class Planned:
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

    def because(self, reasons: Sequence[str]) -> None:
        self.stale = True
        self.reasons = list(dict.fromkeys([*self.reasons, *reasons]))


def differences(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """What differs between two recipes, or two parts of them, in words."""
    found = []
    for part in ("settings", "facts"):
        before, after = old.get(part) or {}, new.get(part) or {}
        for name in [name for name in {**before, **after} if part in new and before.get(name) != after.get(name)]:
            short = len(str(before.get(name))) + len(str(after.get(name))) < 90
            found.append(f"{name}: {before.get(name)} -> {after.get(name)}" if short else f"{name} changed")
            if name == "strategy":
                return found
    for part in ("model", "encoder"):
        if old[part] != new[part]:
            found.append(
                f"{part}: " + " -> ".join(str(Identity(**each[part]) if each[part] else None) for each in (old, new))
            )
    found += [
        f"{words} changed"
        for part, words in (("prompt", "the prompt"), ("version", "the stage's code"))
        if old[part] != new[part]
    ]
    found += ["its fallbacks are asked about again"] * (new.get("retry", 0) > old.get("retry", 0))
    return found + [
        f"{name} changed" for name, content in new.get("inputs", {}).items() if old["inputs"].get(name) != content
    ]


class Planner:
    def __init__(self, workspace: Workspace, graph: Graph, experiment: str) -> None:
        self._workspace, self._graph, self._experiment = workspace, graph, experiment
        self._results = Results(workspace)
        self._holding = {premise for published in Published.all(workspace) for premise in published.premises()}

    def plan(self, topics: Sequence[str], *, costs: bool = True) -> dict[str, Planned]:
        assets = {asset: self._plan(asset, topics, costs) for asset in STAGES}
        # A change that alters no key, such as a new address of a server, still takes a run to clear the flag.
        if not any(planned.stale for planned in assets.values()):
            for asset, planned in assets.items():
                if kinds := self._lapsed(asset, topics):
                    planned.because([f"stored already ({kind} changed)" for kind in kinds])
        return assets

    def _plan(self, asset: str, topics: Sequence[str], costs: bool) -> Planned:
        graph, planned = self._graph, Planned()
        current = Bindings(self._workspace, asset, self._experiment, graph.dataset).current()
        for topic in topics:
            standing = {row["reference"]: row["key"] for row in current.get(topic, []) if row["key"]}
            nodes = graph.nodes(asset, topic)
            for node in nodes:
                earlier = self._results.record(key, quiet=True) if (key := standing.get(node.reference)) else None
                if record := graph.find(node):
                    planned.reused += 1
                    if record.key != key:
                        planned.because([f"stored already ({reason})" for reason in self._reasons(node, earlier)])
                    continue
                planned.computed += 1
                planned.exact &= graph.key(node) is not None
                planned.because(self._reasons(node, earlier))
                if costs:
                    self._add_cost(planned, node, earlier)
            if len(standing) > len(nodes):
                planned.because(["no longer used"])
        return planned

    def _lapsed(self, asset: str, topics: Sequence[str]) -> list[str]:
        """The kinds of premise that its current results rest on, and that no longer hold."""
        current = Bindings(self._workspace, asset, self._experiment, self._graph.dataset).current()
        premises = {each for topic in topics for row in current.get(topic, []) for each in row["rests_on"]}
        return sorted({each.partition(":")[0] for each in premises - self._holding})

    def _reasons(self, node: Node, earlier: Record | None) -> list[str]:
        graph = self._graph
        if earlier is None:
            return ["not run yet"]
        if recipe := graph.recipe(node):
            return differences(earlier.recipe, recipe) or ["its stored file is damaged"]
        return [
            *differences(earlier.recipe, graph.stage(node).recipe),
            *(f"after {name}" for name in self._missing(node)),
        ]

    def _missing(self, node: Node) -> Iterator[str]:
        return (name for name, nodes in self._graph.inputs(node).nodes.items() if not all(map(self._graph.find, nodes)))

    def _add_cost(self, planned: Planned, node: Node, earlier: Record | None) -> None:
        stage = self._graph.stage(node)
        planned.seconds += earlier.seconds - earlier.model_seconds if earlier else _SECONDS_A_RESULT
        if not (stage.model and stage.model_settings):
            return
        calls, effort = self._rehearsed(node) or self._expected(node, earlier)
        rate, timed = seconds_an_effort(stage.model_settings, stage.model)
        planned.model_calls += calls
        planned.seconds += effort * rate
        planned.timed &= timed or not calls

    def _rehearsed(self, node: Node) -> tuple[int, int] | None:
        """The calls and their effort, counted against the call cache where the inputs exist and that is cheap."""
        graph = self._graph
        if not graph.key(node) or node.asset not in _USUAL_EFFORT:
            return None
        computer = Computer(graph, Runtime(self._workspace.calls, rehearsal=True), "")
        try:
            graph.stage(node).strategy.run(computer.given(node, Usage()))
        except WouldAsk as stopped:
            return stopped.calls, stopped.effort
        return 0, 0

    def _expected(self, node: Node, earlier: Record | None) -> tuple[int, int]:
        """The same as last time, or a guess."""
        graph = self._graph
        if earlier and earlier.recipe["model"]:
            calls = earlier.counts.get("questions", 0)
        else:
            dates = graph.task(node)["l"] if STAGES[node.asset].per_task else 0
            calls = graph.stage(node).strategy.expected_calls(graph.datasets[node.dataset][node.topic].articles, dates)
        return calls, calls * _USUAL_EFFORT.get(node.asset, VERDICT_EFFORT)


def duration(seconds: float) -> str:
    return (
        f"{seconds:.0f} s"
        if seconds < 90
        else f"{seconds / 60:.0f} min"
        if seconds < 5400
        else f"{seconds / 3600:.1f} h"
    )


def plan(
    workspace: Workspace,
    partition: Partition,
    identities: Identities,
    *,
    costs: bool = True,
    retry_fallbacks: bool = False,
) -> tuple[Graph, dict[str, Planned]]:
    """Reads a changed source into memory, and changes no result."""
    results = Results(workspace, in_memory=True)
    datasets = Datasets(workspace)
    load = cache(partial(datasets.preview, results=results))
    held = held_timelines(workspace, partition, load(partition.dataset), results)
    graph = Graph(freeze(partition.spec.load(), identities), partition.dataset, load, results, held)
    graph.retrying = "a plan" if retry_fallbacks else None
    topics, before = graph.topics(partition.topics), datasets.topics(partition.dataset)
    changed = sum(before.get(topic) != graph.datasets[partition.dataset][topic] for topic in topics)
    corpus = Planned(computed=changed, reused=len(topics) - changed)
    if changed:
        corpus.because(["its source changed"])
    return graph, {"corpus": corpus} | Planner(workspace, graph, partition.spec.name).plan(topics, costs=costs)
