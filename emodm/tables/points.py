"""Reading a file with a row of numbers for each point, with or without a header."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.numerals import readings, to_numbers
from emodm.tables.headers import Names
from emodm.tables.reading import HEADER_ROWS, Row, numbers, read_table, ways_to_read


def read_points(path: str | Path, names: Sequence[str]) -> Array:
    """The columns of those names if a header has them, and else all columns, in their order."""
    for _, rows in ways_to_read(path):
        if any(
            Names(names).score(cells)[0] == len(names) for _, cells in islice(rows, HEADER_ROWS)
        ):
            return numbers(read_table(path, names), names).to_numpy()
    for _, rows in ways_to_read(path):
        found = [(number, [c for c in cells if str(c).strip()]) for number, cells in rows]
        first = next((i for i, (_, cells) in enumerate(found) if _are_values(cells)), None)
        if first is not None and len(found[first][1]) == len(names):
            return _points(found[first:], path)
    raise EmodmError(
        f"{path}: expected a row of {len(names)} numbers for each point; "
        f"if there are other columns, head these {', '.join(names)}"
    )


def _are_values(cells: Sequence[object]) -> bool:
    """Titles and the header end at the first row that is at least half numbers."""
    return 2 * sum(bool(readings(cell)) for cell in cells) >= len(cells) > 0


def _points(rows: Sequence[Row], path: str | Path) -> Array:
    (number, first), width = rows[0], len(rows[0][1])
    if width > 1 and list(first) == list(map(str, range(width))):
        raise EmodmError(
            f"{path}: row {number} may be a point, or pandas' numbers for the columns; "
            "write its 0 as 0.0, or remove it"
        )
    for number, cells in rows:
        if len(cells) != width:
            raise EmodmError(f"{path}: row {number} has {len(cells)} values, and needs {width}")
    grid = np.array([cells for _, cells in rows], dtype=object)
    return to_numbers(grid, lambda row, _: f"{path}: row {rows[row][0]}")
