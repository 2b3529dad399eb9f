"""Decides which results are out of date: those made from a key that differs from what it would be now.

The flag, the plan, the sensor and the UI all use it. Each experiment's present keys are written to `status/`, where
the views find them, so that a DuckDB client that stays open sees the flag too.
"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path

from pydantic import BaseModel, ValidationError

from tls_assets.errors import InputError, TlsError
from tls_assets.files import content_hash, digest, write_whole
from tls_assets.output import printable
from tls_assets.pipeline.chronologies import Chronologies
from tls_assets.pipeline.graph import Graph, Node
from tls_assets.pipeline.recipes import Change, Recipes, differences
from tls_assets.pipeline.registry import Partition, Registry
from tls_assets.stages import STAGES
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.ledger import Row, StageLedger, newest_labels
from tls_assets.warehouse.results import Results
from tls_assets.warehouse.topics import StoredTopic
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

Load = Callable[[str], Mapping[str, StoredTopic]]
"""Returns a dataset's topics, given its name."""

_DAMAGED = Change("damage", "its stored file is damaged")
_UNUSED = Change("settings", "no longer used")


class TaskStatus(BaseModel):
    """The keys that a task's results would have now, and the kinds of change that its stored ones have met."""

    topic: str
    reference: int | None
    keys: list[str]
    changed: list[str]


class Status(BaseModel):
    """Which results of an experiment on a dataset are out of date, and why."""

    experiment: str
    dataset: str
    inputs: str
    """A hash of all that keys are made from, with labels and chronologies. While it holds, nothing is checked again."""
    tasks: list[TaskStatus] = []
    changed: list[str] = []
    """Where no key can be made, the kind of change that prevents it. Every result is then out of date."""
    reasons: dict[str, list[str]] = {}
    """Why a run has work to do, by asset. It is empty if the experiment is up to date."""

    @property
    def why(self) -> str:
        """The reasons of the first asset that has any, in words."""
        return next((f"{asset}: {'; '.join(reasons)}" for asset, reasons in self.reasons.items()), "")


def graph_of(workspace: Workspace, partition: Partition, recipes: Recipes, load: Load, results: Results) -> Graph:
    """Builds an experiment's graph, with what people have added to the workspace."""
    decided = Chronologies(workspace, partition.dataset).newest(partition.spec.name)
    return Graph(recipes, partition.dataset, load, results, decided, newest_labels(workspace))


def present_keys(graph: Graph, topic: str, reference: int | None) -> list[str]:
    """Lists the keys that a task's results, and its topic's, would have now, as far as their inputs exist."""
    nodes = (node for asset in STAGES for node in graph.nodes(asset, topic) if node.reference in (None, reference))
    return [key for node in nodes if (key := graph.key(node))]


def out_of_date(workspace: Workspace, graph: Graph, experiment: str, topics: Sequence[str]) -> dict[Node, list[Change]]:
    """Finds the results that a run would replace, add or withdraw, each with its reasons."""
    found: dict[Node, list[Change]] = {}
    keys = cache(partial(present_keys, graph))
    for asset in STAGES:
        current = StageLedger(workspace, asset, experiment, graph.dataset).current()
        for topic in topics:
            rows = (row for row in current.get(topic, []) if row["key"])
            entered = {Node(asset, graph.dataset, topic, row["reference"]): row for row in rows}
            for node in graph.nodes(asset, topic):
                if not (row := entered.pop(node, None)):
                    found[node] = [Change(None, "not run yet")]
                elif old := {key: each for each, key in _chain(node, row) if key not in keys(topic, node.reference)}:
                    # An earlier stage that is out of date itself gives its own reasons.
                    changes = [_changes(graph, each, key) for key, each in old.items() if each not in found]
                    found[node] = [*chain(*changes)] or [Change(None, "its inputs are made anew")]
                elif not graph.find(node):
                    found[node] = [_DAMAGED]
            found |= {node: [_UNUSED] for node in entered}
    return found


def _chain(node: Node, row: Row) -> Iterator[tuple[Node, str]]:
    """Yields a ledger row's result and those that it came from, each with the key that it had."""
    for each in row["behind"]:
        if each["key"]:
            reference = node.reference if STAGES[each["asset"]].per_task else None
            yield node._replace(asset=each["asset"], reference=reference), each["key"]


def _changes(graph: Graph, node: Node, old_key: str) -> list[Change]:
    if node.asset not in graph.recipes.stages:
        return [_UNUSED]
    earlier = graph.results.record(old_key, quiet=True)
    return (earlier and list(differences(earlier.recipe, graph.recipe(node)))) or [_DAMAGED]


class Checker:
    """Works out each experiment's `Status`, and caches it in `status/`. It asks no server and imports no user's code.

    Unless it is `thorough`, it doesn't read the stored tables to see that they are whole.
    """

    def __init__(self, workspace: Workspace, *, thorough: bool = False) -> None:
        self._workspace, self._thorough = workspace, thorough
        self._results = Results(workspace, in_memory=True, verify=thorough)
        datasets = Datasets(workspace)
        self._load = cache(partial(datasets.preview, results=self._results))
        self._source_state = cache(datasets.state)

    def check_all(self) -> list[Status]:
        """Returns the status of every experiment."""
        return [self.check(partition) for partition in Registry(self._workspace).all()]

    def check(self, partition: Partition, *, again: bool = False) -> Status:
        """Returns an experiment's status. It is worked out only if an input has changed, or `again` is set."""
        path, recipes = (
            self._workspace.root / "status" / f"{partition.id}.json",
            stored_recipes(self._workspace, partition),
        )
        edit = _edit_since(partition, recipes) if recipes else "not run yet"
        datasets = [partition.dataset, *filter(None, [recipes and recipes.rankers.dataset])]
        ledgers = (self._workspace.root.glob(f"ledger/{name}/*.parquet") for name in ("labels", "chronologies"))
        by_people = sorted(path.name for paths in ledgers for path in paths)
        inputs = digest(
            [recipes and recipes.model_dump(), edit, partition.topics, by_people, *map(self._source_state, datasets)]
        )
        if not (again or self._thorough) and (known := _stored(path)) and known.inputs == inputs:
            return known
        with self._workspace.lock("status"):
            status = Status(experiment=partition.spec.name, dataset=partition.dataset, inputs=inputs)
            if recipes and not edit:
                self._fill(status, partition, recipes)
            else:
                status.changed, status.reasons = ["experiment"], {"experiment": [str(edit).partition("\n")[0]]}
            write_whole(path, status.model_dump_json().encode(), durable=False)
        return status

    def _fill(self, status: Status, partition: Partition, recipes: Recipes) -> None:
        try:
            graph = graph_of(self._workspace, partition, recipes, self._load, self._results)
            found = out_of_date(self._workspace, graph, partition.spec.name, graph.topics())
        except TlsError as error:
            log.info(printable(f"The scores of {partition} are out of date: {error}"))
            status.changed, status.reasons = ["articles"], {"corpus": [str(error)]}
            return
        by_topic: dict[str, list[tuple[Node, Change]]] = {topic: [] for topic in graph.topics()}
        for node, change in ((node, change) for node, changes in found.items() for change in changes):
            by_topic[node.topic].append((node, change))
            if node.topic in (partition.topics or by_topic) and change.words not in status.reasons.setdefault(
                node.asset, []
            ):
                status.reasons[node.asset].append(change.words)
        for topic, own in by_topic.items():
            for reference in {None, *graph.datasets[graph.dataset][topic].tasks}:
                kinds = {change.kind for node, change in own if change.kind and node.reference in (None, reference)}
                keys = present_keys(graph, topic, reference)
                status.tasks.append(TaskStatus(topic=topic, reference=reference, keys=keys, changed=sorted(kinds)))


def publish(workspace: Workspace, partition: Partition, recipes: Recipes) -> None:
    """Stores what an experiment's keys are now made from, as a run, a plan or the sensor has just found it."""
    workspace.keep_json(_recipes_path(workspace, partition), recipes.model_dump(mode="json"))


def stored_recipes(workspace: Workspace, partition: Partition) -> Recipes | None:
    """Returns the recipes that were last published for a partition, if any."""
    try:
        return Recipes.model_validate_json(_recipes_path(workspace, partition).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def _recipes_path(workspace: Workspace, partition: Partition) -> Path:
    return workspace.root / "recipes" / f"{partition.id}.json"


def _stored(path: Path) -> Status | None:
    try:
        return Status.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        log.info(f"{path} is damaged. It is made again.")
        return None


def _edit_since(partition: Partition, recipes: Recipes) -> str | None:
    """Names a file that has been edited since the recipes were made, and on a second line its hash now.

    A file that is gone changes nothing: the recipes are then all there is.
    """
    for name, was in recipes.file_hashes.items():
        if Path(name).exists() and (now := content_hash(Path(name))) != was:
            return f"{name} changed\n{now}"
    try:
        now = digest(partition.spec.settings()) if partition.spec.exists() else ""
    except InputError as error:
        return str(error)
    return f"its settings changed\n{now}" if now and now != recipes.settings_hash else None
