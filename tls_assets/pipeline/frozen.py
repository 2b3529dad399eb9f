"""An experiment as it stood when a run began: an edit to its file, prompts or models can't reach a run under way."""

from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import polars as pl

from tls_assets.corpus.decoding import read_text
from tls_assets.errors import InputError
from tls_assets.experiment.plugins import Plugin, plugin_of
from tls_assets.experiment.settings import Experiment
from tls_assets.files import content_hash, digest
from tls_assets.llm.identity import Identities, Identity
from tls_assets.llm.model import Usage
from tls_assets.llm.prompt import Prompt, PromptSlot, placeholders
from tls_assets.llm.runtime import Runtime
from tls_assets.llm.settings import ModelSettings
from tls_assets.methods.common import corrections
from tls_assets.methods.common.registered_files import Files
from tls_assets.methods.conforming import stage_table
from tls_assets.methods.strategy import Given, Strategy
from tls_assets.metrics.judge import JUDGE_PROMPT
from tls_assets.metrics.matcher.engine import TURNS
from tls_assets.metrics.matcher.head import Head
from tls_assets.pipeline.training import Examples, Trained
from tls_assets.scoring.stages import RougeScores, judged
from tls_assets.stages import SECTIONS, STAGES


class _Declared(dict[str, Any]):
    def __missing__(self, name: str) -> Any:
        raise InputError(f"read {name!r}, and was given only: {', '.join(self)}. See its `needs`")


@dataclass(frozen=True)
class Stage:
    strategy: Strategy
    prompt: Prompt | None = None
    model_settings: ModelSettings | None = None
    model: Identity | None = None
    encoder: Identity | None = None
    runs: tuple[Strategy, ...] = ()
    """The strategies whose code a stage of training runs."""
    corrected: bool = False
    """Whether a person's edits, or held entries, are laid over what the strategy selects."""

    def reads(self) -> frozenset[str]:
        return self.strategy.reads() | (corrections.NEEDS if self.corrected else frozenset())

    def run(self, given: Given, asset: str) -> pl.DataFrame:
        def own(given: Given) -> pl.DataFrame:
            return stage_table(self.strategy.run(given), asset, STAGES[asset].schema)

        return corrections.corrected(own, given) if self.corrected else own(given)

    @cached_property
    def plugins(self) -> list[Plugin]:
        return [plugin for strategy in (self.strategy, *self.runs) if (plugin := plugin_of(strategy))]

    @cached_property
    def recipe(self) -> dict[str, Any]:
        """All that the stage's output depends on, besides its inputs."""
        settings = self.strategy.model_dump(mode="json", exclude=set() if self.strategy.strategy else {"strategy"})
        if self.encoder:
            # Its identity stands for it, so that a model's folder can move.
            settings = {name: value for name, value in settings.items() if value != self.strategy.encoder()}
        code = [*map(_code, (self.strategy, *self.runs)), *[corrections.VERSION] * self.corrected]
        return {
            "version": code if code[1:] else code[0],
            "settings": settings,
            "prompt": self.prompt.text if self.prompt else None,
            "model": asdict(self.model) if self.model else None,
            "encoder": asdict(self.encoder) if self.encoder else None,
        }

    def given(self, values: dict[str, Any], runtime: Runtime, usage: Usage, label: str) -> Given:
        """Its inputs, with the model and the encoder that it uses."""
        tools: dict[str, Any] = {}
        if self.model and self.model_settings:
            tools = {"model": runtime.model(self.model_settings, self.model, usage, label), "prompt": self.prompt}
        if self.encoder and (encoder := self.strategy.encoder()):
            tools["encode"] = partial(runtime.encode, encoder, self.encoder)
        return Given(_Declared(values | tools), usage.counts)


def _code(strategy: Strategy) -> Any:
    """A user's strategy has no version to rely on, so its source stands for one. Its `fit` may read its settings."""
    plugin = plugin_of(strategy)
    return [strategy.version, plugin.source, strategy.model_dump(mode="json")] if plugin else strategy.version


@dataclass(frozen=True)
class Frozen:
    experiment: Experiment
    stages: dict[str, Stage]
    files: dict[str, str]
    """The hash of each file outside the package that it was made from, besides the experiment's own."""

    @cached_property
    def config(self) -> str:
        """Equal for experiments that would compute the same, whatever their names."""
        shared = self.experiment.model_dump(mode="json", include={"task", "rankers"})
        return digest([shared, {asset: stage.recipe for asset, stage in self.stages.items()}])

    @cached_property
    def head(self) -> Head | None:
        """The matcher's, where that is the judge."""
        return self.experiment.judge.matcher_head if self.experiment.judge.enabled else None

    def models(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for asset, stage in self.stages.items():
            role = "judge" if asset in ("alignments", "traces") else "generator"
            found |= {role: str(stage.model)} if stage.model else {}
            found |= {f"{role} encoder".removeprefix("generator "): str(stage.encoder)} if stage.encoder else {}
        return found

    def description(self) -> dict[str, Any]:
        """The row of `configs`, without its name."""
        settings = self.experiment.model_dump(mode="json", include={"task", "rankers"})
        return {
            "settings": settings | {asset: stage.recipe["settings"] for asset, stage in self.stages.items()},
            "prompts": {asset: stage.prompt.text for asset, stage in self.stages.items() if stage.prompt},
            "models": self.models(),
        }


def load_prompt(slot: PromptSlot, experiment: Experiment) -> Prompt:
    path = getattr(experiment.prompts, slot.name, None) or slot.default
    return slot.prompt(read_text(path), path)


def judge_prompt(experiment: Experiment) -> Prompt:
    return TURNS if experiment.judge.kind == "matcher" else load_prompt(JUDGE_PROMPT, experiment)


def _slot(strategy: Strategy, section: str) -> PromptSlot | None:
    if not (strategy.prompt_file and strategy.asks_model()):
        return None
    optional = {*strategy.optional_placeholders, *placeholders(read_text(strategy.prompt_file))}
    return PromptSlot(section, strategy.prompt_file, set(strategy.required_placeholders), optional)


def _outside_files(experiment: Experiment) -> dict[str, str]:
    paths: list[Path | None] = [*experiment.prompts.model_dump().values(), experiment.judge.head]
    for strategy in experiment.strategies().values():
        paths += [strategy.path if isinstance(strategy, Files) else None]
        paths += (*plugin.files, strategy.prompt_file) if (plugin := plugin_of(strategy)) else ()
    return {str(path): content_hash(path) for path in paths if path and path.exists()}


def freeze(experiment: Experiment, identities: Identities) -> Frozen:
    def stage(strategy: Strategy, section: str) -> Stage:
        slot, encoder = _slot(strategy, section), strategy.encoder()
        return Stage(
            strategy,
            prompt=load_prompt(slot, experiment) if slot else None,
            model_settings=experiment.generator if slot else None,
            model=identities.of_model(experiment.generator) if slot else None,
            encoder=identities.of_encoder(encoder) if encoder else None,
        )

    files, chosen = _outside_files(experiment), experiment.strategies()
    stages = {asset: stage(strategy, SECTIONS[asset]) for asset, strategy in chosen.items()}
    if learning := tuple(strategy for strategy in chosen.values() if strategy.learners()):
        learners = tuple(learner for strategy in learning for learner in strategy.learners())
        stages["examples"] = Stage(Examples(of=learning, without=frozenset(SECTIONS.keys() - chosen)), runs=learning)
        stages["rankers"] = Stage(Trained(models=learners, of=learning), runs=learning)
    return Frozen(experiment, stages | _scoring_stages(experiment, identities), files)


def _scoring_stages(experiment: Experiment, identities: Identities) -> dict[str, Stage]:
    judge, method = experiment.judge, experiment.strategies()
    if not judge.enabled:
        return {"metrics": Stage(RougeScores(tokenizer=experiment.rouge.tokenizer))}
    prompt, model, encoder = judge_prompt(experiment), judge.identity(identities), identities.of_encoder(judge.encoder)
    signature, passed = judge.signature(model, encoder, prompt), SECTIONS.keys() - method
    return {
        asset: Stage(strategy, prompt, judge, model, encoder if strategy.encoder() else None)
        if strategy.asks_model()
        else Stage(strategy)
        for asset, strategy in judged(judge, experiment.rouge.tokenizer, signature, method, passed).items()
    }
