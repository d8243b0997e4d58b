"""LSMOP1-9, the large-scale suite of Cheng, Jin, Olhofer and Sendhoff (2017), as in PlatEMO 4.

A landscape maps blocks z [n, blocks, size] to one value per block.
"""

from collections.abc import Callable
from math import ceil
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.problems import shapes

BLOCKS = 5
"""n_k: the blocks in each objective's group of variables."""


def _sphere(z: Array) -> Any:
    return np.einsum("...i,...i", z, z)


def _schwefel(z: Array) -> Any:
    return np.abs(z).max(axis=-1)


def _rosenbrock(z: Array) -> Any:
    return 100 * _sphere(z[..., :-1] ** 2 - z[..., 1:]) + _sphere(z[..., :-1] - 1)


def _rastrigin(z: Array) -> Any:
    return _sphere(z) + 10 * (z.shape[-1] - np.cos(2 * np.pi * z).sum(axis=-1))


def _griewank(z: Array) -> Any:
    return _sphere(z) / 4000 + 1 - np.cos(z / np.sqrt(np.arange(1, z.shape[-1] + 1))).prod(axis=-1)


def _ackley(z: Array) -> Any:
    funnel = 20 * np.exp(-0.2 * np.sqrt(_sphere(z) / z.shape[-1]))
    return 20 - funnel + np.e - np.exp(np.cos(2 * np.pi * z).mean(axis=-1))


LANDSCAPES: dict[int, tuple[Callable[[Array], Any], Callable[[Array], Any]]] = {
    1: (_sphere, _sphere),
    2: (_griewank, _schwefel),
    3: (_rastrigin, _rosenbrock),
    4: (_ackley, _griewank),
    5: (_sphere, _sphere),
    6: (_rosenbrock, _schwefel),
    7: (_ackley, _rosenbrock),
    8: (_griewank, _sphere),
    9: (_sphere, _ackley),
}
"""Those of the odd groups and of the even groups."""


class LSMOP(Problem):
    def __init__(self, number: int, n_var: int = 300, n_obj: int = 3) -> None:
        chaos = [0.1]
        for _ in range(n_obj):
            chaos.append(3.8 * chaos[-1] * (1 - chaos[-1]))
        shares = np.array(chaos[1:]) / sum(chaos[1:])
        sizes = np.floor(shares * (n_var - n_obj + 1) / BLOCKS).astype(int)
        if sizes.min() < 1:
            least = ceil(BLOCKS / shares.min()) + n_obj - 1
            raise EmodmError(f"n_var must be at least {least} for {n_obj} objectives, not {n_var}")
        upper = np.where(np.arange(n_var) < n_obj - 1, 1.0, 10.0)
        super().__init__(n_var=n_var, n_obj=n_obj, xl=0.0, xu=upper, vtype=float)
        self.number, self._ends = number, np.cumsum(BLOCKS * sizes)
        place = np.arange(n_obj, n_var + 1) / n_var
        self._slope = 1 + (place if number <= 4 else np.cos(place * np.pi / 2))

    def name(self) -> str:
        return f"LSMOP{self.number}"

    def _evaluate(self, X: Array, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        P, g = X[:, : self.n_obj - 1], self._distances(X)
        if self.number <= 4:
            out["F"] = (1 + g) * shapes.product_form(P, 1 - P)
        elif self.number <= 8:
            g[:, :-1] += g[:, 1:]
            out["F"] = (1 + g) * shapes.product_form(np.cos(P * np.pi / 2), np.sin(P * np.pi / 2))
        else:
            ripple = (P * (1 + np.sin(3 * np.pi * P))).sum(axis=1)
            out["F"] = np.column_stack([P, self.n_obj * (2 + g.sum(axis=1)) - ripple])

    def _distances(self, X: Array) -> Array:
        linked = self._slope * X[:, self.n_obj - 1 :]
        linked -= 10 * X[:, :1]
        g = np.empty((len(X), self.n_obj))
        for i, group in enumerate(np.split(linked, self._ends, axis=1)[:-1]):
            blocks = group.reshape(len(X), BLOCKS, group.shape[1] // BLOCKS)
            g[:, i] = LANDSCAPES[self.number][i % 2](blocks).sum(axis=1) / group.shape[1]
        return g

    def _calc_pareto_front(self) -> Array:
        n = shapes.front_size(self.n_obj)
        if self.number == 9:
            return shapes.disconnected_front(n, self.n_obj)
        shape = shapes.simplex_lattice if self.number <= 4 else shapes.spherical_front
        return shape(n, self.n_obj)
