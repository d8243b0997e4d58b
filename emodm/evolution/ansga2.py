"""ANSGA-II (Liu, Li, Lin, Tian and Tan 2022), in the form of its authors' Java code.

Of the three published forms, only that one comes near the published results. It owes them largely
to a drift toward the lower bounds, which a mirrored twin exposes.
"""

import moocore
import numpy as np
from scipy.linalg.blas import dger
from scipy.spatial.distance import cdist
from scipy.special import expit

from emodm.arrays import Array, Indices
from emodm.evolution.base import ArrayAlgorithm
from emodm.evolution.members import Members
from emodm.evolution.operators import mutate

HIDDEN_UNITS, LEARNING_RATE, MUTATION_RATE = 10, 0.1, 0.01
"""As in the authors' code."""

SCALING_SHARE = 0.7
"""Objectives are scaled by the fronts that hold this share of the population."""

LEARNING_SHARE = 0.95
"""After this share of the budget, children come from differences alone."""


class ANSGA2(ArrayAlgorithm):
    """NSGA-II's survival, with a step from a small network in place of crossover."""

    def _accept_first(self, batch: Members) -> None:
        self.members = batch[batch.best_first()[: self.pop_size]]

    def _accept(self, batch: Members) -> None:
        self._accept_first(self.members + batch)

    def _propose(self) -> Array:
        rng, U, n = self.random_state, self.members.U, self.pop_size
        others = rng.random((n, n - 1)).argsort(axis=1)[:, :2] + 1
        a, b = (np.arange(n) + others[:, [0, -1]].T) % n
        children = U + rng.random(U.shape) * (U[a] - U[b])
        if self.progress < LEARNING_SHARE:
            children += rng.random(U.shape) * (U - _learned(U, self._pairs(), rng))
        return mutate(children.clip(0, 1, out=children), rng, MUTATION_RATE)

    def _pairs(self) -> Indices:
        """Rows of (input, target): each poor member and the elite one nearest in direction."""
        Z, half = self.members.scaled(), self.pop_size // 2
        rank = moocore.pareto_rank(Z)
        span = Z[rank <= np.quantile(rank, SCALING_SHARE, method="higher")].max(axis=0)
        Z /= np.where(span > 0, span, 1.0)
        directions = Z / Z.sum(axis=1, keepdims=True).clip(1e-12)
        poor = np.arange(half, self.pop_size)
        elite = cdist(directions[poor], directions[:half]).argmin(axis=1)
        length = np.linalg.norm(Z, axis=1)
        return np.where(length[poor] >= length[elite], [poor, elite], [elite, poor]).T


def _learned(U: Array, pairs: Indices, rng: np.random.Generator) -> Array:
    """Train a new network d -> 10 -> d for one pass over the pairs, and apply it to U."""
    d = U.shape[1]
    inner, inner_bias = rng.random((HIDDEN_UNITS, d)).T, rng.random(HIDDEN_UNITS)
    outer, outer_bias = rng.random((HIDDEN_UNITS, d)).T, rng.random(d)
    for x, target in U[pairs]:
        hidden = expit(x @ inner + inner_bias)
        y = expit(outer @ hidden + outer_bias)
        outer_step = LEARNING_RATE * (target - y) * y * (1 - y)
        inner_step = outer_step @ outer * hidden * (1 - hidden)
        outer = dger(1.0, outer_step, hidden, a=outer, overwrite_a=True)
        inner = dger(1.0, x, inner_step, a=inner, overwrite_a=True)
        outer_bias += outer_step
        inner_bias += inner_step
    return np.asarray(expit(expit(U @ inner + inner_bias) @ outer.T + outer_bias))
