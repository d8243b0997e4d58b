"""What the fit and the history say about the design space, for every step that moves a design."""

from dataclasses import dataclass

from emodm.arrays import Array
from emodm.space.codec import Codec
from emodm.space.modes import Modes


@dataclass(frozen=True)
class Geometry:
    codec: Codec
    modes: Modes
    attention: Array  # [d], sums to 1
    roughness: float  # from 0, where smooth shapes are all that matters, to 1
    past_axes: tuple[Array, Array] | None  # directions of past Pareto sets, and their deviations
