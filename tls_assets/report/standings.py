"""How experiments stand on the topics of a report: their scores, which is best, and whether its lead is significant."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tls_assets.analysis.comparison import comparisons
from tls_assets.metrics.averaging import dataset_score
from tls_assets.report.scope import Row, Scope

METRICS = {"ar1": "AR-1", "ar2": "AR-2", "date_f1": "Date-F1", "sa_score": "SA-Score", "sa_date_f1": "SA Date-F1"}
ALPHA = 0.05
MOST_TESTED = 20
"""Pairs grow as the square, and from 33 experiments on none could stay significant under Holm's correction."""
_TRIALS, _SEED = 10_000, 0
_PARTIAL = "part of the dataset"
_UNRANKED = {"oracle", "out of date"}


@dataclass(frozen=True, eq=False)
class Standing:
    experiment: str
    label: str
    tasks: dict[tuple[str, int], Row]
    scores: dict[str, float]
    flags: list[str]


@dataclass(frozen=True)
class PairedTest:
    """Of the best experiment against `other`, on the tasks that both ran."""

    other: Standing
    tasks: int
    lead: float
    low: float
    high: float
    p: dict[str, float]
    """By task and by topic, after Holm's correction."""
    too_few: set[str]
    """The units of which there are too few for any lead to be significant."""

    def is_significant(self, unit: str) -> bool:
        return self.p[unit] < ALPHA


@dataclass(frozen=True)
class Column:
    """One metric."""

    metric: str
    standings: list[Standing]
    ranked: list[Standing]
    """Those whose scores can be set against each other, the best first. Empty if there are not two."""
    tests: dict[Standing, PairedTest]

    @property
    def title(self) -> str:
        return METRICS[self.metric]

    def is_best(self, standing: Standing) -> bool:
        return standing in self.ranked and standing.scores[self.metric] == self.ranked[0].scores[self.metric]

    def mark(self, standing: Standing) -> str:
        test = self.tests.get(standing)
        if not (test and standing in self.ranked and test.is_significant("task")):
            return ""
        return "‡" if test.is_significant("topic") else "†"


def standings(scope: Scope) -> list[Standing]:
    """Those that ran most tasks come first, and among them the best AR-1."""
    tasks: dict[str, dict[tuple[str, int], Row]] = defaultdict(dict)
    flags_elsewhere: dict[str, set[str]] = defaultdict(set)
    for row in scope.rows(
        "SELECT *, {topics} AS chosen FROM task_scores WHERE {experiments} ORDER BY topic, reference"
    ):
        if row["chosen"]:
            tasks[row["experiment"]][row["topic"], row["reference"]] = row
        else:
            flags_elsewhere[row["experiment"]].update(row["flags"])
    total = len(scope.rows("SELECT topic FROM tasks WHERE {topics} AND reference IS NOT NULL"))
    found = []
    for row in scope.rows("SELECT experiment, flags FROM leaderboard WHERE {experiments}"):
        if own := tasks.get(name := row["experiment"]):
            foreign = flags_elsewhere[name] - {flag for task in own.values() for flag in task["flags"]}
            flags = [flag for flag in (row["flags"] or "").split("; ") if flag not in {"", _PARTIAL, *foreign}]
            flags += [f"{_PARTIAL}: {len(own)} of {total} tasks"] * (len(own) < total)
            valued = [metric for metric in METRICS if any(task[metric] is not None for task in own.values())]
            scores = {metric: dataset_score(metric, list(own.values())) for metric in valued}
            found.append(Standing(name, scope.labels[name], own, scores, flags))
    return sorted(found, key=lambda each: (not _can_rank(each), -len(each.tasks), -each.scores["ar1"], each.experiment))


def _can_rank(standing: Standing) -> bool:
    return _UNRANKED.isdisjoint(standing.flags)


def columns(scope: Scope, found: Sequence[Standing]) -> list[Column]:
    scored = {metric: own for metric in METRICS if (own := [each for each in found if metric in each.scores])}
    ranked = {metric: _ranked(metric, own) for metric, own in scored.items()}
    tested = {metric: _testable([*own, *scored[metric]]) for metric, own in ranked.items() if own}
    # All pairs are tested, and in the order of their names, so that each p is the one that `tls compare` prints.
    metrics_of = defaultdict(list)
    for metric, own in tested.items():
        metrics_of[tuple(sorted(each.experiment for each in own))].append(metric)
    rows = defaultdict(list)
    for names, metrics in metrics_of.items():
        for row in comparisons(
            scope.workspace, scope.dataset, names, metrics, _TRIALS, _SEED, ALPHA, topics=scope.topics
        ).to_dicts():
            rows[row["metric"]].append(row)
    return [
        Column(metric, own, ranked[metric], _tests(tested.get(metric, []), rows[metric]))
        for metric, own in scored.items()
    ]


def _ranked(metric: str, scored: Sequence[Standing]) -> list[Standing]:
    signature = "sa_signature" if metric.startswith("sa_") else "rouge_signature"
    groups = defaultdict(list)
    for standing in filter(_can_rank, scored):
        groups[frozenset((task, row[signature]) for task, row in standing.tasks.items())].append(standing)
    alike = max(groups.values(), key=lambda group: (len(group[0].tasks), len(group)), default=[])
    return sorted(alike, key=lambda each: -each.scores[metric]) if len(alike) > 1 else []


def _testable(wanted: Sequence[Standing]) -> list[Standing]:
    """Each pair must have a task in common."""
    tested: list[Standing] = []
    for standing in dict.fromkeys(wanted):
        if len(tested) < MOST_TESTED and all(standing.tasks.keys() & each.tasks.keys() for each in tested):
            tested.append(standing)
    return tested


def _tests(tested: Sequence[Standing], rows: Sequence[Row]) -> dict[Standing, PairedTest]:
    """Of the first against each other."""
    tests = {}
    for other in tested[1:]:
        best = tested[0].experiment
        by = {row["by"]: row for row in rows if {row["a"], row["b"]} == {best, other.experiment}}
        # One that is out of date may have been scored against other references.
        if by["task"]["p"] is None:
            continue
        sign = 1 if by["task"]["a"] == best else -1
        low, high = sorted(sign * by["task"][end] for end in ("low", "high"))
        p = {unit: row["p_holm"] for unit, row in by.items()}
        too_few = {unit for unit, row in by.items() if "too few" in (row["flags"] or "")}
        tests[other] = PairedTest(other, by["task"]["n"], sign * by["task"]["difference"], low, high, p, too_few)
    return tests
