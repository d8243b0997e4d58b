"""Reading named columns in which every row counts, such as a week of prices."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from emodm.arrays import Array
from emodm.errors import EmodmError, unknown
from emodm.numerals import is_number
from emodm.tables.cells import cell_grid
from emodm.tables.reading import numbers, read_table
from emodm.tables.rows import leave_out, without_summaries


def read_series(path: str | Path, names: Sequence[str]) -> Array:
    """[rows, names], with no gap. Totals, notes and longer columns may follow the last value."""
    table = read_table(path, names)
    for name in names:
        if name not in table and any(map(is_number, table.columns)):
            raise EmodmError(f"{path}: has no header; put the line {','.join(names)} at its top")
        if name not in table:
            raise EmodmError(f"{path}: {unknown('column', name, table.columns)}")
    if not len(filled := np.flatnonzero((cell_grid(table[list(names)]) != "").any(axis=1))):
        raise EmodmError(f"{path}: {', '.join(names)} has no values")
    table = leave_out(table, np.arange(len(table)) > filled[-1], f"below the last {names[0]}")
    table = without_summaries(table, labels=())
    values = numbers(table, names).to_numpy()
    for row, column in np.argwhere(~np.isfinite(values)):
        raise EmodmError(
            f"{path}: row {table.index[row]}, {names[column]}: has no finite number; fill it in"
        )
    return values
