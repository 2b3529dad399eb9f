"""The requests, replies and identities that pass between a model and its engine."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from tls_assets.llm.schema import Schema

Messages = list[dict[str, str]]
Json = dict[str, Any]
"""A JSON object that is sent to a server or comes from one."""
Working = Callable[[float, float], None]
"""A callback that a busy engine calls often, with the tokens that it has read and written since the last time."""

TOP_LOGPROBS = 20
SERVER_BYTES_A_TOKEN = 3
"""The bytes a token that we assume without a tokenizer. English runs at over four, so this errs on the safe side."""


@dataclass(frozen=True)
class Identity:
    """What tells one model from another in keys and signatures: its weights, engine, precision and context."""

    model: str
    revision: str
    engine: str
    precision: str
    context: int = 0

    def __str__(self) -> str:
        revision = self.revision[:12] if self.revision.isalnum() else self.revision
        return f"{self.model}@{revision} ({' '.join(filter(None, (self.engine, self.precision)))})"


@dataclass(frozen=True)
class Request:
    """One call to a model. Without a schema it asks for a verdict: Yes or No, in one token."""

    messages: Messages
    max_tokens: int
    schema: Schema | None
    temperature: float = 0.0
    seed: int = 0


@dataclass(frozen=True)
class Reply:
    """What a model gave for one request, whether or not that answers it."""

    text: str
    """The reply's words or, for a refusal, the reason that was given."""
    finish: Literal["stop", "length", "overflow", "refused", "cramped", "thinking"]
    """Why the reply ended. The last two spent their tokens on thinking, and after `cramped` the engine allows more."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    probability: float | None = None
    """A verdict's probability of Yes, where the engine tells it."""
    model: str | None = None
    """The model that a server's reply named as its author."""
    options: Json | None = None
    """All that was sent to a server besides the messages, after any rewording."""


def estimated_tokens(messages: Messages, bytes_each: int) -> int:
    """Estimates a prompt's tokens from its size."""
    return sum(len(message["content"].encode()) // bytes_each + 8 for message in messages)


def without_thinking(text: str) -> str:
    """Removes the thinking that some servers leave at the head of a reply."""
    return re.sub(r"(?s)^\s*<(think|thought)>.*?(</\1>|$)", "", text)


def chance_of_yes(first_tokens: Iterable[tuple[str, float]]) -> float | None:
    """Returns a verdict's probability of Yes, from the likeliest first tokens and their log probabilities.

    Returns None where the model hardly considered either word, since the odds between them then mean nothing.
    """
    listed = [(token.strip(" ▁Ġ").lower(), math.exp(min(0.0, logprob))) for token, logprob in first_tokens]
    yes, no = (sum(chance for word, chance in listed if word == answer) for answer in ("yes", "no"))
    if yes + no < 0.1:
        return None
    # An answer that isn't listed has no more than is left, and less than any token that is. OpenVINO lists only one.
    unlisted = max(0.0, min(1 - sum(chance for _, chance in listed), 0.9 * min(chance for _, chance in listed)))
    return (yes or unlisted) / ((yes or unlisted) + (no or unlisted))


class Engine(Protocol):
    """What runs a model: a server, or a library in this process."""

    def count(self, messages: Messages) -> int:
        """Counts a prompt's tokens: exactly where the tokenizer is at hand, and otherwise generously."""

    def generate(self, requests: Sequence[Request], working: Working) -> Iterator[tuple[int, Reply]]:
        """Yields each reply with its request's index as soon as it is whole."""

    def close(self) -> None:
        """Frees memory and connections."""
