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

EXPLORING, SLOPES = (0.2, 0.8), 150
"""The share of guided designs that are perturbed grows with the slopes that are to be learned: it
is the dimension searched over the last number, within these limits."""

HORIZON = 1000
"""It also grows with the evaluations that are left to use what is learned, over this number."""

FIRST_STEP, LAST_STEP = 0.1, 0.015
"""The largest perturbation falls in a straight line between these as the budget is spent."""

CLOSING = 80
"""At most so many last designs, and a tenth of the budget, are not perturbed at all."""

DRAWS = 4
"""The posterior picks each perturbed or varied design from this many."""

STRIDES, SHORTEST = (1.0, 4.0), 0.005
"""A step is at most so many times what the posterior dares by itself, before and after a design is
feasible. So it shrinks where the posterior is poor, but not below the last number."""

STRIDE_IN_NOISE, LONGEST, ALL_NOISY = 1.5, 0.35, 0.2
"""Noisy results need longer steps to show a slope: the first number times the root of the noise,
up to the second. From the third on, every design is perturbed."""

CONVERGED = 3e-4
"""A posterior that dares less has nothing left to offer nearby, so steps become the longest."""

CHEAP = 0.7
"""A perturbation that loses less than this share of the step is about as good as a free one."""


@dataclass(frozen=True)
class Schedule:
    step: float
    left: int

    @staticmethod
    def at(left: int, n: int, budget: int) -> "Schedule":
        """With so many left after a batch of n. Beyond its budget a run stays at the last step."""
        if -n < left < min(budget / 10, CLOSING):
            return Schedule(0.0, 0)
        return Schedule(LAST_STEP + (FIRST_STEP - LAST_STEP) * max(left, 0) / budget, left)


@dataclass(frozen=True)
class Steps:
    """The share of the designs that are perturbed, and the range of the root mean square."""

    share: float
    sizes: tuple[float, float]

    @staticmethod
    def of(schedule: Schedule, chosen: Array, known: Pool, noise: Array, slopes: int) -> "Steps":
        """`noise` is that of the `known` designs, in spans of the front."""
        if not schedule.step or not len(chosen):
            return Steps(0.0, (0.0, 0.0))
        dared = np.median(cdist(chosen, known.U).min(axis=1)) / chosen.shape[1] ** 0.5
        level = min(schedule.step, max(STRIDES[known.has_feasible] * float(dared), SHORTEST))
        level = LONGEST if dared < CONVERGED and known.has_feasible else level
        extra = STRIDE_IN_NOISE * float(np.abs(noise[-LATEST_ROWS:]).mean()) ** 0.5
        share = max(
            float(np.clip(max(slopes / SLOPES, schedule.left / HORIZON), *EXPLORING)),
            extra / ALL_NOISY,
        )
        longest = min(level + extra, LONGEST)
        return Steps(share, (min(level / 10 + extra / 2, longest / 2), longest))


@dataclass(frozen=True)
class Screen:
    """Judges designs by their epsilon gap to a normalised `front`."""

    posterior: Posterior
    geometry: Geometry
    normalise: Normalisation
    front: Array

    def explore(self, U: Array, steps: Steps, elite: Array, rng: np.random.Generator) -> Array:
        """Perturb some rows, each by the draw with the most posterior spread per expected loss."""
        if not len(rows := np.flatnonzero(rng.random(len(U)) < steps.share)):
            return U
        centres = U[rows].repeat(DRAWS, axis=0)
        shifts = perturbations(self.geometry, elite, len(centres), steps.sizes, rng)
        drawn = self.geometry.moved(centres, centres + shifts, rng)
        optimistic, expected = self.normalise.soft(self._outcomes(np.vstack([drawn, U[rows]])))
        gap, before = np.split(epsilon_gap(expected, self.front), [len(drawn)])
        loss = (gap - before.clip(0).repeat(DRAWS)).clip(0)
        worth = np.linalg.norm(expected - optimistic, axis=1)[: len(drawn)] / (
            loss + CHEAP * steps.sizes[1]
        )
        U[rows] = drawn[np.arange(len(rows)) * DRAWS + worth.reshape(-1, DRAWS).argmax(axis=1)]
        return U

    def most_promising(self, draws: Array, novel: Callable[[Array], Mask]) -> Array:
        """One of each row's draws, [n, DRAWS, d]."""
        U = draws.reshape(-1, draws.shape[2])
        gap = epsilon_gap(self.normalise(self._outcomes(U)[0]), self.front)
        best = np.where(novel(U), gap, np.inf).reshape(-1, DRAWS).argmin(axis=1)
        return np.asarray(draws[np.arange(len(draws)), best])

    def _outcomes(self, U: Array) -> Array:
        """[2, n, m + 1]: one standard deviation better than the median, and the median."""
        p = self.posterior.predict(U)
        return np.array([replace(p, F=p.F - p.F_spread, G=p.G - p.G_spread).Y, p.Y])
