"""Evaluated designs as arrays, and the ways of ordering them that several algorithms share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import moocore
import numpy as np

from emodm.arrays import Array, Indices, Mask, unit_box
from emodm.runs.fronts import front_rows


@dataclass(frozen=True)
class Members:
    """Designs with their results. `violation` is 0 if feasible, and infinite after a failure."""

    U: Array
    F: Array
    G: Array
    violation: Array

    @staticmethod
    def of(U: Array, F: Array, G: Array) -> Members:
        violation = np.maximum(G, 0).sum(axis=1)
        failed = ~(np.isfinite(F).all(axis=1) & np.isfinite(violation))
        if failed.any():
            F, violation[failed] = np.where(failed[:, None], np.nan, F), np.inf
        return Members(U, F, G, violation)

    def __len__(self) -> int:
        return len(self.F)

    def __getitem__(self, rows: Any) -> Members:
        return Members(self.U[rows], self.F[rows], self.G[rows], self.violation[rows])

    def __setitem__(self, rows: Any, new: Members) -> None:
        self.U[rows], self.F[rows], self.G[rows] = new.U, new.F, new.G
        self.violation[rows] = new.violation

    def __add__(self, other: Members) -> Members:
        return Members(
            np.concatenate([self.U, other.U]),
            np.concatenate([self.F, other.F]),
            np.concatenate([self.G, other.G]),
            np.concatenate([self.violation, other.violation]),
        )

    def copy(self) -> Members:
        return self[np.arange(len(self))]

    def best(self) -> Members:
        return self[self.best_rows()]

    def best_rows(self) -> Indices:
        """The distinct, feasible, non-dominated members; or else the one that violates least."""
        rows = front_rows(self.F, self.violation[:, None])
        return rows if len(rows) else self.violation.argmin(axis=0, keepdims=True)

    def dominates(self, other: Members) -> Mask:
        """Row by row, with Deb's rule: between unequal violations, the smaller one wins."""
        pareto = (self.F <= other.F).all(axis=-1) & (self.F < other.F).any(axis=-1)
        return np.where(self.violation == other.violation, pareto, self.violation < other.violation)

    def best_first(self) -> Indices:
        """The order by violation, then by front, then by falling crowding distance."""
        rank, room = np.zeros(len(self), dtype=int), np.zeros(len(self))
        if len(feasible := np.flatnonzero(self.violation == 0)):
            rank[feasible] = moocore.pareto_rank(self.F[feasible])
        for front in np.unique(rank[feasible]):
            rows = feasible[rank[feasible] == front]
            room[rows] = crowding(self.F[rows])
        return np.lexsort((-room, rank, self.violation))

    def scaled(self) -> Array:
        """The objectives mapped to [0, 1] over the members. A failure is at the worst corner."""
        low, high = np.fmin.reduce(self.F), np.fmax.reduce(self.F)
        return np.nan_to_num(unit_box(self.F, np.array([low, high])), nan=1.0)


def crowding(F: Array) -> Array:
    """Deb's crowding distance within one front. Its ends get infinity."""
    distance = np.zeros(len(F))
    for values in F.T:
        order = values.argsort(kind="stable")
        ranked = values[order]
        if ranked[-1] > ranked[0]:
            distance[order[1:-1]] += (ranked[2:] - ranked[:-2]) / (ranked[-1] - ranked[0])
            distance[order[0]] = distance[order[-1]] = np.inf
    return distance
