"""The report's sections about a dataset's experiments as a whole: significance, the paper's tables, and cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from tls_assets.experiment.loading import split_name
from tls_assets.metrics.averaging import HEADLINE, TITLES
from tls_assets.report import charts, leaderboard
from tls_assets.report.charts import Chart
from tls_assets.report.rankings import Ranking
from tls_assets.report.scope import Record, Scope
from tls_assets.report.score_table import Cell, Row, Table
from tls_assets.report.short_names import shortened

_PAPER_ROWS = """
    SELECT experiment, method, stages, n, coalesce(split_part(model, '@', 1), '') AS model,
        prompts['timelines'] AS prompt, json_merge_patch(
            json_object('settings', settings, 'prompts', prompts, 'models', models),
            '{"settings": {"timelines": {"n": null}}, "prompts": {"timelines": null}}'
        ) AS all_but_n
    FROM _paper_rows JOIN configs USING (config) WHERE {experiments} AND stages IS NOT NULL
    ORDER BY model, length(stages), stages, n, experiment
"""
_CLUSTER_SIZES = """SELECT experiment, unit, list((size, share, tasks_filled) ORDER BY size) AS sizes
                    FROM _cluster_sizes($3::VARCHAR[]) WHERE {experiments} GROUP BY ALL ORDER BY ALL"""
_COSTS = """SELECT experiment, asset, _is_method_stage(asset) AS is_method, counts, seconds
            FROM (SELECT DISTINCT ON (experiment, key) * FROM lineage WHERE {experiments} AND {topics})
            ORDER BY experiment, _stage_order(asset)"""
_COST_COLUMNS = {
    "questions": "Questions",
    "prompt_tokens": "Prompt tokens",
    "completion_tokens": "Reply tokens",
    "fallbacks": "Fell back",
    "seconds": "Seconds",
}


class Section(NamedTuple):
    """A heading of the report, with the charts and tables under it."""

    title: str
    exhibits: Sequence[Chart | Table]


def sections(scope: Scope, columns: Sequence[Ranking]) -> list[Section]:
    """Returns the sections that have something to show."""
    paper_rows = [row for row in scope.rows(_PAPER_ROWS) if row["experiment"] in scope.scores]
    found: dict[str, Iterable[Chart | Table]] = {
        "Scores and significance": [
            *leaderboard.score_charts(scope, columns),
            *leaderboard.significance_tables(scope, columns),
        ],
        "Ablations and models": _ablations(scope, paper_rows),
        "The n sweep": _n_sweeps(scope, paper_rows),
        "Cluster sizes": _cluster_sizes(scope),
        "Cost": _costs(scope),
        "Experiments": _full_names(scope),
    }
    return [Section(title, shown) for title, exhibits in found.items() if (shown := list(exhibits))]


def _ablations(scope: Scope, paper_rows: Sequence[Record]) -> Iterator[Table]:
    """Yields Table 2 of "Beyond Moment", and its Tables 4 and 5 as one. Rows are named as the paper names them."""
    rows = [row for row in paper_rows if row["n"] in (None, 0.5)]
    whole = [row for row in rows if row["method"] in ("LLM-TLS", "FS-LLM-TLS")]
    has_models = len({row["model"] for row in rows}) > 1
    named = {
        row["experiment"]: row["method"] + (f", {shortened(row['model'], 48)}" if has_models else "") for row in rows
    }
    uses = Counter(named.values())
    labels = {name: label if uses[label] == 1 else f"{label}: {scope.names[name]}" for name, label in named.items()}
    for title, own, is_shown in (("ablations", rows, rows != whole), ("models", whole, has_models)):
        if is_shown and len(own) > 1:
            shown = {scope.scores[row["experiment"]]: labels[row["experiment"]] for row in own}
            yield leaderboard.score_table(scope, title, f"{title.capitalize()} on {scope.title}.", shown)


def _n_sweeps(scope: Scope, paper_rows: Sequence[Record]) -> Iterator[Chart | Table]:
    """Yields a chart and Table 3 for each set of experiments that ran the same tasks and differ in nothing but n."""
    alike = defaultdict(list)
    for row in paper_rows:
        alike[row["all_but_n"], *scope.scores[row["experiment"]].tasks].append(row)
    for rows in alike.values():
        for prompt in dict.fromkeys(row["prompt"] for row in rows if row["prompt"]):
            # n = 1 asks no model, so it has no prompt and belongs to every sweep.
            swept = {row["n"]: scope.scores[row["experiment"]] for row in rows if row["prompt"] in (prompt, None)}
            if len(swept) < 2:
                continue
            method, model = rows[0]["method"], rows[0]["model"]
            title = f"{method} with {shortened(model, 48)} on {scope.title}"
            metrics = [m for m in HEADLINE if m != "ar2" and all(m in each.averages for each in swept.values())]
            scores = {TITLES[metric]: [each.averages[metric] for each in swept.values()] for metric in metrics}
            flags = list(dict.fromkeys(flag for each in swept.values() for flag in scope.flags(each.name)))
            caption = f"{title}: scores by n, the share of the timeline that is chosen by cluster size."
            yield Chart(f"n sweep {method}", caption, partial(charts.n_sweep, title, list(swept), scores, flags))
            baselines = [row["experiment"] for row in paper_rows if (row["method"], row["model"]) == ("LLM-TLS", model)]
            labels = {scope.scores[name]: "LLM-TLS" for name in baselines[:1]}
            labels |= {each: f"n = {n:g}" for n, each in swept.items()}
            yield leaderboard.score_table(scope, "n sweep", f"Scores by n of {title}.", labels)


def _cluster_sizes(scope: Scope) -> Iterator[Chart]:
    sharing = defaultdict(list)
    for row in scope.rows(_CLUSTER_SIZES):
        sharing[row["unit"], *row["sizes"]].append(row["experiment"])
    for (unit, *sizes), (name, *others) in sharing.items():
        title = f"{scope.names[name]} on {scope.title}"
        caption = f"Cluster sizes of {title}, and the share of tasks whose dates can be filled from clusters so large."
        if others:
            caption += f" The same holds for {len(others)} more of the experiments."
        draw = partial(charts.cluster_sizes, title, unit, sizes, scope.flags(name))
        yield Chart(f"cluster sizes {scope.names[name]}", caption, draw)


def _costs(scope: Scope) -> Iterator[Table]:
    by_method: dict[str, Counter[str]] = defaultdict(Counter)
    by_stage: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in scope.rows(_COSTS):
        spent = row["counts"] | {"seconds": row["seconds"]}
        by_stage[row["experiment"], row["asset"]].update(spent)
        if row["is_method"]:
            by_method[row["experiment"]].update(spent)
    counts = [count for count in _COST_COLUMNS if any(cost[count] for cost in by_stage.values())]

    def row_of(name: str, cost: Counter[str], *stage: Cell) -> Row:
        return Row(scope.names[name], [*stage, *(Cell(f"{cost[count]:,.0f}") for count in counts)], scope.flags(name))

    header = [_COST_COLUMNS[count] for count in counts]
    notes = [f"On {scope.title}, when first computed. Work that experiments share is counted for each of them."]
    if rows := [row_of(name, cost) for name, cost in by_method.items()]:
        yield Table("cost", "What each method cost, without judging and scoring.", header, rows, notes)
    if rows := [row_of(name, cost, Cell(asset)) for (name, asset), cost in by_stage.items() if cost["questions"]]:
        yield Table("cost by stage", "The stages that ask a model, the judge's too.", ["Stage", *header], rows, notes)


def _full_names(scope: Scope) -> Iterator[Table]:
    spelled = {short: split_name(name) for name, short in scope.names.items() if short != name}
    if rows := [Row(short, [Cell("\n".join([stem, *settings]))]) for short, (stem, settings) in spelled.items()]:
        yield Table("experiments", "What the short names stand for.", ["Settings"], rows, of_words=True)
