"""Ranks a chapter's experiments on each metric, and tests the lead of the best."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tls_assets.analysis.comparison import UNITS, PairedTest, paired_tests
from tls_assets.metrics.averaging import HEADLINE, TITLES
from tls_assets.metrics.caveats import is_ranked
from tls_assets.metrics.experiment_scores import ExperimentScores

MOST_TESTED = 20
"""Pairs grow as the square, and from 33 experiments on none could stay significant under Holm's correction."""


@dataclass(frozen=True)
class Lead:
    """The best experiment's lead over another, on the tasks that both ran."""

    tasks: int
    size: float
    interval: tuple[float, float]
    by_task: PairedTest
    by_topic: PairedTest


class Ranking:
    """The experiments that have one metric, with the leads of the best."""

    def __init__(self, metric: str, scored: Sequence[ExperimentScores]) -> None:
        self.metric, self.title, self.scored = metric, TITLES[metric], scored
        groups = defaultdict(list)
        for each in scored:
            if is_ranked(each.flags):
                groups[frozenset(each.tasks), each.signatures(metric)].append(each)
        alike = max(groups.values(), key=lambda group: (len(group[0].tasks), len(group)), default=[])
        self.ranked = sorted(alike, key=lambda each: -each.averages[metric]) if len(alike) > 1 else []
        """Those that were scored alike on the same tasks, the best first. Empty unless there are two."""
        self.leads = dict(self._leads()) if self.ranked and metric in HEADLINE else {}

    def is_best(self, scores: ExperimentScores) -> bool:
        """Says whether an experiment is ranked first, alone or tied."""
        return scores in self.ranked and scores.averages[self.metric] == self.ranked[0].averages[self.metric]

    def mark(self, scores: ExperimentScores) -> str:
        """Returns † for a ranked experiment that is significantly below the best by task, and ‡ if by topic too."""
        lead = self.leads.get(scores)
        if not (lead and scores in self.ranked and lead.by_task.significant):
            return ""
        return "‡" if lead.by_topic.significant else "†"

    def _leads(self) -> Iterator[tuple[ExperimentScores, Lead]]:
        tested = list(dict.fromkeys([*self.ranked, *self.scored]))[:MOST_TESTED]
        # Every pair is tested, though only the best one's are shown, so that each p is what `tls compare` prints.
        by_task, by_topic = (paired_tests(tested, self.metric, unit) for unit in UNITS)
        for task, topic in zip(by_task, by_topic, strict=True):
            if task.a is tested[0] and (found := task.found) and task.p_holm is not None:
                yield task.b, Lead(found.units, found.first - found.second, (found.low, found.high), task, topic)


def rankings(experiments: Sequence[ExperimentScores]) -> list[Ranking]:
    """Returns a ranking for each of the papers' metrics that some experiment has."""
    scored = {metric: [each for each in experiments if metric in each.averages] for metric in TITLES}
    return [Ranking(metric, own) for metric, own in scored.items() if own and metric != "sta_rouge2"]
