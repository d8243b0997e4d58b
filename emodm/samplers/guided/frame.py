"""A frame in which outcomes are comparable, whatever their units.

Y [n, m + 1]  outcomes: the objectives, then the violation of constraints (0 where feasible)
Z [n, m]      outcomes in the frame, where the front fills about the unit box
W [n, m]      reference points, one for each particle
"""

from dataclasses import dataclass

import numpy as np

from emodm.arrays import Array, Indices
from emodm.runs.fronts import front_rows, spread_rows

TRADE_OFF = 0.02
"""The weight of an objective in which a design is already better than it is asked to be."""

NEGLIGIBLE = 0.03
"""A gain of this share of the other objectives' spans does not stretch an objective's span."""

REACH = 3.0
"""The front is followed to this multiple of those spans. Beyond lie the useless extremes."""

SETBACK = 3.0
"""How far one unit of violation sets an outcome back, where near misses are of use."""

ORIGIN = 0.05
"""Directions are seen from this far behind the ideal point, so that every design has one."""


@dataclass(frozen=True)
class Frame:
    ideal: Array
    span: Array

    @staticmethod
    def around(Y: Array, blind: Array) -> "Frame":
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
        return Frame(ideal, _spans(excess, floor))

    def scale(self, F: Array) -> Array:
        return (F - self.ideal) / self.span

    def __call__(self, Y: Array) -> Array:
        """Every infeasible outcome lies behind the whole front."""
        Z, violation = self.scale(Y[..., :-1]), Y[..., -1:]
        return np.where(violation > 0, Z.clip(0, 1) + 1 + 10 * np.log1p(violation), Z)

    def soft(self, Y: Array) -> Array:
        """An outcome that is almost feasible lies almost where its objectives put it."""
        return self.scale(Y[..., :-1]) + SETBACK * Y[..., -1:]


def contenders(Y: Array) -> Indices:
    """The feasible rows or, while few are feasible, the ten least violating."""
    return np.flatnonzero(Y[:, -1] <= np.sort(Y[:, -1])[:10][-1])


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


def front_of(Z: Array, most: int = 300) -> Array:
    front = Z[front_rows(Z)]
    return np.asarray(front[spread_rows(front, most)] if len(front) > 2 * most else front)


def lag(Z: Array, front: Array) -> Array:
    """By how much each row must improve in every objective to escape domination by the front."""
    return np.asarray(_margins(Z, front).max(axis=1))


def references(n: int, m: int, rng: np.random.Generator) -> Array:
    """Points on a simplex that overhangs the front. A quarter lie far out, to stretch its ends."""
    W = rng.dirichlet(np.ones(m), n)
    if m == 2:
        W[:, 0] = (rng.permutation(n) + rng.random(n)) / n
        W[:, 1] = 1 - W[:, 0]
    overhang = np.where(rng.random((n, 1)) < 0.25, 3.0, 0.1) * min(m - 1, 2)
    return np.asarray(W * (1 + overhang) - overhang / m)


def costs(Z: Array, W: Array) -> Array:
    """[references, rows]: how far along the diagonal from each reference each row lies."""
    Z = np.where(Z > 1, 1 + np.log(Z.clip(1)), Z)  # Forgives a span that is far too small.
    return np.asarray(TRADE_OFF * Z.sum(axis=1) - _margins(W, Z))


def _margins(Z: Array, front: Array) -> Array:
    """[rows of Z, rows of front]: the least, over the objectives, of Z less the front."""
    margin = Z[:, None, 0] - front[:, 0]
    for j in range(1, Z.shape[1]):
        np.minimum(margin, Z[:, None, j] - front[:, j], out=margin)
    return margin


def near_best(cost: Array, among: int, rng: np.random.Generator) -> Indices:
    """For each reference, one of its `among` cheapest rows: the very best half of the time."""
    order = np.argsort(cost, axis=1)
    place = (rng.random(len(cost)) ** 3 * min(among, cost.shape[1])).astype(int)
    return np.asarray(order[np.arange(len(cost)), place])


def polar(Z: Array) -> tuple[Array, Array]:
    """Each row's direction (shares that sum to 1) and its height (the sum that they share)."""
    seen = np.maximum(Z + ORIGIN, 1e-3)
    height = seen.sum(axis=-1, keepdims=True)
    return seen / height, height
