"""Crossover and mutation with pymoo's distributions, computed only where a variable changes."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
from pymoo.core.individual import Individual
from pymoo.core.infill import InfillCriterion
from pymoo.core.population import Population
from pymoo.core.problem import Problem

from emodm.arrays import Array

ETA = 20.0
"""The distribution index of both operators, in both papers."""

SAME = 1e-14
"""As in pymoo, parents this close in a variable are not crossed in it."""


def crossover(parents: Array, rng: np.random.Generator) -> Array:
    """Bounded simulated binary crossover, in place, of contiguous pairs [2, n, d] on the cube."""
    first, second = parents.reshape(2, -1)
    sites = np.flatnonzero(rng.integers(2, size=first.size, dtype=bool) & (first != second))
    a, b = first.take(sites), second.take(sites)
    middle, half = (a + b) / 2, np.abs(a - b) / 2
    # Only the spread factor is in single precision, so close parents keep their resolution.
    reach = np.array([middle, 1 - middle], dtype=np.float32)
    reach /= np.maximum(half, SAME).astype(np.float32)
    # Beyond a reach of 4 the bound changes nothing in single precision, and powers would underflow.
    u = 2 - reach.clip(1, 4, out=reach) ** -(ETA + 1)
    u *= rng.random(len(sites), dtype=np.float32)
    down, up = np.maximum(np.minimum(u, 1) / np.minimum(2 - u, 1), 1e-30) ** (1 / (ETA + 1)) * half
    low, high = np.maximum(middle - down, 0), np.minimum(middle + up, 1)
    swap, both = rng.integers(2, size=len(sites), dtype=bool) * first.size, parents.reshape(-1)
    both[sites + swap], both[sites + first.size - swap] = low, high
    return parents


def mutate(U: Array, rng: np.random.Generator, rate: float | None = None) -> Array:
    """Polynomial mutation, in place, of each variable with probability `rate` (by default 1/d)."""
    rate = min(0.5, 1 / U.shape[1]) if rate is None else rate
    sites = rng.choice(U.size, rng.binomial(U.size, rate), replace=False, shuffle=False)
    x, u = U.flat[sites], rng.uniform(-1, 1, len(sites))
    beyond, size = np.where(u < 0, 1 - x, x), np.abs(u)
    step = 1 - (1 - size + size * beyond ** (ETA + 1)) ** (1 / (ETA + 1))
    U.flat[sites] = np.minimum(np.maximum(x + np.copysign(step, u), 0), 1)
    return U


class FastMating(InfillCriterion):
    """Binary tournaments, crossover and mutation: the `mating` of any of pymoo's GAs.

    A tournament goes to the smaller violation, then to the smaller value of each attribute in
    `keys` (or the larger, after a minus sign), and then to chance.
    """

    def __init__(self, keys: Sequence[str] = ()) -> None:
        super().__init__()
        self.keys = keys

    def _do(
        self, problem: Problem, pop: Population, n: int, random_state: Any, **kwargs: Any
    ) -> Population:
        members, pairs = pop.tolist(), (n + 1) // 2
        columns = [[member.CV.item() for member in members]]
        for key in self.keys:
            sign, name = (-1, key[1:]) if key.startswith("-") else (1, key)
            columns.append([sign * float(member.data.get(name, 0)) for member in members])
        merit = list(zip(*columns, strict=True))
        rounds = range(ceil(4 * pairs / len(members)))
        drawn = np.concatenate([random_state.permutation(len(members)) for _ in rounds])
        duels = drawn[: 4 * pairs].reshape(-1, 2).tolist()
        winners = [a if merit[a] <= merit[b] else b for a, b in duels]
        U = np.array([members[i].X for i in winners], dtype=float)
        width = problem.xu - problem.xl
        if rescale := problem.xl.any() or (width != 1).any():
            U = (U - problem.xl) / np.where(width > 0, width, 1.0)
        crossover(U.reshape(2, pairs, -1), random_state)
        mutate(U, random_state)
        X = np.minimum(problem.xl + U * width, problem.xu) if rescale else U
        children = np.empty(n, dtype=object)
        children[:] = [Individual(members[0].config, X=x.copy()) for x in X[:n]]
        return children.view(Population)
