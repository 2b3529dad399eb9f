"""The settings of an experiment. Each stage's section is one of its strategies."""

from datetime import date
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, SerializeAsAny, model_validator

from tls_assets.experiment.plugins import plugin_of
from tls_assets.experiment.sections import strategy_of
from tls_assets.llm.settings import ModelSettings, Settings
from tls_assets.methods.strategy import Strategy
from tls_assets.metrics.judge import JudgeSettings
from tls_assets.metrics.terms import Tokenizer
from tls_assets.stages import SECTIONS
from tls_assets.timeline import Span


class TaskSettings(Settings):
    """Overrides of the tasks that the dataset defines."""

    margin: bool = True
    background: bool = False
    """Lets a topic without a reference have entries from before its first article, unless `start` is set."""
    dates: int | None = Field(None, ge=1)
    sentences: int | None = Field(None, ge=1)
    start: date | None = None
    end: date | None = None
    cutoff: date | None = None
    """Hides later articles from every stage, and ends the window there."""

    @property
    def days(self) -> Span:
        """The first and last day that an entry may have, whatever the task's own window."""
        return self.start or date.min, min(self.cutoff or date.max, self.end or date.max)


class RankerSettings(Settings):
    """What a method's rankers are trained on."""

    source: Literal["auto", "other-topics", "shipped"] = "auto"
    """"auto" trains on other topics where at least two have references, and otherwise takes the shipped weights."""
    dataset: str | None = None
    """Train on this dataset's topics, and not on the experiment's own."""


class Prompts(Settings):
    """The files of prompts that take the place of the built-in ones."""

    snippets: Path | None = None
    clusters: Path | None = None
    milestones: Path | None = None
    selection: Path | None = None
    judge: Path | None = None


class RougeSettings(Settings):
    """How ROUGE splits a text into words."""

    tokenizer: Tokenizer = "standard"


class Experiment(Settings):
    """Every setting of an experiment, by the sections of its file."""

    snippets: SerializeAsAny[Strategy] = strategy_of("snippets", {})
    embeddings: SerializeAsAny[Strategy] = strategy_of("embeddings", {})
    clusters: SerializeAsAny[Strategy] = strategy_of("clusters", {})
    milestones: SerializeAsAny[Strategy] = strategy_of("milestones", {})
    selection: SerializeAsAny[Strategy] = strategy_of("selection", {})
    task: TaskSettings = TaskSettings()
    rankers: RankerSettings = RankerSettings()
    generator: ModelSettings = ModelSettings()
    judge: JudgeSettings = JudgeSettings()
    rouge: RougeSettings = RougeSettings()
    prompts: Prompts = Prompts()

    @property
    def needs_one_process(self) -> bool:
        """Whether it has a limit on calls or a batch folder, which several processes couldn't share."""
        return any(model.max_calls is not None or model.batch for model in (self.generator, self.judge))

    def strategies(self) -> dict[str, Strategy]:
        """Returns the method's strategies by asset, in order, without those of stages that nothing later reads."""
        wanted, used = {"timelines"}, {}
        for asset, section in reversed(SECTIONS.items()):
            if asset in wanted:
                used[asset] = getattr(self, section)
                wanted |= used[asset].reads()
        return dict(reversed(used.items()))

    @model_validator(mode="after")
    def _stages_fit_together(self) -> Self:
        for asset, strategy in self.strategies().items():
            for section, accepted in strategy.follows.items():
                chosen = getattr(self, section).strategy
                # Whether a user's own strategy fits is for its author to say.
                if chosen not in accepted and not plugin_of(getattr(self, section)):
                    own = SECTIONS[asset]
                    raise ValueError(
                        f"{own}.strategy = {getattr(self, own).strategy!r} needs {section}.strategy = "
                        f"{' or '.join(map(repr, accepted))}, not {chosen!r}"
                    )
        if self.task.start and self.task.end and self.task.start > self.task.end:
            raise ValueError("task.start is after task.end")
        return self
