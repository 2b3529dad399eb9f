"""Significance tests between a workspace's experiments."""

import logging
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from tls_assets.analysis.chains import State, state
from tls_assets.errors import InputError, closest
from tls_assets.metrics.averaging import statistics
from tls_assets.metrics.significance import compare, holm
from tls_assets.warehouse.catalogue import query
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)


class _Scores:
    def __init__(self, state: State, topics: Sequence[str]) -> None:
        chains = {task: chain for task, chain in state.scored().items() if not topics or task[0] in topics}
        tables = {task: chain["metrics"] for task, chain in chains.items()}
        self.tasks = {task: dict(table.select("metric", "value").iter_rows()) for task, table in tables.items()}
        self.signatures = {name: signed for table in tables.values() for name, _, signed in table.iter_rows()}
        self.references = {task: chain.contents["reference"] for task, chain in chains.items()}
        self.flags = {flag for chain in chains.values() for flag in chain.flags}


def comparisons(
    workspace: Workspace,
    dataset: str,
    names: Sequence[str],
    metrics: Sequence[str],
    trials: int,
    seed: int,
    alpha: float,
    *,
    topics: Sequence[str] = (),
) -> list[dict[str, Any]]:
    """Every pair, by task and by topic. Holm's correction runs over the pairs, for each metric and unit."""
    scored = "SELECT DISTINCT experiment FROM _scored WHERE dataset = ? AND key IS NOT NULL ORDER BY ALL"
    names = names or [name for (name,) in query(workspace, scored, [dataset])[1]]
    known = {name: _Scores(state(workspace, dataset, name), topics) for name in names}
    for name in names:
        if not known[name].tasks:
            raise InputError(f"{name!r} has no scores on {dataset}")
        for metric in metrics:
            if metric not in known[name].signatures:
                raise InputError(f"{name} has no metric {metric!r}. {closest(metric, known[name].signatures)}")
    if len(names) < 2:
        raise InputError(f"comparing takes two experiments with scores on {dataset}")
    rows: list[dict[str, Any]] = []
    for metric in metrics:
        for unit in ("task", "topic"):
            family = [_row(known, a, b, metric, unit, trials, seed) for a, b in combinations(names, 2)]
            tested = [row["p"] for row in family if row["n"]]
            corrected = iter(holm(tested))
            for row in family:
                flags, adjusted = row.pop("flags"), next(corrected) if row["n"] else None
                if row.pop("smallest_p") * len(tested) > alpha:
                    flags.append(f"too few {unit}s to reach p < {alpha}")
                significant = adjusted is not None and adjusted < alpha
                rows.append(row | {"p_holm": adjusted, "significant": significant, "flags": "; ".join(flags) or None})
    if any("signatures differ" in (row["flags"] or "") for row in rows):
        log.warning("some of these scores have different signatures: they were not measured alike")
    return rows


def _row(known: dict[str, _Scores], a: str, b: str, metric: str, unit: str, trials: int, seed: int) -> dict[str, Any]:
    first, second = known[a], known[b]
    if not (both := sorted(first.tasks.keys() & second.tasks.keys())):
        raise InputError(f"{a} and {b} were scored on no task in common")
    # Scores against two versions of a reference are no pair.
    shared = [task for task in both if first.references[task] == second.references[task]]
    flags = sorted(first.flags | second.flags)
    if first.signatures[metric] != second.signatures[metric]:
        flags.append("signatures differ")
    if first.tasks.keys() != second.tasks.keys():
        flags.append(f"only the {len(both)} tasks that both ran")
    if shared != both:
        flags.append(f"without the {len(both) - len(shared)} tasks that were scored against different references")
    figures: dict[str, float | None] = dict.fromkeys(("score_a", "score_b", "difference", "low", "high", "p"))
    row = {"metric": metric, "a": a, "b": b, "by": unit, "n": 0, **figures, "smallest_p": 0, "flags": flags}
    if not shared:
        return row
    sides = (statistics(metric, [scores.tasks[task] for task in shared]) for scores in (first, second))
    units = [task[0] if unit == "topic" else repr(task) for task in shared]
    found = compare(next(sides), next(sides), units, trials, seed)
    values = found.first, found.second, found.first - found.second, found.low, found.high, found.p
    return row | dict(zip(figures, values, strict=True)) | {"n": found.units, "smallest_p": found.smallest_p}
