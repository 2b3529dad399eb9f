"""Asks a language model for a stage. Each question is fitted to the context, cached, checked, retried and counted."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from tls_assets.errors import InputError, ModelError
from tls_assets.llm.budget import Budget
from tls_assets.llm.cache import CallCache
from tls_assets.llm.question import Question
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.speed import Meter
from tls_assets.llm.types import SERVER_BYTES_A_TOKEN, Engine, Identity, Reply, Request, estimated_tokens
from tls_assets.output import printable

log = logging.getLogger(__name__)

_TEMPLATE_TOKENS = 128
"""What a chat template adds at most, besides a few tokens for each turn."""
_MOST_BLANKS = 30
"""How many empty replies end a stage that has had no other, so that the rest aren't paid for."""
_MOST_NAMED = 10


@dataclass
class Usage:
    """What one result took from a model: its counts, its calls for lineage, its time, and why questions fell back."""

    counts: Counter[str] = field(default_factory=Counter)
    calls: list[dict[str, str]] = field(default_factory=list)
    model_seconds: float = 0.0
    causes: Counter[str] = field(default_factory=Counter)

    @property
    def commonest_cause(self) -> str:
        """The commonest reason why a question got no answer."""
        return max(self.causes, key=self.causes.__getitem__, default="the stage said so")

    def notes(self) -> str:
        """Lists the counts of what was dropped, repaired or fell back."""
        routine = {"model_calls", "questions", "prompt_tokens", "completion_tokens"}
        return ", ".join(
            f"{name.replace('_', ' ')}: {n}" for name, n in self.counts.items() if n and name not in routine
        )


@dataclass
class Asking:
    """The state of one question: its next request, the replies so far, and its answer once it is settled."""

    question: Question
    request: Request
    second_try: str | None = None
    replies: list[tuple[str, Reply]] = field(default_factory=list)
    answer: Any = None
    settled: bool = False


@dataclass
class Model:
    """A language model as one stage sees it. `label` names the stage in messages."""

    settings: ModelSettings
    identity: Identity
    engine: Callable[[], Engine]
    cache: CallCache
    budget: Budget
    usage: Usage
    label: str

    def fits(self, question: Question) -> bool:
        """Says whether a question and its reply fit into the context."""
        return self._fits(question.request())

    def ask(self, questions: Sequence[Question]) -> list[Any]:
        """Returns each question's JSON or, for a verdict, the probability of Yes.

        None means that no try gave a usable reply: the caller falls back, and it is counted here.
        """
        fitted = [self._fit(question) for question in questions]
        askings = [Asking(question, question.request()) for question in fitted]
        keys = [self.cache.key(self.identity, asking.request) for asking in askings]
        distinct = dict(zip(keys, askings, strict=True))
        if unknown := self._not_stored(distinct):
            self._settle(unknown, hopeful=len(unknown) < len(distinct))
        for _, reply in (each for asking in distinct.values() for each in asking.replies):
            self.usage.counts.update(prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens)
        for question, fit, key in zip(questions, fitted, keys, strict=True):
            self._account(question, distinct[key], cut=fit is not question)
        return [distinct[key].answer for key in keys]

    def _count(self, request: Request) -> int:
        if self.identity.engine in ("server", "batch"):
            return estimated_tokens(request.messages, SERVER_BYTES_A_TOKEN)
        return self._count_embedded(request)

    def _count_embedded(self, request: Request) -> int:
        return self.engine().count(request.messages)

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
                f"{self.label}: the prompt and its reply leave no room for any text "
                f"in a context of {self.identity.context} tokens. Raise `context`, or shorten the prompt"
            )
        return question.shortened(low)

    def _not_stored(self, askings: dict[str, Asking]) -> dict[str, Asking]:
        return {key: asking for key, asking in askings.items() if not (asking.settled or self._recall(key, asking))}

    def _recall(self, first: str, asking: Asking) -> bool:
        """Settles a question with a stored answer to any of its tries, and says whether there was one."""

        def take(key: str, second_try: str | None) -> bool:
            if (reply := self.cache.get(key)) and (answer := asking.question.answer(reply)) is not None:
                asking.replies, asking.second_try = [(key, reply)], second_try
                asking.answer, asking.settled = answer, True
            return asking.settled

        return take(first, None) or any(
            take(self.cache.key(self.identity, request), name)
            for name, request in asking.question.second_tries().items()
        )

    def _settle(self, askings: dict[str, Asking], *, hopeful: bool) -> None:
        """Gets an answer or a fallback for each question, and waits for those that another run is already asking."""
        # An embedded engine waits for its turn, which must come before a claim that its holder could wait on.
        engine = self.engine()
        with closing(Meter(self.label, len(askings), self.settings, self.identity)) as meter:
            while askings:
                with self.cache.claims.claim(askings, meter.waiting) as keys:
                    own = list(self._not_stored({key: askings[key] for key in keys}).values())
                    while own := [asking for asking in own if not asking.settled]:
                        hopeful = self._generate(engine, own, meter, hopeful=hopeful)
                askings = self._not_stored(askings)
                meter.left(len(askings))

    def _generate(self, engine: Engine, askings: list[Asking], meter: Meter, *, hopeful: bool) -> bool:
        """Makes one call for each question that the budget allows. Returns whether any reply so far held something."""
        requests = [asking.request for asking in askings[: self.budget.allow(self.settings, len(askings), self.label)]]
        started, blanks = time.monotonic(), 0
        for index, reply in engine.generate(requests, meter.working):
            asking = askings[index]
            self.budget.spend(self.settings)
            self._take(asking, reply)
            meter.replied(requests[index], settled=asking.settled)
            empty = reply.finish == "thinking" or (reply.finish == "stop" and not reply.text.strip())
            hopeful |= asking.answer is not None or not (empty or reply.finish == "cramped")
            blanks += empty
            if blanks == _MOST_BLANKS and not hopeful and self.settings.max_fallback_rate < 1:
                raise ModelError(f"{self.label}: {blanks} calls in a row failed: {asking.question.cause(reply)}")
        self.usage.model_seconds += time.monotonic() - started
        return hopeful

    def _take(self, asking: Asking, reply: Reply) -> None:
        """Stores a reply, and then settles its question or sets up the second try."""
        if reply.model:
            self._check_author(reply.model)
        self.usage.counts["model_calls"] += 1
        asking.answer = asking.question.answer(reply)
        key = self.cache.put(self.identity, asking.request, reply, is_answer=asking.answer is not None)
        asking.replies.append((key, reply))
        if asking.answer is not None or (asking.second_try and reply.finish != "cramped"):
            asking.settled = True
        elif reply.finish != "cramped":
            tries, suited = asking.question.second_tries(), asking.question.second_try(reply)
            asking.second_try = suited if suited == "shorter" or self._fits(tries[suited]) else "again"
            asking.request = tries[asking.second_try]

    def _check_author(self, named: str) -> None:
        if (first := self.cache.first_author(self.identity, self.settings.model, named)) != named:
            raise ModelError(
                printable(
                    f"{self.label}: the model has changed. The stored answers of {self.identity} came from {first!r}, "
                    f"and this reply comes from {named!r}, so it was not stored. To start anew with that model, "
                    "set `revision` to a label for it. To keep the old one, name it exactly in `model`"
                )
            )

    def _account(self, question: Question, asking: Asking, *, cut: bool) -> None:
        counts, last = self.usage.counts, asking.replies[-1][1]
        self.usage.calls += [{"subject": question.subject, "call": key} for key, _ in asking.replies]
        counts["questions"] += 1
        counts["cut_to_fit"] += cut or asking.second_try == "shorter"
        counts["retries"] += asking.second_try is not None
        if asking.answer is not None:
            counts["verdicts_without_probability"] += question.schema is None and last.probability is None
            return
        counts["fallbacks"] += 1
        counts["refusals"] += last.finish == "refused"
        self.usage.causes[cause := printable(question.cause(last))] += 1
        self.usage.calls[-1]["fallback"] = cause
        if counts["fallbacks"] <= _MOST_NAMED:
            log.info(f"{self.label}: no answer for {printable(question.about or repr(question.subject))}: {cause}")
        elif counts["fallbacks"] == _MOST_NAMED + 1:
            log.info(f"{self.label}: there are more, which the relation `fallbacks` lists")
