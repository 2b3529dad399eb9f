"""The judge: the probability that two texts tell the same event, from the matcher or from a language model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from tls_assets.errors import InputError, TlsError
from tls_assets.files import digest
from tls_assets.llm.identity import Identities
from tls_assets.llm.model import Model
from tls_assets.llm.prompt import Prompt, PromptSlot
from tls_assets.llm.question import Question
from tls_assets.llm.settings import DEFAULT_ENCODER, DEFAULT_MODEL, ModelSettings
from tls_assets.llm.types import Engine, Identity
from tls_assets.metrics.matcher.engine import MatcherEngine, matcher_identity
from tls_assets.metrics.matcher.head import SHIPPED_HEAD, Head
from tls_assets.text.cleaning import as_prose

JUDGE_PROMPT = PromptSlot("judge", Path(__file__).with_name("judge.txt"), {"reference", "prediction"}, {"topic"})

# Chosen on half the topics of a labelled set, with the default prompt: see docs/judge.md.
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
    enabled: bool = False
    kind: Literal["matcher", "llm"] = "matcher"
    head: Path | None = None
    """The matcher's, as `tls train-judge` wrote it."""
    trace: bool | None = None
    encoder: str = DEFAULT_ENCODER
    candidates: int = Field(5, ge=1)
    unit: Literal["date", "sentence"] = "date"
    threshold: float | None = Field(None, gt=0, le=1)
    matching: Literal["best", "bipartite"] = "best"
    epsilon: int = Field(2, ge=0)
    probe: bool = True

    @model_validator(mode="before")
    @classmethod
    def _a_named_model_is_the_judge(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        named = any(given.get(name) for name in ("model", "base_url", "engine", "dtype", "revision", "context"))
        kind = given.get("kind") or ("llm" if named else "matcher")
        if kind == "llm" and given.get("head"):
            raise ValueError('`head` is the matcher\'s, and this judge is a language model. Set judge.kind = "matcher"')
        return given | {"kind": kind}

    @property
    def matcher_head(self) -> Head | None:
        return Head.read(self.head or SHIPPED_HEAD) if self.kind == "matcher" else None

    @property
    def cut(self) -> float:
        """The probability from which a verdict is Yes."""
        head = self.matcher_head
        return self.threshold or (head.threshold if head else _THRESHOLDS.get(self.model, 0.5))

    @property
    def traces(self) -> bool:
        """Tracing nearly doubles the verdicts, so a language model does it only when asked."""
        return self.kind == "matcher" if self.trace is None else self.trace

    def identity(self, identities: Identities) -> Identity:
        return matcher_identity(head) if (head := self.matcher_head) else identities.of_model(self)

    def own_engine(self, identity: Identity) -> Engine | None:
        if not (head := self.matcher_head):
            return None
        if head.revision != identity.revision:
            raise InputError(f"{self.head}: has changed since the run began. Run it again")
        return MatcherEngine(head, identity)

    def signature(self, judge: Identity, encoder: Identity, prompt: Prompt) -> str:
        """All of a semantic score's signature but its matching."""
        return (
            f"judge:{judge}|prompt:{digest(prompt.text)[:12]}|threshold:{self.cut}"
            f"|encoder:{encoder.model}@{encoder.revision[:12]}|candidates:{self.candidates}|unit:{self.unit}"
            f"|epsilon:{self.epsilon}|version:1"
        )


def verdicts(model: Model, prompt: Prompt, pairs: Sequence[tuple[str, str, str]]) -> list[float | None]:
    """For each (topic, reference text, predicted text), the probability of Yes, or None where there is no verdict."""
    asked = [n for n, (_, a, b) in enumerate(pairs) if a != b]
    questions = [
        Question(
            pair_id(*pairs[n]),
            prompt,
            {"topic": topic, "reference": as_prose(a), "prediction": as_prose(b)},
            cut=("reference", "prediction"),
        )
        for n in asked
        for topic, a, b in [pairs[n]]
    ]
    answers = dict(zip(asked, model.ask(questions), strict=True))
    # A text is the same event as itself, whatever a model would say.
    return [answers.get(n, 1.0) for n in range(len(pairs))]


def pair_id(topic: str, a: str, b: str) -> str:
    # The letter keeps a spreadsheet from reading an id as a number.
    return "p" + digest([topic, a, b])[:15]


class UselessJudgeError(TlsError):
    pass


def probe(model: Model, prompt: Prompt, threshold: float) -> dict[str, int]:
    """Tries the judge on built-in pairs. One that approves none of the true ones would score every system 0."""
    answers = verdicts(model, prompt, [("news", a, b) for a, b, _ in _PROBES])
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
