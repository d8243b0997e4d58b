"""A table's cells on their way to a file and back."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from emodm.numerals import readings

_FORMULA = re.compile(r"[=+\-@\t\r]")


def cell_grid(part: pd.DataFrame | pd.Series) -> NDArray[np.object_]:
    """The cells as an array, with "" for each of pandas' missing values."""
    cells = part.to_numpy(dtype=object, copy=True)
    cells[pd.isna(cells)] = ""
    return cells


def source_of(table: pd.DataFrame) -> str:
    """What a message should call the table."""
    return str(table.attrs.get("source", "the table"))


def guarded(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not readings(cell)
    return f"'{cell}" if risky else cell


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text
