"""Turning conditions in their user's units into a network's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_low

import numpy as np
from scipy.stats import skew

from emodm.arrays import Array

MOST_LABELS = 6
"""A condition with so few whole values, such as a region's number, gets a channel for each."""

SIZE_POWERS = (0.0, -1.0, 1.0, -0.5, 0.5, -2.0, 2.0)
"""A value for each cell may shrink or grow with the number of cells, as a share of a total does."""

FARTHEST = 4.0
"""In past standard deviations. A network knows nothing of what lies beyond."""


@dataclass(frozen=True)
class Scaling:
    """How one condition was distributed in past problems, of typically `cells` values each."""

    name: str
    logarithmic: bool = False
    mean: float = 0.0
    deviation: float = 0.0
    cells: int = 1
    size: float = 1.0  # the root mean square of the raw values
    labels: Sequence[float | str] = ()
    gaps: bool = False
    differs: bool = False

    @staticmethod
    def of(name: str, past: Sequence[Sequence[float | str] | Array]) -> "Scaling":
        """`past` has each problem's values, with NaN for none."""
        differs = len({np.asarray(each).tobytes() for each in past}) > 1
        return replace(Scaling._of_values(name, past), differs=differs)

    @staticmethod
    def _of_values(name: str, past: Sequence[Sequence[float | str] | Array]) -> "Scaling":
        if texts := sorted({v for each in past for v in each[:1] if isinstance(v, str)}):
            return Scaling(name, labels=texts)
        known = [each[np.isfinite(each)] for each in map(np.asarray, past)]
        gaps, known = sum(map(len, known)) < sum(map(len, past)), [v for v in known if len(v)]
        if not known:
            return Scaling(name)
        cells, distinct = median_low(map(len, known)), np.unique(np.concatenate(known))
        if cells > 1 and 2 < len(distinct) <= MOST_LABELS and (distinct % 1 == 0).all():
            return Scaling(name, labels=distinct.tolist())
        size = _size(np.concatenate([each for each in known if len(each) == cells]))
        values = np.concatenate([_resized(each, cells, size) for each in known])
        varied = np.ptp(values) > 1e-9 * size
        logarithmic = varied and values.min() > 0 and abs(skew(np.log(values))) < skew(values)
        values = np.log(values) if logarithmic else values
        deviation = float(values.std()) if varied else 0.0
        return Scaling(
            name, bool(logarithmic), float(values.mean()), deviation, cells, size, (), gaps
        )

    def tells(self, values: Sequence[float | str] | Array) -> bool:
        """Whether past problems differed in it, and a network can read these values of it."""
        if self.labels:
            return self.differs and any(value in self.labels for value in values)
        return self.differs and any(isinstance(v, float) and np.isfinite(v) for v in values)

    def channels(self, values: Sequence[float | str] | Array) -> Array:
        """[any, values]. An unknown value counts as typical, and a constant has no channel."""
        if self.labels:
            return np.array([[value == label for value in values] for label in self.labels], float)
        numbers = np.array([np.nan if isinstance(value, str) else value for value in values], float)
        known, scaled = np.isfinite(numbers), np.zeros(len(numbers))
        if known.any() and self.deviation:
            raw = _resized(numbers[known], self.cells, self.size)
            raw = np.log(raw.clip(1e-300)) if self.logarithmic else raw
            scaled[known] = ((raw - self.mean) / self.deviation).clip(-FARTHEST, FARTHEST)
        return np.array([scaled, known])[[bool(self.deviation), self.gaps]]


def _size(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values)))) or 1.0


def _resized(values: Array, cells: int, size: float) -> Array:
    """The values as they would be on so many cells, by the power that makes them most usual."""
    factors = (len(values) / cells) ** np.array(SIZE_POWERS)
    misfit = np.abs(np.log(factors * _size(values) / size))
    # Problems differ anyway, so a power must do clearly better than none.
    return np.asarray(values * factors[(misfit + 0.3 * (factors != 1)).argmin()])
