"""`tls explain`: traces a score down to its source sentences, and says how two experiments' results differ."""

import json

import polars as pl

from tls_assets.analysis.stored_results import ExperimentResults, TaskResults
from tls_assets.errors import InputError, closest
from tls_assets.methods.tables import Row
from tls_assets.metrics.averaging import HEADLINE, dataset_score, dataset_scores, require_metric
from tls_assets.metrics.caveats import score_flags
from tls_assets.metrics.experiment_scores import TaskId
from tls_assets.pipeline.citations import timeline_sources
from tls_assets.pipeline.recipes import differences
from tls_assets.stages import STAGES
from tls_assets.warehouse.catalogue import records
from tls_assets.warehouse.workspace import Workspace

_STAGES = """
    SELECT DISTINCT ON (topic, reference, key) asset, topic, reference, key, inputs, settings, prompt, model,
        model_revision, engine, encoder, encoder_revision, counts, packages, computed_in_run, computed_at
    FROM lineage_history WHERE experiment = ? AND dataset = ? ORDER BY topic, reference
"""
_VERDICT = ("reference_date", "reference_text", "predicted_date", "predicted_text", "cosine", "probability")


def trace_score(workspace: Workspace, dataset: str, results: ExperimentResults, metric: str, topic: str | None) -> Row:
    """Gives one score of the leaderboard with its tasks and stages, and for a topic its verdicts and sources."""
    scored = results.scored()
    values = {task: tables.scores for task, tables in scored.items()}
    if values:
        require_metric(results.experiment, metric, next(iter(values.values())))
    topics = {topic for topic, _ in results.tasks}
    if topic is not None and topic not in topics:
        raise InputError(f"{results.experiment} has no results for the topic {topic!r}. {closest(topic, topics)}")
    topic = min(topics) if len(topics) == 1 else topic
    shown = {task: tables for task, tables in results.tasks.items() if topic in (None, task[0])}
    signatures = (tables["metrics"].filter(metric=metric)["signature"][0] for tables in scored.values())
    is_defined = any(scores[metric] is not None for scores in values.values())
    flagged = [*(scored or results.tasks).values()]
    return {
        "experiment": results.experiment,
        "dataset": dataset,
        "metric": metric,
        "value": dataset_score(metric, [*values.values()]) if is_defined else None,
        "signature": next(signatures, None),
        "flags": _flags(flagged),
        "changed": sorted({kind for tables in flagged for kind in tables.outdated_by}),
        "tasks": [{"topic": name, "reference": n, "value": scores[metric]} for (name, n), scores in values.items()],
        "stages": _stages(records(workspace, _STAGES, [results.experiment, dataset]), shown),
        "runs": results.runs,
    } | (_evidence(shown) | {"topic": topic} if topic else {})


def _flags(tasks: list[TaskResults]) -> list[str]:
    """Lists the flags that the leaderboard would give these tasks together."""
    scores = [tables.scores for tables in tasks if "metrics" in tables]
    return sorted({flag for tables in tasks for flag in tables.flags}) + (score_flags(scores) if scores else [])


def _stages(lineage: list[Row], tasks: dict[TaskId, TaskResults]) -> list[Row]:
    """Picks the lineage of these tasks' results, and of the other topics' examples that trained their rankers."""
    wanted = {(topic, key) for (topic, _), tables in tasks.items() for key in tables.stored_keys.values()}
    own = [row for row in lineage if (row["topic"], row["key"]) in wanted]
    examples = {key for row in own if row["asset"] == "rankers" for key in row["inputs"]}
    rows = sorted(own + [row for row in lineage if row["key"] in examples], key=lambda r: [*STAGES].index(r["asset"]))
    return [row | {"settings": json.loads(row["settings"])} for row in rows]


def _evidence(tasks: dict[TaskId, TaskResults]) -> Row:
    """Lists these tasks' verdicts, and their timelines' sentences with the sources of each."""
    verdicts, timeline = [], []
    for (_, reference), tables in tasks.items():
        if "alignments" in tables and (scoring := tables.record("metrics")):
            approved = pl.col("probability") >= scoring.recipe["settings"]["threshold"]
            pairs = tables["verdicts"] if "verdicts" in tables else tables["alignments"].with_columns(label=None)
            pairs = pairs.sort("reference_index", -pl.col("cosine"), maintain_order=True)
            shown = pairs.select(*_VERDICT, "label", approved=pl.coalesce("label", approved))
            verdicts += [{"reference": reference} | row for row in shown.to_dicts()]
        sources = timeline_sources(tables).rows_by_key(["date", "position"], named=True)
        timeline += [
            {"reference": reference} | row | {"sources": sources.get((row["date"], row["position"]), [])}
            for row in tables["timelines"].sort("date", "position").to_dicts()
        ]
    return {"verdicts": verdicts, "timeline": timeline}


def difference(first: ExperimentResults, second: ExperimentResults) -> Row:
    """Says which stages' results differ and why, and gives the scores of both, over the tasks that both have."""
    stages: list[Row] = []
    shared = [task for task in first.tasks if task in second.tasks]
    for asset, stage in STAGES.items():
        places = {task if stage.per_task else task[0]: task for task in shared}.values()
        both = [(first.tasks[task].record(asset), second.tasks[task].record(asset)) for task in places]
        why: list[str] = []
        for a, b in both:
            if a and b:
                why += [change.words for change in differences(a.recipe, b.recipe)]
            elif a or b:
                why.append(f"only in {(first if a else second).label}")
        if same := [bool(a and b and a.content == b.content) for a, b in both if a or b]:
            counts = {"same": same.count(True), "different": same.count(False)}
            stages.append({"asset": asset, **counts, "why": [*dict.fromkeys(why)]})
    scored = [task for task in first.scored() if task in second.scored()]
    ours, theirs = (dataset_scores([side.tasks[task].scores for task in scored]) for side in (first, second))
    return {
        "first": first.label,
        "second": second.label,
        "first_flags": _flags([first.tasks[task] for task in shared]),
        "second_flags": _flags([second.tasks[task] for task in shared]),
        "stages": stages,
        "scores": [
            {"metric": metric, "first": ours[metric], "second": theirs[metric]}
            for metric in HEADLINE
            if metric in ours and metric in theirs
        ],
    }
