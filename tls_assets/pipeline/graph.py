"""Which results an experiment has on a dataset, what each one reads, and so its key."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache, cached_property
from typing import Any, NamedTuple

from tls_assets.corpus.dataset import Topic, published_within
from tls_assets.corpus.tasks import Task, tasks
from tls_assets.errors import InputError
from tls_assets.files import digest
from tls_assets.llm.fallbacks import mostly_fell_back
from tls_assets.methods.common.registered_files import Files
from tls_assets.pipeline.frozen import Frozen, Stage
from tls_assets.pipeline.registered_systems import read_system
from tls_assets.pipeline.training import Shipped, Trained, Weights, shipped_weights, weights_path
from tls_assets.pipeline.training_sets import TrainingSets, marks
from tls_assets.stages import STAGES
from tls_assets.warehouse.results import Record, Store
from tls_assets.warehouse.topics import StoredTopic

Held = Mapping[tuple[str, int | None], str]
"""For each task of a steady refresh, the content of the timeline that it holds."""


class Node(NamedTuple):
    """One result: an asset for a topic, or for one of its tasks."""

    asset: str
    dataset: str
    topic: str
    reference: int | None = None

    def __str__(self) -> str:
        return f"{self.asset} of {self.topic}" + (f", reference {self.reference}" if self.reference else "")


@dataclass(frozen=True)
class Inputs:
    facts: dict[str, Any]
    """Of the topic and the task: its name, keywords, window, l and k."""
    imported: dict[str, tuple[str, str]]
    """The corpus, the reference and any corrections, each as its folder and content."""
    nodes: dict[str, list[Node]]


class Graph:
    def __init__(
        self,
        frozen: Frozen,
        dataset: str,
        load: Callable[[str], Mapping[str, StoredTopic]],
        results: Store,
        held: Held | None = None,
    ):
        self.frozen = frozen
        self.dataset = dataset
        self.trained_on = frozen.experiment.rankers.dataset or dataset
        self.datasets = {name: load(name) for name in dict.fromkeys((dataset, self.trained_on))}
        self.results = results
        self.held = held or {}
        selection = frozen.experiment.selection
        self._files = read_system(selection.path, self.datasets[dataset]) if isinstance(selection, Files) else None
        self._training_sets = TrainingSets(self.datasets[self.trained_on], results)
        self._found: dict[str, Record | None] = {}
        self._keys: dict[Node, str] = {}
        self.retrying: str | None = None
        """The id of a run that asks again about every other run's fallbacks. Set it before anything is looked up."""
        # Each is asked for again and again, and is costly on a dataset of many topics.
        self.inputs = cache(self._inputs)
        self._training = cache(self._training_examples)
        self._own_task = cache(self._task_of_articles)

    @cached_property
    def config(self) -> str:
        """Equal for experiments that would compute the same, whatever their names. A registered system is its files."""
        timelines = [[task, *map(str, timeline.items())] for task, timeline in (self._files or {}).items()]
        return digest([self.frozen.config, timelines]) if timelines else self.frozen.config

    @cached_property
    def _covered(self) -> Collection[str]:
        return self.datasets[self.dataset] if self._files is None else dict.fromkeys(topic for topic, _ in self._files)

    def topics(self, wanted: Sequence[str] | None) -> list[str]:
        """Those of `wanted`, or of all, that the dataset has and that there is something to run on."""
        return [name for name in self._covered if not wanted or name in wanted]

    def nodes(self, asset: str, topic: str) -> list[Node]:
        """Empty where the experiment passes through the stage, or the stage needs a reference and there is none."""
        stored = self.datasets[self.dataset][topic]
        if asset not in self.frozen.stages or topic not in self._covered:
            return []
        if asset == "examples" and (self.trained_on != self.dataset or not self._training(self.dataset, topic)):
            return []
        if not STAGES[asset].per_task:
            return [Node(asset, self.dataset, topic)]
        needs_reference = STAGES[asset].needs_reference
        return [Node(asset, self.dataset, topic, n) for n in (stored.references if needs_reference else stored.tasks)]

    def stage(self, node: Node) -> Stage:
        stage = self.frozen.stages[node.asset]
        if isinstance(stage.strategy, Trained) and not self._training(node.dataset, node.topic):
            return Stage(Shipped.of(stage.strategy.models))
        return replace(stage, corrected=True) if self._corrections(node) else stage

    def _corrections(self, node: Node) -> dict[str, tuple[str, str]]:
        """The edits and the held entries that a timeline takes. A registered system's takes none."""
        if node.asset != "timelines" or not {"snippets", "milestones"} <= self.frozen.stages.keys():
            return {}
        contents = {
            "edits": self.datasets[node.dataset][node.topic].edits,
            "held": self.held.get((node.topic, node.reference)),
        }
        return {name: (name, content) for name, content in contents.items() if content}

    def _training_examples(self, dataset: str, topic: str) -> list[Node]:
        """The examples that a topic's rankers are fitted on. Empty where it takes the shipped weights."""
        settings, trained = self.frozen.experiment.rankers, self.frozen.stages["rankers"].strategy
        assert isinstance(trained, Trained)
        found = self._training_sets.of(self.datasets[dataset][topic], same_dataset=dataset == self.trained_on)
        insisted = settings.source == "other-topics" or settings.dataset
        enough = 2 if all(map(weights_path, trained.models)) else 1
        if settings.source == "shipped" or (len(found) < enough and not insisted):
            return []
        if not found:
            raise InputError(
                f"{self.trained_on} has no topic besides {topic} with articles and a reference to train on"
            )
        return [Node("examples", self.trained_on, other.name, n) for other in found for n in other.references]

    def _inputs(self, node: Node) -> Inputs:
        reads, topic = self.stage(node).reads(), self.datasets[node.dataset][node.topic]
        facts: dict[str, Any] = {"topic": topic.label, "keywords": topic.keywords}
        imported = {"corpus": ("corpus", topic.corpus)} | self._corrections(node)
        if STAGES[node.asset].per_task:
            facts |= self.task(node) | {"scored": node.reference is not None}
            if node.reference is not None:
                imported["reference"] = "references", topic.references[node.reference]
        nodes = {
            asset: [Node(asset, node.dataset, node.topic, node.reference if relation.per_task else None)]
            for asset, relation in STAGES.items()
            if asset in reads
        }
        if "examples" in nodes:
            nodes["examples"] = self._training(node.dataset, node.topic)
        if reads & {"corpus", "edits"}:
            first, last = self.frozen.experiment.task.visible(has_reference=bool(topic.references))
            facts |= (bounds := {name: day for name, day in (("since", first), ("cutoff", last)) if day})
            reads |= bounds.keys()
        if self._files and "files" in reads:
            facts["files"] = [[str(day), text] for day, text in self._files[node.topic, node.reference].items()]
        return Inputs(
            {name: fact for name, fact in facts.items() if name in reads},
            {name: file for name, file in imported.items() if name in reads},
            nodes,
        )

    def _task_of_articles(self, dataset: str, name: str) -> Task:
        """Of a topic with no reference. Hidden articles have no say in its window or its length."""
        topic = self.datasets[dataset][name]
        if not any(visible := self.frozen.experiment.task.visible(has_reference=False)):
            return topic.tasks[None]
        corpus = published_within(self.results.read("corpus", topic.corpus), *visible)
        return next(iter(tasks(Topic(name, topic.keywords, corpus, []), 0)), topic.tasks[None])

    def task(self, node: Node) -> dict[str, Any]:
        topic, settings = self.datasets[node.dataset][node.topic], self.frozen.experiment.task
        task = topic.tasks[node.reference] if topic.references else self._own_task(node.dataset, node.topic)
        margin = timedelta(0 if settings.margin else task.margin_days)
        start, end = settings.start or task.window_start + margin, settings.end or task.window_end - margin
        if task.reference is None and settings.background and not settings.start:
            start = date(1000, 1, 1)
        window = min(start, settings.cutoff or start), min(end, settings.cutoff or end)
        return {"window": window, "l": settings.dates or task.l, "k": settings.sentences or task.k}

    def flags(self, topic: str) -> list[str]:
        """What a reader of this topic's scores must be told."""
        flags = []
        if any("reference" in strategy.reads() for strategy in self.frozen.experiment.strategies().values()):
            flags.append("oracle")
        if any(
            marks(self.datasets[self.dataset][topic]) & stage.strategy.tuned_on for stage in self.frozen.stages.values()
        ):
            flags.append("tuned on this data")
        if shipped := self.shipped(topic):
            seen = marks(self.datasets[self.dataset][topic]) & {mark for each in shipped for mark in each.references}
            flags.append("shipped weights, trained on this data" if seen else "shipped weights")
        if self.frozen.head:
            stored = self.datasets[self.dataset][topic].references.values()
            entries = (entry for content in stored for entry in self.results.read("references", content)["sentences"])
            flags += ["matcher trained on this data"] if self.frozen.head.seen(map(" ".join, entries)) else []
        return flags

    def shipped(self, topic: str) -> list[Weights]:
        """Empty where the topic's rankers are trained on other topics, or there are none."""
        stage = self.frozen.stages.get("rankers")
        if stage and isinstance(stage.strategy, Trained) and not self._training(self.dataset, topic):
            return [shipped_weights(learner) for learner in stage.strategy.models]
        return []

    def recipe(self, node: Node) -> dict[str, Any] | None:
        """What the key is a hash of. None until every input exists, since a key rests on their content."""
        inputs = self.inputs(node)
        contents: dict[str, Any] = {name: content for name, (_, content) in inputs.imported.items()}
        for name, upstream in inputs.nodes.items():
            records = [self.find(each) for each in upstream]
            if not all(records):
                return None
            contents[name] = [record.content for record in records if record]
        facts = json.loads(json.dumps(inputs.facts, default=str))
        return self._last_try(
            node, {"asset": node.asset, **self.stage(node).recipe, "facts": facts, "inputs": contents}
        )

    def _last_try(self, node: Node, recipe: dict[str, Any]) -> dict[str, Any]:
        """A result with fallbacks may be tried again. Each try has its own key, so earlier runs keep their lineage."""
        settings = self.stage(node).model_settings
        while settings and (record := self._stored(digest(recipe))) and record.counts.get("fallbacks"):
            again = recipe | {"retry": recipe.get("retry", 0) + 1}
            stands = self.retrying in (None, record.run_id) and not self._stored(digest(again))
            if stands and not mostly_fell_back(node.asset, record.counts, settings.max_fallback_rate):
                break
            recipe = again
        return recipe

    def key(self, node: Node) -> str | None:
        if node not in self._keys and (recipe := self.recipe(node)):
            self._keys[node] = digest(recipe)
        return self._keys.get(node)

    def find(self, node: Node) -> Record | None:
        return self._stored(key) if (key := self.key(node)) else None

    def _stored(self, key: str) -> Record | None:
        if key not in self._found:
            self._found[key] = self.results.find(key)
        return self._found[key]

    def remember(self, record: Record) -> None:
        self._found[record.key] = record

    def forget_missing(self) -> None:
        """For after other processes have computed."""
        self._found = {key: record for key, record in self._found.items() if record}
