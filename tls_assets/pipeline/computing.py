"""Computes the results that the graph lacks, and stores each with how it came about."""

import platform
import time
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import polars as pl

from tls_assets import __version__
from tls_assets.corpus.dataset import published_within
from tls_assets.errors import InputError, ModelError, TlsError
from tls_assets.experiment.plugins import failure
from tls_assets.files import digest
from tls_assets.llm.fallbacks import mostly_fell_back
from tls_assets.llm.model import Usage
from tls_assets.llm.runtime import Runtime
from tls_assets.methods.strategy import Given
from tls_assets.pipeline.graph import Graph, Node
from tls_assets.stages import STAGES
from tls_assets.warehouse.results import Record

GROUNDED = 0.5
"""The share of a snippet's words that its article must hold."""

_PACKAGES = (
    "dagster polars numpy scipy scikit-learn hdbscan rouge-score sentencex torch transformers sentence-transformers "
    "xgrammar openvino-genai optimum-intel openai"
)


@cache
def package_versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "tls-assets": __version__}
    for name in _PACKAGES.split():
        try:
            versions[name] = version(name)
        except PackageNotFoundError:
            continue
    return versions


class Computer:
    def __init__(self, graph: Graph, runtime: Runtime, run_id: str) -> None:
        self._graph = graph
        self._runtime = runtime
        self._run_id = run_id
        self.computed: list[Record] = []

    def ensure(self, node: Node) -> Record:
        if record := self._graph.find(node):
            return record
        for upstream in self._graph.inputs(node).nodes.values():
            for each in upstream:
                self.ensure(each)
        return self._graph.find(node) or self._compute(node)

    def given(self, node: Node, usage: Usage) -> Given:
        graph, stage, inputs = self._graph, self._graph.stage(node), self._graph.inputs(node)
        if "reference" in stage.strategy.reads() and node.reference is None:
            raise InputError(f"{node}: an oracle needs a reference, and this topic has none")
        values: dict[str, Any] = inputs.facts | {
            name: graph.results.read(*file) for name, file in inputs.imported.items()
        }
        for asset, upstream in inputs.nodes.items():
            frames = [graph.results.read(asset, self.ensure(each).content) for each in upstream]
            values[asset] = pl.concat(frames) if frames else pl.DataFrame(schema=STAGES[asset].schema)
        if "corpus" in values:
            bounds = {
                "articles_before_start": (values.pop("since", None), None),
                "articles_after_cutoff": (None, values.pop("cutoff", None)),
            }
            for count, (first, last) in bounds.items():
                if first or last:
                    visible = published_within(values["corpus"], first, last)
                    usage.counts[count] += len(values["corpus"]) - len(visible)
                    values["corpus"] = visible
        return stage.given(values, self._runtime, usage, str(node))

    def _table(self, node: Node, given: Given) -> pl.DataFrame:
        stage = self._graph.stage(node)
        try:
            return stage.run(given, node.asset)
        except Exception as error:
            if not stage.plugins or isinstance(error, ModelError):
                raise
            # A fault in a user's strategy is their input's, and the place in their file is what they need.
            names = ", ".join(plugin.target.partition("@")[0] for plugin in stage.plugins)
            files = tuple(path for plugin in stage.plugins for path in plugin.files)
            cause = error if isinstance(error, TlsError) else failure(error, files)
            raise InputError(f"{node}: {names}: {cause}") from None

    def _compute(self, node: Node) -> Record:
        graph, usage = self._graph, Usage()
        recipe = graph.recipe(node)
        assert recipe is not None
        key = digest(recipe)
        started, cpu_started = time.monotonic(), time.process_time()
        frame = self._table(node, self.given(node, usage))
        settings = graph.stage(node).model_settings
        if settings and mostly_fell_back(node.asset, usage.counts, settings.max_fallback_rate):
            raise ModelError(
                f"{node}: {usage.counts['fallbacks']} of {usage.counts['questions']} questions to the model fell back, "
                f"mostly because {usage.commonest_cause}. The answers are kept, and the next run asks about the rest. "
                "`tls check-model` says what to set, and a higher `max_fallback_rate` would accept the result"
            )
        if node.asset == "snippets":
            usage.counts["ungrounded"] = int((frame["grounding"] < GROUNDED).sum())
        record = Record(
            key=key,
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
            packages=package_versions(),
        )
        self.computed.append(record)
        standing = graph.results.commit(record)
        graph.remember(standing)
        return standing
