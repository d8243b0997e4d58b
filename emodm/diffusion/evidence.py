"""Evidence: what a search has found out about each variable so far."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from emodm.arrays import Array, Indices
from emodm.diffusion.examples import positions
from emodm.space.codec import Codec
from emodm.space.layout import carry, rearranged

CHANNELS = 5


@dataclass(frozen=True)
class Evidence:
    """Taken at e designs that are spread over the front found so far."""

    codec: Codec
    designs: Array  # [e, d]
    objectives: Array  # [e, m]
    slopes: Array  # [e, d], of the surrogate's scalarisation
    strains: Array  # [e, d], the summed sizes of the objectives' slopes, which do not cancel
    attention: Array  # [d], the mutual information with the objectives
    results: int

    def channels(self, codec: Codec) -> Array:
        """[e, CHANNELS, d]: on this codec's cells, each of about unit size. The design is first."""
        unit = np.sqrt(np.square(self.strains).mean(axis=1, keepdims=True)) + 1e-12
        attention = (self.attention - self.attention.mean()) / (self.attention.std() + 0.02)
        amount = 1 + np.log10(1 + self.results / self.codec.n_var)
        rest = np.broadcast_arrays(self.slopes / unit, self.strains / unit, attention, amount)
        moved = [rearranged(np.arcsinh(each), self.codec, codec) for each in rest]
        return np.nan_to_num(np.stack([2 * carry(self.designs, self.codec, codec) - 1, *moved], 1))

    def nearest(self, places: Array, layout: Codec) -> Indices:
        """For each place on the front, the row of the design that is nearest to it."""
        return np.asarray(cdist(places, positions(self.objectives, self.codec, layout)).argmin(1))
