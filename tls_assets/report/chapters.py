"""Puts the report together, with a chapter for each dataset."""

import logging
from collections.abc import Sequence

from tls_assets.errors import InputError, closest
from tls_assets.pipeline.registry import check_topics
from tls_assets.report.charts import Chart
from tls_assets.report.leaderboard import lead_sentences, score_table
from tls_assets.report.rankings import rankings
from tls_assets.report.scope import Scope
from tls_assets.report.score_table import Table
from tls_assets.report.sections import sections
from tls_assets.report.stories import stories
from tls_assets.warehouse.catalogue import connect, query
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

_IN_FULL = 4
"""Unless experiments are named, only this many of a dataset's have their timelines shown."""
_WITH_TIMELINES = """SELECT DISTINCT experiment FROM _ledger_rows('timelines')
                     WHERE is_current AND dataset = $1 AND (len($2) = 0 OR list_contains($2, topic)) ORDER BY ALL"""


class Chapter:
    """All that the report shows of one dataset."""

    def __init__(self, scope: Scope, anchor: str, all_in_full: bool) -> None:
        self.scope, self.anchor = scope, anchor
        columns = rankings(list(scope.scores.values()))
        labels = {scores: scope.names[name] for name, scores in scope.scores.items()}
        self.leaderboard = (
            score_table(scope, "leaderboard", f"Scores on {scope.title}.", labels, columns) if labels else None
        )
        self.leads = list(lead_sentences(scope, columns))
        self.sections = sections(scope, columns)
        in_order = list(dict.fromkeys([*scope.scores, *scope.names]))
        shown = in_order if all_in_full else in_order[:_IN_FULL]
        self.topics = stories(scope, shown, anchor)
        self.left_out = [scope.names[name] for name in in_order[len(shown) :]]

    @property
    def exhibits(self) -> list[Table | Chart]:
        """The tables and charts about the experiments as a whole."""
        leading = [self.leaderboard] if self.leaderboard else []
        return [*leading, *(exhibit for section in self.sections for exhibit in section.exhibits)]

    @property
    def story_charts(self) -> list[Chart]:
        """The chart of each timeline."""
        return [story.chart for own in self.topics.values() for story in own if story.chart]


def chapters(workspace: Workspace, only: str | None, named: Sequence[str], topics: Sequence[str]) -> list[Chapter]:
    """Returns a chapter for each dataset, or the `only` one, on which a named experiment or any has a timeline."""
    imported = Datasets(workspace)
    datasets = [imported.choose(only)] if only else list(imported.sources())
    check_topics({topic for dataset in datasets for topic in imported.topics(dataset)}, topics)
    known = {
        dataset: [name for (name,) in query(workspace, _WITH_TIMELINES, [dataset, list(topics)])[1]]
        for dataset in datasets
    }
    everywhere = sorted({name for own in known.values() for name in own})
    where = f"for {' or '.join(topics)}" if topics else f"on {' or '.join(datasets) or 'any dataset'}"
    for name in named:
        if name not in everywhere:
            raise InputError(f"{name!r} has no timeline {where}. {closest(name, everywhere)}")
    if not everywhere:
        raise InputError(f"there is no timeline {where} yet. Make one with `tls run editorial`")
    found: list[Chapter] = []
    for dataset, own in known.items():
        if experiments := [name for name in own if not named or name in named]:
            log.info(f"Reporting on {dataset}.")
            own_topics = [topic for topic in imported.topics(dataset) if topic in topics]
            # While one connection is open, DuckDB doesn't load the views again for each query.
            with connect(workspace):
                scope = Scope(workspace, dataset, experiments, own_topics)
                found.append(Chapter(scope, f"d{len(found)}", bool(named)))
    return found
