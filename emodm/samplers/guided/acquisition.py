"""Candidates: optima of the scalarised posterior, along the front and at its ends.

Each search has a reference point of its own, for an augmented Chebyshev scalarisation.
"""

import numpy as np

from emodm.arrays import Array
from emodm.runs.fronts import front_rows
from emodm.samplers.guided.geometry import Geometry
from emodm.samplers.guided.history import History
from emodm.samplers.guided.normalisation import contenders
from emodm.samplers.guided.perturbation import perturbations
from emodm.samplers.guided.pool import Pool
from emodm.samplers.guided.scalarisation import (
    chebyshev,
    near_best,
    references,
)
from emodm.samplers.guided.trust_region import LocalSearch, TrustRegions

STARTS = 150
"""In each of two passes, unless the batch is larger."""

AMONG = (8, 3)
"""In each pass a search starts from one of so many best rows for its reference point."""

SHAKEN, SHAKE = 0.5, 0.15
"""The share of the first pass's starts that are perturbed, and by how much at most."""

REDRAWN = 0.15
"""The share of them that have one variable drawn anew."""

MARGIN = 2.0
"""The second pass keeps up to so many standard deviations inside the constraints."""

POLISHES, STEPPED = 4, 2
"""Rounds of local search on discrete variables, and how many of those a step changes on average."""

END_SHARE = 0.08
"""At most this share of the batch, and two designs for each objective, go to the front's ends."""

TRIES, FAR = 4, 100.0
"""So many searches go to each end of the front, with the other references so far out."""


def optimise_acquisition(
    n: int,
    pool: Pool,
    elite: Array,
    search: LocalSearch,
    history: History | None,
    rng: np.random.Generator,
) -> Pool:
    """The pool, joined by the starts and the ends of two passes of local search.

    The second pass starts from the best of the first, near misses included. A start is a candidate
    too, as its search may only exploit the posterior's errors.
    """
    geometry, posterior, codec = search.geometry, search.posterior, search.geometry.codec
    drawn = [history.expected(STARTS, rng), history.draw(STARTS, rng)] if history else []
    drawn.append(_redrawn(rng.choice(elite, STARTS), geometry, rng))
    pool = pool.joined(codec.snap(np.vstack(drawn)), posterior)
    for second, among in enumerate(AMONG):
        normalise, W = pool.normalisation, references(max(n, STARTS), codec.n_obj, rng)
        W = np.vstack([W, np.tile(FAR * (1 - np.eye(codec.n_obj)), (TRIES, 1))])
        best = pool.U[near_best(chebyshev(normalise.soft(pool.Y), W), among, rng)]
        regions = TrustRegions.at(
            best if second else _shaken(best, elite, geometry, rng), geometry, rng
        )
        found = [codec.snap(regions.U[(best != regions.U).any(axis=1)])]
        if search.enabled:
            found.append(search(regions, W, normalise, rng, MARGIN * second))
        pool = pool.joined(np.vstack(found), posterior)
    for _ in range(POLISHES * bool(codec.discrete.any())):
        best = pool.U[near_best(chebyshev(pool.normalisation(pool.Y), W), AMONG[-1], rng)]
        stepped = rng.random(best.shape) < STEPPED / max(codec.discrete.sum(), STEPPED + 1)
        steps = stepped * codec.cells * rng.choice([-1, 1], best.shape)
        pool = pool.joined(geometry.moved(best, best + steps, rng), posterior)
    return pool


def extremes(n: int, evaluated: Pool, pool: Pool, rng: np.random.Generator) -> Array:
    """A share of n designs: each objective's best candidate, and blends of the ends with the rest.

    The normalisation ignores extremes, however many orders of magnitude they reach over.
    """
    rows = contenders(evaluated.Y)
    F, U = evaluated.Y[rows, :-1], evaluated.U[rows]
    between = _geometric_blend(U[F.argmin(axis=0)], U[rng.choice(front_rows(F), F.shape[1])], rng)
    rows = np.flatnonzero(pool.Y[:, -1] == pool.Y[:, -1].min())
    best = rows[pool.Y[rows, :-1].argmin(axis=0)]
    ends = np.vstack([pool.U[best[best >= len(evaluated.U)]], between])
    return rng.permutation(ends)[: rng.binomial(n, END_SHARE)]


def _geometric_blend(a: Array, b: Array, rng: np.random.Generator) -> Array:
    """Of distances to a's nearer bound, for fronts that lie within a hair of it."""
    bound = a.round()
    own, other = np.abs(a - bound) + 1e-6, np.abs(b - bound) + 1e-6
    return np.asarray(bound + (1 - 2 * bound) * own * (other / own) ** rng.random(a.shape))


def _shaken(U: Array, elite: Array, geometry: Geometry, rng: np.random.Generator) -> Array:
    U, rows = U.copy(), rng.random(len(U)) < SHAKEN
    shifts = perturbations(geometry, elite, int(rows.sum()), SHAKE, rng)
    U[rows] = geometry.moved(U[rows], U[rows] + shifts, rng)
    rows = rng.random(len(U)) < REDRAWN
    U[rows] = _redrawn(U[rows], geometry, rng)
    return U


def _redrawn(U: Array, geometry: Geometry, rng: np.random.Generator) -> Array:
    """A new value for one variable that matters finds the separate pieces of a front."""
    n, d = U.shape
    U[np.arange(n), rng.choice(d, n, p=geometry.attention)] = rng.random(n)
    return U
