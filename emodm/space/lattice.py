"""The values that each column may take: any within its bounds, evenly spaced ones, or a list."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import accumulate

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.space.variable import Variable


@dataclass(frozen=True, eq=False)
class Lattice:
    """A column with a `step` takes `lower` plus its multiples. One with `levels` takes those.

    A value's rank is its place among those of its column: 0 for the lowest, and a fraction for one
    that lies between two. A continuous value is its own rank.
    """

    lower: Array
    upper: Array
    step: Array
    log: Mask
    levels: tuple[tuple[Indices, Array], ...] = ()
    """Columns, and the ascending values that they share."""

    @staticmethod
    def of(variables: Sequence[Variable]) -> Lattice:
        widths = [variable.width for variable in variables]
        lower = np.concatenate([np.full(v.width, v.lower, dtype=float) for v in variables])
        upper = np.concatenate([np.full(v.width, v.upper, dtype=float) for v in variables])
        steps = [_step(variable) for variable in variables]
        log = np.repeat([v.log and not v.levels for v in variables], widths)
        whole = np.repeat([v.integer and not v.levels for v in variables], widths)
        levels = tuple(
            (np.arange(end - v.width, end), np.unique(np.array(v.levels, dtype=float)))
            for v, end in zip(variables, accumulate(widths), strict=True)
            if v.levels
        )
        lower = np.where(whole, np.ceil(lower) + 0.0, lower)
        return Lattice(lower, upper, np.repeat(steps, widths), log, levels).tight()

    @cached_property
    def listed(self) -> Mask:
        listed = np.zeros(len(self.lower), dtype=bool)
        for columns, _ in self.levels:
            listed[columns] = True
        return listed

    @cached_property
    def discrete(self) -> Mask:
        return (self.step > 0) | self.listed

    def tight(self) -> Lattice:
        """The same, with each bound moved to the last value within it."""
        lower, upper = self.lower.copy(), self.values(np.floor(self.ranks(self.upper) + 1e-9))
        upper = np.where(self.step > 0, np.minimum(upper, self.upper), self.upper)
        for columns, values in self.levels:
            lower[columns], upper[columns] = values[0], values[-1]
        return replace(self, lower=lower, upper=upper)

    def sizes(self, X: Array) -> Array:
        """What rounding errors are relative to: the bounds, or on a log scale the value."""
        return np.where(self.log, np.abs(X), np.maximum(np.abs(self.lower), np.abs(self.upper)))

    def on(self, columns: Indices) -> Lattice:
        parts = (self.lower, self.upper, self.step)
        shared = [(np.flatnonzero(np.isin(columns, own)), values) for own, values in self.levels]
        lower, upper, step = (part[columns] for part in parts)
        levels = tuple(pair for pair in shared if len(pair[0]))
        return Lattice(lower, upper, step, self.log[columns], levels)

    def ranks(self, X: Array) -> Array:
        K, even = np.array(X, dtype=float), self._even
        K[..., even] = (K[..., even] - self.lower[even]) / self.step[even]
        for columns, values in self.levels:
            ranks = np.arange(len(values), dtype=float)
            K[..., columns] = _extended(K[..., columns], values, ranks)
        return K

    def values(self, K: Array) -> Array:
        """The values at the nearest whole ranks. Evenly spaced ones go on beyond the bounds."""
        X, even = np.array(K, dtype=float), self._even
        exact = self.lower[even] + np.rint(X[..., even]) * self.step[even]
        X[..., even] = np.rint(exact * self._decimal) / self._decimal + 0.0  # never -0.0
        for columns, values in self.levels:
            X[..., columns] = np.interp(np.rint(X[..., columns]), np.arange(len(values)), values)
        return X

    def rounded(self, X: Array) -> Array:
        return self.values(self.ranks(X))

    @cached_property
    def _even(self) -> Indices:
        return np.flatnonzero(self.step > 0)

    @cached_property
    def _decimal(self) -> Array:
        """Powers of ten that make each value whole, so that three steps of 0.1 are exactly 0.3."""
        pairs = np.column_stack([self.lower, self.step])[self._even]
        distinct, places = np.unique(pairs, axis=0, return_inverse=True)
        digits = [max(map(_decimals, pair)) for pair in distinct.tolist()]
        return np.array([float(10**n) for n in digits])[places.ravel()]


def _step(variable: Variable) -> float:
    if variable.levels:
        return 0.0
    return float(variable.step) or (1.0 if variable.integer or variable.choices else 0.0)


def _decimals(number: float) -> int:
    return min(max(-int(Decimal(repr(number)).normalize().as_tuple().exponent), 0), 100)


def _extended(x: Array, xs: Array, ys: Array) -> Array:
    """Linear interpolation that goes straight on beyond both ends."""
    if len(xs) == 1:
        return np.asarray(ys[0] + (x - xs[0]))
    i = (np.searchsorted(xs, x, side="right") - 1).clip(0, len(xs) - 2)
    return np.asarray(ys[i] + (x - xs[i]) / (xs[i + 1] - xs[i]) * (ys[i + 1] - ys[i]))
