"""tilse's evaluator. It always computes what tilse calls "original", with no Perl."""

from collections.abc import Iterable

from tls_assets.errors import InputError
from tls_assets.metrics.rouge import f_score
from tls_assets.metrics.task_rouge import score
from tls_assets.tilse.data.timelines import GroundTruth, Timeline

Scores = dict[str, dict[str, float]]

_VARIANTS = {
    "concat": "concat",
    "agreement": "agreement",
    "align_date_costs": "align",
    "align_date_content_costs": "align+",
    "align_date_content_costs_many_to_one": "align+ m:1",
}


class TimelineRougeEvaluator:
    """Scores a timeline by ROUGE in tilse's five variants, under tilse's names."""

    def __init__(self, measures: Iterable[str] = ("rouge_1",), rouge_computation: str = "original", beta: float = 1):
        self.measures, self.beta = list(measures), beta
        if not self.measures or not set(self.measures) <= {"rouge_1", "rouge_2"}:
            raise InputError(f'measures: expected "rouge_1", "rouge_2" or both, not {measures!r}')
        if rouge_computation != "original":
            raise InputError(
                f"rouge_computation={rouge_computation!r} gives other scores. Leave it out: exact is fast here"
            )

    def evaluate_all(self, predicted_timeline: Timeline, reference_timelines: GroundTruth) -> dict[str, Scores]:
        """Computes every variant."""
        references = [timeline.dates_to_summaries for timeline in reference_timelines.timelines]
        scores = score(predicted_timeline.dates_to_summaries, references)
        return {
            theirs: {measure: self._weighted(scores[ours][measure]) for measure in self.measures}
            for theirs, ours in _VARIANTS.items()
        }

    def evaluate_concat(self, predicted_timeline: Timeline, reference_timelines: GroundTruth) -> Scores:
        """Compares all text, without dates."""
        return self.evaluate_all(predicted_timeline, reference_timelines)["concat"]

    def evaluate_agreement(self, predicted_timeline: Timeline, reference_timelines: GroundTruth) -> Scores:
        """Compares the entries of the same day."""
        return self.evaluate_all(predicted_timeline, reference_timelines)["agreement"]

    def evaluate_align_date_costs(self, predicted_timeline: Timeline, reference_timelines: GroundTruth) -> Scores:
        """Pairs the dates one to one by their distance."""
        return self.evaluate_all(predicted_timeline, reference_timelines)["align_date_costs"]

    def evaluate_align_date_content_costs(
        self, predicted_timeline: Timeline, reference_timelines: GroundTruth
    ) -> Scores:
        """Pairs the dates one to one by their distance and their content."""
        return self.evaluate_all(predicted_timeline, reference_timelines)["align_date_content_costs"]

    def evaluate_align_date_content_costs_many_to_one(
        self, predicted_timeline: Timeline, reference_timelines: GroundTruth
    ) -> Scores:
        """Gives each date its best partner. This is the papers' AR-1 and AR-2."""
        return self.evaluate_all(predicted_timeline, reference_timelines)["align_date_content_costs_many_to_one"]

    def _weighted(self, scores: dict[str, float]) -> dict[str, float]:
        return scores | {"f_score": f_score(scores["precision"], scores["recall"], self.beta)}
