"""Conditions: the inputs that differ from one problem to the next, and that no optimiser sets."""

from collections.abc import Mapping

import numpy as np

from emodm.arrays import Array
from emodm.space.codec import Codec

Condition = float | str | Array
Conditions = Mapping[str, Condition]


def per_variable(codec: Codec, conditions: Conditions) -> dict[str, Array]:
    """The conditions that describe the variables, each [d], with NaN where one does not.

    They are those that a variable is `given`, and else the arrays with an entry for each variable.
    An array with k entries for each gives k of them.
    """
    found: dict[str, Array] = {}
    for variable in codec.variables:
        for name in variable.given:
            column = found.setdefault(name, np.full(codec.n_var, np.nan))
            column[codec.slices[variable.name]] = np.ravel(conditions.get(name, np.nan))
    for name, value in conditions.items():
        if name not in found and _describes(codec, np.shape(value)):
            columns = np.reshape(value, (codec.n_var, -1)).T.astype(float)
            names = [name] if len(columns) == 1 else [f"{name}[{i}]" for i in range(len(columns))]
            found.update(zip(names, columns, strict=True))
    return found


def per_problem(codec: Codec, conditions: Conditions) -> dict[str, float | str]:
    """The other conditions, with each entry of an array as a number of its own."""
    given = {name for variable in codec.variables for name in variable.given}
    found: dict[str, float | str] = {}
    for name, value in conditions.items():
        if not np.ndim(value):
            found[name] = value if isinstance(value, str) else float(value)
        elif name not in given and not _describes(codec, np.shape(value)):
            found.update((f"{name}[{i}]", each) for i, each in enumerate(np.ravel(value).tolist()))
    return found


def _describes(codec: Codec, shape: tuple[int, ...]) -> bool:
    grid = codec.variables[0].shape if len(codec.variables) == 1 else ()
    return shape[:1] == (codec.n_var,) or (bool(grid) and shape[: len(grid)] == grid)
