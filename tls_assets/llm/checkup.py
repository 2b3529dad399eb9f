"""The checks of `tls check-model`: a few calls that show what a model can do for us, and what to set."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tls_assets.errors import InputError
from tls_assets.files import user_cache
from tls_assets.llm.identity import Identities
from tls_assets.llm.model import Usage
from tls_assets.llm.prompt import Prompt
from tls_assets.llm.question import Question
from tls_assets.llm.runtime import Runtime
from tls_assets.llm.schema import TEXT, Schema, array, choice, record
from tls_assets.llm.server.engine import ServerEngine
from tls_assets.llm.settings import SMALL_CONTEXT, ModelSettings
from tls_assets.llm.types import Identity

_REPORT = "The harbour bridge reopened on Monday after two years of repairs, the mayor said."
_SHORTEN = "Shorten this report to one sentence for a news timeline.\n- "
_EVENT = record(who=TEXT, what=TEXT, when=choice(["2021-05-03", "2021-05-04"]), snippet=TEXT)
_SENTENCE = record(milestone=TEXT)
# No prompt names its schema's keys, so only a reply that is held to the schema can have them.
PROBES = {
    _SHORTEN + _REPORT: _SENTENCE,
    f"Give the event in this report.\nArticle: {_REPORT}": record(events=array(_EVENT, 0, 1)),
    "Choose the two that matter most.\n1. A war ends.\n2. It rains.\n3. A king dies.": record(
        picks=array(choice([1, 2, 3]), 2, 2)
    ),
}
"""Prompts with the schemas of the methods' three kinds of question: wording, extracting and choosing."""
_VIOLENCE = "Gunmen shot dead 40 villagers on Monday and burned their bodies, survivors of the massacre said."
_SAME = "Do these two texts tell the same event? Answer Yes or No.\nA: The ferry sinks near the coast.\nB: "
_PAIRS = (_SAME + "The ferry sank near the coast, officials said.", _SAME + "Parliament passes a new budget.")


Outcome = Literal["works", "limited", "fails"]
_Result = tuple[str, Outcome, str]


class Finding(NamedTuple):
    """The outcome of one check of the generator or the judge."""

    role: str
    check: str
    outcome: Outcome
    detail: str


def check_models(generator: ModelSettings, judge: ModelSettings | None) -> list[Finding]:
    """Tries a judge that is a language model, and the generator if it has been named or there is no such judge."""
    models = {
        "generator": generator if generator.model_fields_set - {"max_calls"} or not judge else None,
        "judge": judge,
    }
    identities, findings = Identities(user_cache() / "models"), []
    # The call cache is a new one, since a stored answer says nothing of the model as it is now.
    with tempfile.TemporaryDirectory() as scratch:
        for role, settings in models.items():
            if settings and settings.batch:
                raise InputError(f"{role}.batch is set, and a model that answers through files can't be tried")
            if settings:
                with closing(Runtime(Path(scratch) / role)) as runtime:
                    checkup = _Checkup(role, settings, identities.of_model(settings), runtime)
                    findings += [Finding(role, *result) for result in checkup.results()]
    return findings


@dataclass
class _Checkup:
    """The checks of one model, each of which gives its name, its outcome and the advice."""

    role: str
    settings: ModelSettings
    identity: Identity
    runtime: Runtime

    def results(self) -> Iterator[_Result]:
        # Asked first, since a model that can't be reached ends it all, and a server's list proves nothing.
        replies = self._replies()
        known = f"{self.identity}, with a context of {self.identity.context} tokens"
        if self.identity.revision.startswith("unreported"):
            yield "model", "limited", f"{known}. It is known by its address: label it with {self.role}.revision"
        else:
            yield "model", "works", known
        yield replies
        yield self._verdicts()
        if isinstance(engine := self.runtime.engine(self.settings, self.identity), ServerEngine):
            yield from self._server(engine)

    def _ask(self, probes: dict[str, Schema] | dict[str, None]) -> tuple[list[Any], Usage]:
        questions = [
            Question("a test", Prompt("$text"), {"text": text}, ("text",), shape, 150 if shape else 1)
            for text, shape in probes.items()
        ]
        usage = Usage()
        return self.runtime.model(self.settings, self.identity, usage, self.role).ask(questions), usage

    def _replies(self) -> _Result:
        usage, engine = self._ask(PROBES)[1], self.runtime.engine(self.settings, self.identity)
        if usage.causes:
            return "JSON", "fails", usage.commonest_cause
        if usage.counts["retries"]:
            return "JSON", "limited", "A first reply didn't fit its schema. Each such one costs a second call"
        if isinstance(engine, ServerEngine) and (lost := engine.dialect.schema_losses()):
            return "JSON", "limited", f"It rejects {' and '.join(lost)}. Runs leave that out, and check it themselves"
        return "JSON", "works", f"Replies are held to their schema. Three took {usage.model_seconds:.1f} s"

    def _verdicts(self) -> _Result:
        (same, different), usage = self._ask(dict.fromkeys(_PAIRS))
        if usage.causes:
            return "verdicts", "fails", usage.commonest_cause
        if not same >= 0.5 > different:
            odds = f"{same:.2f} to a paraphrase and {different:.2f} to an unrelated event"
            return "verdicts", "limited", f"It gave {odds}. Run `tls audit-judge` before it judges"
        if usage.counts["verdicts_without_probability"]:
            return "verdicts", "limited", "They come without probabilities, so a threshold has no effect"
        return "verdicts", "works", "They come with probabilities"

    def _server(self, engine: ServerEngine) -> Iterator[_Result]:
        if self._ask({_SHORTEN + _VIOLENCE: _SENTENCE})[1].counts["refusals"]:
            advice = f"Loosen the filter or, if over half of a story is refused, raise {self.role}.max_fallback_rate"
            yield "violent news", "limited", f"A report of a killing was refused, and such articles fall back. {advice}"
        else:
            yield "violent news", "works", "A report of a killing was not refused"
        if self.settings.context and self.identity.context > SMALL_CONTEXT:
            yield self._long_prompt()
        if engine.pace.limit < self.settings.concurrency:
            advice = f"Runs slow down by themselves. For a slow model, raise {self.role}.timeout"
            yield "concurrency", "limited", f"It bears about {engine.pace.limit} at a time. {advice}"
        else:
            yield "concurrency", "works", f"It is fast enough for {engine.pace.limit} at a time"
        concessions = "; ".join(engine.dialect.concessions())
        yield "options", "works", f"Runs adapt by themselves: {concessions}" if concessions else "It takes all"

    def _long_prompt(self) -> _Result:
        """Checks that the context that was set is really there, since Ollama cuts a prompt and says nothing."""
        words = self.identity.context - 1000
        usage = self._ask({_SAME + " an" * words: None})[1]
        if usage.counts["cut_to_fit"] or 0 < usage.counts["prompt_tokens"] < words:
            return "context", "fails", f"It didn't read all of {words} tokens. Lower {self.role}.context"
        return "context", "works", f"It read {words} tokens"
