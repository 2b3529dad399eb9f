"""Computes the results that the graph lacks, and stores each with how it came about."""

import platform
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import polars as pl

from tls_assets.chronology.selecting import with_chronology
from tls_assets.corpus.dataset import published_within
from tls_assets.errors import AwaitingAnswers, InputError, ModelError, TlsError
from tls_assets.experiment.plugins import failure
from tls_assets.files import digest
from tls_assets.llm.fallbacks import mostly_fell_back
from tls_assets.llm.model import Usage
from tls_assets.llm.runtime import Runtime
from tls_assets.methods.conforming import stage_table
from tls_assets.methods.strategy import Given
from tls_assets.pipeline.graph import Graph, Node
from tls_assets.pipeline.resolving import ResolvedExperiment, ResolvedStage
from tls_assets.stages import STAGES
from tls_assets.warehouse.ledger import LABEL_COLUMNS
from tls_assets.warehouse.results import Record

GROUNDED = 0.5
"""The share of a snippet's words that its article must hold."""

_PACKAGES = (
    "tls-assets dagster polars numpy scipy scikit-learn hdbscan rouge-score sentencex torch transformers "
    "sentence-transformers xgrammar openvino-genai optimum-intel vllm"
)


@cache
def _package_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _PACKAGES.split():
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


class _DeclaredInputs(dict[str, Any]):
    """A dict of a strategy's inputs. Reading one that is not in its `needs` raises an `InputError`."""

    def __missing__(self, name: str) -> Any:
        raise InputError(f"read {name!r}, and was given only: {', '.join(self)}. See its `needs`")


class Computer:
    """Runs an experiment's strategies on the results of a graph."""

    def __init__(self, experiment: ResolvedExperiment, graph: Graph, runtime: Runtime, run_id: str) -> None:
        self._experiment, self._graph, self._runtime, self._run_id = experiment, graph, runtime, run_id
        self.computed: list[Record] = []

    def ensure(self, node: Node) -> Record:
        """Returns a result's record, after computing it and any of its inputs that aren't stored."""
        if record := self._graph.find(node):
            return record
        for upstream in self._graph.inputs(node).nodes.values():
            for each in upstream:
                self.ensure(each)
        return self._graph.find(node) or self._compute(node)

    def stage(self, node: Node) -> ResolvedStage:
        """Returns the stage that computes a result."""
        is_shipped = node.asset == "rankers" and self._graph.takes_shipped_weights(node.topic)
        return (
            self._experiment.shipped if is_shipped and self._experiment.shipped else self._experiment.stages[node.asset]
        )

    def given(self, node: Node, usage: Usage) -> Given:
        """Gathers all that a result's strategy has declared: its inputs, its model and its encoder."""
        graph, stage, inputs = self._graph, self.stage(node), self._graph.inputs(node)
        if "reference" in stage.strategy.reads() and node.reference is None:
            raise InputError(f"{node}: an oracle needs a reference, and this topic has none")
        values = _DeclaredInputs(inputs.facts | {name: graph.results.read(*at) for name, at in inputs.imported.items()})
        for asset, upstream in inputs.nodes.items():
            frames = [graph.results.read(asset, self.ensure(each).content) for each in upstream]
            values[asset] = pl.concat(frames) if frames else pl.DataFrame(schema=STAGES[asset].schema)
        if cutoff := values.pop("cutoff", None):
            usage.counts["articles_hidden"] += int((values["corpus"]["published"] > cutoff).sum())
            values["corpus"] = published_within(values["corpus"], None, cutoff)
        if "labels" in stage.strategy.reads():
            values["labels"] = pl.DataFrame(graph.labels_of(node), schema=LABEL_COLUMNS, orient="row")
        if stage.model and stage.model_settings:
            values["model"] = self._runtime.model(stage.model_settings, stage.model, usage, str(node))
            values["prompt"] = stage.prompt
        if stage.encoder and (encoder := stage.strategy.encoder()):
            values["encode"] = partial(self._runtime.encode, encoder, stage.encoder)
        return Given(values, usage.counts)

    def _table(self, node: Node, given: Given) -> pl.DataFrame:
        stage = self.stage(node)

        def run(given: Given) -> pl.DataFrame:
            return stage_table(stage.strategy.run(given), node.asset, STAGES[node.asset].schema)

        try:
            return with_chronology(run, given) if self._graph.chronologies(node) else run(given)
        except Exception as error:
            if not stage.plugins or isinstance(error, ModelError | AwaitingAnswers):
                raise
            # A fault in a user's strategy is their input's, and the place in their file is what they need.
            names = ", ".join(plugin.target.partition("@")[0] for plugin in stage.plugins)
            files = tuple(path for plugin in stage.plugins for path in plugin.files)
            cause = error if isinstance(error, TlsError) else failure(error, files)
            raise InputError(f"{node}: {names}: {cause}") from None

    def _compute(self, node: Node) -> Record:
        graph, usage, recipe = self._graph, Usage(), self._graph.recipe(node)
        started, cpu_started = time.monotonic(), time.process_time()
        frame = self._table(node, self.given(node, usage))
        settings = self.stage(node).model_settings
        if settings and mostly_fell_back(node.asset, usage.counts, settings.max_fallback_rate):
            raise ModelError(
                f"{node}: {usage.counts['fallbacks']} of {usage.counts['questions']} questions to the model fell back, "
                f"mostly because {usage.commonest_cause}. The answers are kept, and the next run asks about the rest. "
                "`tls check-model` says what to set, and a higher `max_fallback_rate` would accept the result"
            )
        if node.asset == "snippets":
            usage.counts["ungrounded"] = int((frame["grounding"] < GROUNDED).sum())
        record = Record(
            key=digest(recipe),
            asset=node.asset,
            content=graph.results.put(node.asset, frame),
            rows=len(frame),
            recipe=recipe,
            counts={name: int(count) for name, count in usage.counts.items() if count},
            calls=usage.calls,
            seconds=time.monotonic() - started,
            cpu_seconds=time.process_time() - cpu_started,
            model_seconds=usage.model_seconds,
            run_id=self._run_id,
            computed_at=datetime.now(UTC).replace(tzinfo=None).isoformat(),
            packages=_package_versions(),
        )
        self.computed.append(record)
        standing = graph.results.commit(record)
        graph.remember(standing)
        return standing
