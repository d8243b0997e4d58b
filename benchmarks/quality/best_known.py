"""The best-known fronts of the simulators, and the score of a run against a front."""

from pathlib import Path

import numpy as np

from emodm.arrays import Array
from emodm.indicators import igd_plus
from emodm.runs.fronts import front_rows

FRONTS = Path(__file__).parents[2] / "emodm" / "problems" / "simulators" / "fronts.npz"
"""Read from this checkout, since the release's package has none."""

WORST = 2.0
"""The score of a run with nothing feasible, and the most that any run scores."""


def best_known(problem: str, size: str, instance: int) -> Array:
    with np.load(FRONTS) as fronts:
        return fronts[f"{problem}-{size}-{instance}"].astype(float)


def score(problem: str, size: str, instance: int, F: Array, G: Array | None = None) -> float:
    """IGD+ of every feasible design, with the best-known front scaled to the unit box."""
    return min(scaled_igd_plus(F[front_rows(F, G)], best_known(problem, size, instance)), WORST)


def wide_score(size: str, instance: int, F: Array) -> float:
    """The rover's, with cost in units of one tree crossed: a collision is then no disaster."""
    front = best_known("rover", size, instance)
    span = np.array([1.0, np.ptp(front[:, 1])])
    return min(igd_plus(F / span, front / span), WORST)


def scaled_igd_plus(F: Array, front: Array) -> float:
    span = np.ptp(front, axis=0)
    return igd_plus(F / span, front / span) if len(F) else np.inf
