"""What the fit and the history say about the design space, for every step that moves a design."""

from dataclasses import dataclass

import numpy as np

from emodm.arrays import Array
from emodm.samplers.guided.subspace import Subspace
from emodm.space.codec import Codec
from emodm.space.modes import Modes


@dataclass(frozen=True)
class Geometry:
    codec: Codec
    modes: Modes
    attention: Array  # [d], sums to 1
    roughness: float  # from 0, where smooth shapes are all that matters, to 1
    subspace: Subspace | None = None  # if given, every step stays within it

    @property
    def dimension(self) -> int:
        return (
            int(np.count_nonzero(self.subspace.deviations)) if self.subspace else self.codec.n_var
        )

    def moved(
        self, start: Array, end: Array, rng: np.random.Generator, chance: Array | float = 1.0
    ) -> Array:
        """Valid designs at about `end`.

        At a `chance` of 1 rounding is stochastic, so that short steps keep their mean. At 0 it is
        to the nearest value. An unordered choice that is moved becomes any other.
        """
        codec = self.codec
        if not codec.discrete.any():
            return codec.snap(end)
        draws = rng.random(end.shape)
        switched = np.where(draws * codec.cells < np.abs(end - start), rng.random(end.shape), start)
        rounded = end + (draws - 0.5) * chance * codec.cells * (end != start)
        return codec.snap(np.where(codec.categorical, switched, rounded))
