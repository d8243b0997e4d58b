"""Attention: which variables the surrogate watches one by one, and which stand apart.

Mutual information picks the first. After each fit, the least relevant make way for those that the
likelihood asks for. A variable that far outweighs its neighbours stands apart: it is no part of its
vector's smooth shape.
"""

from dataclasses import dataclass

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.attention.information import mutual_information
from emodm.gp.process import GaussianProcess
from emodm.space.codec import Codec
from emodm.space.modes import Modes

ALL_UP_TO = 40
"""So few variables are all attended."""

ATTENDED = 12
"""Of more variables, so many. Each that is not needed costs accuracy."""

STANDS_APART = 0.1
"""The share of an output's variation, as the kernel sees it, that sets one variable apart."""

MOST_APART = 6


@dataclass(frozen=True)
class Attention:
    attended: Indices
    apart: Mask  # [d]

    @staticmethod
    def none(d: int) -> "Attention":
        return Attention(np.zeros(0, dtype=int), np.zeros(d, dtype=bool))

    @staticmethod
    def first(U: Array, values: Array, codec: Codec, anchors: Indices) -> "Attention":
        """`anchors` stood apart in past runs."""
        d = codec.n_var
        information = mutual_information(U, values).max(axis=0)
        if d > ALL_UP_TO:  # In a smooth design a variable's own effect shows only in its detail.
            detail = mutual_information(U - Modes.of(codec).coarsen(U, 16), values)
            information = np.maximum(information, detail.max(axis=0))
        information[anchors] = np.inf
        attended = np.argsort(-information, kind="stable")[: d if d <= ALL_UP_TO else ATTENDED]
        return Attention(np.sort(attended), np.isin(np.arange(d), anchors))

    def weights(self, surrogate: GaussianProcess) -> Array:
        """[d]: each variable's relevance to the output that it matters most to."""
        weights = np.zeros(len(self.apart))
        weights[self.attended] = surrogate.relevance()[:, : len(self.attended)].max(axis=0)
        return weights

    def revised(self, surrogate: GaussianProcess, U: Array) -> tuple["Attention", Array]:
        """The next attention, and the hyperparameters to start its fit from."""
        weights, theta = self.weights(surrogate), surrogate.theta.copy()
        attended, apart = self.attended.copy(), np.zeros_like(self.apart)
        top = np.argsort(-weights)[:MOST_APART]
        apart[top[weights[top] > STANDS_APART]] = True
        if 0 < len(attended) < len(apart):
            scores = surrogate.inclusion_scores(U)
            scores -= np.median(scores, axis=1, keepdims=True)
            scores /= scores.std(axis=1, keepdims=True) + 1e-300
            scores[:, attended] = -np.inf
            worst = np.argsort(weights[attended])[: len(attended) // 3]
            attended[worst] = np.argsort(-scores.max(axis=0))[: len(worst)]
            theta[:, worst] = np.median(theta[:, : len(attended)], axis=1, keepdims=True) + 1
        return Attention(attended, apart), theta
