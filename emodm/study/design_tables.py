"""Designs as tables, with a column for each variable and choices by their names, and back."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from emodm.arrays import Array, Indices
from emodm.errors import EmodmError, unknown
from emodm.numerals import readings
from emodm.space.codec import Codec, Variable
from emodm.space.transfer import unit_key
from emodm.study.problem_fields import Label
from emodm.study.problem_file import ID, ProblemSpec
from emodm.tables import cell_grid, numbers, source_of
from emodm.text import name_key


def typed_table(
    spec: ProblemSpec, ids: Sequence[int] | Indices, X: Array, more: Mapping[str, Any] = {}
) -> pd.DataFrame:
    """Designs in the types that the problem declares, and `more` columns."""
    choices = {name: v.choices for name, v in spec.variables.items() if v.choices}
    return design_table(spec.codec, ids, X, more, choices)


def design_table(
    codec: Codec,
    ids: Sequence[int] | Indices,
    X: Array,
    more: Mapping[str, Any] = {},
    declared: Mapping[str, Sequence[Label]] = {},
) -> pd.DataFrame:
    index = pd.Index(ids, name=ID, dtype=int)
    parts = []
    for variable in codec.variables:
        block: Any = X[:, codec.slices[variable.name]]
        choices = declared.get(variable.name, variable.choices)
        kinds = set(map(type, choices))
        if variable.choices:
            block = np.array(choices, dtype=bool if kinds == {bool} else object)[block.astype(int)]
        elif (variable.integer or kinds == {int}) and not (block % 1).any():
            block = block.astype(int)
        parts.append(pd.DataFrame(block, index, variable.columns))
    return pd.concat([*parts, pd.DataFrame(dict(more), index)], axis=1)


def table_values(
    table: pd.DataFrame, codec: Codec, outputs: Sequence[str]
) -> tuple[Array, pd.DataFrame]:
    """X and the outputs in a table. X is NaN where the table lacks a column or a value."""
    position = {column: i for i, column in enumerate(codec.columns)}
    labelled = {c: v for v in codec.variables if v.choices for c in v.columns if c in table}
    numeric = [column for column in position if column in table and column not in labelled]
    values = numbers(table, [*numeric, *outputs])
    X = np.full((len(table), codec.n_var), np.nan)
    X[:, [position[column] for column in numeric]] = values.iloc[:, : len(numeric)].to_numpy()
    if len(infinite := np.argwhere(np.isinf(X))):
        row, cell = infinite[0]
        place = f"{source_of(table)}: row {table.index[row]}, {codec.columns[cell]}"
        raise EmodmError(f"{place}: a variable cannot be infinite; mend the cell, or empty it")
    for column, variable in labelled.items():
        cells = cell_grid(table[column])
        indices = {cell: choice_index(cell, variable) for cell in set(cells)}
        for row, cell in enumerate(cells):
            if (index := indices[cell]) is None:
                problem = unknown("choice", cell, variable.choices)
                raise EmodmError(f"{source_of(table)}: row {table.index[row]}, {column}: {problem}")
            X[row, position[column]] = index
    return X, values.iloc[:, len(numeric) :]


def choice_index(cell: object, variable: Variable) -> float | None:
    """Which choice a cell names: NaN if it is empty, None if there is no such choice."""
    if cell == "":
        return np.nan
    keys = [name_key(choice) for choice in variable.choices]
    if name_key(cell) in keys:
        return keys.index(name_key(cell))
    # A spreadsheet turns the choice 2 into 2.0, and 0.5 into 0,5.
    values = [value for value in readings(cell).values() if np.isfinite(value)]
    fitting = [i for i, key in enumerate(keys) if readings(key).get(".") in values]
    return fitting[0] if len(fitting) == 1 else None


def require_columns(table: pd.DataFrame, columns: Iterable[str]) -> None:
    if missing := [column for column in columns if column not in table]:
        found = [str(column) for column in table.columns]
        shown = ", ".join(found if len(found) <= 10 else [*found[:3], "...", *found[-6:]])
        raise EmodmError(
            f"{source_of(table)}: no column {', '.join(map(repr, missing))}; "
            f"add it, or rename one of {shown:.300}"
        )


def require_units(table: pd.DataFrame, units: Mapping[str, str]) -> None:
    """Refuse a column whose header gives another unit than the problem file does."""
    for column, unit in table.attrs.get("units", {}).items():
        if column in units and unit_key(unit) != unit_key(units[column]):
            raise EmodmError(
                f"{source_of(table)}: {column} is in {unit}, but the problem file says "
                f"{units[column]}; convert the column, or mend its header"
            )
