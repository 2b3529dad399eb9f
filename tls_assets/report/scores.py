"""The report's sections about a dataset's experiments as a whole."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tls_assets.experiment.loading import split_name
from tls_assets.report import figures, leaderboard
from tls_assets.report.figures import Figure
from tls_assets.report.labels import shortened
from tls_assets.report.scope import Scope
from tls_assets.report.standings import METRICS, Column, Standing
from tls_assets.report.tables import Cell, Row, Table
from tls_assets.stages import STAGES

_SWEEPS = """
    SELECT experiment, method, model, n, prompts['timelines'] AS prompt, json_merge_patch(
        json_object('settings', settings, 'prompts', prompts, 'models', models),
        '{"settings": {"timelines": {"n": null}}, "prompts": {"timelines": null}}'
    ) AS rest
    FROM n_sweep JOIN (SELECT experiment, dataset, config FROM leaderboard) USING (experiment, dataset)
    JOIN configs USING (config) WHERE {experiments} ORDER BY n, experiment
"""
_CLUSTER_SIZES = """
    SELECT experiment, size, count(*) AS clusters FROM clusters SEMI JOIN cluster_sizes USING (experiment, dataset)
    WHERE {experiments} AND {topics} GROUP BY ALL ORDER BY ALL
"""
_COSTS = """
    SELECT DISTINCT ON (experiment, key) experiment, asset, counts, seconds FROM lineage
    WHERE {experiments} AND {topics}
"""
_COST_COLUMNS = {
    "questions": "Questions",
    "prompt_tokens": "Prompt tokens",
    "completion_tokens": "Reply tokens",
    "fallbacks": "Fell back",
    "seconds": "Seconds",
}


@dataclass(frozen=True)
class Section:
    title: str
    figures: list[Figure]
    tables: list[Table]


def sections(scope: Scope, standings: Sequence[Standing], columns: Sequence[Column]) -> list[Section]:
    """Those that have something to show."""
    by_name = {each.experiment: each for each in standings}
    tests = [*leaderboard.paired_tests(scope, columns), *leaderboard.intervals(scope, standings, columns)]
    found = [
        Section("Scores and significance", list(leaderboard.charts(scope, columns)), tests),
        _n_sweep(scope, by_name),
        Section("Cluster sizes", list(_cluster_sizes(scope, by_name)), []),
        Section("Cost", [], list(_costs(scope, by_name))),
        Section("Experiments", [], list(_full_names(scope))),
    ]
    return [section for section in found if section.figures or section.tables]


def _sweeps(scope: Scope, standings: Mapping[str, Standing]) -> Iterator[tuple[str, list[tuple[float, Standing]]]]:
    """Experiments that differ in nothing but n, and ran the same tasks. n = 1 has no prompt, and so fits any."""
    alike = defaultdict(list)
    for row in scope.rows(_SWEEPS):
        if standing := standings.get(row["experiment"]):
            alike[row["rest"], *standing.tasks].append(row)
    for rows in alike.values():
        for prompt in dict.fromkeys(row["prompt"] for row in rows if row["prompt"]):
            swept = {row["n"]: standings[row["experiment"]] for row in rows if row["prompt"] in (prompt, None)}
            if len(swept) > 1:
                yield (
                    f"{rows[0]['method']} with {shortened(rows[0]['model'].partition('@')[0], 48)}",
                    list(swept.items()),
                )


def _n_sweep(scope: Scope, standings: Mapping[str, Standing]) -> Section:
    section = Section("The n sweep", [], [])
    for method, swept in _sweeps(scope, standings):
        title = f"{method} on {scope.title}"
        caption = f"{title}: scores by n, the share of the timeline that is chosen by cluster size."
        metrics = [metric for metric in METRICS if all(metric in each.scores for _, each in swept)]
        points = {METRICS[m]: [(n, each.scores[m]) for n, each in swept] for m in metrics if m != "ar2"}
        flags = list(dict.fromkeys(flag for _, each in swept for flag in each.flags))
        section.figures.append(Figure(f"n sweep {method}", caption, figures.n_sweep(title, points, flags)))
        best = {metric: max(each.scores[metric] for _, each in swept) for metric in metrics}
        rows = [
            Row(f"n = {n:g}", [Cell(f"{each.scores[m]:.3f}", each.scores[m] == best[m]) for m in metrics], each.flags)
            for n, each in swept
        ]
        notes = [f"{title}. Bold is the highest, whether or not its lead is significant."]
        section.tables.append(Table("n sweep", "Scores by n.", [METRICS[metric] for metric in metrics], rows, notes))
    return section


def _flags(standings: Mapping[str, Standing], experiment: str) -> list[str]:
    return standings[experiment].flags if experiment in standings else []


def _cluster_sizes(scope: Scope, standings: Mapping[str, Standing]) -> Iterator[Figure]:
    sizes: dict[str, dict[int, int]] = defaultdict(dict)
    for row in scope.rows(_CLUSTER_SIZES):
        sizes[row["experiment"]][row["size"]] = row["clusters"]
    # A sweep's variants have the same clusters.
    sharing = defaultdict(list)
    for name, own in sizes.items():
        sharing[str(own)].append(name)
    for name, *others in sharing.values():
        title = f"{scope.labels[name]} on {scope.title}"
        caption = f"Cluster sizes of {title}." + f" {len(others)} more experiments have the same." * bool(others)
        canvas = figures.cluster_sizes(title, sizes[name], _flags(standings, name))
        yield Figure(f"cluster sizes {scope.labels[name]}", caption, canvas)


def _costs(scope: Scope, standings: Mapping[str, Standing]) -> Iterator[Table]:
    spent: dict[str, dict[str, Counter[str]]] = {name: {asset: Counter() for asset in STAGES} for name in scope.labels}
    for row in scope.rows(_COSTS):
        spent[row["experiment"]][row["asset"]].update(row["counts"] | {"seconds": row["seconds"]})
    totals = {name: total for name, stages in spent.items() if (total := sum(stages.values(), Counter()))}
    counts = [count for count in _COST_COLUMNS if any(total[count] for total in totals.values())]

    def cells(cost: Counter[str]) -> list[Cell]:
        return [Cell(f"{cost[count]:,.0f}") for count in counts]

    header = [_COST_COLUMNS[count] for count in counts]
    notes = [f"On {scope.title}, scoring included. Work that experiments share is counted for each of them."]
    rows = [Row(scope.labels[name], cells(total), _flags(standings, name)) for name, total in totals.items()]
    by_stage = [
        Row(scope.labels[name], [Cell(asset), *cells(cost)], _flags(standings, name))
        for name, stages in spent.items()
        for asset, cost in stages.items()
        if cost["questions"]
    ]
    if rows:
        yield Table("cost", "What each experiment cost when it was first computed.", header, rows, notes)
    if by_stage:
        yield Table("cost by stage", "The stages that ask a model.", ["Stage", *header], by_stage, notes)


def _full_names(scope: Scope) -> Iterator[Table]:
    rows = []
    for name, label in scope.labels.items():
        if label != name:
            stem, settings = split_name(name)
            rows.append(Row(label, [Cell("\n".join([stem, *settings]))]))
    if rows:
        yield Table("experiments", "What the labels stand for.", ["Settings"], rows, of_words=True)
