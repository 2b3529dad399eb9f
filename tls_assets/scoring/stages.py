"""The stages that every experiment ends with. They are strategies like any other, set up from `[judge]`."""

from collections.abc import Iterable, Mapping
from typing import Literal

import polars as pl

from tls_assets.corpus.dataset import as_timeline
from tls_assets.methods.common.registered_files import Files
from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import table
from tls_assets.metrics import semantic
from tls_assets.metrics.judge import JudgeSettings, pair_id, verdicts
from tls_assets.metrics.scoring import flattened, score
from tls_assets.metrics.terms import Tokenizer
from tls_assets.scoring.schemas import ALIGNMENTS, METRICS
from tls_assets.scoring.tracing import Tracing
from tls_assets.timeline import Timeline


def predicted_timeline(timelines: pl.DataFrame) -> Timeline:
    """A date without text, which another system's file may hold, is a row whose text is NULL."""
    return dict(timelines.group_by("date", maintain_order=True).agg(pl.col("text").drop_nulls()).iter_rows())


def _milestones(given: Given, unit: str) -> tuple[list[semantic.Milestone], list[semantic.Milestone]]:
    prediction, reference = predicted_timeline(given["timelines"]), as_timeline(given["reference"])
    return semantic.milestones(prediction, unit), semantic.milestones(reference, unit)


class Alignment(Strategy):
    similarity: str
    candidates: int
    unit: Literal["date", "sentence"]

    needs = needs("timelines reference topic")

    def encoder(self) -> str:
        return self.similarity

    def asks_model(self) -> bool:
        return True

    def expected_calls(self, articles: int, dates: int) -> int:
        return dates * min(dates, self.candidates)

    def run(self, given: Given) -> pl.DataFrame:
        pairs = semantic.candidates(*_milestones(given, self.unit), given.encode, self.candidates)
        asked = [(given.topic, pair.reference_text, pair.predicted_text) for pair in pairs]
        judged = zip(pairs, asked, verdicts(given.model, given.prompt, asked), strict=True)
        return table(
            (pair._asdict() | {"pair": pair_id(*texts), "probability": p} for pair, texts, p in judged), ALIGNMENTS
        )


class RougeScores(Strategy):
    tokenizer: Tokenizer

    needs = needs("timelines reference")

    def run(self, given: Given) -> pl.DataFrame:
        scores = score(
            predicted_timeline(given["timelines"]), [as_timeline(given["reference"])], tokenizer=self.tokenizer
        )
        rows = [(name, value, scores["signature"]) for name, value in flattened(scores).items()]
        return pl.DataFrame(rows, schema=METRICS, orient="row")


class AllScores(RougeScores):
    unit: Literal["date", "sentence"]
    threshold: float
    epsilon: int
    matching: Literal["best", "bipartite"]
    signature: str

    needs = needs("timelines alignments reference")

    def run(self, given: Given) -> pl.DataFrame:
        predicted, expected = map(len, _milestones(given, self.unit))
        pairs = [semantic.Pair(*row) for row in given["alignments"].select(semantic.Pair._fields).iter_rows()]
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
