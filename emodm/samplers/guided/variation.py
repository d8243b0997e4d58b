"""Plain evolutionary moves, which need no surrogate and so still work where it is wrong."""

from collections.abc import Callable

import numpy as np

from emodm.arrays import Array
from emodm.samplers.guided.allocation import Source
from emodm.samplers.guided.geometry import Geometry
from emodm.samplers.guided.perturbation import log_uniform
from emodm.samplers.guided.scalarisation import chebyshev, near_best, references

Move = Callable[[Geometry, Array, Array, np.random.Generator], Array]
"""Makes a child from each parent (the first array) and its mate."""


def cross(geometry: Geometry, a: Array, b: Array, rng: np.random.Generator) -> Array:
    return np.where(rng.random(a.shape) < 0.5 * rng.random((len(a), 1)), b, a)


def mutate(geometry: Geometry, a: Array, b: Array, rng: np.random.Generator) -> Array:
    n, d = a.shape
    child, variable = a.copy(), rng.integers(d, size=n)
    step = rng.normal(size=n) * log_uniform(0.01, 0.5, n, rng)[:, 0]
    stepped = a[np.arange(n), variable] + step
    child[np.arange(n), variable] = np.where(
        geometry.codec.discrete[variable], rng.random(n), stepped
    )
    return child


def relocate(geometry: Geometry, a: Array, b: Array, rng: np.random.Generator) -> Array:
    """Change only a variable that matters most: to the mate's value, nearly, or to any."""
    n, d = a.shape
    odds = geometry.attention**2
    child, variable = a.copy(), rng.choice(d, n, p=odds / odds.sum())
    step = rng.normal(size=n) * log_uniform(0.003, 0.1, n, rng)[:, 0]
    near_mate = b[np.arange(n), variable] + step
    child[np.arange(n), variable] = np.where(rng.random(n) < 0.5, rng.random(n), near_mate)
    return child


def simplify(geometry: Geometry, a: Array, b: Array, rng: np.random.Generator) -> Array:
    """Strip each vector to its coarsest shape, and shift that. With no vectors, shift all."""
    modes, size = geometry.modes, log_uniform(0.002, 0.2, len(a), rng)
    if not modes.covered.any():
        return a + size * rng.normal(size=a.shape)
    levels = rng.choice([1, 1, 1, 4], len(a))
    shift = rng.normal(size=(len(a), len(modes.order))) * (modes.order < levels[:, None])
    return modes.coarsen(a, levels) + size * shift @ modes.unit_shapes


def differ(geometry: Geometry, a: Array, b: Array, rng: np.random.Generator) -> Array:
    """Differential evolution."""
    moved = rng.random(a.shape) < 2 * rng.random((len(a), 1))
    return np.where(moved, a + (rng.permutation(a) - b) * log_uniform(0.1, 1.0, len(a), rng), a)


def rescale(geometry: Geometry, a: Array, b: Array, rng: np.random.Generator) -> Array:
    """Multiply distances to the nearer bound, for optima that lie within a hair of it."""
    bound = a.round()
    factor = np.exp(2 * rng.normal(size=a.shape) * (rng.random(a.shape) < rng.random((len(a), 1))))
    own, mates = np.abs(a - bound) + 1e-6, np.abs(b - bound) + 1e-6
    factor = np.where(rng.random((len(a), 1)) < 0.5, factor, (mates / own) ** rng.random(a.shape))
    return np.where(factor == 1, a, bound + (1 - 2 * bound) * own * factor)


MOVES: dict[Source, Move] = {
    Source.CROSS: cross,
    Source.MUTATE: mutate,
    Source.RELOCATE: relocate,
    Source.SIMPLIFY: simplify,
    Source.DIFFER: differ,
    Source.RESCALE: rescale,
}


def offspring(
    move: Move, n: int, U: Array, Z: Array, geometry: Geometry, rng: np.random.Generator
) -> Array:
    """n children of the best of the designs U, whose normalised outcomes are Z."""
    cost = chebyshev(Z, references(n, geometry.codec.n_obj, rng))
    parents, mates = near_best(cost, 3, rng), rng.permutation(near_best(cost, 30, rng))
    return geometry.codec.snap(move(geometry, U[parents], U[mates], rng))
