"""The teacher's population: one member for each direction, and the rules for replacing them.

Z [n, m]  objectives less the ideal point, scaled so that the members span about the unit box
W [n, m]  the members' directions from the ideal point, each summing to 1
"""

import moocore
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from emodm.arrays import Array, Indices
from emodm.evolution.members import Members
from emodm.problems.shapes import simplex_lattice
from emodm.runs.fronts import spread_rows

NEIGHBOURS = 10
"""A member mates, and a child competes, among this many of the nearest directions."""

POWER = 16
"""A member's cost is this norm of Z / W. It reaches concave fronts, and has no kink to stall on."""

TRADE_OFF = 0.005
"""A gain in one objective is worthless if it is below this share of the loss in another."""

SCALE_QUANTILE, SCALE_RATE = 0.8, 0.2
"""The scale follows this quantile of the members, at this rate, so outliers cannot set it."""

FEASIBILITY_GAIN = 0.1
"""What a smaller violation, or filling an empty cell, counts as: a tenth off a member's cost."""

COPIES = 2
"""How many members a child may replace. With one, a find spreads slowly on rugged problems."""

CELL_CANDIDATES = 10
"""Cells are an even choice from this many random points for each member."""

FAR = 1e9
"""Z is kept between 1 / FAR and FAR, so that its powers stay finite."""


class Subproblems:
    def __init__(self, members: Members, rng: np.random.Generator) -> None:
        n, m = members.F.shape
        self.members, self._rng = members, rng
        self._ideal, self.span = np.fmin.reduce(members.F), np.ones(m)
        self._rate = SCALE_RATE
        self._rescale(1.0)
        self._variables: Indices = np.empty(0, dtype=int)
        W = simplex_lattice(n, m)[:n]
        self._aim(np.vstack([W, rng.dirichlet(np.ones(m), n - len(W))]))

    @property
    def in_cells(self) -> bool:
        return len(self._variables) > 0

    def scaled(self, F: Array) -> Array:
        Z = np.nan_to_num((F - self._ideal) / self.span, nan=FAR).clip(1 / FAR, FAR)
        return np.asarray(Z + TRADE_OFF * Z.sum(axis=1, keepdims=True))

    def ranks(self) -> Indices:
        """Smaller for the members that violate less, and then for those on earlier fronts."""
        levels = np.unique(self.members.violation, return_inverse=True)[1]
        return np.asarray(moocore.pareto_rank(self.scaled(self.members.F)) + len(levels) * levels)

    def central(self) -> int:
        return int(self._directions.max(axis=1).argmin())

    def normal(self, member: int) -> Array:
        """The weighted sum of scaled objectives that the member's cost is tangent to."""
        slope = self.scaled(self.members.F[[member]])[0] ** (POWER - 1) * self._weights[member]
        return np.asarray(slope / slope.sum())

    def spread_over(self, variables: Indices) -> None:
        """Until `release`, give each member a cell of these variables in place of a direction.

        Where a few variables decide the place on the front, the easiest place converges first and
        would dominate the others. Cells let every place converge before places compete.
        """
        n = len(self.members)
        drawn = self._rng.random((CELL_CANDIDATES * n, len(variables)))
        self._variables, self._cells = variables, drawn[spread_rows(drawn, n)]
        self._seat(cdist(self._cells, self.members.U[:, variables], "sqeuclidean"))
        self.neighbours = _nearest(self._cells)

    def release(self, archive: Members) -> None:
        """Return to directions. The archive restores any end of the front that the cells lost."""
        self.members += archive[spread_rows(archive.F, len(self.members) // 2)]
        self._variables = self._variables[:0]
        self._rescale(1.0)
        self._seat(cdist(self._directions, _shares(self.scaled(self.members.F)), "sqeuclidean"))
        self._aim(self._directions)

    def respread(self, archive: Members) -> None:
        """Make an even choice from the archive the members, and aim a direction at each."""
        Z = self.scaled(archive.F)
        rows = np.flatnonzero(moocore.is_nondominated(Z))
        if len(rows) >= len(self.members):
            rows = rows[spread_rows(Z[rows], len(self.members))]
            self.members, self._rate = archive[rows], 0.0  # The directions hold in this scale only.
            self._aim(_shares(Z[rows]))

    def offer(self, children: Members) -> Array:
        """Let children replace members so that the total gain is largest. Returns each one's."""
        self._ideal = np.fmin(self._ideal, np.fmin.reduce(children.F))
        self._rescale(self._rate)
        old, new = self.scaled(self.members.F), self.scaled(children.F)
        if self.in_cells:
            gain = self._in_cells(children, old, new)
        else:
            gain = self._along_directions(old, new)
        own, theirs = children.violation[:, None], self.members.violation
        gain = np.where(own == theirs, gain, FEASIBILITY_GAIN * (own < theirs)).clip(0)
        earned = np.zeros(len(children))
        for _ in range(COPIES):
            rows, places = linear_sum_assignment(gain, maximize=True)
            won = gain[rows, places] > 0
            earned[rows] = np.maximum(earned[rows], gain[rows, places])
            self.members[places[won]] = children[rows[won]]
            gain[:, places[won]] = 0
        return earned

    def _along_directions(self, old: Array, new: Array) -> Array:
        held = (old**POWER * self._weights).sum(axis=1)
        gain = 1 - (new**POWER @ self._weights.T / held) ** (1 / POWER)
        distance = cdist(_shares(new), self._directions)
        k = min(NEIGHBOURS, len(old) - 1)
        near = distance <= np.partition(distance, k, axis=1)[:, [k]]
        no_farther = distance <= np.linalg.norm(_shares(old) - self._directions, axis=1)
        return np.asarray(gain * (near | no_farther))

    def _in_cells(self, children: Members, old: Array, new: Array) -> Array:
        held, reached = self._cell_of(self.members), self._cell_of(children)
        cells = np.arange(len(old))
        gain = 1 - new.sum(axis=1, keepdims=True) / old.sum(axis=1)
        gain = np.where(held == cells, gain, FEASIBILITY_GAIN)
        return np.asarray(gain * (reached[:, None] == cells))

    def _cell_of(self, members: Members) -> Indices:
        return np.asarray(cdist(members.U[:, self._variables], self._cells).argmin(axis=1))

    def _seat(self, misfit: Array) -> None:
        self.members = self.members[linear_sum_assignment(misfit)[1]]

    def _aim(self, W: Array) -> None:
        self._directions, self.neighbours = W, _nearest(W)
        self._weights = (W + TRADE_OFF) ** -POWER

    def _rescale(self, rate: float) -> None:
        violation = self.members.violation
        F = self.members.F[(violation <= np.median(violation)) & np.isfinite(violation)]
        if len(F):
            span = np.quantile(F - self._ideal, SCALE_QUANTILE, axis=0)
            self.span *= np.where(span > 0, span / self.span, 1.0) ** rate


def _shares(Z: Array) -> Array:
    return np.asarray(Z / Z.sum(axis=1, keepdims=True))


def _nearest(points: Array) -> Indices:
    return np.asarray(cdist(points, points).argsort(axis=1)[:, :NEIGHBOURS])
