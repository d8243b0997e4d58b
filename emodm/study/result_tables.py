"""Reading the designs and results that a user brings, from a file or from Python."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from emodm.arrays import Array, Mask
from emodm.errors import EmodmError, unknown
from emodm.simulation.result import Result, judge
from emodm.study.design_tables import require_columns, require_units, table_values
from emodm.study.edits import balanced, tidied
from emodm.study.findings import ESTIMATE, FAILURE, OUTSIDE, SECONDS
from emodm.study.problem_file import ID, ProblemSpec
from emodm.study.table_conditions import at_conditions
from emodm.tables import (
    cell_grid,
    marked_failed,
    numbers,
    read_table,
    source_of,
    with_names,
    without_unfinished,
)
from emodm.text import name_key, read_text

Source = pd.DataFrame | pd.Series | Mapping[str, Any] | Sequence[Mapping[str, Any]] | str | Path

MAX_JSON_MEGABYTES = 100

TOLD_AS_FAILED = "told as failed"


@dataclass(frozen=True)
class Reading:
    """What a row says of one design. `values` are NaN where it gives no number."""

    values: Array
    voided: Mask
    """The outputs whose cell says that there is no value, as `failed` does."""
    extras: Mapping[str, float | str]
    seconds: float | None
    marked: bool
    """Whether the row's status says that it failed."""

    @property
    def failed(self) -> bool:
        return self.marked or bool(self.voided.any())

    @property
    def blank(self) -> bool:
        return not self.failed and bool(np.isnan(self.values).all())

    def over(self, before: Result | None, spec: ProblemSpec) -> Result:
        """The result of this row with what was known `before`. An empty cell changes nothing."""
        values = self.values
        if before:
            values = np.where(np.isnan(values) & ~self.voided, before.values, values)
        given = {n: v for n, v in zip(spec.outputs, values.tolist(), strict=True) if v == v}
        result = judge({**(before.extras if before else {}), **self.extras} | given, spec.outputs)
        told = self.marked or (self.failed and bool(np.isnan(self.values).all()))
        seconds = before.seconds if before and before.seconds is not None else self.seconds
        return replace(result, failure=TOLD_AS_FAILED if told else result.failure, seconds=seconds)


def awaits(result: Result, spec: ProblemSpec) -> bool:
    """Whether all that is wrong with a result is that some outputs are missing."""
    pairs = zip(result.values, spec.outputs.values(), strict=True)
    given = [(value, bounds) for value, bounds in pairs if not math.isnan(value)]
    sound = all(math.isfinite(value) and low <= value <= high for value, (low, high) in given)
    return sound and len(given) < len(result.values)


def open_table(spec: ProblemSpec, source: Source) -> pd.DataFrame:
    """A table with the problem's own spelling of its names, in its units and at its conditions."""
    names = [ID, *spec.outputs, *spec.codec.columns, *spec.conditions]
    if isinstance(source, str | Path) and Path(source).suffix.lower() != ".json":
        table = read_table(source, names)
    else:
        table = with_names(_frame(spec, source), names)
        if len(twice := table.columns[table.columns.duplicated()]):
            raise EmodmError(f"{source_of(table)}: two columns are called {twice[0]}")
    require_units(table, spec.units)
    return at_conditions(table, spec)


def read_designs(
    spec: ProblemSpec, source: Source, *, finished: bool = False
) -> tuple[pd.DataFrame, Array]:
    """A table in which every row is a whole design, and its X.

    `finished` leaves out the rows that are marked as running or the like.
    """
    table, codec = open_table(spec, source), spec.codec
    if finished:
        table = without_unfinished(table, spec.outputs, codec.columns)
    if table.empty:
        raise EmodmError(f"{source_of(table)}: holds no design")
    require_columns(table, np.array(codec.columns)[~codec.fixed].tolist())
    for variable in codec.variables:
        if variable.size and f"{variable.name}_{variable.size}" in table:
            raise EmodmError(
                f"{source_of(table)}: {variable.name} has more than {variable.size} values; "
                "results on another mesh come in by `emodm import`"
            )
    X = table_values(table, codec, [])[0]
    X = np.where(codec.fixed & np.isnan(X), codec.lower, X)
    if len(gaps := np.argwhere(np.isnan(X))):
        place = f"{source_of(table)}: row {table.index[gaps[0, 0]]}, {codec.columns[gaps[0, 1]]}"
        raise EmodmError(f"{place}: has no value; a design needs every variable")
    return table, balanced(tidied(X, codec), codec)


def read_results(spec: ProblemSpec, table: pd.DataFrame) -> list[Reading]:
    """What each row says. Columns that the problem does not know are kept as extra outputs."""
    outputs = list(spec.outputs)
    others = [c for c in map(str, table) if name_key(c) not in spec.name_keys]
    _refuse_misspelt_outputs(table, outputs, others)
    if predicted := [name for name in outputs if {f"{name}_low", f"{name}_high"} <= {*others}]:
        raise EmodmError(
            f"{source_of(table)}: holds predictions of {', '.join(predicted)}, not results; "
            "to have these designs evaluated, keep only the variables' columns and `emodm add` them"
        )
    cells = table.loc[:, ~table.columns.duplicated()]
    cells = pd.DataFrame({name: cells.get(name, "") for name in outputs}, cells.index)
    values = numbers(cells, outputs).to_numpy()
    said = cell_grid(cells) != ""
    if FAILURE in others:  # as in a study's own export
        said |= (cell_grid(table[[FAILURE]]) != "").any(axis=1, keepdims=True)
    voided = np.isnan(values) & said
    marked = marked_failed(table, [*outputs, *spec.codec.columns])
    own = {FAILURE, OUTSIDE, *(name + ESTIMATE for name in outputs)}
    repeated = set(table.columns[table.columns.duplicated()])
    extras = {name: _extra(table, name) for name in others if name not in own | repeated}
    seconds = extras.pop(SECONDS, [None] * len(table))
    return [
        Reading(
            values[row],
            voided[row],
            {name: column[row] for name, column in extras.items() if column[row] is not None},
            seconds[row] if isinstance(seconds[row], float) else None,
            bool(marked[row]),
        )
        for row in range(len(table))
    ]


def _extra(table: pd.DataFrame, name: str) -> list[Any]:
    """A column as numbers if it holds nothing else, and None for each cell with no value."""
    cells = cell_grid(table[name]).tolist()
    if not any(isinstance(cell, str) and re.match(r"0\d", cell) for cell in cells):
        with suppress(EmodmError):
            return [None if v != v else v for v in numbers(table, [name])[name].tolist()]
    return [str(cell) or None if np.ndim(cell) == 0 else None for cell in cells]


def _refuse_misspelt_outputs(table: pd.DataFrame, outputs: list[str], others: list[str]) -> None:
    for name in outputs:
        if name not in table and (near := get_close_matches(name, others, 1, cutoff=0.8)):
            problem = unknown("column", near[0], [name])
            raise EmodmError(f"{source_of(table)}: {problem} Rename it, or add an empty {name!r}")


def _frame(spec: ProblemSpec, source: Source) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        packed = (v for v in spec.codec.variables if v.size and v.name in source)
        if all(variable.columns[0] in source for variable in packed):
            return source
        rows = [dict(_cells(spec, design, "the table")) for design in source.to_dict("records")]
        return pd.DataFrame(rows, source.index)
    name, given = "the designs", source.to_dict() if isinstance(source, pd.Series) else source
    if isinstance(source, str | Path):
        try:
            name, given = str(source), json.loads(read_text(source, MAX_JSON_MEGABYTES))
        except (json.JSONDecodeError, RecursionError) as error:
            raise EmodmError(f"{source}: not valid JSON: {error}") from None
    designs = [given] if isinstance(given, Mapping) else given
    if not (isinstance(designs, list | tuple) and all(isinstance(d, Mapping) for d in designs)):
        raise EmodmError(
            f"{name}: give a table, a design as its simulator reads it, or a list of such designs; "
            f"found a {type(given).__name__}"
        )
    rows = [dict(_cells(spec, design, name)) for design in designs]
    frame = pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=object)
    frame.attrs["source"] = name
    return frame


def _cells(spec: ProblemSpec, design: Mapping[Any, Any], source: str) -> Iterator[tuple[str, Any]]:
    variables = {name_key(variable.name): variable for variable in spec.codec.variables}
    for name, value in design.items():
        values, variable = np.array(value, dtype=object), variables.get(name_key(name))
        if variable and variable.size:
            if values.shape not in (variable.shape or (variable.size,), (variable.size,)):
                size = list(variable.shape) if variable.shape else variable.size
                raise EmodmError(
                    f"{source}: {name} should have size {size}, not {list(values.shape) or 1}"
                )
            yield from zip(variable.columns, values.flat, strict=True)
        elif values.ndim == 0 or name_key(name) in map(name_key, spec.conditions):
            yield name, value
