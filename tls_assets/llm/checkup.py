"""A few calls that show what a model can do for us, and what to set."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tls_assets.llm import schema
from tls_assets.llm.model import Usage
from tls_assets.llm.prompt import Prompt
from tls_assets.llm.question import Question
from tls_assets.llm.runtime import Runtime
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import Identity

_SHAPE = schema.record(milestone=schema.TEXT)
_SHORTEN = Prompt("Shorten this report to one sentence for a news timeline.\n- $text")
_SAME = Prompt("Do these two texts tell the same event? Answer Yes or No.\n$text")
_REPORT = "The harbour bridge reopened on Monday after two years of repairs, the mayor said."
_VIOLENCE = "Gunmen shot dead 40 villagers on Monday and burned their bodies, survivors of the massacre said."
_PAIRS = (
    "A: The ferry sinks near the coast.\nB: The ferry sank near the coast, officials said.",
    "A: The ferry sinks near the coast.\nB: Parliament passes a new budget.",
)
_USUAL_CONTEXT = 4096


class Finding(NamedTuple):
    check: str
    outcome: Literal["works", "limited", "fails"]
    detail: str


def checkup(role: str, settings: ModelSettings, identity: Identity) -> Iterator[Finding]:
    """With a call cache of its own, since a stored answer says nothing of the model as it is now."""
    with tempfile.TemporaryDirectory() as scratch, closing(Runtime(Path(scratch))) as runtime:
        yield from _Checkup(role, settings, identity, runtime).findings()


class _Checkup:
    def __init__(self, role: str, settings: ModelSettings, identity: Identity, runtime: Runtime) -> None:
        self._role, self._settings, self._identity, self._runtime = role, settings, identity, runtime

    def findings(self) -> Iterator[Finding]:
        # Asked first, since a model that can't be reached ends it all, and a server's list proves nothing.
        replies = self._replies()
        yield self._revision()
        yield replies
        yield self._verdicts()
        if self._settings.base_url:
            yield from self._server()

    def _ask(self, prompt: Prompt, *texts: str) -> tuple[list[Any], Usage]:
        shape, limit = (_SHAPE, 100) if prompt is _SHORTEN else (None, 1)
        questions = [Question("a test", prompt, {"text": text}, ("text",), shape, limit) for text in texts]
        usage = Usage()
        return self._runtime.model(self._settings, self._identity, usage, self._role).ask(questions), usage

    def _revision(self) -> Finding:
        known = f"{self._identity}, with a context of {self._identity.context} tokens"
        if self._identity.revision != "unreported":
            return Finding("model", "works", known)
        advice = f"New weights under this name would go unnoticed: label them with {self._role}.revision"
        return Finding("model", "limited", f"{known}. {advice}")

    def _replies(self) -> Finding:
        # The prompt doesn't name the schema's key, so only a reply that is held to the schema can have it.
        (answer,), usage = self._ask(_SHORTEN, _REPORT)
        if answer is None:
            return Finding("JSON", "fails", usage.commonest_cause)
        if usage.counts["retries"]:
            return Finding(
                "JSON", "limited", "The first reply didn't fit its schema. Each such one costs a second call"
            )
        return Finding("JSON", "works", f"Replies are held to their schema. This one took {usage.model_seconds:.1f} s")

    def _verdicts(self) -> Finding:
        (same, different), usage = self._ask(_SAME, *_PAIRS)
        if usage.causes:
            return Finding("verdicts", "fails", usage.commonest_cause)
        if not same >= 0.5 > different:
            odds = f"{same:.2f} to a paraphrase and {different:.2f} to an unrelated event"
            return Finding("verdicts", "limited", f"It gave {odds}. Run `tls audit-judge` before it judges")
        if usage.counts["verdicts_without_probability"]:
            return Finding("verdicts", "limited", "They come without probabilities, so a threshold has no effect")
        return Finding("verdicts", "works", "They come with probabilities")

    def _server(self) -> Iterator[Finding]:
        from tls_assets.llm.server.engine import ServerEngine

        if self._ask(_SHORTEN, _VIOLENCE)[1].counts["refusals"]:
            advice = (
                "A report of a killing was refused. Such articles fall back, and are counted. Loosen the service's "
                f"filter or, if over half of a story is refused, raise {self._role}.max_fallback_rate"
            )
            yield Finding("violent news", "limited", advice)
        else:
            yield Finding("violent news", "works", "A report of a killing was not refused")
        if self._identity.context > _USUAL_CONTEXT:
            yield self._long_prompt()
        engine = self._runtime.engine(self._settings, self._identity)
        assert isinstance(engine, ServerEngine)
        if engine.pace.limit < self._settings.concurrency:
            advice = f"Runs slow down by themselves. For a slow model, raise {self._role}.timeout"
            yield Finding("concurrency", "limited", f"It bears about {engine.pace.limit} at a time. {advice}")
        else:
            yield Finding("concurrency", "works", f"It is fast enough for {engine.pace.limit} at a time")
        concessions = "; ".join(engine.dialect.concessions())
        yield Finding("options", "works", f"Runs adapt by themselves: {concessions}" if concessions else "It takes all")

    def _long_prompt(self) -> Finding:
        """Ollama cuts a prompt to its own context, and says nothing."""
        words = self._identity.context - 1000
        usage = self._ask(_SAME, " an" * words)[1]
        if usage.counts["cut_to_fit"] or 0 < usage.counts["prompt_tokens"] < words:
            return Finding("context", "fails", f"It didn't read all of {words} tokens. Lower {self._role}.context")
        return Finding("context", "works", f"It read {words} tokens")
