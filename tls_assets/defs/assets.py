"""The assets, one for each relation. A partition is an experiment on a dataset, and a step maps over its topics."""

import logging
from collections.abc import Iterator

import dagster as dg

from tls_assets.defs import metadata
from tls_assets.defs.partitions import PARTITIONS
from tls_assets.defs.resources import Pipeline
from tls_assets.defs.specs import code_version, stage
from tls_assets.metrics.judge import UselessJudgeError
from tls_assets.pipeline.run import Run
from tls_assets.version import __version__

log = logging.getLogger(__name__)

Context = dg.AssetExecutionContext

_IMPORTED = {
    "corpus": "Each article once. It is read again from its source whenever that has changed.",
    "tasks": "Each topic with one reference: the window, l and k, which are all that a method sees of it.",
    "reference_timelines": "The references. Only scoring, training on other topics and the oracles read them.",
}


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            name, description=text, group_name="dataset", kinds={"duckdb"}, code_version=__version__, skippable=True
        )
        for name, text in _IMPORTED.items()
    ],
    partitions_def=PARTITIONS,
    can_subset=True,
)
def dataset(context: Context, pipeline: Pipeline) -> Iterator[dg.MaterializeResult]:
    """Imports a dataset again if its sources have changed."""
    with pipeline.running(context) as run:
        yield from (metadata.of_import(run, key.to_user_string()) for key in sorted(context.selected_asset_keys))


@dg.asset(**stage("snippets"))
def snippets(context: Context, pipeline: Pipeline) -> dg.MaterializeResult:
    """Dated statements: events that a model wrote, or the articles' sentences."""
    return _materialize(context, pipeline)


@dg.asset(**stage("embeddings"))
def embeddings(context: Context, pipeline: Pipeline) -> dg.MaterializeResult:
    """Each snippet as an encoder's vector, or as term counts."""
    return _materialize(context, pipeline)


@dg.asset(**stage("examples"))
def examples(context: Context, pipeline: Pipeline) -> dg.MaterializeResult:
    """Each task's features with labels from its reference, for training other topics' rankers."""
    return _materialize(context, pipeline)


@dg.asset(**stage("rankers"))
def rankers(context: Context, pipeline: Pipeline) -> dg.MaterializeResult:
    """The models that a topic uses, trained without that topic."""
    return _materialize(context, pipeline)


@dg.asset(**stage("clusters"))
def clusters(context: Context, pipeline: Pipeline) -> dg.MaterializeResult:
    """Snippets grouped by event or by day, best first."""
    return _materialize(context, pipeline)


@dg.asset(**stage("milestones"))
def milestones(context: Context, pipeline: Pipeline) -> dg.MaterializeResult:
    """A summary of at most k sentences for each top cluster."""
    return _materialize(context, pipeline)


@dg.asset(**stage("timelines"))
def timelines(context: Context, pipeline: Pipeline) -> dg.MaterializeResult:
    """The chosen milestones, one sentence a row."""
    return _materialize(context, pipeline)


@dg.asset(
    **stage("alignments"),
    check_specs=[dg.AssetCheckSpec("judge_probe", asset="alignments", description="The judge can say Yes, and No.")],
)
def alignments(context: Context, pipeline: Pipeline) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
    """Candidate pairs of a reference and a predicted milestone, with the judge's probability of Yes."""
    try:
        yield _materialize(context, pipeline)
    except dg.Failure as failure:
        if isinstance(failure.__context__, UselessJudgeError):
            yield dg.AssetCheckResult(passed=False, description=failure.description)
        raise
    with pipeline.running(context) as run:
        found = run.probe_judge() or {}
        if is_lenient := bool(found) and found["different_approved"] == found["pairs_of_each_kind"]:
            log.warning("the judge said Yes to every probe pair, unrelated ones included. Try `tls audit-judge`.")
    yield dg.AssetCheckResult(passed=not is_lenient, severity=dg.AssetCheckSeverity.WARN, metadata=found)


@dg.asset(**stage("verdicts"))
def verdicts(context: Context, pipeline: Pipeline) -> dg.MaterializeResult:
    """Which candidates count as the same event, by the judge's threshold or a person's label, and which are matched."""
    return _materialize(context, pipeline)


@dg.asset(**stage("traces"))
def traces(context: Context, pipeline: Pipeline) -> dg.MaterializeResult:
    """The judge's search for each reference event in earlier stages, behind `reference_events` and `missed_events`."""
    return _materialize(context, pipeline)


@dg.asset(**stage("metrics"))
def metrics(context: Context, pipeline: Pipeline) -> dg.MaterializeResult:
    """Every score of every task, with its signature."""
    return _materialize(context, pipeline)


def _materialize(context: Context, pipeline: Pipeline) -> dg.MaterializeResult:
    """Brings the step's asset up to date. Earlier ones that the launch left out are computed and recorded too."""
    asset = context.asset_key.to_user_string()
    with pipeline.running(context) as run:
        is_first, done_before = not run.steps, set(run.steps)
        run.step(asset)
        selected = {key.to_user_string() for key in context.job_def.asset_layer.selected_asset_keys}
        for name in [*(_IMPORTED if is_first else ()), *run.steps]:
            if name not in selected and name not in done_before:
                _record_unselected(context, run, name)
        return metadata.of_step(context, run, asset)


def _record_unselected(context: Context, run: Run, asset: str) -> None:
    result = metadata.of_import(run, asset) if asset in _IMPORTED else metadata.of_step(context, run, asset)
    assert result.data_version
    version = __version__ if asset in _IMPORTED else code_version(asset)
    tags = {metadata.DATA_VERSION_TAG: result.data_version.value, "dagster/code_version": version}
    context.log_event(
        dg.AssetMaterialization(asset, metadata=result.metadata, partition=context.partition_key, tags=tags)
    )
