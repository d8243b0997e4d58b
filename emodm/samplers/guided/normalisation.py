"""Normalising outcomes, so that the front fills about the unit box whatever its units."""

from dataclasses import dataclass

import numpy as np

from emodm.arrays import Array, Indices
from emodm.runs.fronts import front_rows

NEGLIGIBLE = 0.03
"""A gain of this share of the other objectives' spans does not stretch an objective's span."""

REACH = 3.0
"""The front is followed to this multiple of those spans. Beyond lie the useless extremes."""

CONTENDERS = 10
"""While fewer designs are feasible, so many of the least violating set the scale."""

STEEPNESS = 10.0
"""Among infeasible outcomes, a tenth of a unit of violation outweighs the objectives."""

SETBACK = 3.0
"""How far one unit of violation sets an outcome back, where near misses are of use."""


@dataclass(frozen=True)
class Normalisation:
    ideal: Array
    span: Array

    @staticmethod
    def around(Y: Array, blind: Array) -> "Normalisation":
        """Fit the front of the contenders.

        `blind` holds the outcomes of blind designs. They are the one measure of scale that the
        search has not shaped, and keep a front that is crowded in one corner from closing in on it.
        """
        F, blind = Y[contenders(Y), :-1], blind[:, :-1]
        ideal = F.min(axis=0)
        excess = F[front_rows(F)] - ideal
        fifth, lower, upper = np.quantile(blind - ideal, [0.2, 0.25, 0.75], axis=0)
        floors = (
            np.quantile(F - ideal, 0.1, axis=0) / 2,
            np.minimum(fifth, excess.max(axis=0)),
            (upper - lower) / len(excess) ** 2,  # A front of few points says little about scale.
        )
        whole = np.ptp(Y[:, :-1], axis=0)
        floor = np.max(floors, axis=0)
        floor = np.where(floor > 0, floor, np.where(whole > 0, 0.01 * whole, 1.0))
        return Normalisation(ideal, _spans(excess, floor))

    def scale(self, F: Array) -> Array:
        return (F - self.ideal) / self.span

    def __call__(self, Y: Array) -> Array:
        """Every infeasible outcome lies behind the whole front."""
        Z, violation = self.scale(Y[..., :-1]), Y[..., -1:]
        return np.where(violation > 0, Z.clip(0, 1) + 1 + STEEPNESS * np.log1p(violation), Z)

    def soft(self, Y: Array) -> Array:
        """An outcome that is almost feasible lies almost where its objectives put it."""
        return self.scale(Y[..., :-1]) + SETBACK * Y[..., -1:]


def contenders(Y: Array) -> Indices:
    """The feasible rows or, while few are feasible, the least violating."""
    return np.flatnonzero(Y[:, -1] <= np.sort(Y[:, -1])[:CONTENDERS][-1])


def _spans(excess: Array, floor: Array) -> Array:
    """An objective's span is what it costs to bring the others to their best.

    That does not depend on its own span, so an extreme that is huge in it cannot inflate it.
    """
    span = np.maximum(2 * np.median(excess, axis=0), floor)
    for j in 3 * list(range(len(span))):
        others = np.delete(excess / span, j, axis=1).max(axis=1, initial=0)
        span[j] = max(excess[others <= others.min() + NEGLIGIBLE, j].min(), floor[j])
    inside = (excess <= REACH * span).all(axis=1)
    return np.asarray(np.maximum(span, excess[inside].max(axis=0, initial=0)))
