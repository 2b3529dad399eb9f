"""The report's leaderboard and its paired tests, as tables, charts and sentences."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from tls_assets.analysis.comparison import PairedTest
from tls_assets.metrics.averaging import HEADLINE, TITLES, statistics
from tls_assets.metrics.caveats import ce_source
from tls_assets.metrics.experiment_scores import ExperimentScores
from tls_assets.metrics.significance import ALPHA, interval
from tls_assets.output import counted
from tls_assets.report.charts import Chart, Estimate, estimates
from tls_assets.report.rankings import MOST_TESTED, Lead, Ranking, rankings
from tls_assets.report.scope import Scope
from tls_assets.report.score_table import Cell, Row, Table

_CHARTED = ("ar1", "sa_score")
_ENOUGH_TASKS = 6
"""With fewer tasks no lead can be significant, and a bootstrap interval would suggest that it is."""
_MARKS = {
    "†": "† Significantly below the best, by task.",
    "‡": "‡ Significantly below the best, by task and by topic.",
}
_TEST = f"Paired randomization test, p < {ALPHA} after Holm's correction over all pairs."
_COUNTED_BY = {"judge": "the judge's", "labels": "a labeller's", "judge and labels": "the judge's, corrected by labels"}


def _decimal(value: float, places: int = 3) -> str:
    return f"{value:z.{places}f}".replace("-", "−")


def _p(test: PairedTest) -> str:
    return "<0.001" if (test.p_holm or 0) < 0.001 else f"{test.p_holm:.3f}"


def _marks_explained(columns: Sequence[Ranking]) -> list[str]:
    used = {column.mark(each) for column in columns for each in column.scored}
    return [note for mark, note in _MARKS.items() if mark in used]


def score_table(
    scope: Scope, name: str, caption: str, labels: Mapping[ExperimentScores, str], columns: Sequence[Ranking] = ()
) -> Table:
    """Makes a table with all the columns of "Beyond Moment". Unless `columns` ranks the rows, they are ranked here."""
    columns = columns or rankings(list(labels))

    def cell(scores: ExperimentScores, column: Ranking) -> Cell:
        if (value := scores.averages.get(column.metric)) is None:
            return Cell("")
        places = 2 if column.metric in ("ce", "dace") else 3
        return Cell(_decimal(value, places), column.is_best(scores), column.mark(scores))

    tasks = {task for each in labels for task in each.tasks}
    notes = [f"{scope.title}: {counted(len(tasks), 'task')} of {counted(len({t for t, _ in tasks}), 'topic')}."]
    if any(column.ranked for column in columns):
        marks = _marks_explained(columns) or ["None is significantly below the best."]
        notes += ["Bold is the best of those that were scored alike, on the same tasks.", *marks, _TEST]
        if untested := [column.title for column in columns if column.ranked and column.metric not in HEADLINE]:
            notes.append(f"Not tested: {', '.join(untested)}.")
    if len(labels) > MOST_TESTED:
        notes.append(f"Only the first {MOST_TESTED} were tested.")
    sources = {label: source for each, label in labels.items() if (source := ce_source(each.values))}
    for source in dict.fromkeys(sources.values()):
        rows_of = ", ".join(label for label, own in sources.items() if own == source)
        whose = f" of {rows_of}" if len(set(sources.values())) > 1 else ""
        notes.append(f"CE and DACE{whose} are {_COUNTED_BY[source]}. Those of “Beyond Moment” are people's.")
    rows = [Row(label, [cell(each, c) for c in columns], scope.flags(each.name)) for each, label in labels.items()]
    return Table(name, caption, [column.title for column in columns], rows, notes)


def lead_sentences(scope: Scope, columns: Sequence[Ranking]) -> Iterator[tuple[str, str]]:
    """Yields each metric's title, with what may be said of the best against the next."""
    for column in columns:
        if column.ranked and (lead := column.leads.get(column.ranked[1])):
            best, second = (scope.names[each.name] for each in column.ranked[:2])
            if lead.size == 0:
                yield column.title, f"{best} ties with {second}."
            else:
                yield column.title, f"{best} leads {second} by {lead.size:.3f}. {_significance(lead)}"


def _significance(lead: Lead) -> str:
    by_task, by_topic = (f"p = {_p(test)}".replace("= <", "< ") for test in (lead.by_task, lead.by_topic))
    if not lead.by_task.significant:
        reason = ", with too few tasks to tell" if lead.by_task.too_few else ""
        return f"That is not significant ({by_task}{reason})."
    if lead.by_topic.too_few:
        return f"That is significant by task ({by_task}). There are too few topics to tell by topic."
    joint = "and" if lead.by_topic.significant else "but not"
    return f"That is significant by task ({by_task}), {joint} by topic ({by_topic})."


def score_charts(scope: Scope, columns: Sequence[Ranking]) -> Iterator[Chart]:
    """Yields, for AR-1 and SA-Score, a chart of the scores and one of the best experiment's leads."""
    for column in (column for column in columns if column.metric in _CHARTED):
        title, bars = f"{column.title} on {scope.title}", []
        for each in dict.fromkeys([*column.ranked, *column.scored]):
            value = each.averages[column.metric]
            flags = scope.flags(each.name) + (["not ranked"] if column.ranked and each not in column.ranked else [])
            text = f"{value:.3f}{column.mark(each)}"
            bars.append(Estimate(scope.names[each.name], flags, value, column.is_best(each), text))
        yield Chart(column.title, f"{title}.", partial(estimates, title, bars, _marks_explained([column])))
        if leads := [
            Estimate(
                scope.names[other.name], scope.flags(other.name), lead.size, lead.by_task.significant, "", lead.interval
            )
            for other, lead in column.leads.items()
            if lead.tasks >= _ENOUGH_TASKS
        ]:
            title = f"Lead of {_best(scope, column)} in {title}"
            caption = f"{title}, with 95% paired bootstrap intervals over tasks. {_TEST}"
            key = "● Significant by task. ○ Not significant."
            yield Chart(f"{column.title} leads", caption, partial(estimates, title, leads, [key]))


def _best(scope: Scope, column: Ranking) -> str:
    name = column.ranked[0].name
    return scope.names[name] + (f" [{'; '.join(flags)}]" if (flags := scope.flags(name)) else "")


def significance_tables(scope: Scope, columns: Sequence[Ranking]) -> Iterator[Table]:
    """Yields a table of paired tests for each metric, and then one of each score's own interval."""
    for column in columns:
        rows = []
        for other, lead in column.leads.items():
            ends = " to ".join(map(_decimal, lead.interval)) if lead.tasks >= _ENOUGH_TASKS else ""
            tests = [Cell(_p(test), test.significant) for test in (lead.by_task, lead.by_topic)]
            cells = [Cell(_decimal(lead.size)), Cell(ends), *tests]
            if lead.tasks > 1:
                rows.append(Row(scope.names[other.name], cells, scope.flags(other.name)))
        if rows:
            notes = [
                f"The lead of {_best(scope, column)} over each, on the tasks of {scope.title} that both ran.",
                f"Bold is significant. {_TEST} The interval is a paired bootstrap over tasks, with no correction.",
            ]
            header = [f"{column.title} lead", "95% interval", "p by task", "p by topic"]
            yield Table(f"{column.title} tests", f"Paired tests of {column.title}.", header, rows, notes)

    metrics = [column.metric for column in columns if column.metric in (*_CHARTED, "date_f1")]
    several = [each for each in scope.scores.values() if len(each.tasks) > 1]
    if rows := [Row(scope.names[e.name], [_interval(e, m) for m in metrics], scope.flags(e.name)) for e in several]:
        notes = [
            f"95% bootstrap intervals over the tasks of {scope.title}.",
            "Whether two of them overlap does not tell whether a lead is significant: the paired tests do.",
        ]
        yield Table("intervals", "How much each score depends on the tasks.", [TITLES[m] for m in metrics], rows, notes)


def _interval(scores: ExperimentScores, metric: str) -> Cell:
    ends = interval(statistics(metric, scores.values)) if metric in scores.averages else ()
    return Cell("–".join(map(_decimal, ends)))
