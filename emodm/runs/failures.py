"""Which results are failures, and which values may be a simulator's code for one.

Both judge a value against the others of its column, so give them every result and never one batch.
"""

import math
from dataclasses import dataclass

import numpy as np

from emodm.arrays import Array, Mask

HUGE = 1e20
"""No smaller value is a failure for its size. Solvers write 1e20, 1e30 or the largest float."""

MORE_DIGITS = 1.5
"""A failure has this many times the digits of the largest result: 1e20 beside 1e13 or less."""

NEIGHBOURS = 10
"""The gap below a failure is wider, in digits, than the range of so many results beneath it.
Among the values of a wide-ranging output, about one gap in 2**NEIGHBOURS is."""

FEW_CODES = 3
"""A simulator has at most about so many codes for failure."""

FAR, CHANCE = 3.0, 1e-4
"""A suspected code lies so many times the others' range from them, and further where they are so
few that a sound value would do that more often than this."""


def failed_values(Y: Array) -> Mask:
    """Values, [n, outputs], that are not finite, or huge where their column's are far smaller."""
    sizes = np.abs(np.asarray(Y, dtype=float))
    failed: Mask = ~(sizes < HUGE)
    if failed.any():
        finite = np.isfinite(sizes)
        for column in np.flatnonzero((failed & finite).any(axis=0)):
            least = _least_failure(sizes[finite[:, column], column])
            failed[:, column] = ~(sizes[:, column] < least)
    return failed


def _least_failure(sizes: Array) -> float:
    """The size from which a column's values are failures. Infinity if none is."""
    distinct = np.unique(sizes[sizes > 0])
    if distinct[0] >= HUGE and len(distinct) <= FEW_CODES < np.count_nonzero(sizes == 0):
        return HUGE
    digits = np.log10(distinct)
    for i in np.flatnonzero((distinct[1:] >= HUGE) & (digits[1:] >= MORE_DIGITS * digits[:-1])) + 1:
        below, above = digits[:i], digits[i:]
        apart = above[0] - below[-1] > np.ptp(below[-NEIGHBOURS:])
        # Many varied values above the gap are the output itself, and those below are its near
        # zeros. A penalty such as 1e30 * (1 + violation) varies within one digit.
        few = len(above) <= max(FEW_CODES, len(below))
        if apart and (few or (np.ptp(above) < 1 and len(below) > FEW_CODES)):
            return float(distinct[i])
    return math.inf


@dataclass(frozen=True)
class SuspectedCode:
    """A `value` that a `column` holds `count` times, and a `plausible` range that excludes it."""

    column: int
    value: float
    count: int
    plausible: tuple[float, float]

    def finding(self, name: str) -> str:
        return (
            f"{name} is exactly {self.value:.12g} in {self.count} results, far from all its other "
            "values, and these count as real"
        )

    def notice(self, name: str) -> str:
        """What to tell the user of a problem file, given the output's name."""
        low, high = (f"{bound:.12g}".replace("inf", ".inf") for bound in self.plausible)
        return (
            f"{self.finding(name)}. If it is the simulator's code for a failure, "
            f"give {name} `plausible: [{low}, {high}]` in the problem file"
        )


def suspected_codes(Y: Array) -> list[SuspectedCode]:
    """Repeated values far from the rest of their column, such as -9999. Y has the user's signs."""
    results = Y[~failed_values(Y).any(axis=1)]
    return [code for j in range(Y.shape[1]) for code in _codes(j, results[:, j])]


def _codes(column: int, values: Array) -> list[SuspectedCode]:
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 3:
        return []
    outward = np.argsort(np.abs(distinct - np.median(distinct)))
    for n in range(max(2, len(distinct) - FEW_CODES), len(distinct)):
        others, suspects = distinct[outward[:n]], outward[n:]
        low, high, far = others.min(), others.max(), distinct[suspects]
        gaps = np.maximum(low - far, far - high)
        least = max(FAR, CHANCE ** (-1 / (n - 1))) * (high - low)
        if (counts[suspects] > 1).all() and (gaps >= least).all():
            plausible = (
                _round_between(far[far < low].max(), low) if (far < low).any() else -math.inf,
                _round_between(high, far[far > high].min()) if (far > high).any() else math.inf,
            )
            return [
                SuspectedCode(column, float(distinct[i]), int(counts[i]), plausible)
                for i in sorted(suspects)
            ]
    return []


def _round_between(low: float, high: float) -> float:
    """A number of few digits, about halfway."""
    middle, unit = (low + high) / 2, 10.0 ** math.floor(math.log10((high - low) / 4))
    return float(f"{round(middle / unit) * unit:.12g}")
