"""Resolves an experiment: reads its prompts and looks up its models, so that no later edit reaches its run."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tls_assets.corpus.timeline_files import read_timelines
from tls_assets.corpus.timeline_folders import files_by_topic, one_for_each
from tls_assets.errors import InputError
from tls_assets.experiment.loading import Spec
from tls_assets.experiment.plugins import Plugin, plugin_of
from tls_assets.experiment.settings import Experiment
from tls_assets.files import content_hash, digest
from tls_assets.llm.identity import Identities
from tls_assets.llm.prompt import Prompt, PromptSlot, placeholders
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import Identity
from tls_assets.methods.common.registered_files import Files
from tls_assets.methods.strategy import Strategy
from tls_assets.metrics.judge import JUDGE_PROMPT
from tls_assets.metrics.matcher.engine import TURNS
from tls_assets.pipeline.recipes import Recipe, Recipes, StageRecipe, SystemTimeline
from tls_assets.pipeline.training import Examples, Shipped, Trained, weights_path
from tls_assets.scoring.strategies import RougeScores, judged
from tls_assets.stages import SECTIONS, STAGES
from tls_assets.text.decoding import read_text
from tls_assets.warehouse.topics import StoredTopic


@dataclass(frozen=True)
class ResolvedStage:
    """A strategy with the prompt, model and encoder that it runs with."""

    strategy: Strategy
    prompt: Prompt | None = None
    model_settings: ModelSettings | None = None
    model: Identity | None = None
    encoder: Identity | None = None
    learning: tuple[Strategy, ...] = ()
    """For a stage of training, the strategies whose `examples` and `fit` it calls."""

    @cached_property
    def plugins(self) -> list[Plugin]:
        """The user's own strategies among those whose code it runs."""
        return [plugin for strategy in (self.strategy, *self.learning) if (plugin := plugin_of(strategy))]

    @cached_property
    def recipe(self) -> Recipe:
        """All that the stage's output depends on, besides its inputs."""
        settings = self.strategy.model_dump(mode="json", exclude=set() if self.strategy.strategy else {"strategy"})
        if self.encoder:
            # Its identity stands for it, so that a model's folder can move.
            settings = {name: value for name, value in settings.items() if value != self.strategy.encoder()}
        versions = [*map(_version, (self.strategy, *self.learning))]
        return {
            "version": versions if self.learning else versions[0],
            "settings": settings,
            "prompt": self.prompt.text if self.prompt else None,
            "model": asdict(self.model) if self.model else None,
            "encoder": asdict(self.encoder) if self.encoder else None,
        }

    def as_data(self) -> StageRecipe:
        rate = self.model_settings.max_fallback_rate if self.model_settings else None
        return StageRecipe(recipe=self.recipe, reads=sorted(self.strategy.reads()), max_fallback_rate=rate)


@dataclass(frozen=True)
class ResolvedExperiment:
    """An experiment with each of the stages that it uses, ready to run."""

    settings: Experiment
    stages: dict[str, ResolvedStage]
    shipped: ResolvedStage | None
    """Stands in for `rankers` where a topic takes the shipped weights."""
    file_hashes: dict[str, str]
    """Of each of the user's files that it was made from, besides the experiment's own."""
    settings_hash: str | None = None

    def recipes(self, topics: Mapping[str, StoredTopic]) -> Recipes:
        """Returns what its keys on a dataset of these topics are made from."""
        selection = self.settings.selection
        return Recipes(
            stages={asset: stage.as_data() for asset, stage in self.stages.items()},
            task=self.settings.task,
            rankers=self.settings.rankers,
            shipped=self.shipped.as_data() if self.shipped else None,
            system=_read_system(selection.path, topics) if isinstance(selection, Files) else None,
            settings_hash=self.settings_hash,
            file_hashes=self.file_hashes,
        )

    def models(self) -> dict[str, str]:
        """Names its models by their roles: generator, encoder, judge and judge encoder."""
        found: dict[str, str] = {}
        for asset, stage in self.stages.items():
            roles = ("judge", "judge encoder") if STAGES[asset].group == "evaluation" else ("generator", "encoder")
            found |= {role: str(each) for role, each in zip(roles, (stage.model, stage.encoder), strict=True) if each}
        return found

    def model_settings(self) -> list[ModelSettings]:
        """Lists the settings of the models that its stages ask."""
        return [stage.model_settings for stage in self.stages.values() if stage.model_settings]

    def description(self) -> dict[str, Any]:
        """Returns its row of the relation `configs`, without the hash that names it."""
        shared = self.settings.model_dump(mode="json", include={"task", "rankers"})
        return {
            "settings": shared | {asset: stage.recipe["settings"] for asset, stage in self.stages.items()},
            "prompts": {asset: stage.prompt.text for asset, stage in self.stages.items() if stage.prompt},
            "models": self.models(),
        }


def resolve_spec(spec: Spec, identities: Identities, topics: Mapping[str, StoredTopic]) -> ResolvedExperiment:
    """Loads an experiment from its file or preset, and resolves it for a dataset of these topics."""
    # Hashed first, so that an edit made meanwhile counts as a change.
    settings_hash = digest(spec.settings())
    if not any(topic.references for topic in topics.values()):
        # There is nothing to judge, so the judge's models need not be installed or within reach.
        spec = replace(spec, overrides=spec.overrides | {"judge.enabled": False})
    return replace(resolve(spec.load(), identities), settings_hash=settings_hash)


def resolve(experiment: Experiment, identities: Identities) -> ResolvedExperiment:
    """Sets up every stage that an experiment uses: its method's, those that train its rankers, and those that score."""
    file_hashes, method, stages, shipped = _file_hashes(experiment), experiment.strategies(), {}, None
    for asset, strategy in method.items():
        encoder = identities.of_encoder(name) if (name := strategy.encoder()) else None
        stages[asset] = ResolvedStage(strategy, encoder=encoder)
        if strategy.prompt_file and strategy.asks_model():
            optional = {*strategy.optional_placeholders, *placeholders(read_text(strategy.prompt_file))}
            slot = PromptSlot(SECTIONS[asset], strategy.prompt_file, set(strategy.required_placeholders), optional)
            prompt, model = _prompt(slot, experiment), identities.of_model(experiment.generator)
            stages[asset] = ResolvedStage(strategy, prompt, experiment.generator, model, encoder)
    if learning := tuple(strategy for strategy in method.values() if strategy.learners()):
        learners = tuple(learner for strategy in learning for learner in strategy.learners())
        examples = Examples(of=learning, without=frozenset(SECTIONS.keys() - method))
        stages["examples"] = ResolvedStage(examples, learning=learning)
        stages["rankers"] = ResolvedStage(Trained(models=learners, of=learning), learning=learning)
        shipped = ResolvedStage(Shipped.of(learners)) if all(map(weights_path, learners)) else None
    return ResolvedExperiment(experiment, stages | _scoring_stages(experiment, identities), shipped, file_hashes)


def judge_prompt(experiment: Experiment) -> Prompt:
    """Returns the prompt of an experiment's judge. The matcher's only holds the two texts."""
    return TURNS if experiment.judge.kind == "matcher" else _prompt(JUDGE_PROMPT, experiment)


def _prompt(slot: PromptSlot, experiment: Experiment) -> Prompt:
    path = getattr(experiment.prompts, slot.name, None) or slot.default
    return slot.prompt(read_text(path), path)


def _scoring_stages(experiment: Experiment, identities: Identities) -> dict[str, ResolvedStage]:
    judge, method = experiment.judge, experiment.strategies()
    if not judge.enabled:
        return {"metrics": ResolvedStage(RougeScores(tokenizer=experiment.rouge.tokenizer))}
    prompt, model, encoder = judge_prompt(experiment), judge.identity(identities), identities.of_encoder(judge.encoder)
    signature, passed = judge.signature(model, encoder, prompt), SECTIONS.keys() - method
    return {
        asset: ResolvedStage(strategy, prompt, judge, model, encoder if strategy.encoder() else None)
        if strategy.asks_model()
        else ResolvedStage(strategy)
        for asset, strategy in judged(judge, experiment.rouge.tokenizer, signature, method, passed).items()
    }


def _version(strategy: Strategy) -> Any:
    """Returns what stands for a strategy's code. A user's has no version to rely on, so its source counts too."""
    plugin = plugin_of(strategy)
    return [strategy.version, plugin.source, strategy.model_dump(mode="json")] if plugin else strategy.version


def _file_hashes(experiment: Experiment) -> dict[str, str]:
    paths: list[Path | None] = [*experiment.prompts.model_dump().values(), experiment.judge.head]
    for strategy in experiment.strategies().values():
        if isinstance(strategy, Files):
            paths.append(strategy.path)
        if plugin := plugin_of(strategy):
            paths += [*plugin.files, strategy.prompt_file]
    return {str(path): content_hash(path) for path in paths if path and path.exists()}


def _read_system(path: Path, topics: Mapping[str, StoredTopic]) -> list[SystemTimeline]:
    """Reads a registered system: a file, numbered files or a folder for each topic, or one file of all tasks."""
    if path.is_dir():
        files = files_by_topic(path, topics)
        timelines = [
            each for name, own in files.items() for each in one_for_each(own, len(topics[name].tasks), path, name)
        ]
        tasks = [(name, reference) for name in files for reference in topics[name].tasks]
        if not tasks:
            example = f"{next(iter(topics))}.txt"
            raise InputError(f"{path}: holds no timeline file. Name each after its topic, such as {example}")
    else:
        timelines = read_timelines(path)
        tasks = [(name, reference) for name, topic in topics.items() for reference in topic.tasks]
        if len(timelines) != len(tasks):
            raise InputError(f"{path}: holds {len(timelines)} timelines, and the dataset has {len(tasks)} tasks")
    return [
        SystemTimeline(*task, [(str(day), sentences) for day, sentences in timeline.items()])
        for task, timeline in zip(tasks, timelines, strict=True)
    ]
