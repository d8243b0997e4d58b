"""Candidates: optima of the scalarised posterior, along the front and at its ends.

Each search has a reference point of its own, for an augmented Chebyshev scalarisation.
"""

import numpy as np

from emodm.arrays import Array
from emodm.diffusion.evidence import Evidence
from emodm.samplers.guided.geometry import Geometry
from emodm.samplers.guided.history import History
from emodm.samplers.guided.perturbation import perturbations
from emodm.samplers.guided.pool import Pool
from emodm.samplers.guided.scalarisation import chebyshev, near_best, references
from emodm.samplers.guided.trust_region import LocalSearch
from emodm.samplers.guided.variation import relocate

STARTS, FULL_SHARE = (50, 150), 0.7
"""The searches of a pass grow with their source's share of the batch, up to the last number."""

DRAWS, DRAWN_TOKENS = (16, 80), 200_000
"""Reverse diffusion makes as many draws within these limits as so many tokens allow."""

AMONG = (8, 3)
"""In each of two passes, a search starts from one of so many best rows for its reference point."""

SHAKEN, SHAKE = 0.5, (0.015, 0.15)
"""The share of the first pass's starts that are perturbed, and by how much."""

REDRAWN = 0.15
"""The share of them that have one variable drawn anew."""

POLISHES, STEPPED = 4, 2
"""Rounds of local search on discrete variables, and how many of those a step changes on average."""

TRIES, FAR = 4, 100.0
"""So many searches go to each end of the front, with the other references so far out."""


def candidates(
    places: int,
    share: float,
    pool: Pool,
    elite: Array,
    search: LocalSearch,
    past: tuple[History, Evidence] | None,
    rng: np.random.Generator,
) -> Pool:
    """The pool, joined by draws and by the starts and the ends of two passes of local search.

    Guided diffusion takes the place of the first pass. The second starts from the best so far,
    near misses included. A start is a candidate too, as its search may only exploit errors.
    """
    geometry, posterior, codec = search.geometry, search.posterior, search.geometry.codec
    n, passes = max(places, round(np.interp(share, (0, FULL_SHARE), STARTS))), list(AMONG)
    if past:
        history, evidence = past
        guide = search.guide(pool.normalisation, rng) if search.enabled else None
        count = int(np.clip(DRAWN_TOKENS // codec.n_var, *DRAWS))
        drawn = history.draw(count if search.enabled else n, rng, evidence, guide)
        passes = passes[1:] if history.generator else passes
    else:
        drawn = relocate(rng.choice(elite, n), elite, geometry, rng)
    pool = pool.joined(codec.snap(drawn), posterior)
    for among in passes:
        ends = np.tile(FAR * (1 - np.eye(codec.n_obj)), (TRIES, 1))
        normalise, W = pool.normalisation, np.vstack([references(n, codec.n_obj, rng), ends])
        best = pool.U[near_best(chebyshev(normalise.soft(pool.Y), W), among, rng)]
        regions = search.regions(
            _shaken(best, elite, geometry, rng) if among == AMONG[0] else best, rng
        )
        found = [codec.snap(regions.U[(best != regions.U).any(axis=1)])]
        if search.enabled:
            optima = search(regions, W, normalise, rng)
            found.append(geometry.moved(regions.U, optima, rng, rng.random((len(W), 1))))
        pool = pool.joined(np.vstack(found), posterior)
    for _ in range(POLISHES * bool(codec.discrete.any())):
        best = pool.U[near_best(chebyshev(pool.normalisation(pool.Y), W), AMONG[-1], rng)]
        stepped = rng.random(best.shape) < STEPPED / max(codec.discrete.sum(), STEPPED + 1)
        steps = stepped * codec.cells * rng.choice([-1, 1], best.shape)
        pool = pool.joined(geometry.moved(best, best + steps, rng), posterior)
    return pool


def _shaken(U: Array, elite: Array, geometry: Geometry, rng: np.random.Generator) -> Array:
    U, rows = U.copy(), rng.random(len(U)) < SHAKEN
    shifts = perturbations(geometry, elite, int(rows.sum()), SHAKE, rng)
    U[rows] = geometry.moved(U[rows], U[rows] + shifts, rng)
    rows = rng.random(len(U)) < REDRAWN
    U[rows] = relocate(U[rows], elite, geometry, rng)
    return U
