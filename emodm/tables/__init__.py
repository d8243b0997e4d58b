"""The one reader and writer of users' CSV and XLSX files."""

from emodm.tables.cells import cell_grid
from emodm.tables.reading import numbers, read_table, source_of
from emodm.tables.writing import require_writable, write_table

__all__ = ["cell_grid", "numbers", "read_table", "require_writable", "source_of", "write_table"]
