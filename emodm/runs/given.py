"""Designs and results that the user brings, read and checked against the problem."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from emodm.arrays import Array
from emodm.errors import EmodmError, unknown
from emodm.runs.fronts import succeeded
from emodm.runs.run import Run
from emodm.space.codec import Codec, Variable
from emodm.space.conditions import Conditions, same_conditions
from emodm.space.transfer import require_same_units, transfer

ROUNDING = 1e-9
"""The share of a variable's size by which arithmetic may move a value off its bound or step."""


def read_designs(given: Any, codec: Codec, origin: str) -> Array:
    """[n, d], from an array, one design, a DataFrame, or dictionaries by variable or column."""
    if hasattr(given, "to_dict") and hasattr(given, "columns"):
        by_name = codec.named or set(codec.columns) <= set(given.columns)
        given = given.to_dict("records") if by_name else given.to_numpy()
    try:
        rows = [given] if isinstance(given, Mapping) else list(given)
        if any(isinstance(row, Mapping) for row in rows):
            rows = [np.hstack([_cells(row, v) for v in codec.variables]) for row in rows]
        X = np.array(rows, dtype=float)
    except EmodmError as error:
        raise EmodmError(f"{origin}: {error}") from None
    except (TypeError, ValueError):
        raise EmodmError(
            f"{origin} must be rows of {codec.n_var} numbers, or dictionaries by variable"
        ) from None
    if (grid := codec.variables[0].shape) and X.shape[-len(grid) :] == grid:
        X = X.reshape(-1, codec.variables[0].width)
    if X.ndim == 1 and (codec.n_var == 1 or len(X) in (0, codec.n_var)):
        X = X.reshape(-1, codec.n_var)
    if X.ndim != 2 or X.shape[1] != codec.n_var:
        raise EmodmError(f"{origin} has shape {X.shape}, but a design has {codec.n_var} values")
    return X


def require_valid(X: Array, codec: Codec, origin: str) -> Array:
    """The designs, with rounding errors removed. One that the problem does not allow is refused."""
    valid = codec.rounded(X).clip(codec.lower, codec.upper)
    wrong = ~(np.abs(valid - X) <= ROUNDING * np.maximum(np.abs(valid), codec.upper - codec.lower))
    for row, column in np.argwhere(wrong):
        value, low, high = X[row, column], codec.lower[column], codec.upper[column]
        fault = f"outside its bounds [{low:g}, {high:g}]"
        if low <= value <= high:
            fault = f"not one of its values; the nearest is {valid[row, column]:g}"
        raise EmodmError(f"{origin}, row {row}: {codec.columns[column]} is {value:.12g}, {fault}")
    for row, rule in np.argwhere(codec.broken(valid)):
        raise EmodmError(
            f"{origin}, row {row}: breaks the input constraint {codec.input_constraints[rule]!r}"
        )
    return np.asarray(valid)


def results_of(run: Run, codec: Codec, conditions: Conditions) -> tuple[Array, Array, Array]:
    """X, F and G of an earlier run of this same problem, which count as the new run's own."""
    advice = "pass its designs, `initial=run.X`, to evaluate them again"
    if run.record != "evaluations":
        raise EmodmError(f"initial: this run keeps {run.record}, not every evaluation; {advice}")
    old, stated = run.codec, dict(run.conditions)
    if not codec.named:  # Such a problem may have had a condition all along, without stating it.
        stated = {**conditions, **stated}
    require_same_units(old, codec, "the initial run")
    for kind, theirs, ours in (
        ("variables", sorted(old.columns), sorted(codec.columns)),
        ("objectives", *([(o.name, o.maximize) for o in c.objectives] for c in (old, codec))),
        ("constraints", old.constraints, codec.constraints),
        ("conditions", same_conditions(stated, conditions), True),
    ):
        if theirs != ours:
            raise EmodmError(f"initial: the run's {kind} differ from this problem's; {advice}")
    X = transfer(np.asarray(run.designs[:], dtype=float), old, codec)
    return require_valid(X, codec, "initial"), run.objectives, run.constraints


def run_of(arrays: Sequence[Any], codec: Codec, **fields: Any) -> Run:
    """Another solver's (X, F) or (X, F, G), with F minimised and G <= 0 feasible, as a run."""
    c = len(codec.constraints)
    if not isinstance(arrays, tuple | list) or len(arrays) not in ((3,) if c else (2, 3)):
        wanted = f"(X, F, G), as it has {c} constraints" if c else "(X, F)"
        raise EmodmError(f"results on this pymoo problem are given as {wanted}")
    X = require_valid(read_designs(arrays[0], codec, "X"), codec, "X")
    if not len(X):
        raise EmodmError("X has no designs")
    limits = arrays[2] if len(arrays) == 3 and arrays[2] is not None else X[:, :0]
    F, G = _outputs("F", arrays[1], len(X), codec.n_obj), _outputs("G", limits, len(X), c)
    failed = ~succeeded(F, G)
    if failed.all():
        raise EmodmError("no design has a finite value for every output")
    F[failed], G[failed] = np.nan, np.nan
    return Run(codec, X, F, G, np.zeros(len(X), dtype=int), len(X), **fields)


def _outputs(name: str, given: Any, n: int, width: int) -> Array:
    try:
        Y = np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise EmodmError(f"{name} must be an array of numbers") from None
    if Y.shape != (n, width) and not (Y.ndim < 2 and min(n, width) <= 1 and Y.size == n * width):
        raise EmodmError(f"{name} has shape {Y.shape}; for these designs it needs {(n, width)}")
    return Y.reshape(n, width)


def _cells(design: Mapping[Any, Any], variable: Variable) -> Array:
    named = {str(key): value for key, value in design.items()}
    if variable.name in named:
        value = named[variable.name]
        cells = [value] if variable.size is None else np.ravel(value).tolist()
    else:
        cells = [named[column] for column in variable.columns if column in named]
    if len(cells) != variable.width:
        raise EmodmError(f"{variable.name} has {len(cells)} values, and needs {variable.width}")
    if not variable.choices:
        return np.array(cells, dtype=float)
    for cell in cells:
        if str(cell) not in variable.choices:
            raise EmodmError(f"{variable.name}: {unknown('choice', cell, variable.choices)}")
    return np.array([variable.choices.index(str(cell)) for cell in cells], dtype=float)
