"""The conditions that a table of results states: checked for a study, and recorded by an import.

A list is stated as one cell, or as a column for each entry: `price_0`, `price_1` and so on.
"""

import json
import logging
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from emodm.arrays import Array
from emodm.errors import EmodmError, unknown
from emodm.numerals import readings, typed_number
from emodm.space.codec import Codec
from emodm.space.conditions import Condition, as_condition
from emodm.study.problem_conditions import change_in, read_columns, why_unfit
from emodm.study.problem_file import ProblemSpec
from emodm.tables import cell_grid, numbers, source_of
from emodm.text import name_key

logger = logging.getLogger(__name__)

TYPED = 1e-6
"""The share by which a table may miss a condition, having rounded it."""

MISMATCH = "is {1}, but this study is at {0}"


def at_conditions(table: pd.DataFrame, spec: ProblemSpec) -> pd.DataFrame:
    """The table less the columns that state lists. One at other conditions is refused."""
    for name, value in spec.conditions.items():
        if isinstance(value, list):
            columns, stated = _lists(table, name, spec)
            faults = {
                row: f"{name}: {change}"
                for row, cells in stated.items()
                if (change := change_in(value, _shaped_like(value, cells), MISMATCH, TYPED))
            }
            table = table.drop(columns=columns)
        else:
            cells = zip(table.index, cell_grid(table[name]), strict=True) if name in table else ()
            faults = {
                row: f"{name} {MISMATCH.format(value, cell)}"
                for row, cell in cells
                if not _same(cell, value)
            }
        for row, fault in faults.items():
            raise EmodmError(
                f"{source_of(table)}: row {row}: {fault}; "
                "results at other conditions come in by `emodm import`, as history"
            )
    return table


def imported_conditions(
    table: pd.DataFrame, spec: ProblemSpec, codec: Codec, given: Mapping[str, Any]
) -> dict[str, Condition]:
    """Those `given`, else the table's, else the problem's. `codec` has the table's own mesh."""
    for name in given.keys() - spec.conditions.keys():
        raise EmodmError(unknown("condition", name, spec.conditions))
    stated = {
        name: _like(value, given[name], name) if name in given else _in(table, name, spec)
        for name, value in spec.conditions.items()
    }
    found = spec.condition_values | {
        name: as_condition(f"condition {name}", value)
        for name, value in stated.items()
        if value is not None
    }
    for variable in codec.variables:
        for name in variable.given:
            if name in found and (why := why_unfit(variable, name, found)):
                if stated[name] is not None:
                    raise EmodmError(f"{source_of(table)}: {why}")
                del found[name]
                logger.warning(
                    "%s is left out, as %s has another mesh here; pass `--condition %s=%s`",
                    *(name, variable.name, name, "FILE:COLUMN"),
                )
    return found


def _same(cell: object, value: Any) -> bool:
    if str(cell) == "" or name_key(cell) == name_key(value):
        return True
    values = () if isinstance(value, str) else readings(cell).values()
    return any(math.isclose(number, value, rel_tol=TYPED) for number in values)


def _lists(table: pd.DataFrame, name: str, spec: ProblemSpec) -> tuple[list[Any], dict[Any, Array]]:
    """The columns that state a list, and each distinct list by the first row that has it."""
    if name in table:
        columns = [name]
        cells = zip(table.index, cell_grid(table[name]), strict=True)
        rows = [
            (row, _as_list(cell, f"{source_of(table)}: row {row}, {name}"))
            for row, cell in cells
            if not isinstance(cell, str) or cell
        ]
    else:
        keys: dict[str, Any] = {name_key(column): column for column in table}
        parts = {c: key.rpartition("_") for key, c in keys.items() if key not in spec.name_keys}
        own = name_key(name)
        places = {c: int(i) for c, (base, _, i) in parts.items() if base == own and i.isdecimal()}
        columns = sorted(places, key=places.__getitem__)
        entries = zip(table.index, numbers(table, columns).to_numpy(), strict=True)
        rows = [(row, values) for row, values in entries if not np.isnan(values).all()]
    distinct: dict[bytes, tuple[Any, Array]] = {}
    for row, values in rows:
        distinct.setdefault(values.tobytes(), (row, values))
    return columns, dict(distinct.values())


def _as_list(cell: object, place: str) -> Array:
    try:
        values = np.array(json.loads(cell) if isinstance(cell, str) else cell, dtype=float)
    except (TypeError, ValueError, RecursionError):
        values = np.array(np.nan)
    if not values.ndim:
        raise EmodmError(f"{place}: write a list of numbers, as [1, 2.5]; found {cell!r:.40}")
    return values


def _shaped_like(declared: list[Any], values: Array) -> Array:
    """A grid may be stated row by row in one list."""
    flat = values.ndim == 1 and values.size == np.size(declared)
    return values.reshape(np.shape(declared)) if flat else values


def _in(table: pd.DataFrame, name: str, spec: ProblemSpec) -> Any:
    """The one value that a table gives a condition, or None."""
    values: list[Any] = []
    if isinstance(declared := spec.conditions[name], list):
        lists = _lists(table, name, spec)[1]
        values = [_shaped_like(declared, cells) for cells in lists.values()]
        shown = [f"row {row}" for row in lists]
    elif name in table:
        column = table if isinstance(declared, str | bool) else numbers(table, [name])
        cells = [cell for cell in column[name].dropna().unique().tolist() if cell != ""]
        shown = values = [cell if isinstance(cell, int | float) else str(cell) for cell in cells]
    if len(values) > 1:
        raise EmodmError(
            f"{source_of(table)}: {name} varies ({shown[0]}, {shown[1]}), but a run has "
            "one value of each condition; import each part by itself"
        )
    return values[0] if values else None


def _like(declared: Any, value: Any, name: str) -> Any:
    """A condition that was typed as text, as the kind of value that the problem file gives it."""
    place = f"condition {name}"
    if isinstance(declared, list):
        if isinstance(value, str | Path) and not (text := str(value)).startswith("["):
            file, _, column = (text, "", "") if Path(text).is_file() else text.rpartition(":")
            value = {"file": file, "column": column} if file and column else {"file": text}
        if isinstance(value, Mapping):
            return read_columns(name, value, Path(), place)
        return _as_list(value, place)
    if isinstance(declared, str) or not isinstance(value, str):
        return value
    if isinstance(declared, bool):
        if (word := value.lower()) not in ("true", "false"):
            raise EmodmError(f"{place}: write true or false, not {value!r}")
        return word == "true"
    if (number := typed_number(value)) is None:
        raise EmodmError(f"{place}: write a plain number, such as 1200.5, not {value!r}")
    return number
