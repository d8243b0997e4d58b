"""Twins of a problem: the same front behind other variables, to expose a solver's lucky biases."""

from dataclasses import replace
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

from emodm.arrays import Array
from emodm.errors import EmodmError, unknown
from emodm.problems.attributes import conditions_of, name_of
from emodm.space.codec import Codec
from emodm.space.conditions import per_problem, per_variable

TWINS = ("mirrored", "scrambled")

WARP = 0.7
"""A scrambled variable is raised to a power between exp(-WARP) and exp(WARP): about 1/2 to 2."""


class Twin(Problem):
    """`mirrored` reverses every variable's range. `scrambled` warps, flips and permutes them.

    Both act on the unit cube and keep the bounds, so log scales, integers and choices stay valid.
    Only continuous variables change places. They take their conditions along, and leave any grid.
    """

    def __init__(self, problem: Problem, kind: str, seed: int = 0) -> None:
        if kind not in TWINS:
            raise EmodmError(unknown("twin", kind, TWINS))
        self.problem, self.kind, self.codec = problem, kind, Codec.of(problem)
        self.conditions = conditions_of(problem)
        d, m, c = problem.n_var, problem.n_obj, problem.n_ieq_constr
        super().__init__(d, m, c, xl=problem.xl, xu=problem.xu, vtype=problem.vtype)
        rng, self._order = np.random.default_rng(seed), np.arange(d)
        movable = ~(self.codec.discrete | self.codec.fixed)
        self._power = np.where(movable, np.exp(rng.uniform(-WARP, WARP, d)), 1.0)
        self._flip = rng.random(d) < 0.5
        self._order[movable] = rng.permutation(self._order[movable])
        if kind == "scrambled":
            places, own = self._order.argsort(), per_variable(self.codec, self.conditions)
            moved = {name: values[places] for name, values in own.items()}
            self.conditions = {**per_problem(self.codec, self.conditions), **moved}
            loose = tuple(replace(v, shape=(), given=()) for v in self.codec.variables)
            self.codec = replace(self.codec, variables=loose)

    def name(self) -> str:
        return f"{name_of(self.problem)}-{self.kind}"

    def original(self, X: Array) -> Array:
        """The designs of the original problem that these stand for."""
        U = self.codec.encode(X).clip(0, 1)
        if self.kind == "mirrored":
            return self.codec.decode(1 - U)
        U = U[:, self._order]
        return self.codec.decode(np.where(self._flip, 1 - U, U) ** self._power)

    def _evaluate(self, X: Array, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out.update(self.problem.evaluate(self.original(X), return_as_dictionary=True))

    def _calc_pareto_front(self) -> Any:
        return self.problem.pareto_front()
