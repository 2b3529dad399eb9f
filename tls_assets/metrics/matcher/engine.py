"""The matcher as an engine, so that its verdicts are stored, counted, planned and explained like a language model's."""

import platform
import shutil
from collections.abc import Iterator, Sequence

from tls_assets.extras import require
from tls_assets.llm.prompt import Prompt
from tls_assets.llm.types import Identity, Messages, Reply, Request, Working, estimated_tokens
from tls_assets.metrics.matcher.head import Head

TURNS = Prompt("[system]\n$topic\n[user]\n$reference\n[user]\n$prediction")
"""The matcher's prompt, which holds the topic and the two texts, and no instructions."""

_ANY_LENGTH = 1_000_000
"""The context that the matcher claims, so that no text is cut for it: it takes its own excerpts."""


def matcher_identity(head: Head) -> Identity:
    """Names the matcher with this head, for cache keys and signatures. No model hub is asked."""
    require("the matcher", "sentence_transformers")
    return Identity("matcher", head.revision, "matcher", precision(), _ANY_LENGTH)


def precision() -> str:
    """Chooses the number format that the matcher runs in: int8 on x86 processors, and float32 elsewhere."""
    # Importing torch takes seconds, which a run with nothing to do shouldn't pay to learn that there is no GPU.
    if shutil.which("nvidia-smi"):
        from tls_assets.llm.hardware import device

        if device() == "cuda":
            return "float32"
    return "int8" if platform.machine().lower() in ("x86_64", "amd64") else "float32"


class MatcherEngine:
    """Answers each request with the matcher's probability that its two texts tell the same event."""

    def __init__(self, head: Head, identity: Identity) -> None:
        from tls_assets.metrics.matcher.features import loaded_features

        self._head, self._features = head, loaded_features(identity.precision)

    def count(self, messages: Messages) -> int:
        """Estimates the number of tokens in a request."""
        return estimated_tokens(messages, bytes_each=4)

    def generate(self, requests: Sequence[Request], working: Working) -> Iterator[tuple[int, Reply]]:
        """Yields each request's position with a reply that holds only the probability."""
        working(0, 0)
        pairs = [tuple(message["content"] for message in request.messages) for request in requests]
        for n, (tokens, features) in enumerate(self._features.of(pairs)):
            working(tokens, 0)
            probability = round(float(self._head.probabilities(features)), 6)
            yield n, Reply("", "stop", tokens, probability=probability)

    def close(self) -> None:
        """Does nothing, so that the encoder stays loaded for the next run."""
