"""What a strategy is, and what it is given.

A strategy is a frozen settings class with a `run`. It declares what it reads, and is given nothing else. So its key,
made of its settings and those inputs, is exact, and it can't see a reference without saying so.
"""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import polars as pl

from tls_assets.llm.model import Model
from tls_assets.llm.prompt import Prompt
from tls_assets.llm.question import Question
from tls_assets.llm.settings import Settings
from tls_assets.methods.common.linear import fit_linear, linear_scores


@dataclass(frozen=True)
class Given:
    inputs: Mapping[str, Any]
    counts: Counter[str]
    """For whatever was dropped, repaired or fell back."""

    def __getitem__(self, asset: str) -> pl.DataFrame:
        frame: pl.DataFrame = self.inputs[asset]
        return frame

    def ask(
        self, fields: Sequence[Mapping[str, Any]], schema: dict[str, Any] | None = None, max_tokens: int = 200
    ) -> list[Any]:
        """Fills the prompt with each set of fields. A reply is JSON of that schema, or else the probability of Yes.

        None stands for a reply that could not be used.
        """
        filled = [{name: str(value) for name, value in each.items()} for each in fields]
        room = max_tokens if schema else 1
        return self.model.ask(
            [Question(str(n), self.prompt, each, tuple(each), schema, room) for n, each in enumerate(filled)]
        )

    def ranker(self, learner: str) -> dict[str, Any]:
        """What the strategy's `fit` returned for this learner."""
        return dict(json.loads(self["rankers"].row(by_predicate=pl.col("learner") == learner)[1]))

    def predict(self, learner: str, features: Any) -> np.ndarray:
        """The scores of a learner that has the default `fit`, one for each row of features."""
        return linear_scores(self.ranker(learner), np.asarray(features, float))

    @property
    def topic(self) -> str:
        return str(self.inputs["topic"])

    @property
    def keywords(self) -> tuple[str, ...]:
        return tuple(self.inputs["keywords"])

    @property
    def window(self) -> tuple[date, date]:
        start, end = self.inputs["window"]
        return start, end

    @property
    def dates(self) -> int:
        """The papers' l."""
        return int(self.inputs["l"])

    @property
    def sentences(self) -> int:
        """The papers' k."""
        return int(self.inputs["k"])

    @property
    def model(self) -> Model:
        model: Model = self.inputs["model"]
        return model

    @property
    def prompt(self) -> Prompt:
        prompt: Prompt = self.inputs["prompt"]
        return prompt

    @property
    def encode(self) -> Callable[[list[str]], np.ndarray]:
        encode: Callable[[list[str]], np.ndarray] = self.inputs["encode"]
        return encode


class Strategy(Settings):
    strategy: str = ""
    """The name that an experiment chose it by."""

    version: ClassVar[int] = 1
    """Raise it with any change that alters the output, or stored results will be reused."""
    needs: ClassVar[Set[str]] = frozenset()
    """All that it may read: assets by name, and any of topic, keywords, window, l, k, reference and scored."""
    prompt_file: ClassVar[Path | None] = None
    """Its default prompt. A strategy with a prompt is also given the model."""
    required_placeholders: ClassVar[Set[str]] = frozenset()
    """The placeholders that any other prompt in its place must have."""
    optional_placeholders: ClassVar[Set[str]] = frozenset()
    """The placeholders that it fills besides those of `prompt_file`."""
    tuned_on: ClassVar[Set[str]] = frozenset()
    """The marks of the references that its settings were tuned on. Scores against those are flagged."""
    follows: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """The strategies that it can work after, by section, where not all will do."""

    def reads(self) -> frozenset[str]:
        """What it reads under these settings, which may be less than `needs`."""
        return frozenset(self.needs)

    def asks_model(self) -> bool:
        """Says whether it asks the language model under these settings."""
        return self.prompt_file is not None

    def encoder(self) -> str | None:
        return None

    def learner(self) -> str | None:
        """The trained model that it takes from `rankers`."""
        return None

    def learners(self) -> tuple[str, ...]:
        """For a strategy that takes several."""
        return (learner,) if (learner := self.learner()) else ()

    def examples(self, given: Given) -> pl.DataFrame:
        """For a strategy with a learner: one task's features, labelled from its reference."""
        raise NotImplementedError

    def fit(self, learner: str, features: np.ndarray, labels: np.ndarray, examples: pl.DataFrame) -> dict[str, Any]:
        """Trains on other topics' examples, and returns the model as plain JSON values."""
        return fit_linear(features, labels, logistic=learner.endswith("classification"))

    def expected_calls(self, articles: int, dates: int) -> int:
        """A rough count, for a plan whose inputs don't exist yet."""
        return 0

    def run(self, given: Given) -> pl.DataFrame:
        raise NotImplementedError


def needs(names: str) -> frozenset[str]:
    return frozenset(names.split())
