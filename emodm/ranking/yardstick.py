"""The reference front, scale and hypervolume point that all runs on a problem are measured by."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emodm import indicators
from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.ranking.criteria import INDICATORS, SCALED
from emodm.ranking.ties import TOLERANCE
from emodm.runs.fronts import front_rows

MARGIN = 0.1
"""The hypervolume's point lies this share of the range past the nadir, so a front's ends count."""


@dataclass(frozen=True)
class Yardstick:
    """`front` is minimised. It is `pooled` from the runs where the true one is not known."""

    front: Array
    pooled: bool
    span: Array

    @staticmethod
    def of(known: Array | None, sets: Sequence[Array]) -> Yardstick:
        """`sets` are the runs' points, and any others that are known to be reachable."""
        found = np.vstack(sets)
        front = found[front_rows(found)] if known is None else np.array(known, float, ndmin=2)
        if known is not None and not (front.shape[1:] == found.shape[1:] and front.size):
            raise EmodmError(
                f"pareto_front() has the shape {front.shape}; it should give a row of "
                f"{found.shape[1]} objectives for each point, or None"
            )
        # Where the front is flat in an objective, the runs' own range gives that one its scale.
        span = np.ones(found.shape[1])
        for points in (found, front):
            if len(points):
                extent = np.ptp(points, axis=0)
                span = np.where(extent > TOLERANCE * np.abs(points).max(axis=0), extent, span)
        return Yardstick(front, known is None, span)

    @property
    def corner(self) -> Array:
        """The hypervolume's reference point. NaN if no run found a feasible design."""
        nadir = self.front.max(axis=0) if len(self.front) else np.nan
        return np.asarray(nadir + MARGIN * self.span)

    def igd(self, F: Array, *, scaled: bool) -> float:
        unit = self.span if scaled else 1.0
        return indicators.igd(F / unit, self.front / unit) if len(F) and len(self.front) else np.nan

    def measure(self, F: Array) -> dict[str, float]:
        """Every indicator, on raw objectives and then on scaled ones. NaN where undefined."""
        volume = indicators.hypervolume(F, self.corner) if len(F) else 0.0
        scores: dict[str, float] = {}
        for suffix, unit in (("", np.ones_like(self.span)), (SCALED, self.span)):
            found = _distances(F / unit, self.front / unit) if len(F) else {}
            found["hypervolume"] = volume / float(unit.prod())
            scores |= {name + suffix: found.get(name, np.nan) for name in INDICATORS}
        return scores


def _distances(F: Array, front: Array) -> dict[str, float]:
    return {
        "igd": indicators.igd(F, front),
        "igd_plus": indicators.igd_plus(F, front),
        "spacing": indicators.spacing(F),
        **indicators.front_errors(F, front)._asdict(),
    }
