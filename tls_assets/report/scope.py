"""The experiments and topics that one chapter of the report covers, with their scores."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from tls_assets.metrics.caveats import is_ranked
from tls_assets.metrics.experiment_scores import ExperimentScores, ScoredTask, TaskId
from tls_assets.report.short_names import short_names, shortened
from tls_assets.warehouse.catalogue import records
from tls_assets.warehouse.results import Results
from tls_assets.warehouse.workspace import Workspace

Record = dict[str, Any]
"""A row of a query, by column."""

_CONDITIONS = {
    "{experiments}": "dataset = $1 AND list_contains($2, experiment)",
    "{topics}": "dataset = $1 AND (len($3) = 0 OR list_contains($3, topic))",
}
_SCORED = """SELECT experiment, topic, reference, content, _content_behind(behind, 'reference') AS against, flags
             FROM _scored WHERE {experiments} AND {topics} AND content IS NOT NULL ORDER BY topic, reference"""


class Scope:
    """Some experiments on a dataset, or on some of its topics."""

    def __init__(self, workspace: Workspace, dataset: str, experiments: Sequence[str], topics: Sequence[str]) -> None:
        self.workspace, self.dataset, self.topics = workspace, dataset, sorted(set(topics))
        self.names = short_names(experiments)
        within = ", ".join(shortened(topic.replace("_", " "), 40) for topic in self.topics)
        self.title = shortened(dataset, 40) + (f" ({within})" if within else "")
        self._tasks = len(self.rows("SELECT topic FROM tasks WHERE {topics} AND reference IS NOT NULL"))
        self.scores = self._scores()

    def rows(self, sql: str, experiments: Sequence[str] = ()) -> list[Record]:
        """Runs a query in which the conditions `{experiments}` and `{topics}` keep the scope's rows."""
        for name, condition in _CONDITIONS.items():
            sql = sql.replace(name, condition)
        # DuckDB refuses a parameter that a query doesn't use.
        using_all = f"WITH scope AS (SELECT $1, $2, $3) FROM ({sql})"
        return records(self.workspace, using_all, [self.dataset, list(experiments or self.names), self.topics])

    def flags(self, experiment: str) -> list[str]:
        """Returns what a reader of an experiment's scores on these topics must know."""
        if not (own := self.scores.get(experiment)):
            return []
        flags = list(own.flags)
        if len(own.tasks) < self._tasks:
            flags.append(f"part of the dataset: {len(own.tasks)} of {self._tasks} tasks")
        for metric, ruler in (("ar1", "ROUGE"), ("sa_score", "judge")):
            if own.signatures(metric) and any(
                e.signatures(metric) - own.signatures(metric) for e in self.scores.values()
            ):
                flags.append(f"{ruler} signatures differ")
        return flags

    def _scores(self) -> dict[str, ExperimentScores]:
        """Reads the experiments' scores, in the leaderboard's order: ranked first, then by tasks, then by AR-1."""
        tasks: dict[str, dict[TaskId, ScoredTask]] = defaultdict(dict)
        results = Results(self.workspace)
        for row in self.rows(_SCORED):
            scored = ScoredTask.of(results.read("metrics", row["content"]), row["against"], row["flags"])
            tasks[row["experiment"]][row["topic"], row["reference"]] = scored
        found = [ExperimentScores(name, own) for name, own in sorted(tasks.items())]
        found.sort(key=lambda each: (not is_ranked(each.flags), -len(each.tasks), -each.averages["ar1"]))
        return {each.name: each for each in found}
