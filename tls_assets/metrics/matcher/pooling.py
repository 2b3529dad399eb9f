"""The trained part between the frozen encoder and the head. It finds the tokens that decide a pair, and sums them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

_OUTLIER = 6
"""The standard deviations at which states are clipped. A few of the encoder's units reach hundreds."""
_DROPOUT = 0.2


class Pooling(nn.Module):
    """Attention pooling: it projects each token's state, and takes several weighted sums over each side of a pair."""

    def __init__(self, width: int, narrow: int = 96, looks: int = 4) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        self.project = nn.Linear(width, narrow)
        self.sides = nn.Parameter(0.3 * torch.randn(2, narrow))
        self.attend = nn.Linear(narrow, looks)

    def forward(self, pairs: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
        """Returns a row of features for each pair, from the states of its prediction's tokens and its reference's."""
        sides = [side for pair in pairs for side in pair]
        states = (torch.cat(sides).float() - self.mean).div_(self.spread).clamp_(-_OUTLIER, _OUTLIER)
        pooled = []
        for n, side in enumerate(self.project(states).split([len(side) for side in sides])):
            tokens = functional.dropout(functional.gelu(side + self.sides[n % 2]), _DROPOUT, self.training)
            pooled.append(self.attend(tokens).softmax(0).T @ tokens)
        return torch.stack(pooled).reshape(len(pairs), -1)
