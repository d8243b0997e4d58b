"""Designs that are not the posterior's optima, screened by its optimistic quantile."""

from dataclasses import dataclass

import numpy as np

from emodm.arrays import Array, Mask
from emodm.samplers.guided.geometry import Geometry
from emodm.samplers.guided.normalisation import Normalisation
from emodm.samplers.guided.perturbation import perturbations
from emodm.samplers.guided.posterior import Posterior
from emodm.samplers.guided.scalarisation import epsilon_gap

EXPLORING = 0.8
"""The share of guided designs that are perturbed before they are evaluated."""

DRAWS = 4
"""The posterior picks each perturbed or varied design from this many."""

STRIDE_IN_NOISE = 2.5
"""Noisy results need larger steps to show a slope: this times the root of the noise."""


def step_size(level: float, noise: Array) -> float:
    """From the schedule's level, and the normalised noise of some results."""
    return min(level + STRIDE_IN_NOISE * float(np.abs(noise).mean()) ** 0.5, 2.0) if level else 0.0


@dataclass(frozen=True)
class Screen:
    """Judges designs by their epsilon gap to a normalised `front`."""

    posterior: Posterior
    normalise: Normalisation
    front: Array

    def explore(
        self, U: Array, step: float, elite: Array, geometry: Geometry, rng: np.random.Generator
    ) -> Array:
        """Perturb most rows, each by the draw with the most posterior spread per expected loss."""
        rows = np.flatnonzero(rng.random(len(U)) < EXPLORING * (step > 0))
        if not len(rows):
            return U
        centres, best = U[rows], np.full(len(rows), -np.inf)
        before = epsilon_gap(self._soft(centres, 0.0)[0], self.front).clip(0)
        for _ in range(DRAWS):
            shift = perturbations(geometry, elite, len(rows), step, rng)
            drawn = geometry.codec.snap(centres + shift)
            optimistic, expected = self._soft(drawn, -1.0, 0.0)
            loss = (epsilon_gap(expected, self.front) - before).clip(0)
            worth = np.linalg.norm(expected - optimistic, axis=1) / (loss + 0.1 * step)
            U[rows[worth > best]], best = drawn[worth > best], np.maximum(worth, best)
        return U

    def most_promising(self, U: Array, novel: Mask) -> Array:
        """One of every `DRAWS` rows."""
        gap = epsilon_gap(self.normalise(self.posterior.quantiles(U, -1.0)[0]), self.front)
        best = np.where(novel, gap, np.inf).reshape(-1, DRAWS).argmin(axis=1)
        return np.asarray(U[np.arange(len(best)) * DRAWS + best])

    def _soft(self, U: Array, *scores: float) -> Array:
        return self.normalise.soft(self.posterior.quantiles(U, *scores))
