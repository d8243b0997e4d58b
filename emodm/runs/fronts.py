"""Choosing the rows of a run that make its front, without any knowledge of the true one."""

import moocore
import numpy as np

from emodm.arrays import Array, Indices, Mask, unit_box
from emodm.runs.failures import failed_values

SCORED_POINTS = 100
"""Every method is scored on at most this many points: the population size of both papers."""


def succeeded(F: Array, G: Array) -> Mask:
    """Rows with no failed value. A huge one is judged against the others, so give every result."""
    return np.asarray(~(failed_values(F).any(axis=1) | failed_values(G).any(axis=1)))


def front_rows(F: Array, G: Array | None = None, sound: Mask | None = None) -> Indices:
    """The feasible rows that no other feasible row dominates; the first of equal rows.

    Of some rows of a run, pass which are `sound`: which `succeeded`, judged among all its rows.
    """
    G = F[:, :0] if G is None else G
    rows = np.flatnonzero((succeeded(F, G) if sound is None else sound) & (G <= 0).all(axis=1))
    if F.shape[1] == 1 and len(rows):
        return rows[[F[rows].argmin()]]
    return rows[moocore.is_nondominated(F[rows])] if len(rows) else rows


def spread_rows(F: Array, n: int = SCORED_POINTS) -> Indices:
    """At most n rows, each as far as can be from those before it, in scaled objectives."""
    if len(F) <= n:
        return np.arange(len(F))
    Z = np.asfortranarray(unit_box(F))  # Summing a few long columns beats many short rows.
    chosen, gap = [int(Z[:, 0].argmin())], np.full(len(F), np.inf)
    while len(chosen) < n:
        gap = np.minimum(gap, np.linalg.norm(Z - Z[chosen[-1]], axis=1))
        gap[chosen[-1]] = -1.0
        chosen.append(int(gap.argmax()))
    return np.sort(chosen)


def scored_rows(F: Array, G: Array | None = None) -> Indices:
    """The rows on which a method is scored: a well-spread part of its front."""
    rows = front_rows(F, G)
    return rows[spread_rows(F[rows])]
