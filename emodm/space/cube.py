"""Where each value of a lattice lies on the unit cube, and back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.space.lattice import Lattice


@dataclass(frozen=True, eq=False)
class Cube:
    """Each column by itself, on its own scale. It knows nothing of input constraints."""

    lattice: Lattice

    @cached_property
    def fixed(self) -> Mask:
        return np.equal(self.lattice.lower, self.lattice.upper)

    @cached_property
    def cells(self) -> Array:
        lattice, length = self.lattice, self._interval[1]
        stepped = lattice.step / np.maximum(lattice.upper - lattice.lower + lattice.step, 1e-300)
        return np.where(lattice.listed, 1 / np.maximum(length, 1), stepped)

    def points(self, X: Array) -> Array:
        start, length = self._interval
        U: Array = (self._scaled(X) - start) / np.where(self.fixed, 1.0, length)
        U[..., self.fixed] = 0.5
        return U

    def values(self, U: Array) -> Array:
        """The nearest values that the lattice has within its bounds."""
        lattice, (start, length) = self.lattice, self._interval
        X: Array = start + U * length
        X[..., self._logarithmic] = np.exp(X[..., self._logarithmic])
        if lattice.discrete.any():
            X = lattice.values(np.where(lattice.listed, X, lattice.ranks(X)))
        return np.clip(X, lattice.lower, lattice.upper, out=X)

    @cached_property
    def _logarithmic(self) -> Indices:
        return np.flatnonzero(self.lattice.log)

    @cached_property
    def _interval(self) -> tuple[Array, Array]:
        # Half a step on either side gives a discrete column's end values a full share of the cube.
        lattice = self.lattice
        margin = lattice.step / 2
        below = np.where(lattice.log, np.minimum(margin, lattice.lower / 2), margin)
        start = self._scaled(lattice.lower - below) - lattice.listed / 2
        return start, self._scaled(lattice.upper + margin) + lattice.listed / 2 - start

    def _scaled(self, X: Array) -> Array:
        """Logarithms on a log scale, and ranks for listed values, which so get equal shares."""
        lattice, scaled = self.lattice, np.array(X, dtype=float)
        if lattice.levels:
            scaled = np.where(lattice.listed, lattice.ranks(scaled), scaled)
        scaled[..., self._logarithmic] = np.log(scaled[..., self._logarithmic])
        return scaled
