"""Quasi-Newton steps for the teacher, from slopes measured one variable at a time.

J [m + c, d]  the slopes of the objectives and constraints at the anchor, on the unit cube
"""

from collections import deque
from itertools import pairwise

import numpy as np

from emodm.arrays import Array, Mask
from emodm.evolution.members import Members
from emodm.quasi_newton import dot, newton_direction

PROBE = 1e-6
"""The finite difference: small against curvature, large against rounding."""

PAIRS = 8
"""How many past changes of position and slope make the curvature, as usual for L-BFGS."""

PROJECTIONS = 5
"""Passes that pull a step back inside the linearised constraints and the box."""

OVERSHOOT = 1.05
"""Each pass pulls a little too far, so that a curved constraint is met as well."""

PLAIN_DECADES = 2.5
"""A plain gradient step has a log-uniform length, over this many decades below the box's width."""

NEWTON_SHARE, NEWTON_DEVIATION = 0.8, 0.7
"""Once curvature is known, this share of the steps use it, each times a log-normal factor."""

LEAST_COSINE = 1e-3
"""A change of slope that is more nearly orthogonal to its step says nothing of curvature."""


class Descent:
    """Measures the slopes at one design, then steps from it toward many parts of the front."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._visited: deque[tuple[Array, Array]] = deque(maxlen=PAIRS + 1)

    def start(self, anchor: Members) -> None:
        self._u, self._values = anchor.U[0], np.concatenate([anchor.F[0], anchor.G[0]])
        self._offsets = np.where(self._u > 0.5, -PROBE, PROBE)
        self.slopes = np.empty((len(self._values), 0))

    @property
    def measured(self) -> bool:
        return self.slopes.shape[1] == len(self._u)

    def probes(self, most: int) -> Array:
        variables = np.arange(len(self._u))[self.slopes.shape[1] :][:most]
        U = np.tile(self._u, (len(variables), 1))
        U[np.arange(len(U)), variables] += self._offsets[variables]
        return U

    def take(self, probes: Members) -> None:
        rises = np.nan_to_num(np.hstack([probes.F, probes.G]) - self._values).T
        offsets = self._offsets[self.slopes.shape[1] :][: len(probes)]
        self.slopes = np.hstack([self.slopes, rises / offsets])

    def steps(self, weights: Array) -> Array:
        """One design for each row of weights on the objectives, at a random length of step."""
        rng, (n, m) = self._rng, weights.shape
        self._visited.append((self._u, self.slopes[:m]))
        gradient = weights @ self.slopes[:m]
        free = np.where(gradient > 0, self._u > 0, self._u < 1)
        newton, known = self._newton(gradient * free, weights, free)
        length = 10 ** rng.uniform(-PLAIN_DECADES, 0, (n, 1))
        plain = gradient * _ratio(length, _rms(gradient * free))
        trusted = known & (rng.random((n, 1)) < NEWTON_SHARE)
        newton *= np.exp(NEWTON_DEVIATION * rng.normal(size=(n, 1)))
        target = self._u - np.where(trusted, newton, plain)
        return self._feasible(target, self._values[m:], self.slopes[m:])

    def _newton(self, q: Array, weights: Array, free: Mask) -> tuple[Array, Mask]:
        """The direction for every weighted sum at once, and which met any curvature."""
        scale, pairs = np.zeros((len(q), 1)), []
        for (u0, J0), (u1, J1) in pairwise(self._visited):
            s, y = (u1 - u0) * free, weights @ (J1 - J0) * free
            curvature = dot(s, y)
            curvature *= curvature > LEAST_COSINE * np.sqrt(dot(s, s) * dot(y, y))
            scale = np.where(curvature > 0, _ratio(curvature, dot(y, y)), scale)
            pairs.append((s, y, _ratio(np.ones_like(scale), curvature)))
        return newton_direction(q, pairs, lambda rows: rows * scale), scale > 0

    def _feasible(self, target: Array, values: Array, slopes: Array) -> Array:
        for _ in range(PROJECTIONS):
            for value, slope in zip(values, slopes, strict=True):
                U = target.clip(0, 1)
                excess = np.maximum(value + (U - self._u) @ slope, 0)[:, None]
                movable = slope * (target == U)
                target -= OVERSHOOT * slope * _ratio(excess, dot(movable, movable))
        return target.clip(0, 1)


def _rms(a: Array) -> Array:
    return np.asarray(np.sqrt(dot(a, a) / a.shape[1]))


def _ratio(a: Array, b: Array) -> Array:
    """a / b, and 0 where b is not positive."""
    return a / np.where(b > 0, b, np.inf)
