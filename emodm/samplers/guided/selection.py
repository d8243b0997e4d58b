"""Selecting the batch that most improves the predicted front's IGD+, greedily."""

import numpy as np
from scipy.spatial.distance import cdist

from emodm.arrays import Array, Indices
from emodm.runs.fronts import front_rows, spread_rows

FARTHEST = 1.5
"""What lies farther out when normalised is a useless extreme, and no target."""

STEEPEST = 200.0
"""Nor is a point that loses this many times more in one objective than it gains in another."""

TARGETS = 400
"""Points of the predicted front, against which IGD+ is measured: four for each of a large batch."""

LEAD = 0.02
"""Targets lie this far ahead of the predicted front, so that no pick ever settles one."""

PLAIN_SHARE = 0.3
"""Of the plain distance, added to that of IGD+ to spread the batch."""


def select_batch(Z: Array, feasibility: Array, known: Array, n: int) -> Indices:
    """Greedily pick the n rows of Z that bring `known` nearest to the front of both.

    Each row's gain is weighed by its probability of being feasible.
    """
    if not n or not len(Z):
        return np.zeros(0, dtype=int)
    targets = _targets(np.vstack([Z, known]), max(TARGETS, 2 * n))
    distance, covered = _distance(Z, targets), _distance(known, targets).min(axis=0)
    tie_break = 1e-4 * distance.min(axis=1)
    gains, free = np.maximum(covered - distance, 0).sum(axis=1), np.ones(len(Z), dtype=bool)
    chosen: list[int] = []
    for _ in range(min(n, len(Z))):
        expected = np.where(free, gains * feasibility - tie_break, -np.inf)
        chosen.append(best := int(expected.argmax()))
        moved = np.flatnonzero(distance[best] < covered)
        before, after = covered[moved], distance[best, moved]
        gains -= (before - np.clip(distance[:, moved], after, before)).sum(axis=1)
        covered[moved], free[best] = after, False
    return np.array(chosen, dtype=int)


def _targets(Z: Array, most: int) -> Array:
    extent = Z.max(axis=1)
    Z = Z[extent <= max(FARTHEST, extent.min())]
    front = Z[front_rows(Z + Z.sum(axis=1, keepdims=True) / STEEPEST)]
    return np.asarray(front[spread_rows(front, most)] - LEAD)


def _distance(Z: Array, targets: Array) -> Array:
    excess = sum(np.maximum(z[:, None] - t, 0) ** 2 for z, t in zip(Z.T, targets.T, strict=True))
    return np.asarray(np.sqrt(excess) + PLAIN_SHARE * cdist(Z, targets))
