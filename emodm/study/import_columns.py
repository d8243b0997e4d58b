"""Matching the columns of a table that was made elsewhere to a problem file's names."""

import re
import unicodedata
from collections import Counter

import pandas as pd

from emodm.errors import EmodmError
from emodm.study.design_tables import require_units
from emodm.study.problem_file import ProblemSpec
from emodm.tables import source_of, with_names
from emodm.tables.headers import COMMENT_MARKS
from emodm.text import name_key

_CELL = re.compile(r"(.+?)[\s_]*[(\[]?(\d+)[)\]]?(?:\s*[(\[](.*)[)\]])?")
"""The header of a vector's column: its name, its index, and perhaps a unit."""


def with_known_names(table: pd.DataFrame, spec: ProblemSpec) -> pd.DataFrame:
    """Spell columns as the problem does, with each vector's numbered from 0 on its own mesh.

    `attrs["units"]` then has the unit that the header gives each variable and output.
    """
    vectors = {name_key(name): name for name, variable in spec.variables.items() if variable.size}
    scalars = [name for name, variable in spec.variables.items() if not variable.size]
    plain = {*scalars, *spec.outputs, *spec.conditions}
    table = with_names(table, plain)
    names, units = list(table.columns), dict(table.attrs["units"])
    cells: dict[str, list[tuple[int, int]]] = {}
    for position, column in enumerate(names):
        cell = _CELL.fullmatch(unicodedata.normalize("NFKC", column).lstrip(COMMENT_MARKS))
        if cell and column not in plain and (name := vectors.get(name_key(cell[1]))):
            cells.setdefault(name, []).append((int(cell[2]), position))
            if (unit := cell[3] or units.pop(column, "")) and units.setdefault(name, unit) != unit:
                raise EmodmError(
                    f"{source_of(table)}: {name} has cells in {units[name]} and in {unit}; "
                    "convert them to one unit"
                )
    for name, found in cells.items():
        first = min(min(found)[0], 1)
        for i, (index, position) in enumerate(sorted(found)):
            if index != first + i:
                fault = f"{name}_{index} twice" if index < first + i else f"no {name}_{first + i}"
                raise EmodmError(f"{source_of(table)}: has {fault}; a vector needs each cell once")
            names[position] = f"{name}_{i}"
    if twice := [name for name, count in Counter(names).items() if count > 1 and name in plain]:
        raise EmodmError(f"{source_of(table)}: two columns are called {min(twice)!r}; keep one")
    renamed = table.set_axis(names, axis=1)
    renamed.attrs = table.attrs | {"units": units}
    require_units(renamed, spec.units)
    return renamed
