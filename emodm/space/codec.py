"""The map between a problem's own units and the unit cube that models and samplers see."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.errors import EmodmError
from emodm.space.cube import Cube
from emodm.space.lattice import Lattice
from emodm.space.linear_text import Comparisons, parse
from emodm.space.pymoo_variables import declared_variables, on_grid, variables_of
from emodm.space.region import TOLERANCE, Region
from emodm.space.spreading import spread
from emodm.space.variable import Objective, Variable

if TYPE_CHECKING:
    from pymoo.core.problem import Problem

__all__ = ["Codec", "Objective", "Variable"]

TYPED = 1e-6
"""The share by which a design that was written with six or seven digits may miss a constraint."""


@dataclass(frozen=True)
class Codec:
    """Describes a problem's variables and objectives, and converts both.

    `named` is true when the user chose the names. Only then does a name denote the same physical
    quantity in two problems. `constraints` name outputs; `input_constraints` are linear in the
    variables, and no decoded design breaks one. `whole_problem` names the conditions that describe
    no variable, whatever their length.
    """

    variables: tuple[Variable, ...]
    objectives: tuple[Objective, ...]
    constraints: tuple[str, ...] = ()
    named: bool = False
    input_constraints: tuple[str, ...] = ()
    whole_problem: tuple[str, ...] = ()

    @staticmethod
    def of(problem: Problem, input_constraints: Sequence[str] = (), grid: object = None) -> Codec:
        """The problem's own `codec` attribute, or else one for its `vars` or its bounds.

        Input constraints, given here or as the problem's attribute of that name, are added.
        A `grid` that is given here replaces the problem's.
        """
        if not isinstance(codec := getattr(problem, "codec", None), Codec):
            if problem.n_eq_constr:
                raise EmodmError(
                    "n_eq_constr must be 0: give a linear equality as an input constraint, "
                    "and write any other, h = 0, as the inequality |h| - tolerance <= 0"
                )
            codec = Codec(
                variables_of(problem, grid),
                tuple(Objective(f"f{i + 1}") for i in range(problem.n_obj)),
                tuple(f"g{i + 1}" for i in range(problem.n_ieq_constr)),
                named=bool(declared_variables(problem)),
            )
        elif grid is not None:
            codec = replace(codec, variables=on_grid(codec.variables, grid))
        for texts in (getattr(problem, "input_constraints", None), input_constraints):
            if texts:
                added = (texts,) if isinstance(texts, str) else tuple(texts)
                codec = replace(codec, input_constraints=codec.input_constraints + added)
        if codec.input_constraints:
            codec.require_designs()
        return codec

    @staticmethod
    def from_json(stored: dict[str, Any]) -> Codec:
        def variable(fields: dict[str, Any]) -> Variable:
            frozen: dict[str, Any] = {
                key: tuple(value) if isinstance(value, list) else value
                for key, value in fields.items()
            }
            return Variable(**frozen)

        return Codec(
            tuple(map(variable, stored["variables"])),
            tuple(Objective(**fields) for fields in stored["objectives"]),
            tuple(stored["constraints"]),
            stored["named"],
            tuple(stored.get("input_constraints", ())),
            tuple(stored.get("whole_problem", ())),
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def n_var(self) -> int:
        return sum(variable.width for variable in self.variables)

    @property
    def n_obj(self) -> int:
        return len(self.objectives)

    @property
    def columns(self) -> list[str]:
        return [column for variable in self.variables for column in variable.columns]

    @cached_property
    def slices(self) -> dict[str, slice]:
        """The columns of each variable, by name."""
        ends = np.cumsum([variable.width for variable in self.variables]).tolist()
        return {v.name: slice(e - v.width, e) for v, e in zip(self.variables, ends, strict=True)}

    @cached_property
    def signs(self) -> Array:
        """Multiplying by these turns declared objectives into minimised ones, and back."""
        return np.array([-1.0 if objective.maximize else 1.0 for objective in self.objectives])

    @property
    def lower(self) -> Array:
        return self._lattice.lower

    @property
    def upper(self) -> Array:
        """The highest values. One is below its bound if the steps do not end there."""
        return self._lattice.upper

    @cached_property
    def categorical(self) -> Mask:
        return np.concatenate([np.full(v.width, bool(v.choices)) for v in self.variables])

    @property
    def discrete(self) -> Mask:
        return self._lattice.discrete

    @property
    def fixed(self) -> Mask:
        return self._cube.fixed

    def variable_at(self, column: int) -> Variable:
        return next(v for v in self.variables if column < self.slices[v.name].stop)

    def encode(self, X: Array) -> Array:
        """Map designs to the unit cube. Values beyond the bounds land beyond the cube."""
        return self._cube.points(X)

    def decode(self, U: Array) -> Array:
        """Map points of the unit cube to valid designs, which break no input constraint."""
        return self._repaired(self._cube.values(U))

    def snap(self, U: Array) -> Array:
        """Move points to where their designs encode, so that equal designs are equal points."""
        U = U.clip(0.0, 1.0)
        if (grid := self.discrete | self.fixed).any() or self.input_constraints:
            X = self._cube.values(U)
            valid = self._repaired(X)
            np.copyto(U, self.encode(valid), where=grid | (valid != X))
        return U

    def spread(self, U: Array, rng: np.random.Generator) -> Array:
        """Turn uniform points, [n, d], into ones that are uniform where the constraints hold."""
        if not self.input_constraints:
            return U
        X = self._cube.values(U)
        for region in self._regions:
            X[:, region.columns] = spread(region, X[:, region.columns], rng)
        return self.snap(self.encode(X))

    @property
    def cells(self) -> Array:
        """The mean distance on the cube between a column's neighbouring values; 0 if continuous."""
        return self._cube.cells

    def rounded(self, X: Array) -> Array:
        """Give each discrete column its nearest value. Bounds and constraints are not applied."""
        return self._lattice.rounded(X)

    def broken(self, X: Array) -> Mask:
        """Which input constraints each design breaks, [n, constraints], beyond rounding."""
        rules = self._comparisons
        excess = X @ rules.A.T - rules.b
        sizes = np.abs(X) @ np.abs(rules.A).T + np.abs(rules.b)
        exact = TOLERANCE * (self._lattice.sizes(X) @ np.abs(rules.A).T)
        failing = np.where(rules.equal, np.abs(excess), excess) > TYPED * sizes + exact
        return np.asarray(failing @ (rules.source[:, None] == range(len(self.input_constraints))))

    @property
    def equalities(self) -> Indices:
        """The places of the input constraints that hold an equality."""
        return np.unique(self._comparisons.source[self._comparisons.equal])

    def require_designs(self) -> None:
        """Refuse input constraints that cannot be read, or that leave no design."""
        for region in self._regions:
            _ = region.known

    def _repaired(self, X: Array) -> Array:
        if not self.input_constraints:
            return X
        rows = X.reshape(-1, self.n_var).copy()
        for region in self._regions:
            rows[:, region.columns] = region.repaired(rows[:, region.columns])
        return rows.reshape(X.shape)

    @cached_property
    def _comparisons(self) -> Comparisons:
        vectors = {v.name: self.slices[v.name] for v in self.variables if v.size is not None}
        return parse(self.input_constraints, self.columns, vectors, self.categorical)

    @cached_property
    def _regions(self) -> list[Region]:
        return Region.all_of(self._comparisons, self._lattice, self.input_constraints)

    @cached_property
    def _lattice(self) -> Lattice:
        return Lattice.of(self.variables)

    @cached_property
    def _cube(self) -> Cube:
        return Cube(self._lattice)
