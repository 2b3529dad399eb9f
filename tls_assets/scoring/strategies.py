"""The stages that every experiment ends with. They are strategies like any other, set up from `[judge]`."""

from collections.abc import Iterable, Mapping

import polars as pl

from tls_assets.corpus.dataset import as_timeline
from tls_assets.methods.common.registered_files import Files
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import table
from tls_assets.metrics import semantic
from tls_assets.metrics.caveats import length_ratios
from tls_assets.metrics.judge import JudgeSettings, judge_candidates
from tls_assets.metrics.task_rouge import flattened, score
from tls_assets.metrics.terms import Tokenizer
from tls_assets.period import Period
from tls_assets.scoring.schemas import ALIGNMENTS, JUDGE, METRICS, VERDICTS
from tls_assets.scoring.tracing import Tracing
from tls_assets.timeline import Timeline


def predicted_timeline(timelines: pl.DataFrame) -> Timeline:
    """Turns the rows of `timelines` into a timeline. A row whose text is NULL gives a date with no sentences."""
    return dict(timelines.group_by("date", maintain_order=True).agg(pl.col("text").drop_nulls()).iter_rows())


def _milestones(given: Given, unit: semantic.Unit) -> tuple[list[semantic.Milestone], list[semantic.Milestone]]:
    """Lists the milestones of the timeline, and those of the reference."""
    prediction, reference = predicted_timeline(given["timelines"]), as_timeline(given["reference"])
    return semantic.milestones(prediction, unit), semantic.milestones(reference, unit)


class Alignment(Strategy):
    """Picks the candidates for each milestone of the reference, and asks the judge about each pair."""

    similarity: str
    candidates: int
    unit: semantic.Unit
    head_threshold: float | None

    version = 3
    needs = needs("timelines reference topic")

    def encoder(self) -> str:
        return self.similarity

    def asks_model(self) -> bool:
        return True

    def expected_calls(self, articles: int, dates: int) -> int:
        return dates * min(dates, self.candidates)

    def run(self, given: Given) -> pl.DataFrame:
        ranked = semantic.ranked_pairs(*_milestones(given, self.unit), given.encode)
        periods = {day: Period.of(day, own) for day, own in given["timelines"].select("date", "precision").iter_rows()}
        pairs = judge_candidates(
            given.model, given.prompt, given.topic, ranked, self.candidates, periods, self.head_threshold
        )
        return table((pair._asdict() for pair in pairs), ALIGNMENTS)


class Verdicts(Strategy):
    """Decides which candidates tell the same event, with a person's label overruling the judge, and matches them."""

    threshold: float
    matching: semantic.Matching

    needs = needs("alignments labels")

    def run(self, given: Given) -> pl.DataFrame:
        return self.decide(given["alignments"], given["labels"].iter_rows())

    def decide(self, alignments: pl.DataFrame, labels: Iterable[tuple[str, str, bool]]) -> pl.DataFrame:
        """Makes the table of verdicts. `labels` holds a labeller, a pair's id and their answer, the oldest first."""
        pairs = [semantic.Pair(**row) for row in alignments.iter_rows(named=True)]
        answers, newest = {JUDGE: {pair.pair: pair.verdict(self.threshold) for pair in pairs}}, {}
        for labeller, pair_id, same in labels:
            answers.setdefault(labeller, {})[pair_id] = newest[pair_id] = same
        pairs = [pair._replace(label=newest.get(pair.pair)) for pair in pairs]
        matched = semantic.match([pair for pair in pairs if pair.approved(self.threshold)], self.matching)
        matched_alone = {
            source: semantic.match([pair for pair in pairs if own.get(pair.pair)], self.matching)
            for source, own in answers.items()
        }
        rows = (
            pair._asdict()
            | {
                "verdict": pair.verdict(self.threshold),
                "approved": pair.approved(self.threshold),
                "matched": pair in matched,
                "answered_by": [source for source, own in answers.items() if own.get(pair.pair) is not None],
                "matched_by": [source for source, own in matched_alone.items() if pair in own],
            }
            for pair in pairs
        )
        return table(rows, VERDICTS)


class RougeScores(Strategy):
    """Computes the scores that need no judge: ROUGE, Date-F1, and the timeline's length over the reference's."""

    tokenizer: Tokenizer

    version = 2
    needs = needs("timelines reference")

    def run(self, given: Given) -> pl.DataFrame:
        prediction, reference = predicted_timeline(given["timelines"]), as_timeline(given["reference"])
        scores = score(prediction, [reference], tokenizer=self.tokenizer)
        values = flattened(scores) | length_ratios(prediction, reference)
        rows = [(name, value, scores["signature"]) for name, value in values.items()]
        return pl.DataFrame(rows, schema=METRICS, orient="row")


class AllScores(RougeScores):
    """Computes the scores of `RougeScores`, and the semantic metrics from the stored verdicts."""

    unit: semantic.Unit
    threshold: float
    epsilon: int
    matching: semantic.Matching
    signature: str

    needs = needs("timelines verdicts reference")

    def run(self, given: Given) -> pl.DataFrame:
        predicted, expected = map(len, _milestones(given, self.unit))
        pairs = [semantic.Pair(*row) for row in given["verdicts"].select(semantic.Pair._fields).iter_rows()]
        rows = semantic.signed_scores(
            pairs, predicted, expected, self.threshold, self.epsilon, self.matching, self.signature
        )
        return pl.concat([super().run(given), pl.DataFrame(rows, schema=METRICS, orient="row")])


def judged(
    judge: JudgeSettings, tokenizer: Tokenizer, signature: str, method: Mapping[str, Strategy], passed: Iterable[str]
) -> dict[str, Strategy]:
    """Sets up the scoring stages of an experiment whose judge is on. `passed` are the stages that its method skips."""
    stages: dict[str, Strategy] = {
        "alignments": Alignment(
            similarity=judge.encoder, candidates=judge.candidates, unit=judge.unit, head_threshold=judge.head_threshold
        ),
        "verdicts": Verdicts(threshold=judge.cut, matching=judge.matching),
    }
    # A registered system's stages are unknown.
    if judge.traces and not isinstance(method["timelines"], Files):
        stages["traces"] = Tracing.of(method, passed, judge.cut)
    stages["metrics"] = AllScores(
        tokenizer=tokenizer,
        unit=judge.unit,
        threshold=judge.cut,
        epsilon=judge.epsilon,
        matching=judge.matching,
        signature=signature,
    )
    return stages


SCORING_STAGES: dict[str, list[type[Strategy]]] = {
    "alignments": [Alignment],
    "verdicts": [Verdicts],
    "traces": [Tracing],
    "metrics": [RougeScores, AllScores],
}
