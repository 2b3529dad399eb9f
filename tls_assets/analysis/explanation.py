"""From a leaderboard cell down to source sentences, and what differs between two states of the workspace."""

import json
from typing import Any

import polars as pl

from tls_assets.analysis.stored_results import ExperimentResults, TaskId, TaskResults
from tls_assets.errors import InputError, closest
from tls_assets.metrics.averaging import HEADLINE, dataset_score
from tls_assets.pipeline.citations import timeline_sources
from tls_assets.pipeline.recipes import differences
from tls_assets.stages import STAGES
from tls_assets.warehouse.catalogue import records
from tls_assets.warehouse.results import Record
from tls_assets.warehouse.workspace import Workspace

Row = dict[str, Any]

_STAGES = """
    SELECT DISTINCT ON (topic, reference, key) asset, topic, reference, key, inputs, settings, prompt, model,
        model_revision, engine, encoder, encoder_revision, counts, packages, computed_in_run, computed_at
    FROM lineage_history WHERE experiment = ? AND dataset = ? ORDER BY topic, reference
"""
_VERDICT = ("reference_date", "reference_text", "predicted_date", "predicted_text", "cosine", "probability")


def _scores(chain: TaskResults) -> dict[str, float | None]:
    return dict(chain["metrics"].select("metric", "value").iter_rows())


def cell(workspace: Workspace, dataset: str, state: ExperimentResults, metric: str, topic: str | None) -> Row:
    scored = state.scored()
    tasks = {task: _scores(chain) for task, chain in scored.items()}
    if tasks and metric not in (names := next(iter(tasks.values()))):
        raise InputError(f"{state.experiment} has no metric {metric!r}. {closest(metric, names)}")
    topics = {topic for topic, _ in state.tasks}
    if topic is not None and topic not in topics:
        raise InputError(f"{state.experiment} has no results for the topic {topic!r}. {closest(topic, topics)}")
    topic = min(topics) if len(topics) == 1 else topic
    chains = {task: chain for task, chain in state.tasks.items() if topic in (None, task[0])}
    signatures = (chain["metrics"].filter(metric=metric)["signature"][0] for chain in scored.values())
    valued = any(scores[metric] is not None for scores in tasks.values())
    flagged = (scored or state.tasks).values()
    return {
        "experiment": state.experiment,
        "dataset": dataset,
        "metric": metric,
        "value": dataset_score(metric, list(tasks.values())) if valued else None,
        "signature": next(signatures, None),
        "flags": sorted({flag for chain in flagged for flag in chain.flags}),
        "changed": sorted({kind for chain in flagged for kind in chain.outdated_by}),
        "tasks": [{"topic": name, "reference": n, "value": scores[metric]} for (name, n), scores in tasks.items()],
        "stages": _stages(records(workspace, _STAGES, [state.experiment, dataset]), chains),
        "runs": state.runs,
    } | (_evidence(chains) | {"topic": topic} if topic else {})


def _stages(lineage: list[Row], chains: dict[TaskId, TaskResults]) -> list[Row]:
    """The results in these chains, and the other topics' examples that their rankers were trained on."""
    wanted = {(topic, key) for (topic, _), chain in chains.items() for key in chain.stored_keys.values()}
    own = [row for row in lineage if (row["topic"], row["key"]) in wanted]
    examples = {key for row in own if row["asset"] == "rankers" for key in row["inputs"]}
    rows = sorted(own + [row for row in lineage if row["key"] in examples], key=lambda r: [*STAGES].index(r["asset"]))
    return [row | {"settings": json.loads(row["settings"])} for row in rows]


def _evidence(chains: dict[TaskId, TaskResults]) -> Row:
    verdicts, timeline = [], []
    for (_, reference), chain in chains.items():
        if "alignments" in chain and (scoring := _record(chain, "metrics")):
            approved = pl.col("probability") >= scoring.recipe["settings"]["threshold"]
            pairs = chain["verdicts"] if "verdicts" in chain else chain["alignments"].with_columns(label=None)
            pairs = pairs.sort("reference_index", -pl.col("cosine"), maintain_order=True)
            shown = pairs.select(*_VERDICT, "label", approved=pl.coalesce("label", approved))
            verdicts += [{"reference": reference} | row for row in shown.to_dicts()]
        sources = timeline_sources(chain).rows_by_key(["date", "position"], named=True)
        timeline += [
            {"reference": reference} | row | {"sources": sources.get((row["date"], row["position"]), [])}
            for row in chain["timelines"].sort("date", "position").to_dicts()
        ]
    return {"verdicts": verdicts, "timeline": timeline}


def _record(chain: TaskResults, asset: str) -> Record | None:
    return chain.results.record(chain.stored_keys[asset]) if asset in chain.stored_keys else None


def difference(first: ExperimentResults, second: ExperimentResults) -> Row:
    """Over the tasks that both have."""
    stages: list[Row] = []
    shared = [task for task in first.tasks if task in second.tasks]
    for asset, relation in STAGES.items():
        by_place = {task if relation.per_task else task[0]: task for task in shared}
        pairs = [(_record(first.tasks[task], asset), _record(second.tasks[task], asset)) for task in by_place.values()]
        if pairs := [(a, b) for a, b in pairs if a or b]:
            same = sum(bool(a and b and a.content == b.content) for a, b in pairs)
            why = (
                reason
                for a, b in pairs
                for reason in (
                    [change.words for change in differences(a.recipe, b.recipe)]
                    if a and b
                    else [f"only in {(first if a else second).label}"]
                )
            )
            stages.append({"asset": asset, "same": same, "different": len(pairs) - same, "why": [*dict.fromkeys(why)]})
    scored = [task for task in first.scored() if task in second.scored()]
    a_scores, b_scores = ([_scores(state.tasks[task]) for task in scored] for state in (first, second))
    flags = ({flag for task in shared for flag in state.tasks[task].flags} for state in (first, second))
    return {
        "first": first.label,
        "second": second.label,
        "first_flags": sorted(next(flags)),
        "second_flags": sorted(next(flags)),
        "stages": stages,
        "scores": [
            {"metric": metric, "first": dataset_score(metric, a_scores), "second": dataset_score(metric, b_scores)}
            for metric in HEADLINE
            if scored and metric in a_scores[0] and metric in b_scores[0]
        ],
    }
