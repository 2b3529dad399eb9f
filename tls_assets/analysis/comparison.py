"""`tls compare`: tests each pair of a dataset's experiments for a significant difference."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import polars as pl

from tls_assets.analysis.stored_results import experiment_results
from tls_assets.errors import InputError
from tls_assets.metrics.averaging import require_metric
from tls_assets.metrics.caveats import TOO_LONG
from tls_assets.metrics.experiment_scores import ExperimentScores, ScoredTask
from tls_assets.metrics.significance import ALPHA, SEED, TRIALS, Comparison, holm
from tls_assets.warehouse.catalogue import query
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

UNITS = ("task", "topic")
_COLUMNS = pl.Schema(
    dict.fromkeys(("metric", "a", "b", "by"), pl.String())
    | {"n": pl.Int64()}
    | dict.fromkeys(("score_a", "score_b", "difference", "low", "high", "p", "p_holm"), pl.Float64())
    | {"significant": pl.Boolean(), "flags": pl.String()}
)


@dataclass(frozen=True)
class PairedTest:
    """The test of two experiments on one metric, corrected for the other pairs that were tested with it."""

    a: ExperimentScores
    b: ExperimentScores
    found: Comparison | None
    """None if no task can be paired."""
    p_holm: float | None
    """None if the pair is not tested: no task can be paired, or one's timelines are too long."""
    significant: bool
    too_few: bool
    """Whether there are so few tasks, or topics, that no difference could be significant."""


def paired_tests(
    experiments: Sequence[ExperimentScores],
    metric: str,
    unit: str,
    trials: int = TRIALS,
    seed: int = SEED,
    alpha: float = ALPHA,
) -> list[PairedTest]:
    """Tests every pair of experiments, with Holm's correction over the pairs."""
    found = {(a, b): a.tested_against(b, metric, unit, trials, seed) for a, b in combinations(experiments, 2)}
    fair = {(a, b): each for (a, b), each in found.items() if each and TOO_LONG not in a.flags + b.flags}
    corrected = dict(zip(fair, holm([each.p for each in fair.values()]), strict=True))
    return [
        PairedTest(
            *pair,
            found=each,
            p_holm=corrected.get(pair),
            significant=pair in fair and corrected[pair] < alpha,
            too_few=pair in fair and fair[pair].smallest_p * len(fair) > alpha,
        )
        for pair, each in found.items()
    ]


def comparisons(
    workspace: Workspace,
    dataset: str,
    names: Sequence[str],
    metrics: Sequence[str],
    trials: int,
    seed: int,
    alpha: float,
) -> pl.DataFrame:
    """Returns a row for each metric, unit and pair of the named experiments, or of all that have scores."""
    scored = "SELECT DISTINCT experiment FROM _scored WHERE dataset = ? AND key IS NOT NULL ORDER BY ALL"
    names = names or [name for (name,) in query(workspace, scored, [dataset])[1]]
    experiments = [_scores(workspace, dataset, name, metrics) for name in names]
    if len(experiments) < 2:
        raise InputError(f"comparing takes two experiments with scores on {dataset}")
    for a, b in combinations(experiments, 2):
        if a.tasks.keys().isdisjoint(b.tasks):
            raise InputError(f"{a.name} and {b.name} were scored on no task in common")
    if any(len({each.signatures(metric) for each in experiments}) > 1 for metric in metrics):
        log.warning("some of these scores have different signatures: they were not measured alike")
    rows = [
        _row(test, metric, unit, alpha)
        for metric in metrics
        for unit in UNITS
        for test in paired_tests(experiments, metric, unit, trials, seed, alpha)
    ]
    return pl.DataFrame(rows, schema=_COLUMNS)


def _scores(workspace: Workspace, dataset: str, name: str, metrics: Sequence[str]) -> ExperimentScores:
    """Reads the scores of an experiment or of `NAME@RUN`, and checks that it has the metrics."""
    scored = experiment_results(workspace, dataset, name).scored().items()
    tasks = {task: ScoredTask.of(own["metrics"], own.contents["reference"], own.flags) for task, own in scored}
    if not tasks:
        raise InputError(f"{name!r} has no scores on {dataset}")
    known = {metric for task in tasks.values() for metric in task.values}
    for metric in metrics:
        require_metric(name, metric, known)
    return ExperimentScores(name, tasks)


def _row(test: PairedTest, metric: str, unit: str, alpha: float) -> dict[str, object]:
    """Writes a test as a row of `tls compare`."""
    flags = _flags(test.a, test.b, metric)
    if test.too_few:
        flags.append(f"too few {unit}s to reach p < {alpha}")
    row: dict[str, object] = {"metric": metric, "a": test.a.name, "b": test.b.name, "by": unit, "n": 0}
    if found := test.found:
        row |= {"n": found.units, "score_a": found.first, "score_b": found.second}
        row["difference"] = found.first - found.second
        if test.p_holm is not None:
            row |= {"low": found.low, "high": found.high, "p": found.p, "p_holm": test.p_holm}
    return row | {"significant": test.significant, "flags": "; ".join(flags) or None}


def _flags(a: ExperimentScores, b: ExperimentScores, metric: str) -> list[str]:
    """Returns the two experiments' own flags, and says which tasks their test leaves out."""
    flags = sorted({*a.flags, *b.flags})
    both, paired = a.tasks.keys() & b.tasks.keys(), a.paired_with(b)
    if a.signatures(metric) != b.signatures(metric):
        flags.append("signatures differ")
    if a.tasks.keys() != b.tasks.keys():
        flags.append(f"only the {len(both)} tasks that both ran")
    if len(paired) < len(both):
        flags.append(f"without the {len(both) - len(paired)} tasks that were scored against different references")
    if undefined := sum(not (a.has(metric, task) and b.has(metric, task)) for task in paired):
        flags.append(f"without the {undefined} tasks on which one has no {metric}")
    return flags
