"""Heads: features (batch, features) to logits (batch, classes)."""

import math

import torch
from torch import Tensor, nn

from bfd.errors import BfdError
from bfd.models.norm import Norm


class Head(nn.Module):
    """Every parameter of `output` has one row per class, and no other depends on the classes."""

    output: nn.Module


class LinearHead(Head):
    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.output = nn.Linear(features, classes)

    def forward(self, features: Tensor) -> Tensor:
        return self.output(features)


class DeepHead(Head):
    """The transfer paper's DeepC (its Table 8)."""

    def __init__(self, features: int, classes: int, hidden: int = 32, dropout: float = 0.5) -> None:
        super().__init__()
        self.hidden = nn.Sequential(
            nn.Linear(features, hidden), Norm(hidden), nn.ReLU(), nn.Dropout(dropout)
        )
        self.output = nn.Linear(hidden, classes)

    def forward(self, features: Tensor) -> Tensor:
        return self.output(self.hidden(features))


class AttentionHead(Head):
    """The transfer paper's classifier (its Eq. 5 to 9): linear(w z), w = softmax(q k / sqrt(d)).

    The paper leaves the softmax's axis open. `reading` is one of
    `features`: one weight per feature, summing to 1, as its equations are written;
    `rescaled`: the same weights, times d, so that they average 1;
    `pairs`: each feature attends to all the others, through the d x d outer product of q and k;
    `token`: the vector is one token, whose weight is always 1.
    """

    def __init__(self, features: int, classes: int, reading: str = "rescaled") -> None:
        super().__init__()
        if reading not in READINGS:
            raise BfdError(f"head.reading is {reading!r}; choose one of {', '.join(READINGS)}")
        self.attend = READINGS[reading]
        self.query = nn.Linear(features, features)
        self.key = nn.Linear(features, features)
        self.output = nn.Linear(features, classes)

    def forward(self, features: Tensor) -> Tensor:
        query = self.query(features) / features.shape[1] ** 0.5
        return self.output(self.attend(query, self.key(features), features))


def _over_features(query: Tensor, key: Tensor, values: Tensor) -> Tensor:
    return (query * key).softmax(1) * values


def _rescaled(query: Tensor, key: Tensor, values: Tensor) -> Tensor:
    return _over_features(query, key, values) * values.shape[1]


def _over_pairs(query: Tensor, key: Tensor, values: Tensor) -> Tensor:
    return ((query[:, :, None] * key[:, None]).softmax(2) @ values[..., None])[..., 0]


def _one_token(query: Tensor, key: Tensor, values: Tensor) -> Tensor:
    return (query * key).sum(1, keepdim=True).softmax(1) * values


READINGS = {
    "features": _over_features,
    "rescaled": _rescaled,
    "pairs": _over_pairs,
    "token": _one_token,
}


class MetricHead(Head):
    """Compares features with one prototype per class: learned, or set from a support set."""

    output: nn.Embedding

    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.output = nn.Embedding(classes, features)
        nn.init.normal_(self.output.weight, std=features**-0.5)

    def forward(self, features: Tensor) -> Tensor:
        return self.compare(features, self.output.weight)

    def compare(self, features: Tensor, prototypes: Tensor) -> Tensor:
        """(batch, features) against (classes, features) gives (batch, classes)."""
        raise NotImplementedError


class PrototypeHead(MetricHead):
    """Logits are minus `scale` times the squared distance to each prototype."""

    def __init__(self, features: int, classes: int, scale: float = 1.0) -> None:
        super().__init__(features, classes)
        self.scale = scale

    def compare(self, features: Tensor, prototypes: Tensor) -> Tensor:
        return -self.scale * (features[:, None] - prototypes).square().sum(2)


class RelationHead(MetricHead):
    """A learned comparison (Sung et al., CVPR 2018); the relation score is the logit's sigmoid.

    The original convolves the two stacked feature maps. Encoders here give vectors, so it is a
    perceptron on the pair, and on their distance per feature, which it would be slow to learn.
    `leak` is the rectifier's slope below 0. No input is negative, so with 0 a few steps can
    switch every unit off for good.
    """

    def __init__(self, features: int, classes: int, hidden: int = 64, leak: float = 0.0) -> None:
        super().__init__(features, classes)
        first, last = nn.Linear(3 * features, hidden), nn.Linear(hidden, 1)
        # Scores start at chance. From 1/2, the first steps only push them all down, and on noisy
        # windows training stalls there.
        nn.init.constant_(last.bias, -math.log(max(classes - 1, 1)))
        self.relation = nn.Sequential(first, nn.LeakyReLU(leak), last)

    def compare(self, features: Tensor, prototypes: Tensor) -> Tensor:
        left, right = torch.broadcast_tensors(features[:, None], prototypes)
        return self.relation(torch.cat([left, right, (left - right).square()], 2))[..., 0]
