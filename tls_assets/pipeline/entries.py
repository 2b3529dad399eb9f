"""The ledger rows that make results current. Each names every result that it came from, and a score's has its flags."""

from functools import cache

from tls_assets.llm.fallbacks import fallback_flags
from tls_assets.pipeline.graph import Graph, Node
from tls_assets.pipeline.resolving import ResolvedExperiment
from tls_assets.pipeline.training import Shipped, Weights, shipped_weights
from tls_assets.pipeline.training_sets import marks
from tls_assets.warehouse.ledger import Row
from tls_assets.warehouse.results import Record

_DECIDED = {"chronology": "edited by a person", "steady": "earlier entries held"}


class EntryWriter:
    """Makes one run's ledger rows. `shared` holds the columns that they have in common."""

    def __init__(self, experiment: ResolvedExperiment, graph: Graph, shared: Row) -> None:
        self._experiment, self._graph, self._shared = experiment, graph, shared
        self._chain = cache(self._results_behind)

    def rows(self, asset: str, topic: str) -> list[Row]:
        """Returns a topic's rows for one asset. A row with no key says that the experiment has no result here."""
        shared = self._shared | {"topic": topic, "asset": asset}
        skipped: Row = {"reference": None, "key": None, "content": None, "inputs": [], "flags": [], "behind": []}
        return [shared | row for row in [*map(self._row, self._graph.nodes(asset, topic))] or [skipped]]

    def shipped(self, topic: str) -> list[Weights]:
        """Lists the shipped weights that a topic uses as rankers, or none if those are trained on other topics."""
        stage = self._experiment.shipped
        if stage and isinstance(stage.strategy, Shipped) and self._graph.takes_shipped_weights(topic):
            return [*map(shipped_weights, stage.strategy.weights)]
        return []

    def _row(self, node: Node) -> Row:
        graph, chain = self._graph, self._chain(node)
        imported = {name: file[1] for each in chain for name, file in graph.inputs(each).imported.items()}
        behind: list[Row] = [{"asset": name, "key": None, "content": content} for name, content in imported.items()]
        behind += [{"asset": each.asset, "key": each.key, "content": each.content} for each in chain.values()]
        flags = []
        if node.asset == "metrics":
            flags = self._flags(node.topic) + [flag for name, flag in _DECIDED.items() if name in imported]
            flags += fallback_flags({record.asset: record.counts for record in chain.values()})
        return {
            "reference": node.reference,
            "key": chain[node].key,
            "content": chain[node].content,
            "inputs": [graph.key(each) for nodes in graph.inputs(node).nodes.values() for each in nodes],
            "flags": flags,
            "behind": sorted(behind, key=lambda row: row["asset"]),
        }

    def _results_behind(self, node: Node) -> dict[Node, Record]:
        """Returns a result with all of its own topic's that it came from. Other topics' are in the key of `rankers`."""
        record = self._graph.find(node)
        assert record, f"{node} is entered before it is computed"
        above = (nodes[0] for asset, nodes in self._graph.inputs(node).nodes.items() if asset != "examples")
        return {each: found for upstream in above for each, found in self._chain(upstream).items()} | {node: record}

    def _flags(self, name: str) -> list[str]:
        """Lists what a reader of a topic's scores must be told about how the method and the judge were made."""
        settings, topic, flags = self._experiment.settings, self._graph.datasets[self._graph.dataset][name], []
        strategies = settings.strategies().values()
        if any("reference" in strategy.reads() for strategy in strategies):
            flags.append("oracle")
        if any(marks(topic) & strategy.tuned_on for strategy in strategies):
            flags.append("tuned on this data")
        if shipped := self.shipped(name):
            seen = marks(topic) & {mark for weights in shipped for mark in weights.references}
            flags.append("shipped weights, trained on this data" if seen else "shipped weights")
        if settings.judge.enabled and (head := settings.judge.matcher_head):
            references = (self._graph.results.read("references", content) for content in topic.references.values())
            if head.seen(" ".join(entry) for reference in references for entry in reference["sentences"]):
                flags.append("matcher trained on this data")
        return flags
