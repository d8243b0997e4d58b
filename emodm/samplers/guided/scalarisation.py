"""Turning normalised objectives into one number: for arrays, and in smooth forms for gradients."""

import numpy as np
import torch
from torch import Tensor

from emodm.arrays import Array, Indices
from emodm.runs.fronts import front_rows, spread_rows

TRADE_OFF = 0.02
"""The weight of an objective in which a design is already better than it is asked to be."""

SOFTNESS = 20.0
"""Of the maximum over objectives. A sharper one slows the descent for no better front."""

STRETCHING, OVERHANGS = 0.25, (3.0, 0.1)
"""This share of reference points overhang the front by the first number, to stretch its ends."""

ORIGIN = 0.05
"""Directions are seen from this far behind the ideal point, so that every design has one."""


def front_of(Z: Array, most: int = 300) -> Array:
    front = Z[front_rows(Z)]
    return np.asarray(front[spread_rows(front, most)] if len(front) > 2 * most else front)


def epsilon_gap(Z: Array, front: Array) -> Array:
    """By how much each row must improve in every objective to escape domination by the front."""
    return np.asarray(_margins(Z, front).max(axis=1))


def references(n: int, m: int, rng: np.random.Generator) -> Array:
    """Points on a simplex that overhangs the front."""
    W = rng.dirichlet(np.ones(m), n)
    if m == 2:
        W[:, 0] = (rng.permutation(n) + rng.random(n)) / n
        W[:, 1] = 1 - W[:, 0]
    overhang = np.where(rng.random((n, 1)) < STRETCHING, *OVERHANGS) * min(m - 1, 2)
    return np.asarray(W * (1 + overhang) - overhang / m)


def chebyshev(Z: Array, W: Array) -> Array:
    """[references, rows]: the augmented Chebyshev scalarisation, from each reference point."""
    Z = np.where(Z > 1, 1 + np.log(Z.clip(1)), Z)  # Forgives a span that is far too small.
    return np.asarray(TRADE_OFF * Z.sum(axis=1) - _margins(W, Z))


def _margins(Z: Array, front: Array) -> Array:
    """[rows of Z, rows of front]: the least, over the objectives, of Z less the front."""
    margin = Z[:, None, 0] - front[:, 0]
    for j in range(1, Z.shape[1]):
        np.minimum(margin, Z[:, None, j] - front[:, j], out=margin)
    return margin


def near_best(cost: Array, among: int, rng: np.random.Generator) -> Indices:
    """For each reference, one of its `among` cheapest rows: the very best half of the time."""
    order = np.argsort(cost, axis=1)
    place = (rng.random(len(cost)) ** 3 * min(among, cost.shape[1])).astype(int)
    return np.asarray(order[np.arange(len(cost)), place])


def polar(Z: Array) -> tuple[Array, Array]:
    """Each row's direction (shares that sum to 1) and its height (the sum that they share)."""
    seen = np.maximum(Z + ORIGIN, 1e-3)
    height = seen.sum(axis=-1, keepdims=True)
    return seen / height, height


def smooth_polar(Z: Tensor) -> tuple[Tensor, Tensor]:
    seen = (Z + ORIGIN).clamp_min(1e-3)
    height = seen.sum(1, keepdim=True)
    return seen / height, height


def smooth_chebyshev(Z: Tensor, W: Tensor) -> Tensor:
    Z = torch.where(Z > 1, 1 + Z.clamp_min(1).log(), Z)
    return torch.logsumexp(SOFTNESS * (Z - W), dim=1) / SOFTNESS + TRADE_OFF * Z.sum(1)
