"""The graph of an experiment on a dataset: which results it has, what each one reads, and so its key."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import Any, NamedTuple

from tls_assets.chronology import selecting
from tls_assets.corpus.dataset import Topic, published_within
from tls_assets.corpus.tasks import Task, tasks
from tls_assets.errors import InputError
from tls_assets.files import digest
from tls_assets.llm.fallbacks import mostly_fell_back
from tls_assets.pipeline.recipes import Recipe, Recipes, StageRecipe
from tls_assets.pipeline.training_sets import TrainingSets
from tls_assets.stages import STAGES
from tls_assets.warehouse.ledger import Label
from tls_assets.warehouse.results import Record, Store
from tls_assets.warehouse.topics import StoredTopic


class Holder(NamedTuple):
    """The owner of a chronology: a topic, for a person's edits, or one task of an experiment, for `--steady`."""

    topic: str
    is_steady: bool = False
    reference: int | None = None

    @property
    def input(self) -> str:
        """The chronology's name among the inputs of `timelines`, and that of its folder."""
        return "steady" if self.is_steady else "chronology"


Decided = Mapping[Holder, str]
"""The content of each chronology that an experiment's timelines take."""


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
    """What one result reads."""

    facts: dict[str, Any]
    """Of the topic and the task: its name, keywords, window, l and k."""
    imported: dict[str, tuple[str, str]]
    """The corpus, the reference and any chronologies, each as its folder and content."""
    nodes: dict[str, list[Node]]
    """The results of earlier stages, by asset."""


class Graph:
    """Makes the key of each result, and finds the results that are stored. It computes nothing."""

    def __init__(
        self,
        recipes: Recipes,
        dataset: str,
        load: Callable[[str], Mapping[str, StoredTopic]],
        results: Store,
        decided: Decided | None = None,
        labels: Sequence[Label] = (),
    ):
        self.recipes = recipes
        self.dataset = dataset
        self.trained_on = recipes.rankers.dataset or dataset
        self.datasets = {name: load(name) for name in dict.fromkeys((dataset, self.trained_on))}
        self.results = results
        self.decided = decided or {}
        self.labels = labels
        self.retrying: str | None = None
        """The id of a run that asks again about every other run's fallbacks. Set it before anything is looked up."""
        self._system = {(topic, reference): entries for topic, reference, entries in recipes.system or ()}
        self._covered = dict.fromkeys(topic for topic, _ in self._system) or self.datasets[dataset]
        self._training_sets = TrainingSets(self.datasets[self.trained_on], results)
        self._found: dict[str, Record | None] = {}
        self._keys: dict[Node, str] = {}
        # Each is asked for again and again, and is costly on a dataset of many topics.
        self.inputs = cache(self._inputs)
        self._training = cache(self._training_examples)
        self._own_task = cache(self._task_of_articles)

    def topics(self, wanted: Sequence[str] | None = None) -> list[str]:
        """Lists the wanted topics, or all, that the experiment can run on. A registered system may cover only some."""
        return [name for name in self._covered if name in self.datasets[self.dataset] and name in (wanted or [name])]

    def nodes(self, asset: str, topic: str) -> list[Node]:
        """Lists a topic's results of one asset: none if the stage is skipped, or needs a reference that is lacking."""
        stored, stage = self.datasets[self.dataset][topic], STAGES[asset]
        if asset not in self.recipes.stages or topic not in self._covered:
            return []
        if asset == "examples" and (self.trained_on != self.dataset or self.takes_shipped_weights(topic)):
            return []
        references = [None] if not stage.per_task else stored.references if stage.needs_reference else stored.tasks
        return [Node(asset, self.dataset, topic, reference) for reference in references]

    def takes_shipped_weights(self, topic: str) -> bool:
        """Says whether a topic's rankers are the shipped ones, and not trained on other topics."""
        return "rankers" in self.recipes.stages and not self._training(topic)

    def key(self, node: Node) -> str | None:
        """Returns a result's key, or None until all of its inputs exist, since a key rests on their content."""
        if node not in self._keys and None not in (recipe := self.recipe(node))["inputs"].values():
            self._keys[node] = digest(recipe)
        return self._keys.get(node)

    def recipe(self, node: Node) -> Recipe:
        """Returns what a result's key is the hash of. An input that is yet to be computed is None in it."""
        inputs, stage = self.inputs(node), self._stage(node)
        contents: dict[str, Any] = {name: content for name, (_, content) in inputs.imported.items()}
        for name, upstream in inputs.nodes.items():
            records = [self.find(each) for each in upstream]
            contents[name] = [record.content for record in records if record] if all(records) else None
        facts = inputs.facts | ({"labels": labels} if (labels := self.labels_of(node)) else {})
        plain_facts = json.loads(json.dumps(facts, default=str))
        recipe = {"asset": node.asset, **stage.recipe, "facts": plain_facts, "inputs": contents}
        return recipe if stage.max_fallback_rate is None else self._last_try(recipe, stage.max_fallback_rate)

    def find(self, node: Node) -> Record | None:
        """Returns the record of a result, if it is stored and whole."""
        return self._stored(key) if (key := self.key(node)) else None

    def remember(self, record: Record) -> None:
        """Takes note of a result that has just been stored."""
        self._found[record.key] = record

    def forget_missing(self) -> None:
        """Makes the graph look again for the results that it lacked, which other processes may have stored."""
        self._found = {key: record for key, record in self._found.items() if record}

    def task(self, node: Node) -> dict[str, Any]:
        """Returns a task's window, l and k, with the experiment's `task` settings applied."""
        topic, settings = self.datasets[node.dataset][node.topic], self.recipes.task
        task = topic.tasks[node.reference] if topic.references else self._own_task(node.dataset, node.topic)
        margin = timedelta(0 if settings.margin else task.margin_days)
        start, end = settings.start or task.window_start + margin, settings.end or task.window_end - margin
        if task.reference is None and settings.end and settings.end < start:
            # Later articles may recall these days.
            start = date(1000, 1, 1)
        if task.reference is None and settings.background and not settings.start:
            start = date(1000, 1, 1)
        window = min(start, settings.cutoff or start), min(end, settings.cutoff or end)
        return {"window": window, "l": settings.dates or task.l, "k": settings.sentences or task.k}

    def labels_of(self, node: Node) -> list[Label]:
        """Lists people's labels on the pairs of a task's alignments, for a stage that reads `labels`."""
        if (
            self.labels
            and "labels" in self._stage(node).reads
            and (found := self.find(node._replace(asset="alignments")))
        ):
            pairs = set(self.results.read("alignments", found.content)["pair"])
            return [label for label in self.labels if label.pair in pairs]
        return []

    def chronologies(self, node: Node) -> dict[str, tuple[str, str]]:
        """Returns the chronologies that a timeline takes, as inputs. A registered system's takes none."""
        if node.asset != "timelines" or not {"snippets", "milestones"} <= self.recipes.stages.keys():
            return {}
        holders = Holder(node.topic), Holder(node.topic, True, node.reference)
        return {each.input: (each.input, self.decided[each]) for each in holders if each in self.decided}

    def _stage(self, node: Node) -> StageRecipe:
        stage = self.recipes.stages[node.asset]
        if node.asset == "rankers" and self.takes_shipped_weights(node.topic):
            if not self.recipes.shipped:
                raise InputError(
                    "this learner has no shipped weights, so it needs other topics with references to train on. "
                    "Import some, or name their dataset with rankers.dataset"
                )
            return self.recipes.shipped
        if self.chronologies(node):
            recipe = stage.recipe | {"version": [stage.recipe["version"], selecting.VERSION]}
            return stage.model_copy(update={"recipe": recipe, "reads": [*stage.reads, *selecting.NEEDS]})
        return stage

    def _training_examples(self, topic: str) -> list[Node]:
        """Lists the examples that a topic's rankers are fitted on. There are none if it takes the shipped weights."""
        settings, is_own = self.recipes.rankers, self.dataset == self.trained_on
        found = self._training_sets.of(self.datasets[self.dataset][topic], same_dataset=is_own)
        insisted, enough = settings.source == "other-topics" or settings.dataset, 2 if self.recipes.shipped else 1
        if settings.source == "shipped" or (len(found) < enough and not insisted):
            return []
        if not found:
            raise InputError(
                f"{self.trained_on} has no topic besides {topic} with articles and a reference to train on"
            )
        return [Node("examples", self.trained_on, other.name, n) for other in found for n in other.references]

    def _inputs(self, node: Node) -> Inputs:
        reads, topic = set(self._stage(node).reads), self.datasets[node.dataset][node.topic]
        facts: dict[str, Any] = {"topic": topic.label, "keywords": topic.keywords}
        imported = {"corpus": ("corpus", topic.corpus)} | self.chronologies(node)
        if STAGES[node.asset].per_task:
            facts |= self.task(node) | {"scored": node.reference is not None}
            facts["files"] = self._system.get((node.topic, node.reference))
            if node.reference is not None:
                imported["reference"] = "references", topic.references[node.reference]
        nodes = {
            asset: [Node(asset, node.dataset, node.topic, node.reference if stage.per_task else None)]
            for asset, stage in STAGES.items()
            if asset in reads
        }
        if "examples" in nodes:
            nodes["examples"] = self._training(node.topic)
        facts["days"] = self.recipes.task.days
        if "corpus" in reads and self.recipes.task.cutoff:
            facts["cutoff"] = self.recipes.task.cutoff
            reads.add("cutoff")
        if "window" in reads and (self.recipes.task.start or self.recipes.task.end):
            # A window that a user has chosen limits the entries. Only the papers' protocol hides articles by it.
            facts["all_articles"] = True
            reads.add("all_articles")
        return Inputs(
            {name: fact for name, fact in facts.items() if name in reads},
            {name: file for name, file in imported.items() if name in reads},
            nodes,
        )

    def _task_of_articles(self, dataset: str, name: str) -> Task:
        """Returns the task of a topic with no reference. Hidden articles have no say in its window or its length."""
        topic = self.datasets[dataset][name]
        if not (cutoff := self.recipes.task.cutoff):
            return topic.tasks[None]
        corpus = published_within(self.results.read("corpus", topic.corpus), None, cutoff)
        return next(iter(tasks(Topic(name, topic.keywords, corpus, []), 0)), topic.tasks[None])

    def _last_try(self, recipe: Recipe, max_fallback_rate: float) -> Recipe:
        """Numbers the tries of a result with fallbacks. Each has its own key, so earlier runs keep their lineage."""
        while (record := self._stored(digest(recipe))) and record.counts.get("fallbacks"):
            again = recipe | {"retry": recipe.get("retry", 0) + 1}
            stands = self.retrying in (None, record.run_id) and not self._stored(digest(again))
            if stands and not mostly_fell_back(record.asset, record.counts, max_fallback_rate):
                break
            recipe = again
        return recipe

    def _stored(self, key: str) -> Record | None:
        if key not in self._found:
            self._found[key] = self.results.find(key)
        return self._found[key]
