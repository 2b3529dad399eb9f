"""The stages that every experiment ends with. They are strategies like any other, set up from `[judge]`."""

from collections.abc import Iterable, Mapping

import polars as pl

from tls_assets.corpus.dataset import as_timeline
from tls_assets.methods.common.registered_files import Files
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import table
from tls_assets.metrics import semantic
from tls_assets.metrics.judge import JudgeSettings, judge_candidates
from tls_assets.metrics.scoring import flattened, score
from tls_assets.metrics.terms import Tokenizer
from tls_assets.period import Period
from tls_assets.scoring.schemas import ALIGNMENTS, METRICS
from tls_assets.scoring.tracing import Tracing
from tls_assets.text.keywords import words
from tls_assets.timeline import Timeline


def predicted_timeline(timelines: pl.DataFrame) -> Timeline:
    """Turns the rows of `timelines` into a timeline. A row whose text is NULL gives a date with no sentences."""
    return dict(timelines.group_by("date", maintain_order=True).agg(pl.col("text").drop_nulls()).iter_rows())


def _milestones(given: Given, unit: semantic.Unit) -> tuple[list[semantic.Milestone], list[semantic.Milestone]]:
    prediction, reference = predicted_timeline(given["timelines"]), as_timeline(given["reference"])
    return semantic.milestones(prediction, unit), semantic.milestones(reference, unit)


class Alignment(Strategy):
    """Picks the candidates for each milestone of the reference, and asks the judge about each pair."""

    similarity: str
    candidates: int
    unit: semantic.Unit

    version = 2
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
        pairs = judge_candidates(given.model, given.prompt, given.topic, ranked, self.candidates, periods)
        return table((pair._asdict() for pair in pairs), ALIGNMENTS)


class RougeScores(Strategy):
    """Computes the scores that need no judge: ROUGE, Date-F1, and the timeline's length over the reference's."""

    tokenizer: Tokenizer

    version = 2
    needs = needs("timelines reference")

    def run(self, given: Given) -> pl.DataFrame:
        prediction, reference = predicted_timeline(given["timelines"]), as_timeline(given["reference"])
        scores = score(prediction, [reference], tokenizer=self.tokenizer)
        lengths = {
            "length_ratio": len(prediction) / max(1, len(reference)),
            "words_ratio": _word_count(prediction) / max(1, _word_count(reference)),
        }
        rows = [(name, value, scores["signature"]) for name, value in (flattened(scores) | lengths).items()]
        return pl.DataFrame(rows, schema=METRICS, orient="row")


def _word_count(timeline: Timeline) -> int:
    return sum(len(words(sentence)) for summary in timeline.values() for sentence in summary)


class AllScores(RougeScores):
    """Adds the semantic metrics, which it computes from the stored verdicts."""

    unit: semantic.Unit
    threshold: float
    epsilon: int
    matching: semantic.Matching
    signature: str

    needs = needs("timelines alignments reference")

    def run(self, given: Given) -> pl.DataFrame:
        predicted, expected = map(len, _milestones(given, self.unit))
        pairs = [semantic.Pair(**row) for row in given["alignments"].iter_rows(named=True)]
        rows = semantic.signed_scores(
            pairs, predicted, expected, self.threshold, self.epsilon, self.matching, self.signature
        )
        return pl.concat([super().run(given), pl.DataFrame(rows, schema=METRICS, orient="row")])


def judged(
    judge: JudgeSettings, tokenizer: Tokenizer, signature: str, method: Mapping[str, Strategy], passed: Iterable[str]
) -> dict[str, Strategy]:
    """Sets up the scoring stages of an experiment whose judge is on. `passed` are the stages that its method skips."""
    stages: dict[str, Strategy] = {
        "alignments": Alignment(similarity=judge.encoder, candidates=judge.candidates, unit=judge.unit)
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
    "traces": [Tracing],
    "metrics": [RougeScores, AllScores],
}
