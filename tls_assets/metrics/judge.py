"""The judge: the probability that two texts tell the same event, from the matcher or from a language model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field, model_validator

from tls_assets.errors import InputError, TlsError
from tls_assets.files import digest
from tls_assets.llm.identity import Identities
from tls_assets.llm.model import Model
from tls_assets.llm.prompt import Prompt, PromptSlot
from tls_assets.llm.question import Question
from tls_assets.llm.settings import DEFAULT_ENCODER, DEFAULT_MODEL, ModelSettings
from tls_assets.llm.types import Engine, Identity
from tls_assets.metrics.matcher import dates
from tls_assets.metrics.matcher.engine import MatcherEngine, matcher_identity
from tls_assets.metrics.matcher.head import SHIPPED_HEAD, Head
from tls_assets.metrics.semantic import Matching, Pair, Unit
from tls_assets.period import Period
from tls_assets.text.cleaning import as_prose

JUDGE_PROMPT = PromptSlot("judge", Path(__file__).with_name("judge.txt"), {"reference", "prediction"}, {"topic"})

# It was chosen on labelled pairs, with the default prompt.
_THRESHOLDS = {DEFAULT_MODEL: 0.9}

# Easy on purpose: they catch a judge that can't judge, and say nothing of one that can.
_PROBES = [
    ("The ferry sinks near the coast.", "The ferry sank near the coast, officials said.", True),
    ("The finance minister resigns.", "The finance minister has resigned.", True),
    ("A jury convicts the banker of fraud.", "The banker was convicted of fraud by a jury.", True),
    ("The ferry sinks near the coast.", "Parliament passes a new budget.", False),
    ("The finance minister resigns.", "An earthquake destroys two villages.", False),
    ("A jury convicts the banker of fraud.", "Schools reopen after the holidays.", False),
]


class JudgeSettings(ModelSettings):
    """The section `[judge]` of an experiment: who judges, and how verdicts become scores."""

    enabled: bool = False
    kind: Literal["matcher", "llm"] = "matcher"
    head: Path | None = None
    """A file that `tls train-judge` wrote, to use in place of the matcher's shipped head."""
    trace: bool | None = None
    encoder: str = DEFAULT_ENCODER
    candidates: int = Field(5, ge=1)
    unit: Unit = "date"
    threshold: float | None = Field(None, gt=0, le=1)
    matching: Matching = "best"
    epsilon: int = Field(2, ge=0)
    probe: bool = True

    @model_validator(mode="before")
    @classmethod
    def _a_named_model_is_the_judge(cls, given: Any) -> Any:
        """Sets `kind` to `llm` where the settings name a model or a server."""
        if not isinstance(given, dict):
            return given
        named = any(given.get(name) for name in ("model", "base_url", "engine", "dtype", "revision", "context"))
        kind = given.get("kind") or ("llm" if named else "matcher")
        if kind == "llm" and given.get("head"):
            raise ValueError('`head` is the matcher\'s, and this judge is a language model. Set judge.kind = "matcher"')
        return given | {"kind": kind}

    @property
    def matcher_head(self) -> Head | None:
        """The head that the matcher uses, or None if the judge is a language model."""
        return Head.read(self.head or SHIPPED_HEAD) if self.kind == "matcher" else None

    @property
    def head_threshold(self) -> float | None:
        """The matcher's own threshold, or None if the judge is a language model."""
        return head.threshold if (head := self.matcher_head) else None

    @property
    def cut(self) -> float:
        """The probability from which a verdict is Yes."""
        return self.threshold or self.head_threshold or _THRESHOLDS.get(self.model, 0.5)

    @property
    def traces(self) -> bool:
        """Whether missed events are traced. That takes many verdicts, so a language model must be told to."""
        return self.kind == "matcher" if self.trace is None else self.trace

    def identity(self, identities: Identities) -> Identity:
        """Names the judge exactly, for cache keys and signatures."""
        return matcher_identity(head) if (head := self.matcher_head) else identities.of_model(self)

    def own_engine(self, identity: Identity) -> Engine | None:
        """Makes the matcher's engine. A language model has none of its own, and gets the usual one."""
        if not (head := self.matcher_head):
            return None
        if head.revision != identity.revision:
            raise InputError(f"{self.head}: has changed since the run began. Run it again")
        return MatcherEngine(head, identity)

    def signature(self, judge: Identity, encoder: Identity, prompt: Prompt) -> str:
        """Writes out all that a semantic score depends on, except its matching."""
        rules = f"|dates:{dates.VERSION}" if self.kind == "matcher" else ""
        return (
            f"judge:{judge}|prompt:{digest(prompt.text)[:12]}|threshold:{self.cut}"
            f"|encoder:{encoder.model}@{encoder.revision[:12]}|candidates:{self.candidates}|unit:{self.unit}"
            f"|epsilon:{self.epsilon}{rules}|version:1"
        )


class TextPair(NamedTuple):
    """Two texts as the judge is asked about them."""

    topic: str
    reference: str
    prediction: str
    gap: int | None = None
    """The days between their dates, where those are known and the judge weighs them."""
    days: tuple[date, ...] = ()
    """Their dates, where a timeline repeats one of the texts, so that the texts alone don't tell which is meant."""

    @property
    def id(self) -> str:
        """The name of the pair in sheets and stored rows. Its letter keeps a spreadsheet from reading a number."""
        return "p" + digest([self.topic, self.reference, self.prediction, *map(str, self.days)])[:15]


def text_probabilities(model: Model, prompt: Prompt, pairs: Sequence[TextPair]) -> list[float | None]:
    """Asks for the probability that each pair's texts tell the same event.

    It is None where the judge gave no verdict, and where a pair is too far apart to be worth asking about.
    """
    questions = {
        n: Question(
            pair.id,
            prompt,
            {"topic": pair.topic, "reference": as_prose(pair.reference), "prediction": as_prose(pair.prediction)},
            cut=("reference", "prediction"),
        )
        for n, pair in enumerate(pairs)
        if pair.reference != pair.prediction and abs(pair.gap or 0) <= dates.MOST_DAYS
    }
    answers = dict(zip(questions, model.ask(list(questions.values())), strict=True))
    # A text is the same event as itself, whatever a model would say.
    return [1.0 if pair.reference == pair.prediction else answers.get(n) for n, pair in enumerate(pairs)]


def judge_candidates(
    model: Model,
    prompt: Prompt,
    topic: str,
    ranked: list[list[Pair]],
    count: int,
    periods: Mapping[date, Period],
    head_threshold: float | None,
) -> list[Pair]:
    """Chooses each reference milestone's candidates among its `ranked` pairs, and gives each its verdict.

    Only the matcher, which has a `head_threshold`, weighs dates. A language model gets the `count` most similar, and
    no dates, as in the paper.
    """
    if not ranked:
        return []
    undated = [(pair, None) for pairs in ranked for pair in pairs[:count]]
    chosen = dates.dated_candidates(ranked, count, periods) if head_threshold else undated
    in_reference = Counter(pairs[0].reference_text for pairs in ranked)
    in_prediction = Counter(pair.predicted_text for pair in ranked[0])
    asked = []
    for pair, gap in chosen:
        is_repeated = in_reference[pair.reference_text] > 1 or in_prediction[pair.predicted_text] > 1
        days = (pair.reference_date, pair.predicted_date) if is_repeated else ()
        asked.append(TextPair(topic, pair.reference_text, pair.predicted_text, gap, days))
    judged = [
        pair._replace(pair=texts.id, probability=dates.weighed(answer, gap), text_probability=answer)
        for (pair, gap), texts, answer in zip(chosen, asked, text_probabilities(model, prompt, asked), strict=True)
    ]
    return dates.prefer_timely(judged, [gap or 0 for _, gap in chosen], head_threshold) if head_threshold else judged


class UselessJudgeError(TlsError):
    """The judge approves of nothing, so that it would score every system 0."""


def probe(model: Model, prompt: Prompt, threshold: float) -> dict[str, int]:
    """Tries the judge on built-in pairs. One that approves none of the true ones would score every system 0."""
    answers = text_probabilities(model, prompt, [TextPair("news", a, b) for a, b, _ in _PROBES])
    approved = [same for (_, _, same), answer in zip(_PROBES, answers, strict=True) if (answer or 0) >= threshold]
    if not any(approved):
        said = "gave no Yes or No for" if all(answer is None for answer in answers) else "said No to"
        raise UselessJudgeError(
            f"the judge {model.identity} {said} every probe pair, plain paraphrases included, so every semantic score "
            "would be 0. Choose a stronger judge or a lower judge.threshold, or set judge.enabled=false"
        )
    return {
        "pairs_of_each_kind": len(_PROBES) // 2,
        "same_approved": sum(approved),
        "different_approved": approved.count(False),
    }
