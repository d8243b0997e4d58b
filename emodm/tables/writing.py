"""Writing a table as CSV or XLSX."""

import csv
import sys
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from emodm.errors import EmodmError
from emodm.files import atomic
from emodm.tables.cells import cell_grid, guarded

XLSX_COLUMNS = 16_384

COLUMN_WIDTH = 12
"""In characters: room for about ten digits. A column with a longer header is wider."""

_SEPARATORS = {".csv": ",", ".txt": ",", ".tsv": "\t"}


def write_table(frame: pd.DataFrame, path: str | Path | None) -> None:
    """Write XLSX or CSV by the file's ending, or CSV to standard output if `path` is None.

    A named index becomes the first column. Text is never left to be taken for a formula.
    """
    if frame.index.name is not None:
        frame = frame.copy().reset_index()
    rows = [list(frame.columns), *cell_grid(frame).tolist()]
    if path is None:
        _write_csv(rows, sys.stdout, ",")
        return
    require_writable(path, frame.shape[1])
    with atomic(path) as draft:
        if separator := _SEPARATORS.get(draft.suffix.lower()):
            with draft.open("w", encoding=_encoding(rows), newline="") as stream:
                _write_csv(rows, stream, separator)
        else:
            _require_no_controls(rows, path)
            _write_xlsx(rows, draft)


def require_writable(path: str | Path, width: int) -> None:
    """Refuse a file type that cannot be written, or cannot hold `width` columns."""
    suffix = Path(path).suffix.lower()
    if suffix not in (*_SEPARATORS, ".xlsx") or Path(path).is_dir():
        raise EmodmError(f"{path}: tables are written to .csv, .tsv or .xlsx files")
    if suffix == ".xlsx" and width > XLSX_COLUMNS:
        raise EmodmError(f"{path}: a sheet holds at most {XLSX_COLUMNS} columns; use .csv")


def _encoding(rows: list[list[Any]]) -> str:
    """Excel needs a byte order mark to read UTF-8. ASCII has none, for some scripts trip on it."""
    plain = all(cell.isascii() for row in rows for cell in row if isinstance(cell, str))
    return "utf-8" if plain else "utf-8-sig"


def _require_no_controls(rows: list[list[Any]], path: str | Path) -> None:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    for cell in (cell for row in rows for cell in row if isinstance(cell, str)):
        if ILLEGAL_CHARACTERS_RE.search(cell):
            raise EmodmError(
                f"{path}: a workbook cannot hold the control character in {cell!r:.40}; use .csv"
            )


def _write_csv(rows: list[list[Any]], stream: TextIO, separator: str) -> None:
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    writer.writerows([c if type(c) is float else guarded(c) for c in row] for row in rows)


def _write_xlsx(rows: list[list[Any]], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "B2"
    for number, title in enumerate(rows[0], start=1):
        width = max(COLUMN_WIDTH, len(str(title)) + 2)
        sheet.column_dimensions[get_column_letter(number)].width = width

    def as_text(value: str) -> Any:
        if not value:
            return None
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"
        return cell

    for row in rows:
        sheet.append([as_text(cell) if isinstance(cell, str) else cell for cell in row])
    book.save(path)
