"""The map between a problem's own units and the unit cube that models and samplers see."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from emodm.arrays import Array, Indices, Mask
from emodm.errors import EmodmError

if TYPE_CHECKING:
    from pymoo.core.problem import Problem

Scalar = TypeVar("Scalar", bound=np.generic)


@dataclass(frozen=True)
class Variable:
    """A scalar (`size` is None) or a vector. A choice is held as an index into `choices`."""

    name: str
    lower: float | tuple[float, ...]
    upper: float | tuple[float, ...]
    size: int | None = None
    log: bool = False
    integer: bool = False
    choices: tuple[str, ...] = ()
    unit: str = ""

    @property
    def width(self) -> int:
        return 1 if self.size is None else self.size

    @property
    def columns(self) -> list[str]:
        return [self.name] if self.size is None else [f"{self.name}_{i}" for i in range(self.size)]

    def shown(self, value: float) -> str:
        return self.choices[int(value)] if self.choices else f"{value:g}"


@dataclass(frozen=True)
class Objective:
    name: str
    maximize: bool = False
    unit: str = ""


@dataclass(frozen=True)
class Codec:
    """Describes a problem's variables and objectives, and converts both.

    `named` is true when the user chose the names. Only then does a name denote the same physical
    quantity in two problems.
    """

    variables: tuple[Variable, ...]
    objectives: tuple[Objective, ...]
    constraints: tuple[str, ...] = ()
    named: bool = False

    @staticmethod
    def of(problem: Problem) -> Codec:
        """The problem's own `codec` attribute, or one vector `x` within its bounds."""
        if isinstance(own := getattr(problem, "codec", None), Codec):
            return own
        if getattr(problem, "vars", None) is not None or not problem.has_bounds():
            raise EmodmError("the problem needs numeric bounds: set `xl` and `xu`, not `vars`")
        if problem.n_eq_constr:
            raise EmodmError("write each equality h = 0 as the inequality |h| - tolerance <= 0")
        lower, upper = (np.asarray(bound, dtype=float) for bound in (problem.xl, problem.xu))
        if (bad := ~(np.isfinite(lower) & np.isfinite(upper) & (lower <= upper))).any():
            i = int(bad.argmax())
            raise EmodmError(
                f"variable {i} has bounds [{lower[i]}, {upper[i]}]: "
                "both must be finite, and the lower one must come first"
            )
        integer = problem.vtype in (int, bool)
        x = Variable("x", _compact(lower), _compact(upper), len(lower), integer=integer)
        return Codec(
            (x,),
            tuple(Objective(f"f{i + 1}") for i in range(problem.n_obj)),
            tuple(f"g{i + 1}" for i in range(problem.n_ieq_constr)),
        )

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

    @cached_property
    def lower(self) -> Array:
        return self._per_column([variable.lower for variable in self.variables], np.float64)

    @cached_property
    def upper(self) -> Array:
        return self._per_column([variable.upper for variable in self.variables], np.float64)

    @cached_property
    def categorical(self) -> Mask:
        return self._per_column([bool(variable.choices) for variable in self.variables], np.bool_)

    @cached_property
    def discrete(self) -> Mask:
        return self._per_column([v.integer or bool(v.choices) for v in self.variables], np.bool_)

    @cached_property
    def fixed(self) -> Mask:
        return np.equal(self.lower, self.upper)

    def variable_at(self, column: int) -> Variable:
        return next(v for v in self.variables if column < self.slices[v.name].stop)

    def encode(self, X: Array) -> Array:
        """Map designs to the unit cube. Values beyond the bounds land beyond the cube."""
        start, length = self._interval
        U: Array = (self._scaled(X) - start) / np.where(self.fixed, 1.0, length)
        U[..., self.fixed] = 0.5
        return U

    def decode(self, U: Array) -> Array:
        """Map points of the unit cube to valid designs."""
        start, length = self._interval
        X: Array = start + U * length
        X[..., self._logarithmic] = np.exp(X[..., self._logarithmic])
        X[..., self.discrete] = np.rint(X[..., self.discrete]) + 0.0  # + 0.0 turns -0.0 into 0.0
        return np.clip(X, self.lower, self.upper, out=X)

    def snap(self, U: Array) -> Array:
        """Move points to where their designs encode, so that equal designs are equal points."""
        U = U.clip(0.0, 1.0)
        if (grid := self.discrete | self.fixed).any():
            U[..., grid] = self.encode(self.decode(U))[..., grid]
        return U

    @cached_property
    def _logarithmic(self) -> Indices:
        return np.flatnonzero(self._per_column([v.log for v in self.variables], np.bool_))

    @cached_property
    def _interval(self) -> tuple[Array, Array]:
        # Half a step on either side gives the end values of an integer a full share of the cube.
        margin = 0.5 * self.discrete
        start = self._scaled(self.lower - margin)
        return start, self._scaled(self.upper + margin) - start

    def _scaled(self, X: Array) -> Array:
        scaled = np.array(X, dtype=float)
        scaled[..., self._logarithmic] = np.log(scaled[..., self._logarithmic])
        return scaled

    def _per_column(self, values: list[Any], dtype: type[Scalar]) -> NDArray[Scalar]:
        pairs = zip(values, self.variables, strict=True)
        return np.concatenate([np.broadcast_to(value, v.width) for value, v in pairs], dtype=dtype)


def _compact(bound: Array) -> float | tuple[float, ...]:
    return float(bound[0]) if (bound == bound[0]).all() else tuple(bound.tolist())
