"""One asset for each relation. A partition is an experiment on a dataset, and a step maps over its topics."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import dagster as dg

from tls_assets import __version__
from tls_assets.corpus.dataset import CORPUS
from tls_assets.defs.metadata import DATA_VERSION_TAG, columns, data_version, of_step, preview
from tls_assets.defs.partitions import PARTITIONS
from tls_assets.defs.resources import Pipeline, logged
from tls_assets.experiment.settings import Experiment
from tls_assets.files import digest
from tls_assets.metrics.judge import UselessJudgeError
from tls_assets.pipeline.checks import CHECKS
from tls_assets.pipeline.edges import upstream
from tls_assets.pipeline.run import Run
from tls_assets.pipeline.step_figures import summary_line
from tls_assets.stages import STAGES, Stage

log = logging.getLogger(__name__)

_Result = dg.MaterializeResult | dg.AssetCheckResult

_IMPORTED = {
    "corpus": "Each article once. It is read again from its source whenever that has changed.",
    "tasks": "Each topic with one reference: the window, l and k, which are all that a method sees of it.",
    "reference_timelines": "The references. Only scoring, training on other topics and the oracles read them.",
}
_IN_ORDER = [*_IMPORTED, *STAGES]


def _imported(run: Run, name: str) -> Iterator[_Result]:
    topics = [run.dataset[topic] for topic in run.topics]
    contents: dict[str, list[Any]] = {
        "corpus": [topic.corpus for topic in topics],
        "tasks": [task for topic in topics for task in topic.tasks.values()],
        "reference_timelines": [content for topic in topics for content in topic.references.values()],
    }
    metadata: dict[str, Any] = {}
    if name == "corpus" and topics:
        read = len(set(run.reimported) & set(run.topics))
        metadata = {
            "dagster/partition_row_count": sum(topic.articles for topic in topics),
            "dagster/column_schema": columns(CORPUS, "dataset", "topic"),
            "preview": preview(run.results.head("corpus", topics[0].corpus)),
            "computed": read,
            "reused": len(topics) - read,
        }
    yield dg.MaterializeResult(asset_key=name, data_version=dg.DataVersion(digest(contents[name])), metadata=metadata)


def _probed(run: Run) -> Iterator[dg.AssetCheckResult]:
    try:
        found = run.probe_judge() or {}
    except UselessJudgeError as error:
        yield dg.AssetCheckResult(check_name="judge_probe", passed=False, description=str(error))
        raise
    lenient = bool(found) and found["different_approved"] == found["pairs_of_each_kind"]
    if lenient:
        log.warning("the judge said Yes to every probe pair, unrelated ones included. Try `tls audit-judge`.")
    yield dg.AssetCheckResult(
        check_name="judge_probe", passed=not lenient, severity=dg.AssetCheckSeverity.WARN, metadata=found
    )


def _computed(context: dg.AssetExecutionContext, run: Run, name: str) -> Iterator[_Result]:
    if name == "alignments":
        yield from _probed(run)
    step = run.step(name)
    if step.records:
        log.info(summary_line(run, name, step))
    yield dg.MaterializeResult(data_version=data_version(step), metadata=of_step(context, run, name, step))
    for check in (check for check in CHECKS if name in check.assets):
        problem, figures = check.run(run, step)
        if problem:
            log.warning(f"{name}: {problem}")
        yield dg.AssetCheckResult(
            check_name=check.name,
            passed=not problem,
            severity=dg.AssetCheckSeverity.WARN,
            description=problem,
            metadata=figures,
        )


def _as_event(name: str, partition: str, result: _Result) -> dg.AssetMaterialization | dg.AssetCheckEvaluation:
    """For an asset that is not the step's own."""
    if isinstance(result, dg.MaterializeResult):
        assert result.data_version
        tags = {DATA_VERSION_TAG: result.data_version.value, "dagster/code_version": __version__}
        return dg.AssetMaterialization(name, metadata=result.metadata, partition=partition, tags=tags)
    assert result.check_name
    return dg.AssetCheckEvaluation(
        dg.AssetKey(name),
        result.check_name,
        result.passed,
        result.metadata,
        severity=result.severity,
        description=result.description,
        partition=partition,
    )


def _materialize(context: dg.AssetExecutionContext, pipeline: Pipeline) -> Iterator[Any]:
    """An asset can only be computed after those before it. Any that the launch left out are recorded here too."""
    own = {key.to_user_string() for key in context.selected_asset_keys}
    with logged(context):
        run = pipeline.run(context)
        for name in _IN_ORDER[: max(map(_IN_ORDER.index, own), default=-1) + 1]:
            if name in own or name not in pipeline.reported:
                for result in _imported(run, name) if name in _IMPORTED else _computed(context, run, name):
                    yield result if name in own else _as_event(name, context.partition_key, result)
                pipeline.reported.add(name)


@dg.multi_asset(
    name="dataset",
    specs=[
        dg.AssetSpec(
            name, description=text, group_name="dataset", kinds={"duckdb"}, code_version=__version__, skippable=True
        )
        for name, text in _IMPORTED.items()
    ],
    partitions_def=PARTITIONS,
    can_subset=True,
)
def dataset(context: dg.AssetExecutionContext, pipeline: Pipeline) -> Iterator[dg.MaterializeResult]:
    yield from _materialize(context, pipeline)


def _asset(name: str, relation: Stage, reads: list[str]) -> dg.AssetsDefinition:
    specs = [
        dg.AssetCheckSpec(check.name, asset=name, description=check.description)
        for check in CHECKS
        if name in check.assets
    ]
    if name == "alignments":
        specs.append(dg.AssetCheckSpec("judge_probe", asset=name, description="The judge can say Yes, and can say No."))
    unit = ["experiment", "dataset", "topic", *(["reference"] if relation.per_task else [])]

    @dg.asset(
        name=name,
        deps=reads,
        group_name=relation.group,
        kinds={"duckdb"},
        partitions_def=PARTITIONS,
        code_version=__version__,
        check_specs=specs,
        metadata={"dagster/column_schema": columns(relation.schema, *unit), "dagster/table_name": name},
    )
    def materialize(
        context: dg.AssetExecutionContext, pipeline: Pipeline
    ) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
        yield from _materialize(context, pipeline)

    return materialize


def assets(experiments: Iterable[Experiment] = ()) -> list[dg.AssetsDefinition]:
    """The strategies of `experiments` may add edges to those of the built-in ones."""
    reads = upstream(experiments)
    return [dataset, *(_asset(name, relation, reads[name]) for name, relation in STAGES.items())]


# One process for all steps: they share the frozen experiment and a loaded model, and each starts in milliseconds.
TIMELINE_JOB = dg.define_asset_job(
    "timeline",
    executor_def=dg.in_process_executor,
    description="Brings an experiment on a dataset up to date. Choose Materialize all, and then a partition: those "
    "listed at first need no model. To add one, type it like `datewise(task.dates=5)@demo`. `fs-llm-tls`, `llm-tls` "
    "and `cascade` download a 5 GB model on first use. For a prompt, a server or a sweep, launch `new_experiment`.",
)
