"""The conditions of a problem file: a number, a word, a list, or the columns of a table."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, ConfigDict, Field

from emodm.errors import EmodmError, unknown
from emodm.space.codec import Variable
from emodm.space.conditions import MOST_VALUES, fits
from emodm.study.problem_fields import Entry, Names, as_label
from emodm.study.wording import counted


def _value(value: Any) -> Any:
    if not isinstance(value, list):
        return as_label(value)
    rows = value if value and isinstance(value[0], list) else [value]
    if not 0 < len(rows) * len(rows[0]) <= MOST_VALUES:
        raise ValueError(f"write 1 to {MOST_VALUES:,} numbers")
    for i, row in enumerate(rows):
        if not isinstance(row, list) or len(row) != len(rows[0]):
            raise ValueError(f"row {i} differs from row 0, which has {len(rows[0])} values")
        for cell in row:
            if not (isinstance(cell, int | float) and abs(cell) < 1e308):
                raise ValueError(
                    f"a list takes finite numbers, or rows of them; found {cell!r:.60}"
                )
    return value


Value = Annotated[Any, AfterValidator(_value)]
"""A number, a word, a list of numbers, or a list of rows. A file has been read by now."""


class Columns(Entry):
    """`column` defaults to the condition's name. Several give a list of rows."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    file: Path
    column: Names = Field((), min_length=1)


def with_files_read(fields: Mapping[Any, Any], home: Path, source: str) -> dict[Any, Any]:
    """A problem's fields, with its values in place of each `{file, column}`."""
    found = dict(fields)
    for key, section in fields.items():
        if str(key).lower() == "conditions" and isinstance(section, Mapping):
            found[key] = {
                name: read_columns(name, value, home, f"{source}: conditions.{name}")
                if isinstance(value, Mapping)
                else value
                for name, value in section.items()
            }
    return found


def read_columns(name: str, entry: Mapping[str, Any], home: Path, place: str) -> list[Any]:
    from emodm.tables import read_series
    from emodm.yaml_file import validate

    wanted = validate(Columns, entry, place)
    try:
        values = read_series(home / wanted.file.expanduser(), wanted.column or [str(name)])
    except EmodmError as error:
        raise EmodmError(f"{place}: {error}") from None
    return list((values if values.shape[1] > 1 else values[:, 0]).tolist())


def why_unfit(variable: Variable, name: str, conditions: Mapping[str, Any]) -> str | None:
    """Why a variable cannot be given this condition."""
    if name not in conditions:
        return f"{unknown('condition', name, conditions)}; it must be listed under `conditions`"
    if variable.size is None:
        return "only a variable with a `size` can be given a condition; remove `given`"
    if not (shape := np.shape(conditions[name])):
        return f"{name} is a single value; write a list, or {{file: FILE, column: NAME}}"
    if not fits(variable, shape):
        cells = _extent(variable.shape or (variable.size,))
        return f"{name} has {_extent(shape)}, and {variable.name} has {cells}; give one for each"
    return None


def change_in(old: Any, new: Any, form: str = "was {}, is now {}", rtol: float = 0.0) -> str | None:
    """How one list differs from another, in a few words."""
    before, after = np.array(old, dtype=float), np.array(new, dtype=float)
    if before.shape != after.shape:
        return f"its size {form.format(_extent(before.shape), _extent(after.shape))}"
    if not len(places := np.argwhere(~np.isclose(after, before, rtol, atol=0))):
        return None
    first, more = tuple(places[0]), len(places) - 1
    entry = "".join(f"[{index}]" for index in first)
    others = f", and {counted(more, 'other value')} too" if more else ""
    return f"entry {entry} " + form.format(f"{before[first]:.15g}", f"{after[first]:.15g}") + others


def _extent(shape: tuple[int, ...]) -> str:
    return f"{' × '.join(map(str, shape))} value{'s' * (math.prod(shape) != 1)}"
