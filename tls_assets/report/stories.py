"""The report's part for each timeline: its entries, its chart, and how it stands to its reference."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from tls_assets.methods.classical.summarizers import rouge_1
from tls_assets.metrics.averaging import TaskScores
from tls_assets.metrics.caveats import score_flags
from tls_assets.report.charts import Chart, coverage
from tls_assets.report.scope import Record, Scope
from tls_assets.report.stored import TimelineId, articles_by_day, stored_timelines
from tls_assets.timeline import CitedTimeline
from tls_assets.warehouse.datasets import Datasets

_FEW_WORDS, _MANY_WORDS = 0.15, 0.35
"""The ROUGE-1 under which an approval, and from which a rejection, counts as a disagreement with the judge."""
_EVENTS = "FROM reference_events WHERE {experiments} AND {topics} ORDER BY date"
_VERDICTS = "FROM verdicts WHERE {experiments} AND {topics} ORDER BY reference_index, cosine DESC, predicted_index"


@dataclass(frozen=True)
class Story:
    """One timeline as the report shows it."""

    anchor: str
    experiment: str
    timeline: CitedTimeline
    chart: Chart | None
    flags: list[str]
    scores: TaskScores
    events: dict[date, Record]
    """The rows of `reference_events`, which say what became of each date of the reference."""
    verdicts: list[Record]

    @property
    def days(self) -> list[date]:
        """The dates of the timeline and of its reference, in order."""
        return sorted({*self.events, *self.timeline})

    @property
    def outcomes(self) -> list[tuple[str, int]]:
        """Each outcome of the reference's events with its count, the commonest first."""
        return Counter(event["outcome"] for event in self.events.values()).most_common()

    @property
    def disagreements(self) -> list[Record]:
        """The verdicts that approve a pair with few words in common, or reject one with many."""
        judged = [row for row in self.verdicts if row["probability"] is not None]
        rated = [row | {"rouge": rouge_1([row["predicted_text"]], [row["reference_text"]])} for row in judged]
        return [row for row in rated if (row["rouge"] < _FEW_WORDS if row["approved"] else row["rouge"] >= _MANY_WORDS)]


def stories(scope: Scope, experiments: Sequence[str], anchor: str) -> dict[str, list[Story]]:
    """Returns the experiments' timelines by topic."""

    def by_task(sql: str) -> dict[TimelineId, list[Record]]:
        found = defaultdict(list)
        for row in scope.rows(sql, experiments):
            found[TimelineId(row["experiment"], row["topic"], row["reference"])].append(row)
        return found

    all_events, all_verdicts = by_task(_EVENTS), by_task(_VERDICTS)
    found, datasets = defaultdict(list), Datasets(scope.workspace)
    for n, stored in enumerate(stored_timelines(scope.workspace, scope.dataset, experiments, scope.topics)):
        task, timeline, tables = stored
        # The views of events and verdicts follow the newest results, which may be another timeline's.
        events, verdicts = ([], []) if tables.outdated_by else (all_events[task], all_verdicts[task])
        name, scores = scope.names[task.experiment], tables.scores if "metrics" in tables else {}
        articles = articles_by_day(stored, datasets, scope.dataset)
        dots = [(day, f"#{anchor}-{n}-{day}") for day in timeline]
        told = {event["date"]: event["predicted_date"] for event in events}
        chart = coverage(f"{timeline.title} by {name}", articles, dots, told) if articles or dots else None
        flags, by_date = tables.flags + score_flags([scores]), {event["date"]: event for event in events}
        found[task.topic].append(Story(f"{anchor}-{n}", name, timeline, chart, flags, scores, by_date, verdicts))
    return dict(found)
