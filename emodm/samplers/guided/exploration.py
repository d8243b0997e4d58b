"""Designs that are not the posterior's optima, screened by its optimistic quantile."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from emodm.arrays import Array, Mask
from emodm.samplers.guided.geometry import Geometry
from emodm.samplers.guided.normalisation import Normalisation
from emodm.samplers.guided.perturbation import perturbations
from emodm.samplers.guided.pool import Pool
from emodm.samplers.guided.posterior import Posterior
from emodm.samplers.guided.scalarisation import epsilon_gap
from emodm.samplers.guided.training_set import LATEST_ROWS

EXPLORING, SLOPES, NOISY_STEP = (0.4, 0.8), 100, 0.25
"""The share of guided designs that are perturbed, within these limits. It grows with the slopes
that are to be learned and with noise: the variables over the second number, or the step over the
third."""

DRAWS = 4
"""The posterior picks each perturbed or varied design from this many."""

STRIDES, SHORTEST = (1.0, 4.0), 0.005
"""A step is at most so many times what the posterior dares by itself, before and after a design is
feasible. So it shrinks where the posterior is poor, but not below the last number."""

STRIDE_IN_NOISE, LONGEST = 1.5, 0.35
"""Noisy results need longer steps to show a slope: this times the root of the noise, at most."""

CONVERGED = 3e-4
"""A posterior that dares less has nothing left to offer nearby, so steps become the longest."""

CHEAP = 0.7
"""A perturbation that loses less than this share of the step is about as good as a free one."""


def step_size(level: float, chosen: Array, known: Pool, noise: Array) -> float:
    """The largest root mean square of a perturbation. `noise` is that of the `known` designs."""
    if not level:
        return 0.0
    if len(chosen):
        dared = np.median(cdist(chosen, known.U).min(axis=1)) / chosen.shape[1] ** 0.5
        if dared < CONVERGED and known.has_feasible:
            return LONGEST
        level = min(level, max(STRIDES[known.has_feasible] * float(dared), SHORTEST))
    return min(level + STRIDE_IN_NOISE * float(np.abs(noise[-LATEST_ROWS:]).mean()) ** 0.5, LONGEST)


@dataclass(frozen=True)
class Screen:
    """Judges designs by their epsilon gap to a normalised `front`."""

    posterior: Posterior
    geometry: Geometry
    normalise: Normalisation
    front: Array

    def explore(self, U: Array, step: float, elite: Array, rng: np.random.Generator) -> Array:
        """Perturb some rows, each by the draw with the most posterior spread per expected loss."""
        share = np.clip(max(U.shape[1] / SLOPES, step / NOISY_STEP), *EXPLORING)
        if not len(rows := np.flatnonzero(rng.random(len(U)) < share * (step > 0))):
            return U
        centres = U[rows].repeat(DRAWS, axis=0)
        shifts = perturbations(self.geometry, elite, len(centres), step, rng)
        drawn = self.geometry.moved(centres, centres + shifts, rng)
        optimistic, expected = self.normalise.soft(self._outcomes(np.vstack([drawn, U[rows]])))
        gap, before = np.split(epsilon_gap(expected, self.front), [len(drawn)])
        loss = (gap - before.clip(0).repeat(DRAWS)).clip(0)
        worth = np.linalg.norm(expected - optimistic, axis=1)[: len(drawn)] / (loss + CHEAP * step)
        U[rows] = drawn[np.arange(len(rows)) * DRAWS + worth.reshape(-1, DRAWS).argmax(axis=1)]
        return U

    def most_promising(self, draws: Array, novel: Callable[[Array], Mask]) -> Array:
        """One of each row's draws, [n, DRAWS, d]."""
        if not len(U := draws.reshape(-1, draws.shape[2])):
            return U
        gap = epsilon_gap(self.normalise(self._outcomes(U)[0]), self.front)
        best = np.where(novel(U), gap, np.inf).reshape(-1, DRAWS).argmin(axis=1)
        return np.asarray(draws[np.arange(len(draws)), best])

    def _outcomes(self, U: Array) -> Array:
        """[2, n, m + 1]: one standard deviation better than the median, and the median."""
        p = self.posterior.predict(U)
        return np.array([replace(p, F=p.F - p.F_spread, G=p.G - p.G_spread).Y, p.Y])
