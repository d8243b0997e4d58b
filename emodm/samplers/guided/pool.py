"""Designs with their outcomes: evaluated ones, and the candidates that join them."""

from dataclasses import dataclass

import numpy as np

from emodm.arrays import Array
from emodm.samplers.guided import noise
from emodm.samplers.guided.normalisation import Normalisation
from emodm.samplers.guided.observations import Observations
from emodm.samplers.guided.posterior import Posterior
from emodm.samplers.guided.scalarisation import chebyshev, references
from emodm.samplers.guided.training_set import LATEST_ROWS, TrainingSet

CAUTION = 1.0
"""A candidate is expected to turn out this many standard deviations worse than predicted, since
its search has exploited the posterior's errors too."""

LIKELY, SURE = 0.35, 0.9
"""A candidate counts as feasible from the first probability, or from the second while no design is.
The others rank by their expected violation, which favours short steps."""

ELITE, DIRECTIONS = 3, 100
"""The elite are so many best designs for each of so many reference points."""


@dataclass(frozen=True)
class Pool:
    U: Array
    Y: Array
    feasibility: Array  # the probability that a row which counts as feasible is so
    blind: Array  # the outcomes of the initial design, which give a first scale

    @property
    def normalisation(self) -> Normalisation:
        return Normalisation.around(self.Y, self.blind)

    @property
    def has_feasible(self) -> bool:
        return bool((self.Y[:, -1] == 0).any())

    def joined(self, U: Array, posterior: Posterior) -> "Pool":
        if not len(U):
            return self
        predicted = posterior.predict(U)
        feasibility = predicted.feasibility
        feasible = feasibility > (LIKELY if self.has_feasible else SURE)
        violation = np.where(feasible, 0.0, predicted.expected_violation.clip(1e-6))
        return Pool(
            np.vstack([self.U, U]),
            np.vstack([self.Y, np.c_[predicted.F + CAUTION * predicted.F_spread, violation]]),
            np.r_[self.feasibility, feasibility.clip(LIKELY)],
            self.blind,
        )

    def elite(self, rng: np.random.Generator) -> Array:
        W = references(DIRECTIONS, self.Y.shape[1] - 1, rng)
        cost = chebyshev(self.normalisation(self.Y), W)
        return np.asarray(self.U[np.unique(np.argsort(cost)[:, :ELITE])])


def denoise(
    data: TrainingSet, posterior: Posterior, observations: Observations
) -> tuple[Pool, float, Array]:
    """The fitted rows without noise, the surrogate's error, and a twin to evaluate if one is due.

    The error is the typical one of the latest rows, each left out, in spans of the front.
    """
    F, span = posterior.outputs.denoised()[:, : posterior.m], data.normalisation.span
    errors = np.abs(posterior.outputs.leave_one_out()[:, : posterior.m] - F)
    error, twin = float(np.median(errors[-LATEST_ROWS:] / span)), data.U[:0]
    if (differences := observations.disagreement) is not None:
        F = np.where(noise.evident(differences, data.F - F, span), F, data.F)
    elif noise.suspected(data.F - F, span).any():
        twin = observations.twin_of(data.U[data.remoteness.argmin()])
    return Pool(data.U, np.c_[F, data.Y[:, -1]], np.ones(len(F)), data.blind), error, twin
