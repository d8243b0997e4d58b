"""Crossover and mutation, which need no surrogate and so still work where it is wrong."""

import numpy as np

from emodm.arrays import Array
from emodm.samplers.guided.exploration import DRAWS
from emodm.samplers.guided.geometry import Geometry
from emodm.samplers.guided.perturbation import log_uniform
from emodm.samplers.guided.scalarisation import chebyshev, near_best, references

PARENTS, MATES = 3, 30
"""Each is among so many best designs for a random reference point."""

CROSSED = 0.5
"""This share of the children take up to half of a mate's values. The others mutate one."""

MUTATION = (0.01, 0.5)
"""The range of its standard deviation: from within a local optimum to the next but several."""


def offspring(n: int, U: Array, Z: Array, geometry: Geometry, rng: np.random.Generator) -> Array:
    """[n, DRAWS, d]: children of the best of the designs U, by their observed outcomes Z."""
    codec, k = geometry.codec, n * DRAWS
    cost = chebyshev(Z, references(k, codec.n_obj, rng))
    a, b = U[near_best(cost, PARENTS, rng)], U[rng.permutation(near_best(cost, MATES, rng))]
    crossed = np.where(rng.random(a.shape) < rng.random((k, 1)) / 2, b, a)
    mutated = a.copy()
    steps = rng.normal(size=k) * log_uniform(*MUTATION, k, rng)[:, 0]
    mutated[np.arange(k), rng.integers(codec.n_var, size=k)] += steps
    crossing = np.repeat(rng.random((n, 1)) < CROSSED, DRAWS, axis=0)
    children = np.where(crossing, codec.snap(crossed), geometry.moved(a, mutated, rng))
    return children.reshape(n, DRAWS, codec.n_var)
