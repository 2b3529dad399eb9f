"""The stages that train rankers, or take the shipped ones."""

import glob
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import polars as pl
from pydantic import Field, SerializeAsAny

from tls_assets import methods
from tls_assets.files import digest
from tls_assets.methods.common.learning import fit
from tls_assets.methods.conforming import stage_table
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import EXAMPLES, RANKERS, table


@cache
def weights_path(learner: str) -> Path | None:
    """Finds a learner's shipped weights, which lie beside its method's code."""
    return next(Path(methods.__file__).parent.glob(f"*/weights/{glob.escape(learner)}.json"), None)


class Examples(Strategy):
    """The stage `examples`: one task's features and labels, for each strategy that learns."""

    of: tuple[SerializeAsAny[Strategy], ...]
    without: frozenset[str] = Field(frozenset(), exclude=True)
    """The assets that the experiment passes through."""

    needs = needs("snippets embeddings reference keywords window l k")

    def reads(self) -> frozenset[str]:
        return super().reads() - self.without

    def run(self, given: Given) -> pl.DataFrame:
        tables = [stage_table(strategy.examples(given), "examples", EXAMPLES) for strategy in self.of]
        named = (pl.col("learner").fill_null(pl.lit(strategy.learners()[0])) for strategy in self.of)
        return pl.concat(frame.with_columns(name) for frame, name in zip(tables, named, strict=True))


class Trained(Strategy):
    """The stage `rankers`, where it fits each learner on other topics' examples."""

    models: tuple[str, ...]
    of: tuple[Strategy, ...] = Field(exclude=True)
    """Left out of the key, so that a setting such as `pool` doesn't train the same model again."""

    needs = needs("examples")

    def run(self, given: Given) -> pl.DataFrame:
        return fit(given["examples"], self.of)


class Shipped(Strategy):
    """The stage `rankers`, where it takes the weights that ship with the package."""

    weights: dict[str, str]
    """The hash of each learner's model, which puts it into the key."""

    @classmethod
    def of(cls, learners: Iterable[str]) -> "Shipped":
        return cls(weights={learner: shipped_weights(learner).content for learner in learners})

    def run(self, given: Given) -> pl.DataFrame:
        return table(({"learner": name, "model": shipped_weights(name).model} for name in self.weights), RANKERS)


class Weights(NamedTuple):
    """A shipped model, with what it was trained on."""

    trained_on: str
    references: list[str]
    """The marks of the references that it was trained on."""
    model: str
    content: str


@cache
def shipped_weights(learner: str) -> Weights:
    """Reads the weights that ship for a learner that has some."""
    path = weights_path(learner)
    assert path
    stored = json.loads(path.read_bytes())
    return Weights(stored["trained_on"], stored["references"], json.dumps(stored["model"]), digest(stored["model"]))
