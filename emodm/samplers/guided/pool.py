"""Designs with their outcomes: evaluated ones, and the candidates that join them."""

from dataclasses import dataclass

import numpy as np

from emodm.arrays import Array
from emodm.samplers.guided.normalisation import Normalisation
from emodm.samplers.guided.posterior import Posterior
from emodm.samplers.guided.scalarisation import chebyshev, references

CAUTION = 1.0
"""A candidate is expected to turn out this many standard deviations worse than predicted."""


@dataclass(frozen=True)
class Pool:
    U: Array
    Y: Array
    blind: Array  # the outcomes of the initial design, which give a first scale

    @property
    def normalisation(self) -> Normalisation:
        return Normalisation.around(self.Y, self.blind)

    def joined(self, U: Array, posterior: Posterior) -> "Pool":
        if not len(U):
            return self
        Y = posterior.quantiles(U, CAUTION)[0]
        return Pool(np.vstack([self.U, U]), np.vstack([self.Y, Y]), self.blind)

    def elite(self, rng: np.random.Generator) -> Array:
        """The three best designs for each of a hundred reference points."""
        cost = chebyshev(self.normalisation(self.Y), references(100, self.Y.shape[1] - 1, rng))
        return np.asarray(self.U[np.unique(np.argsort(cost)[:, :3])])
