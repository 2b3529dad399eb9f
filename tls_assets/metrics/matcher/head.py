"""The matcher's last layer: a logistic regression on a pair's features, which anyone can refit."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, ValidationError

from tls_assets.errors import InputError
from tls_assets.files import digest
from tls_assets.llm.settings import Settings
from tls_assets.text.cleaning import for_reading
from tls_assets.text.decoding import read_text
from tls_assets.text.keywords import words

SHIPPED_HEAD = Path(__file__).with_name("head.json")
POOLING = Path(__file__).with_name("pooling.safetensors")

_FEATURES_VERSION = 1
"""The version of the code that makes features. Raise it with any change to that code's output."""
_PENALTY = 100.0
"""The strength that holds a refitted head near its start: hundreds of labels overturn it, and twenty nudge it."""
_MARKED_WORDS = 12


@cache
def features_revision() -> str:
    """Hashes all that the features depend on, so that a head is never used on features that it wasn't fitted to."""
    return digest([_FEATURES_VERSION, digest(POOLING.read_bytes())])[:12]


def fingerprint(reference: str) -> str:
    """Hashes a reference entry's first words, to recognise it later without holding its text."""
    return digest(words(for_reading(reference))[:_MARKED_WORDS])[:10]


class Head(Settings):
    """The weights of the matcher's logistic regression, with its threshold."""

    features: str
    """The revision of the features that it reads."""
    threshold: float = Field(gt=0, lt=1)
    bias: float
    weights: tuple[float, ...]
    references: tuple[str, ...] = ()
    """The fingerprints of the reference entries that it was trained on."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Reads a head from its JSON file, and checks that it fits this release's features."""
        try:
            head = cls.model_validate_json(read_text(path))
        except ValidationError:
            raise InputError(f"{path}: not a head that `tls train-judge` wrote") from None
        if head.features != features_revision():
            raise InputError(f"{path}: was fitted for another release of the matcher. Run `tls train-judge` again")
        return head

    @property
    def revision(self) -> str:
        """The hash of all that the head's probabilities depend on."""
        return digest([self.features, self.bias, self.weights])

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """Gives, for each row of features, the probability that its two texts tell the same event."""
        from scipy.special import expit

        return np.asarray(expit(features @ np.array(self.weights) + self.bias))

    def seen(self, references: Iterable[str]) -> int:
        """Counts those of these reference entries that the head was trained on."""
        known = set(self.references)
        return sum(fingerprint(text) in known for text in references)

    def refitted(self, features: np.ndarray, same: np.ndarray, references: Sequence[str] = ()) -> Self:
        """Fits a new head to labelled pairs, starting from this one: a few labels adjust it, and many replace it."""
        from scipy.optimize import minimize
        from scipy.special import expit

        start = features @ np.array(self.weights) + self.bias
        # The bias is a feature like the rest, and its size lets it move more freely than they do.
        rows = np.c_[features, np.full(len(features), np.sqrt(_PENALTY), features.dtype)]

        def loss(change: np.ndarray) -> tuple[float, np.ndarray]:
            logits = start + rows @ change.astype(rows.dtype)
            value = np.sum(np.logaddexp(0, logits) - same * logits) + _PENALTY * change @ change / 2
            return value, (expit(logits) - same).astype(rows.dtype) @ rows + _PENALTY * change

        change = minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
        return self.model_copy(
            update={
                "weights": tuple(np.round(self.weights + change[:-1], 6).tolist()),
                "bias": round(self.bias + float(change[-1] * np.sqrt(_PENALTY)), 6),
                "references": tuple(sorted({*self.references, *map(fingerprint, references)})),
            }
        )
