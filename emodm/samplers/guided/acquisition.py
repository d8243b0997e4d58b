"""Candidates: optima of the scalarised posterior, along the front, in its gaps and at its ends."""

import numpy as np

from emodm.arrays import Array
from emodm.runs.fronts import front_rows
from emodm.samplers.guided.gaps import find_gaps, gap_costs, smooth_gap_costs
from emodm.samplers.guided.geometry import Geometry
from emodm.samplers.guided.history import History
from emodm.samplers.guided.normalisation import contenders
from emodm.samplers.guided.perturbation import perturbations
from emodm.samplers.guided.pool import Pool
from emodm.samplers.guided.scalarisation import (
    chebyshev,
    near_best,
    references,
    smooth_chebyshev,
    weighted_sum,
)
from emodm.samplers.guided.trust_region import LocalSearch, TrustRegions
from emodm.samplers.guided.variation import rescale

STARTS = 150
"""In each of two passes, unless the batch is larger."""

REDRAWN = 0.15
"""The share of searches that start with one variable drawn anew."""

TRIES = 8
"""Searches sent to each end of the front."""


def optimise_acquisition(
    n: int,
    pool: Pool,
    elite: Array,
    search: LocalSearch,
    history: History | None,
    rng: np.random.Generator,
) -> Pool:
    """The pool, joined by the starts and the ends of two passes of local search.

    The second pass starts from the best of the first. A start is a candidate too, as its search
    may only exploit the posterior's errors.
    """
    geometry, snap = search.geometry, search.geometry.codec.snap
    if history is not None:
        drawn = np.vstack([history.expected(100, rng), history.draw(STARTS, rng)])
        pool = pool.joined(snap(drawn), search.posterior)
    pool = pool.joined(snap(_redrawn(rng.choice(elite, STARTS), geometry, rng)), search.posterior)
    for first in (True, False):
        normalise, W = pool.normalisation, references(max(n, STARTS), geometry.codec.n_obj, rng)
        best = pool.U[near_best(chebyshev(normalise(pool.Y), W), 8 if first else 3, rng)]
        starts = _perturbed(best, elite, geometry, rng) if first else best
        regions = TrustRegions.at(starts, geometry, rng)
        pool = pool.joined(snap(regions.U[(best != regions.U).any(axis=1)]), search.posterior)
        if search.enabled:
            optima = search(regions, W, normalise, smooth_chebyshev, rng)
            pool = pool.joined(snap(optima), search.posterior)
    return pool


def gap_fillers(pool: Pool, elite: Array, search: LocalSearch, rng: np.random.Generator) -> Array:
    """Each starts from the design nearest to its gap, or from a blend of two elites."""
    normalise = pool.normalisation
    if not len(W := find_gaps(normalise(pool.Y), rng)):
        return pool.U[:0]
    nearest = pool.U[near_best(gap_costs(normalise(pool.Y), W), 3, rng)]
    a, b = elite[rng.integers(len(elite), size=(2, 3 * len(W)))]
    blends = a + rng.random((len(a), 1)) * (b - a)
    best = gap_costs(normalise(search.posterior.quantiles(blends, 0.0)[0]), W).argmin(axis=1)
    starts = np.where(rng.random((len(W), 1)) < 0.3, blends[best], nearest)
    regions = TrustRegions.at(starts, search.geometry, rng)
    return search(regions, W, normalise, smooth_gap_costs, rng)


def extremes(
    n: int, evaluated: Pool, observed: Array, search: LocalSearch, rng: np.random.Generator
) -> Array:
    """The normalisation ignores extremes, however many orders of magnitude they reach over.

    So a few designs go to the very ends, and to geometric means of those and the rest.
    """
    if not n:
        return evaluated.U[:0]
    rows = contenders(observed)
    F, U = observed[rows, :-1], evaluated.U[rows]
    mates = U[rng.choice(front_rows(F), F.shape[1])]
    between = rescale(search.geometry, U[F.argmin(axis=0)], mates, rng)
    return rng.permutation(np.vstack([_single_optima(evaluated, search, rng), between]))[:n]


def _single_optima(pool: Pool, search: LocalSearch, rng: np.random.Generator) -> Array:
    """For each objective, the feasible design that is expected to be best in it alone."""
    Y, codec = pool.Y, search.geometry.codec
    if not len(feasible := np.flatnonzero(Y[:, -1] == 0)):
        return pool.U[:0]
    starts = np.tile(pool.U[feasible[Y[feasible, :-1].argmin(axis=0)]], (TRIES, 1))
    W = np.tile(np.eye(codec.n_obj), (TRIES, 1))
    regions = TrustRegions.at(starts, search.geometry, rng)
    U = codec.snap(search(regions, W, pool.normalisation, weighted_sum, rng))
    expected = search.posterior.quantiles(U, 0.0)[0]
    values = np.where(expected[:, -1] > 0, np.inf, (expected[:, :-1] * W).sum(axis=1))
    values = values.reshape(TRIES, codec.n_obj)
    best = values.argmin(axis=0) * codec.n_obj + np.arange(codec.n_obj)
    return np.asarray(U[best[values.min(axis=0) < np.inf]])


def _perturbed(U: Array, elite: Array, geometry: Geometry, rng: np.random.Generator) -> Array:
    U, noisy = U.copy(), rng.random(len(U)) < 0.5
    U[noisy] += perturbations(geometry, elite, int(noisy.sum()), 1.0, rng)
    rows = rng.random(len(U)) < REDRAWN
    U[rows] = _redrawn(U[rows], geometry, rng)
    return U


def _redrawn(U: Array, geometry: Geometry, rng: np.random.Generator) -> Array:
    """A new value for one variable that matters finds the separate pieces of a front."""
    n, d = U.shape
    U[np.arange(n), rng.choice(d, n, p=geometry.attention)] = rng.random(n)
    return U
