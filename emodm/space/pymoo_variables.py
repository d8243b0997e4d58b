"""A pymoo problem's variables, and designs as it takes them: dictionaries, or rows of a type."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import prod
from numbers import Integral
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.space.variable import Variable, choice_among, option_codes

MOST_SIDES = 3


def variables_of(problem: Any, grid: object = None) -> tuple[Variable, ...]:
    """One for each of the problem's `vars`, or else one vector `x` from `xl` to `xu`."""
    if declared := declared_variables(problem):
        return on_grid(tuple(_variable(str(n), kind) for n, kind in declared.items()), grid)
    if problem.has_bounds():
        lower, upper = (np.asarray(bound, dtype=float) for bound in (problem.xl, problem.xu))
    elif _whole_type(problem) is bool:
        lower, upper = np.zeros(problem.n_var), np.ones(problem.n_var)
    else:
        raise EmodmError("the problem needs bounds: set `xl` and `xu`, or `vars`")
    if problem.n_var < 1 or not lower.shape == upper.shape == (problem.n_var,):
        raise EmodmError(
            f"the problem has n_var={problem.n_var}, but `xl` has {lower.size} values "
            f"and `xu` {upper.size}"
        )
    for i in np.flatnonzero(~(np.isfinite(upper - lower) & (lower <= upper))):
        raise _bad_bounds(str(i), lower[i], upper[i])
    integer = _whole_type(problem) is not None
    x = Variable("x", _compact(lower), _compact(upper), len(lower), integer=integer)
    # An attribute that is no shape, such as a mesh or a power grid, is for the problem's own use.
    if grid is None and _is_shape(own := getattr(problem, "grid", None)):
        grid = own
    return on_grid((x,), grid)


def on_grid(variables: tuple[Variable, ...], grid: object) -> tuple[Variable, ...]:
    """A lone vector as a grid, row by row."""
    if grid is None:
        return variables
    if not _is_shape(grid):
        raise EmodmError(f"grid must be the cells along each side, such as (40, 20), not {grid!r}")
    if len(variables) > 1 or variables[0].size is None:
        raise EmodmError("grid is for one vector with bounds, but these variables have names")
    if prod(shape := tuple(map(int, grid))) != variables[0].size:
        raise EmodmError(
            f"grid {shape} has {prod(shape)} cells, but there are {variables[0].size} variables; "
            "if it is not their layout, give it another name"
        )
    return (replace(variables[0], shape=shape if len(shape) > 1 else ()),)


def _is_shape(grid: object) -> TypeGuard[Sequence[int]]:
    if not isinstance(grid, tuple | list) or not 0 < len(grid) <= MOST_SIDES:
        return False
    return all(isinstance(side, Integral) and int(side) > 0 for side in grid)


def declared_variables(problem: object) -> Mapping[Any, Any]:
    return getattr(problem, "vars", None) or {}


def as_problem_takes(problem: Any, X: Array) -> NDArray[Any]:
    """A copy of the designs, [n, d], with the types that pymoo's own algorithms would pass."""
    if not (declared := declared_variables(problem)):
        return X.astype(_whole_type(problem) or float)
    columns = [_values(kind, x) for kind, x in zip(declared.values(), X.T, strict=True)]
    rows = zip(*columns, strict=True)
    return np.array([dict(zip(declared, row, strict=True)) for row in rows], dtype=object)


def _variable(name: str, kind: Any) -> Variable:
    if hasattr(kind, "options"):
        if kind.options is None or not len(kind.options):
            raise EmodmError(f"variable {name} has no options")
        return choice_among(name, kind.options)
    if kind.vtype is bool:
        return Variable(name, 0.0, 1.0, integer=True)
    lower, upper = np.array(kind.bounds, dtype=float).tolist()
    if not (np.isfinite(upper - lower) and lower <= upper):
        raise _bad_bounds(name, *kind.bounds)
    return Variable(name, lower, upper, integer=kind.vtype is int)


def _values(kind: Any, column: Array) -> list[Any]:
    if not hasattr(kind, "options"):
        return list(column.astype(kind.vtype).tolist())
    options = dict(zip(option_codes(kind.options), kind.options, strict=True))
    return [options[value] for value in column.tolist()]


def _whole_type(problem: Any) -> type | None:
    vtype = problem.vtype if isinstance(problem.vtype, type) else float
    if issubclass(vtype, bool | np.bool_):
        return bool
    return int if issubclass(vtype, int | np.integer) else None


def _bad_bounds(name: str, lower: object, upper: object) -> EmodmError:
    return EmodmError(
        f"variable {name} has bounds [{lower}, {upper}]: "
        "both must be finite, and the lower one must come first"
    )


def _compact(bound: Array) -> float | tuple[float, ...]:
    return float(bound[0]) if (bound == bound[0]).all() else tuple(bound.tolist())
