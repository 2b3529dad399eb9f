"""Turns a pair of texts into the features that the matcher's head weighs."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer

from tls_assets.llm.hardware import device
from tls_assets.llm.types import Identity
from tls_assets.llm.weights import fetch
from tls_assets.metrics.matcher.deberta import LONGEST, Deberta
from tls_assets.metrics.matcher.excerpts import excerpts
from tls_assets.metrics.matcher.head import POOLING
from tls_assets.metrics.matcher.pooling import Pooling

ENCODER = Identity("cross-encoder/nli-deberta-v3-base", "6c749ce3425cd33b46d187e45b92bbf96ee12ec7", "matcher", "")

_DEPTH, _LAYERS_READ = 11, 3
"""How many of the encoder's layers run, and how many are read. The twelfth knows only strict entailment."""
_PAIRS_AT_ONCE = {"cpu": 8, "cuda": 128}
"""The size of a batch on each device. On a processor, a larger one would fall out of its cache."""

Pair = tuple[str, str, str]
"""A topic, a reference's text and a predicted one."""
States = tuple[torch.Tensor, torch.Tensor]


class PairEncoder:
    """The frozen encoder, which reads a prediction and a reference together."""

    def __init__(self, precision: str) -> None:
        folder = fetch(ENCODER.model, ENCODER)
        self.device = "cuda" if precision != "int8" and device() == "cuda" else "cpu"
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # "[SEP]" in a text is text.
        self._tokenizer.encode_special_tokens = True
        self._start, self._end, self._unknown = map(self._tokenizer.token_to_id, ("[CLS]", "[SEP]", "[UNK]"))
        self._encoder = Deberta(folder, _DEPTH, self.device, precision)

    def states(self, pairs: Sequence[Pair]) -> Iterator[States]:
        """Yields each pair's hidden states: those of the prediction's tokens, and those of the reference's."""
        at_once = _PAIRS_AT_ONCE[self.device]
        for start in range(0, len(pairs), at_once):
            texts = [self.tokens(pair) for pair in pairs[start : start + at_once]]
            sequences = [[self._start, *premise, self._end, *claim, self._end] for premise, claim in texts]
            layers = list(self._encoder.states(sequences))[-_LAYERS_READ:]
            for n, (premise, _) in enumerate(texts):
                states = torch.cat([layer[n] for layer in layers], dim=1)
                yield states[1 : 1 + len(premise)], states[2 + len(premise) : -1]

    def tokens(self, pair: Pair) -> tuple[list[int], list[int]]:
        """Tokenizes the prediction and the reference, cut to fit. The prediction comes first, as the premise."""
        reference, prediction = excerpts(
            *pair, lambda text: self._tokenizer.encode(text, add_special_tokens=False).ids, LONGEST - 3
        )
        return prediction or [self._unknown], reference or [self._unknown]


class Features:
    """The encoder and the pooling layer together, which give one vector for a pair of texts."""

    def __init__(self, precision: str) -> None:
        self._encoder = PairEncoder(precision)
        weights = load_file(POOLING)
        self._pooling = Pooling(len(weights["mean"]))
        self._pooling.load_state_dict(weights)
        self._pooling.to(self._encoder.device).eval()

    @torch.inference_mode()
    def of(self, pairs: Sequence[Pair]) -> Iterator[tuple[int, np.ndarray]]:
        """Yields, for each pair, the number of tokens that were read, and its features."""
        for states in self._encoder.states(pairs):
            yield sum(map(len, states)), self._pooling([states])[0].cpu().numpy()


@cache
def loaded_features(precision: str) -> Features:
    """Loads the encoder and the pooling layer once in a process, since that takes seconds."""
    return Features(precision)
