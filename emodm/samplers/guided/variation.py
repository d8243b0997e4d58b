"""Evolutionary moves, which need no surrogate and so still work where it is wrong.

Each makes a child from a parent, a, and its mate, b.
"""

import numpy as np

from emodm.arrays import Array
from emodm.samplers.guided.allocation import Source
from emodm.samplers.guided.exploration import DRAWS
from emodm.samplers.guided.geometry import Geometry
from emodm.samplers.guided.perturbation import log_uniform
from emodm.samplers.guided.scalarisation import chebyshev, near_best, references

PARENTS, MATES = 3, 30
"""Each is among so many best designs for a random reference point."""

REACH = (0.003, 0.5)
"""The range of a move's size: from within a local optimum to the next but several."""


def cross(a: Array, b: Array, geometry: Geometry, rng: np.random.Generator) -> Array:
    return np.where(rng.random(a.shape) < rng.random((len(a), 1)) / 2, b, a)


def mutate(a: Array, b: Array, geometry: Geometry, rng: np.random.Generator) -> Array:
    (n, d), child = a.shape, a.copy()
    child[np.arange(n), rng.integers(d, size=n)] += _steps(n, rng)[:, 0]
    return geometry.moved(a, child, rng)


def relocate(a: Array, b: Array, geometry: Geometry, rng: np.random.Generator) -> Array:
    """A new value for one variable that matters finds the separate pieces of a front."""
    (n, d), child = a.shape, a.copy()
    child[np.arange(n), rng.choice(d, n, p=geometry.attention)] = rng.random(n)
    return child


def flatten(a: Array, b: Array, geometry: Geometry, rng: np.random.Generator) -> Array:
    """Strip each vector to its level, and shift that."""
    modes = geometry.modes
    return modes.coarsen(a, 1) + _steps(len(a), rng) * modes.covered


def saturate(a: Array, b: Array, geometry: Geometry, rng: np.random.Generator) -> Array:
    """Put values that are near a bound on it. A cusp there defeats every smooth model."""
    near = np.abs(a - a.round()) < log_uniform(*REACH, len(a), rng)
    return np.where(near & ~geometry.codec.categorical, a.round(), a)


MOVES = {
    Source.CROSSOVER: cross,
    Source.MUTATION: mutate,
    Source.RELOCATION: relocate,
    Source.FLATTENING: flatten,
    Source.SATURATION: saturate,
}


def offspring(
    source: Source, n: int, U: Array, Z: Array, geometry: Geometry, rng: np.random.Generator
) -> Array:
    """[n, DRAWS, d]: children of the best of the designs U, by their observed outcomes Z."""
    codec = geometry.codec
    cost = chebyshev(Z, references(n * DRAWS, codec.n_obj, rng))
    a, b = U[near_best(cost, PARENTS, rng)], U[rng.permutation(near_best(cost, MATES, rng))]
    return codec.snap(MOVES[source](a, b, geometry, rng)).reshape(n, DRAWS, codec.n_var)


def _steps(n: int, rng: np.random.Generator) -> Array:
    return rng.normal(size=(n, 1)) * log_uniform(*REACH, n, rng)
