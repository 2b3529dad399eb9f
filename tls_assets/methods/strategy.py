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
from numpy.typing import ArrayLike

from tls_assets.llm.model import Model
from tls_assets.llm.prompt import Prompt
from tls_assets.llm.question import Question
from tls_assets.llm.schema import Schema
from tls_assets.llm.settings import Settings
from tls_assets.methods.common.linear import fit_linear, linear_scores


@dataclass(frozen=True)
class Given:
    """The inputs of one run of a strategy. `given["snippets"]` is an earlier stage's table."""

    inputs: Mapping[str, Any]
    counts: Counter[str]
    """The strategy adds to these counts whatever it drops, repairs or falls back on."""

    def __getitem__(self, asset: str) -> pl.DataFrame:
        frame: pl.DataFrame = self.inputs[asset]
        return frame

    def ask(
        self, fields: Sequence[Mapping[str, Any]], schema: Schema | None = None, max_tokens: int = 200
    ) -> list[Any]:
        """Asks the model the prompt, filled with each set of fields, and returns its replies.

        A reply is JSON of that schema or, without one, the probability of Yes. It is None if it could not be used.
        """
        filled = [{name: str(value) for name, value in each.items()} for each in fields]
        room = max_tokens if schema else 1
        return self.model.ask(
            [Question(str(n), self.prompt, each, tuple(each), schema, room) for n, each in enumerate(filled)]
        )

    def ranker(self, learner: str) -> dict[str, Any]:
        """Returns the trained model that the strategy's `fit` made for this learner."""
        return dict(json.loads(self["rankers"].row(by_predicate=pl.col("learner") == learner)[1]))

    def predict(self, learner: str, features: ArrayLike) -> np.ndarray:
        """Scores each row of features with a learner that has the default `fit`."""
        return linear_scores(self.ranker(learner), np.asarray(features, float))

    @property
    def topic(self) -> str:
        """The story's name."""
        return str(self.inputs["topic"])

    @property
    def keywords(self) -> tuple[str, ...]:
        """The story's keywords, in lower case."""
        return tuple(self.inputs["keywords"])

    @property
    def window(self) -> tuple[date, date]:
        """The first and the last day that the timeline may have."""
        start, end = self.inputs["window"]
        return start, end

    @property
    def dates(self) -> int:
        """The number of dates that the timeline should have, which the papers call l."""
        return int(self.inputs["l"])

    @property
    def sentences(self) -> int:
        """The most sentences for each date, which the papers call k."""
        return int(self.inputs["k"])

    @property
    def model(self) -> Model:
        """The language model, for a strategy that has a prompt."""
        model: Model = self.inputs["model"]
        return model

    @property
    def prompt(self) -> Prompt:
        """The strategy's prompt, or the one that the experiment puts in its place."""
        prompt: Prompt = self.inputs["prompt"]
        return prompt

    @property
    def encode(self) -> Callable[[list[str]], np.ndarray]:
        """A function from texts to unit vectors, for a strategy that names an `encoder`."""
        encode: Callable[[list[str]], np.ndarray] = self.inputs["encode"]
        return encode


class Strategy(Settings):
    """One way to compute a stage. Its fields are its settings, and `run` returns the stage's table."""

    strategy: str = ""
    """The name that an experiment chose it by."""

    version: ClassVar[int] = 1
    """The version of its code. Raise it with any change that alters the output, or stored results will be reused."""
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
        """Names the inputs that it reads under these settings, which may be fewer than `needs`."""
        return frozenset(self.needs)

    def asks_model(self) -> bool:
        """Says whether it asks the language model under these settings."""
        return self.prompt_file is not None

    def encoder(self) -> str | None:
        """Names the sentence encoder that `given.encode` should use, if it needs one."""
        return None

    def learner(self) -> str | None:
        """Names the trained model that it takes from `rankers`, if it needs one."""
        return None

    def learners(self) -> tuple[str, ...]:
        """Names all trained models that it takes from `rankers`."""
        return (learner,) if (learner := self.learner()) else ()

    def examples(self, given: Given) -> pl.DataFrame:
        """Returns what one task teaches the learner: rows of `features`, each with a `label` from the reference."""
        raise NotImplementedError

    def fit(self, learner: str, features: np.ndarray, labels: np.ndarray, examples: pl.DataFrame) -> dict[str, Any]:
        """Trains on other topics' examples, and returns the model as plain JSON values."""
        return fit_linear(features, labels, logistic=learner.endswith("classification"))

    def expected_calls(self, articles: int, dates: int) -> int:
        """Estimates its model calls for a task, for a plan whose inputs don't exist yet."""
        return 0

    def run(self, given: Given) -> pl.DataFrame:
        """Computes the stage's table for one topic or task."""
        raise NotImplementedError


def needs(names: str) -> frozenset[str]:
    """Makes a value for `Strategy.needs` from names with spaces between them."""
    return frozenset(names.split())
