"""DeBERTa-v3's forward pass for short texts.

The one in transformers pads its batches, projects 512 relative positions in every call, and has no int8 on a processor.
This one packs sequences end to end and rounds each token by itself, so a text's states don't depend on its batch.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

LONGEST = 128
"""The most tokens in a sequence. Beyond it DeBERTa-v3 puts distances in buckets, which this code leaves out."""


class Deberta:
    """The lower layers of a DeBERTa-v3 encoder, for inference only."""

    def __init__(self, folder: Path, depth: int, device: str, precision: str) -> None:
        """Loads the first `depth` layers. `precision` is int8 or float32."""
        config = json.loads((folder / "config.json").read_text())
        self._device = device
        with safe_open(folder / "model.safetensors", "pt", device) as file:

            def under(prefix: str) -> dict[str, Tensor]:
                names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
                return {name.removeprefix(prefix): file.get_tensor(name).float() for name in names}

            embeddings = under("deberta.embeddings.")
            self._words = embeddings["word_embeddings.weight"]
            self._norm = _norm(embeddings, "LayerNorm", config)
            relative = under("deberta.encoder.rel_embeddings.")["weight"]
            middle = len(relative) // 2
            positions = _norm(under("deberta.encoder.LayerNorm"), "", config)(
                relative[middle - LONGEST + 1 : middle + LONGEST]
            )
            self._layers = [
                _Layer(under(f"deberta.encoder.layer.{n}."), positions, config, precision) for n in range(depth)
            ]

    @torch.inference_mode()
    def states(self, sequences: Sequence[Sequence[int]]) -> Iterator[tuple[Tensor, ...]]:
        """Yields the hidden states after each layer: for each sequence, a matrix with a row for each token."""
        lengths = [len(sequence) for sequence in sequences]
        tokens = torch.tensor([token for sequence in sequences for token in sequence], device=self._device)
        hidden = self._norm(self._words[tokens])
        for layer in self._layers:
            hidden = layer(hidden, lengths)
            yield hidden.split(lengths)


class _Layer:
    """One transformer layer, whose attention weighs both the tokens' content and their relative positions."""

    def __init__(self, weights: Mapping[str, Tensor], positions: Tensor, config: dict, precision: str) -> None:
        def of(name: str) -> tuple[Tensor, Tensor]:
            return weights[f"{name}.weight"], weights[f"{name}.bias"]

        linear = _int8_linear if precision == "int8" else _float_linear
        query, key, value = (of(f"attention.self.{part}_proj") for part in ("query", "key", "value"))
        self._heads = config["num_attention_heads"]
        self._project = linear(*(torch.cat(parts) for parts in zip(query, key, value, strict=True)))
        self._mix = linear(*of("attention.output.dense"))
        self._widen, self._narrow = linear(*of("intermediate.dense")), linear(*of("output.dense"))
        self._first_norm = _norm(weights, "attention.output.LayerNorm", config)
        self._second_norm = _norm(weights, "output.LayerNorm", config)
        # Heads by width by distance. The keys run backwards, so that both are read by the same shear.
        self._position_keys = self._by_head(functional.linear(positions.flip(0), *key)).mT.contiguous()
        self._position_queries = self._by_head(functional.linear(positions, *query)).mT.contiguous()

    def __call__(self, hidden: Tensor, lengths: list[int]) -> Tensor:
        attended = torch.cat([self._attend(own) for own in self._project(hidden).split(lengths)])
        hidden = self._first_norm(self._mix(attended).add_(hidden))
        return self._second_norm(self._narrow(functional.gelu(self._widen(hidden))).add_(hidden))

    def _attend(self, projected: Tensor) -> Tensor:
        query, key, value = (self._by_head(part) for part in projected.chunk(3, dim=1))
        near = slice(LONGEST - len(projected), LONGEST + len(projected) - 1)
        scores = query @ key.mT
        scores += _sheared(query @ self._position_keys[..., near])
        scores += _sheared(key @ self._position_queries[..., near]).mT
        attention = scores.mul_((3 * query.shape[-1]) ** -0.5).softmax(-1)
        return (attention @ value).transpose(0, 1).flatten(1)

    def _by_head(self, rows: Tensor) -> Tensor:
        return rows.unflatten(1, (self._heads, -1)).transpose(0, 1)


def _sheared(by_distance: Tensor) -> Tensor:
    """Turns attention scores with a column for each distance into a view with a column for each token."""
    heads, tokens, distances = by_distance.shape
    return by_distance.as_strided((heads, tokens, tokens), (tokens * distances, distances - 1, 1), tokens - 1)


def _norm(weights: Mapping[str, Tensor], name: str, config: dict) -> Callable[[Tensor], Tensor]:
    gain, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
    return lambda rows: functional.layer_norm(rows, gain.shape, gain, bias, config["layer_norm_eps"])


def _float_linear(weight: Tensor, bias: Tensor) -> Callable[[Tensor], Tensor]:
    return lambda rows: functional.linear(rows, weight, bias)


def _int8_linear(weight: Tensor, bias: Tensor) -> Callable[[Tensor], Tensor]:
    # Weights get seven bits, since AVX2 sums two products in sixteen and would overflow.
    steps = weight.abs().amax(1).clamp(min=1e-8) / 63
    packed = torch.ops.onednn.qlinear_prepack((weight / steps[:, None]).round().to(torch.int8), None)
    zeros = torch.zeros(len(weight), dtype=torch.long)

    def apply(rows: Tensor) -> Tensor:
        step = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp(min=1e-8) / 127
        rounded = (rows / step).add_(128.5).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 128, packed, steps, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(bias, product, step, out=product)

    return apply
