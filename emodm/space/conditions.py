"""Conditions: the inputs that differ from one problem to the next, and that no optimiser sets."""

from collections.abc import Mapping
from contextlib import suppress
from math import isinf
from numbers import Real

import numpy as np

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.space.codec import Codec, Variable

Condition = float | str | Array
Conditions = Mapping[str, Condition]

MOST_ENTRIES = 1000
"""Of a longer array that describes the whole problem, a model reads evenly spaced entries."""

MOST_VALUES = 1_000_000
"""In one condition: ten for each variable of the largest problem."""


def as_conditions(given: object) -> dict[str, Condition]:
    """A call's argument `conditions`, checked."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise EmodmError(
            f"conditions must be a dictionary, such as {{'load': 4200}}, not {type(given).__name__}"
        )
    return {str(name): as_condition(f"conditions[{name!r}]", v) for name, v in given.items()}


def as_condition(origin: str, value: object) -> Condition:
    """A number, a word, or a read-only array of floats in which NaN marks a gap."""
    if getattr(value, "ndim", None) == 0:
        value = np.asarray(value).item()
    if isinstance(value, str):
        return value
    if isinstance(value, Real):
        if isinf(value):
            raise EmodmError(f"{origin} is infinite; give a finite number")
        return value if isinstance(value, int) else float(value)
    try:
        cells = np.asarray(value)
    except (TypeError, ValueError, RuntimeError):
        raise EmodmError(f"{origin} must be an array whose rows have one length") from None
    if not cells.ndim:
        raise EmodmError(
            f"{origin} must be a number, a word or an array of numbers, not {type(value).__name__}"
        )
    if not 0 < cells.size <= MOST_VALUES:
        raise EmodmError(f"{origin} has {cells.size:,} values; give 1 to {MOST_VALUES:,}")
    if cells.dtype.kind not in "biuf":
        for cell in np.asarray(value, dtype=object).flat:
            if not (cell is None or isinstance(cell, Real)):
                raise EmodmError(
                    f"{origin} holds {cell!r}; an array takes numbers, and NaN for gaps"
                )
    array = cells.astype(float)
    if np.isinf(array).any():
        raise EmodmError(f"{origin} holds an infinite value; use NaN where none applies")
    array.flags.writeable = False
    return array


def same_conditions(ours: Conditions, theirs: Conditions) -> bool:
    """Equal in every value, and with the same gaps."""

    def same(a: Condition, b: Condition) -> bool:
        words = isinstance(a, str) or isinstance(b, str)
        return np.array_equal(a, b, equal_nan=not words)

    ours, theirs = _usable(ours), _usable(theirs)
    return ours.keys() == theirs.keys() and all(same(ours[name], theirs[name]) for name in ours)


def per_variable(codec: Codec, conditions: Conditions) -> dict[str, Array]:
    """The conditions that describe the variables, each [d], with NaN where one does not.

    They are those that a variable is `given`, and else the arrays with an entry for each variable.
    An array with k entries for each gives k of them.
    """
    found: dict[str, Array] = {}
    for name, value in _usable(conditions).items():
        for part in _described(codec, name, np.shape(value)):
            columns = np.reshape(value, (part.stop - part.start, -1)).T
            names = [name] if len(columns) == 1 else [f"{name}[{i}]" for i in range(len(columns))]
            for each, column in zip(names, columns, strict=True):
                found.setdefault(each, np.full(codec.n_var, np.nan))[part] = column
    return found


def per_problem(codec: Codec, conditions: Conditions) -> dict[str, float | str]:
    """The other conditions, with each entry of an array as a number of its own."""
    found: dict[str, float | str] = {}
    for name, value in _usable(conditions).items():
        if not np.ndim(value):
            found[name] = value if isinstance(value, str) else float(value)
        elif not _described(codec, name, np.shape(value)):
            entries = np.ravel(value)[:: -(-np.size(value) // MOST_ENTRIES)].tolist()
            found.update((f"{name}[{i}]", each) for i, each in enumerate(entries))
    return found


def fits(variable: Variable, shape: tuple[int, ...]) -> bool:
    """Whether an array has an entry, or a row of them, for each cell of a variable."""
    grid = variable.shape
    return shape[:1] == (variable.width,) or (bool(grid) and shape[: len(grid)] == grid)


def _described(codec: Codec, name: str, shape: tuple[int, ...]) -> list[slice]:
    """The columns that a condition describes."""
    if given := [variable for variable in codec.variables if name in variable.given]:
        return [codec.slices[variable.name] for variable in given if fits(variable, shape)]
    lone = codec.variables[0] if len(codec.variables) == 1 else Variable("", 0, 1, codec.n_var)
    return [slice(0, codec.n_var)] if name not in codec.whole_problem and fits(lone, shape) else []


def _usable(conditions: Conditions) -> dict[str, Condition]:
    """A stored run may hold whatever its problem kept under that name."""
    found = {}
    for name, value in conditions.items():
        with suppress(EmodmError):
            found[name] = as_condition(name, value)
    return found
