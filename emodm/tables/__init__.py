"""The one reader and writer of users' CSV and XLSX files."""

from emodm.tables.cells import cell_grid, source_of
from emodm.tables.headers import with_names
from emodm.tables.points import read_points
from emodm.tables.reading import numbers, read_table
from emodm.tables.rows import leave_out, marked_failed, without_summaries, without_unfinished
from emodm.tables.series import read_series
from emodm.tables.writing import require_writable, write_table

__all__ = [
    "cell_grid",
    "leave_out",
    "marked_failed",
    "numbers",
    "read_points",
    "read_series",
    "read_table",
    "require_writable",
    "source_of",
    "with_names",
    "without_summaries",
    "without_unfinished",
    "write_table",
]
