"""The designs that linear input constraints allow, and how any other is moved among them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.errors import EmodmError
from emodm.space.integer_program import allowed_designs
from emodm.space.lattice import Lattice
from emodm.space.linear_text import Comparisons
from emodm.space.projection import project

TOLERANCE = 1e-12
"""Of the size of a constraint's terms: well above rounding error, and below any that matters."""

SPARE_MOVES = 12
"""Rounding is mended by one move for each discrete column at most, and so many more."""

TRIALS, FEW_KNOWN = 64, 8
"""Designs to fall back on come from so many random points, or if these give few, from a solver."""

CHUNK_VALUES = 2**21
"""Rows are moved in groups whose work arrays have about so many values."""


@dataclass(frozen=True, eq=False)
class Region:
    """Constraints A x <= b (== where `equal`) that share variables, on their own `columns`."""

    columns: Indices
    lattice: Lattice
    A: Array
    b: Array
    equal: Mask
    texts: tuple[str, ...]

    @staticmethod
    def all_of(rules: Comparisons, lattice: Lattice, texts: tuple[str, ...]) -> list[Region]:
        """One region for each group of constraints that shares no variable with the others."""
        used, regions, left = rules.A != 0, [], np.ones(len(rules.b), dtype=bool)
        while left.any():
            rows = np.arange(len(left)) == left.argmax()
            while ((linked := used[:, used[rows].any(axis=0)].any(axis=1)) != rows).any():
                rows = linked
            columns, left = np.flatnonzero(used[rows].any(axis=0)), left & ~rows
            A, b, equal = rules.A[rows][:, columns], rules.b[rows], rules.equal[rows]
            own = tuple(texts[i] for i in np.unique(rules.source[rows]))
            regions.append(Region(columns, lattice.on(columns), A, b, equal, own))
        return regions

    def allows(self, X: Array) -> Mask:
        return np.asarray(~(np.abs(self._excess(X)) > self._tolerance(X)).any(axis=1))

    def repaired(self, X: Array) -> Array:
        """For each design, which is on the lattice, a near one that breaks no constraint."""
        X, rows = X.copy(), np.flatnonzero(~self.allows(X))
        size = max(1, CHUNK_VALUES // (len(self.b) * sum(self.A.shape)))
        for start in range(0, len(rows), size):
            wanted = X[chunk := rows[start : start + size]]
            moved = self._near(wanted)
            if (lost := ~self.allows(moved)).any():
                moved[lost] = self._like_known(wanted[lost])
            X[chunk] = moved
        return X

    def relaxed(self, X: Array) -> Array:
        """The nearest points that meet the constraints if every column is taken as continuous."""
        return self._projected(X, np.ones(X.shape[1], dtype=bool))

    @cached_property
    def known(self) -> Array:
        """Some allowed designs, always the same. It is an error if there are none."""
        lattice, rng = self.lattice, np.random.default_rng(0)
        drawn = rng.uniform(lattice.lower, lattice.upper, (TRIALS, len(self.columns)))
        X = self._near(lattice.rounded(drawn))
        X = np.unique(X[self.allows(X)], axis=0)
        if len(X) < FEW_KNOWN:
            solved = self._near(allowed_designs(lattice, self.A, self.b, self.equal, rng))
            X = np.vstack([X, solved[self.allows(solved)]])
        if not len(X):
            limits = "bounds, steps and choices" if lattice.discrete.any() else "bounds"
            raise EmodmError(
                f"no design within the variables' {limits} meets the input "
                f"constraint{'s' * (len(self.texts) > 1)} {', '.join(map(repr, self.texts))}; "
                "loosen one of them"
            )
        return X

    def _near(self, X: Array) -> Array:
        """Project, round, and then mend what rounding broke. A few rows may stay broken."""
        X, discrete = X.copy(), self.lattice.discrete
        rows = np.flatnonzero(~self.allows(X))
        X[rows] = self.relaxed(X[rows])
        if not discrete.any():
            return X
        ideal, X = self.lattice.ranks(X), self.lattice.rounded(X)
        heading = np.zeros(X.shape)
        for _ in range(int(discrete.sum()) + SPARE_MOVES):
            if not discrete.all():
                X[rows] = self._projected(X[rows], ~discrete)
            if not len(rows := rows[~self.allows(X[rows])]):
                break
            moved = self._best_move(X[rows], ideal[rows], heading[rows])
            heading[rows] += np.sign(moved - X[rows])
            X[rows] = moved
        return X

    def _best_move(self, X: Array, ideal: Array, heading: Array) -> Array:
        """Change the one discrete value that leaves the least violation, even if that is more.

        No column turns back on its `heading`, so the moves cannot cycle. Ties go to the value that
        rounding moved farthest from its `ideal` rank.
        """
        lattice = self.lattice
        norms = np.linalg.norm(self.A * (lattice.upper - lattice.lower), axis=1)
        norms = np.where(norms > 0, norms, 1.0)
        A, excess = self.A / norms[:, None], self._excess(X)
        active = np.abs(excess) > self._tolerance(X)
        slope, curvature = (excess * active / norms) @ A, active @ A**2
        now, sign = np.rint(lattice.ranks(X)), -np.sign(slope)
        newton = lattice.ranks(X - slope / np.where(curvature > 0, curvature, 1.0))
        ranks = now + sign * np.rint(np.abs(newton - now)).clip(min=1)
        values = lattice.values(ranks).clip(lattice.lower, lattice.upper)
        after = ((X @ self.A.T - self.b) / norms)[:, None, :] + (values - X)[..., None] * A.T
        violation = (np.where(self.equal, after, after.clip(min=0)) ** 2).sum(axis=2)
        possible = lattice.discrete & (values != X) & (heading * sign >= 0)
        violation[~possible] = np.inf
        tied = violation <= violation.min(axis=1, keepdims=True) * (1 + 1e-6) + TOLERANCE**2
        regret = np.abs(lattice.ranks(values) - ideal) - np.abs(now - ideal)
        chosen = np.where(tied, regret, np.inf).argmin(axis=1)
        return np.where((np.arange(X.shape[1]) == chosen[:, None]) & possible, values, X)

    def _like_known(self, X: Array) -> Array:
        """Take the discrete values of the nearest known design, or else all of its values."""
        lattice = self.lattice
        spans = np.where(lattice.upper > lattice.lower, lattice.upper - lattice.lower, 1.0)
        points, known = ((Y - lattice.lower) / spans for Y in (X, self.known))
        nearest = self.known[((known**2).sum(axis=1) - 2 * points @ known.T).argmin(axis=1)]
        moved = self._projected(np.where(lattice.discrete, nearest, X), ~lattice.discrete)
        return np.where(self.allows(moved)[:, None], moved, nearest)

    def _projected(self, X: Array, movable: Mask) -> Array:
        """Distance is as on the unit cube, so a small value on a log scale moves little."""
        lower, upper, log = self.lattice.lower, self.lattice.upper, self.lattice.log
        X, rows = X.copy(), np.arange(len(X))
        # Scales and tolerances follow a value on a log scale, so a long move needs new ones.
        for _ in range(4 if log.any() else 1):
            if not len(rows := rows[~self.allows(X[rows])]):
                break
            x = X[rows]
            scales = np.tile(upper - lower, (len(x), 1))
            scales[:, log] = x[:, log] * np.log(upper[log] / lower[log])
            rules = self.A, self.b, self.equal
            X[rows] = project(x, scales * movable, (lower, upper), rules, self._tolerance(x))
        return X

    def _excess(self, X: Array) -> Array:
        difference = X @ self.A.T - self.b
        return np.where(self.equal, difference, difference.clip(min=0))

    def _tolerance(self, X: Array) -> Array:
        sizes = self.lattice.sizes(X)
        return np.asarray(TOLERANCE * (sizes @ np.abs(self.A).T + np.abs(self.b))).clip(min=1e-300)
