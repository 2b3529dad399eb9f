"""The one way that stages ask a language model: fitted to its context, cached, checked, retried once and counted."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tls_assets.errors import InputError, ModelError
from tls_assets.llm.cache import CallCache
from tls_assets.llm.question import Question
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.speed import Meter
from tls_assets.llm.types import Engine, Identity, Reply, Request, estimated_tokens
from tls_assets.output import printable

log = logging.getLogger(__name__)

_TEMPLATE_TOKENS = 128
"""What a chat template adds at most, besides a few tokens for each turn."""
_HOPELESS = 30
"""Replies with nothing in them, and no answer among them, after which the rest aren't paid for."""
_NAMED = 10


@dataclass
class Usage:
    counts: Counter[str] = field(default_factory=Counter)
    calls: list[dict[str, str]] = field(default_factory=list)
    model_seconds: float = 0.0
    causes: Counter[str] = field(default_factory=Counter)
    """Of fallbacks."""

    @property
    def commonest_cause(self) -> str:
        return max(self.causes, key=self.causes.__getitem__, default="the stage said so")

    def notes(self) -> str:
        """What was dropped, repaired or fell back."""
        routine = {"model_calls", "questions", "prompt_tokens", "completion_tokens"}
        return ", ".join(
            f"{name.replace('_', ' ')}: {n}" for name, n in self.counts.items() if n and name not in routine
        )


@dataclass
class Spending:
    """The calls of one run, to all of its models."""

    calls: int = 0


@dataclass
class Asking:
    """A question on its way to an answer or a fallback."""

    question: Question
    request: Request
    """The next to send."""
    mending: str | None = None
    """Which second try that is."""
    replies: list[tuple[str, Reply]] = field(default_factory=list)
    """With their keys."""
    answer: Any = None
    settled: bool = False


class Model:
    def __init__(
        self,
        settings: ModelSettings,
        identity: Identity,
        engine: Callable[[], Engine],
        cache: CallCache,
        spending: Spending,
        usage: Usage,
        label: str,
    ) -> None:
        self.identity = identity
        self._settings = settings
        self._engine = engine
        self._cache = cache
        self._spending = spending
        self._usage = usage
        self._label = label

    def fits(self, question: Question) -> bool:
        return self._fits(question.request())

    def within(self, questions: list[Question], budget: int) -> list[Question]:
        """The first questions whose prompts come to at most `budget` tokens."""
        for n, question in enumerate(questions):
            budget -= self._count(question.request())
            if budget < 0:
                return questions[:n]
        return questions

    def ask(self, questions: Sequence[Question]) -> list[Any]:
        """For each question its JSON or, for a verdict, the probability of Yes.

        None means that no try gave a usable reply: the caller falls back, and it is counted here.
        """
        fitted = [self._fit(question) for question in questions]
        askings = [Asking(question, question.request()) for question in fitted]
        keys = [self._cache.key(self.identity, asking.request) for asking in askings]
        distinct = dict(zip(keys, askings, strict=True))
        if unknown := self._not_stored(distinct):
            self._settle(unknown, hopeful=len(unknown) < len(distinct))
        for _, reply in (each for asking in distinct.values() for each in asking.replies):
            self._usage.counts.update(prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens)
        for question, fit, key in zip(questions, fitted, keys, strict=True):
            self._account(question, distinct[key], cut=fit is not question)
        return [distinct[key].answer for key in keys]

    def _count(self, request: Request) -> int:
        return self._engine().count(request.messages)

    def _fits(self, request: Request) -> bool:
        room = self.identity.context - request.max_tokens
        # A token is at least a byte, so most prompts pass without loading a tokenizer.
        if estimated_tokens(request.messages, bytes_each=1) + _TEMPLATE_TOKENS <= room:
            return True
        return self._count(request) <= room

    def _fit(self, question: Question) -> Question:
        if self.fits(question):
            return question
        low, high = 0, min(question.longest_field, 16 * self.identity.context)
        while high - low > 16:
            middle = (low + high) // 2
            low, high = (middle, high) if self.fits(question.shortened(middle)) else (low, middle)
        if not low:
            raise InputError(
                f"{self._label}: the prompt and its reply leave no room for any text "
                f"in a context of {self.identity.context} tokens. Raise `context`, or shorten the prompt"
            )
        return question.shortened(low)

    def _not_stored(self, askings: dict[str, Asking]) -> dict[str, Asking]:
        return {key: asking for key, asking in askings.items() if not (asking.settled or self._recall(key, asking))}

    def _recall(self, first: str, asking: Asking) -> bool:
        """Takes a stored answer to any try. A stored reply that is no answer counts as not stored."""

        def take(key: str, mending: str | None) -> bool:
            if (reply := self._cache.get(key)) and (answer := asking.question.answer(reply)) is not None:
                asking.replies, asking.mending, asking.answer, asking.settled = [(key, reply)], mending, answer, True
            return asking.settled

        return take(first, None) or any(
            take(self._cache.key(self.identity, request), mending)
            for mending, request in asking.question.second_tries().items()
        )

    def _settle(self, askings: dict[str, Asking], *, hopeful: bool) -> None:
        """Asks what no other run is asking, and waits for the rest. `hopeful` says that some answer is stored."""
        # An embedded engine waits for its turn, which must come before a claim that its holder could wait on.
        engine = self._engine()
        with Meter(self._label, len(askings), self._settings, self.identity) as meter:
            while askings:
                with self._cache.claims.claim(askings) as claim:
                    own = list(self._not_stored({key: askings[key] for key in claim.keys}).values())
                    while own := [asking for asking in own if not asking.settled]:
                        hopeful = self._generate(engine, own, meter, hopeful=hopeful)
                claim.wait_for_others(meter.waiting)
                askings = self._not_stored(askings)
                meter.left(len(askings))

    def _generate(self, engine: Engine, askings: list[Asking], meter: Meter, *, hopeful: bool) -> bool:
        """One call for each, as far as `max_calls` allows. Returns whether any reply so far had something in it."""
        most = self._settings.max_calls
        if most is not None and self._spending.calls >= most:
            raise ModelError(
                f"{self._label}: stopped at `max_calls` = {most}, with {len(askings)} more needed here. "
                "Every answer is kept: run it again to go on, or raise the limit"
            )
        requests = [asking.request for asking in askings][: None if most is None else most - self._spending.calls]
        started, blank = time.monotonic(), 0
        for index, reply in engine.generate(requests, meter.working):
            asking = askings[index]
            self._spending.calls += 1
            self._usage.counts["model_calls"] += 1
            self._take(asking, reply)
            meter.replied(requests[index], settled=asking.settled)
            empty = reply.finish == "thinking" or (reply.finish == "stop" and not reply.text.strip())
            hopeful |= asking.answer is not None or not (empty or reply.finish == "cramped")
            blank += empty
            if blank == _HOPELESS and not hopeful and self._settings.max_fallback_rate < 1:
                raise ModelError(f"{self._label}: {blank} calls in a row failed: {asking.question.cause(reply)}")
        self._usage.model_seconds += time.monotonic() - started
        return hopeful

    def _take(self, asking: Asking, reply: Reply) -> None:
        asking.answer = asking.question.answer(reply)
        key = self._cache.put(self.identity, asking.request, reply, is_answer=asking.answer is not None)
        asking.replies.append((key, reply))
        if reply.finish == "cramped":
            return
        if asking.answer is not None or asking.mending:
            asking.settled = True
            return
        tries, mending = asking.question.second_tries(), asking.question.mending(reply)
        asking.mending = mending if mending == "shorter" or self._fits(tries[mending]) else "again"
        asking.request = tries[asking.mending]

    def _account(self, question: Question, asking: Asking, *, cut: bool) -> None:
        counts, last = self._usage.counts, asking.replies[-1][1]
        self._usage.calls += [{"subject": question.subject, "call": key} for key, _ in asking.replies]
        counts["questions"] += 1
        counts["cut_to_fit"] += cut or asking.mending == "shorter"
        counts["retries"] += asking.mending is not None
        if asking.answer is not None:
            counts["verdicts_without_probability"] += question.schema is None and last.probability is None
            return
        counts["fallbacks"] += 1
        counts["refusals"] += last.finish == "refused"
        self._usage.causes[cause := printable(question.cause(last))] += 1
        self._usage.calls[-1]["fallback"] = cause
        if counts["fallbacks"] <= _NAMED:
            log.info(f"{self._label}: no answer for {printable(question.about or repr(question.subject))}: {cause}")
        elif counts["fallbacks"] == _NAMED + 1:
            log.info(f"{self._label}: there are more, which the relation `fallbacks` lists")
