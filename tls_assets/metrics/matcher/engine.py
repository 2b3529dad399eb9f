"""The matcher as an engine, so that its verdicts are stored, counted, planned and explained like a language model's."""

import platform
import shutil
from collections.abc import Iterator, Sequence

from tls_assets.extras import require
from tls_assets.llm.prompt import Prompt
from tls_assets.llm.types import Identity, Messages, Reply, Request, Working, estimated_tokens
from tls_assets.metrics.matcher.head import Head

TURNS = Prompt("[system]\n$topic\n[user]\n$reference\n[user]\n$prediction")
"""In place of a prompt: the matcher reads the three texts, and no instructions."""

_ANY_LENGTH = 1_000_000
"""It takes its own excerpts of long texts."""


def matcher_identity(head: Head) -> Identity:
    """The encoder's revision is pinned, so no hub is asked."""
    require("the matcher", "sentence_transformers")
    return Identity("matcher", head.revision, "matcher", precision(), _ANY_LENGTH)


def precision() -> str:
    """Importing torch takes seconds, which a run with nothing to do shouldn't pay to learn that there is no GPU."""
    if shutil.which("nvidia-smi"):
        from tls_assets.llm.hardware import device

        if device() == "cuda":
            return "float32"
    return "int8" if platform.machine().lower() in ("x86_64", "amd64") else "float32"


class MatcherEngine:
    def __init__(self, head: Head, identity: Identity) -> None:
        from tls_assets.metrics.matcher.features import loaded_features

        self._head, self._features = head, loaded_features(identity.precision)

    def count(self, messages: Messages) -> int:
        return estimated_tokens(messages, bytes_each=4)

    def generate(self, requests: Sequence[Request], working: Working) -> Iterator[tuple[int, Reply]]:
        working(0, 0)
        pairs = [tuple(message["content"] for message in request.messages) for request in requests]
        for n, (tokens, features) in enumerate(self._features.of(pairs)):
            working(tokens, 0)
            probability = round(float(self._head.probabilities(features)), 6)
            yield n, Reply("", "stop", tokens, probability=probability)

    def close(self) -> None:
        """The encoder stays loaded for the next run."""
