"""One stretch of reverse diffusion: particles start as noisy elites or draws, and are steered."""

from dataclasses import dataclass

import numpy as np

from emodm.arrays import Array
from emodm.samplers.guided.frame import Frame, costs, near_best, references
from emodm.samplers.guided.gaps import find_gaps, gap_costs
from emodm.samplers.guided.noise import noise
from emodm.samplers.guided.scene import Scene
from emodm.samplers.guided.steering import (
    Cost,
    Particles,
    along_ray,
    steer,
    toward_end,
    toward_front,
)

PARTICLES = 150
"""In each of two passes, unless the batch is larger."""

REDRAWN = 0.15
"""The share of particles that start with one variable drawn anew."""

TRIES = 8
"""Particles sent to each end of the front."""

CAUTION = 1.0
"""A candidate is expected to turn out this many standard deviations worse than predicted."""


@dataclass(frozen=True)
class Candidates:
    U: Array
    Y: Array  # cautious forecasts
    gap_fillers: Array


class Swarm:
    """The fitted rows, joined by the particles of each pass."""

    def __init__(self, scene: Scene, guidance: bool, rng: np.random.Generator) -> None:
        self._scene, self._guidance, self._rng = scene, guidance, rng
        self._U, self._Y = scene.U, scene.believed
        cost = costs(scene.frame(self._Y)(self._Y), references(100, scene.codec.n_obj, rng))
        self.elite = self._U[np.unique(np.argsort(cost)[:, :3])]

    def diffuse(self, n: int, fill_gaps: bool) -> Candidates:
        """The second pass starts from the best of the first, in the frame of the front it found.

        A particle's start is a candidate too: steering may only exploit the forecast's errors.
        """
        scene, rng = self._scene, self._rng
        if (history := scene.history) is not None:
            self._admit(np.vstack([history.expected(100, rng), history.draw(PARTICLES, rng)]))
        self._admit(self._redrawn(rng.choice(self.elite, PARTICLES)))
        for first in (True, False):
            frame, W = scene.frame(self._Y), references(max(n, PARTICLES), scene.codec.n_obj, rng)
            best = self._U[near_best(costs(frame(self._Y), W), 8 if first else 3, rng)]
            particles = Particles.at(self._renoised(best) if first else best, scene, rng)
            self._admit(particles.U[(best != particles.U).any(axis=1)])
            if self._guidance:
                self._admit(steer(scene, particles, W, frame, toward_front, rng))
        known, fillers = len(scene.U), self._gap_fillers() if fill_gaps else self._U[:0]
        return Candidates(self._U[known:], self._Y[known:], fillers)

    def ends(self) -> Array:
        """For each objective, the feasible design that is expected to be best in it alone."""
        scene, Y, m = self._scene, self._scene.believed, self._scene.codec.n_obj
        if not len(feasible := np.flatnonzero(Y[:, -1] == 0)):
            return self._U[:0]
        start = np.tile(scene.U[feasible[Y[feasible, :-1].argmin(axis=0)]], (TRIES, 1))
        W = np.tile(np.eye(m), (TRIES, 1))
        U = scene.codec.snap(self._steer(start, W, scene.frame(Y), toward_end))
        expected = scene.forecast.outcomes(U, 0.0)[0]
        values = np.where(expected[:, -1] > 0, np.inf, (expected[:, :-1] * W).sum(axis=1))
        values = values.reshape(TRIES, m)
        best = values.argmin(axis=0) * m + np.arange(m)
        return np.asarray(U[best[values.min(axis=0) < np.inf]])

    def _admit(self, U: Array) -> None:
        if not len(U):
            return
        U = self._scene.codec.snap(U)
        Y = self._scene.forecast.outcomes(U, CAUTION)[0]
        self._U, self._Y = np.vstack([self._U, U]), np.vstack([self._Y, Y])

    def _steer(self, start: Array, W: Array, frame: Frame, cost: Cost) -> Array:
        particles = Particles.at(start, self._scene, self._rng)
        if not self._guidance:
            return particles.U
        return steer(self._scene, particles, W, frame, cost, self._rng)

    def _renoised(self, U: Array) -> Array:
        scene, rng, U = self._scene, self._rng, U.copy()
        noisy = rng.random(len(U)) < 0.5
        U[noisy] += noise(scene, self.elite, int(noisy.sum()), 1.0, rng)
        rows = rng.random(len(U)) < REDRAWN
        U[rows] = self._redrawn(U[rows])
        return U

    def _redrawn(self, U: Array) -> Array:
        """A new value for one variable that matters finds the separate pieces of a front."""
        n, d = U.shape
        U[np.arange(n), self._rng.choice(d, n, p=self._scene.attention)] = self._rng.random(n)
        return U

    def _gap_fillers(self) -> Array:
        """Each starts from the design nearest to its gap, or from a blend of two elites."""
        scene, rng = self._scene, self._rng
        frame = scene.frame(self._Y)
        if not len(W := find_gaps(frame(self._Y), rng)):
            return self._U[:0]
        nearest = self._U[near_best(gap_costs(frame(self._Y), W), 3, rng)]
        a, b = self.elite[rng.integers(len(self.elite), size=(2, 3 * len(W)))]
        blends = a + rng.random((len(a), 1)) * (b - a)
        best = gap_costs(frame(scene.forecast.outcomes(blends, 0.0)[0]), W).argmin(axis=1)
        start = np.where(rng.random((len(W), 1)) < 0.3, blends[best], nearest)
        return self._steer(start, W, frame, along_ray)
