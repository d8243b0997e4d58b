"""Finding the table in a CSV file or workbook, however it was saved or typed."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from emodm.errors import EmodmError
from emodm.numerals import decimal_marks, is_number, means_no_value, to_numbers
from emodm.tables.cells import cell_grid, source_of, unguarded
from emodm.tables.headers import Names
from emodm.tables.rows import say_left_out, without_summaries
from emodm.text import read_text, require_file

Row = tuple[int, Sequence[Any]]
"""A row's number in its file, and its cells."""

MAX_MEGABYTES = 300
"""About 15 million cells at full precision, or 3000 designs of 5000 variables."""

MAX_UNPACKED_MEGABYTES = 1000
MAX_CELLS = 30_000_000
HEADER_ROWS = 50
"""The header is looked for this far down, below titles and notes."""

SAMPLED_CELLS = 10_000
"""Enough to show a file's decimal mark, and which columns hold names."""

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}


class _Reading(NamedTuple):
    """One way to read a file: a sheet, or a separator. `top` starts with the likeliest header."""

    score: tuple[int, int]
    way: str
    above: list[Row]
    top: list[Row]
    rest: Iterator[Row]


def read_table(path: str | Path, columns: Collection[str] = ()) -> pd.DataFrame:
    """The cells of a CSV file or workbook, as found, indexed by their row's number in the file.

    `columns` are the names that the caller knows. They pick the separator, sheet and header row,
    and headers that differ from them in case, spacing or a bracketed unit take their spelling.
    `attrs["units"]` keeps those units. An empty cell is "". `numbers` converts columns.
    """
    names, workbook = Names(columns), _is_workbook(path)
    readings = _ranked(ways_to_read(path), names, path)
    found = _best_sheet(readings, path) if workbook else _best_separator(readings)
    above = [number for number, cells in found.above if sum(map(is_number, cells)) > 1]
    say_left_out(str(path), above, f"above the header in row {found.top[0][0]}")
    table = _frame(found.top[0][1], [*found.top[1:], *found.rest], names, str(path))
    sample = table.head(max(2, SAMPLED_CELLS // max(1, table.shape[1]))).to_numpy()
    if workbook or found.way not in (
        ",",
        " ",
    ):  # such files are saved where 12.500 is over a thousand
        table.attrs["decimal_marks"] = decimal_marks(sample.flat)
    numeric = [any(map(is_number, cells)) for cells in sample.T]
    return without_summaries(table, labels=table.columns[~np.array(numeric, dtype=bool)])


def numbers(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Columns of a table as floats. Empty cells, `n/a`, `failed` and `#DIV/0!` are NaN."""
    part = table[list(columns)]
    if all(dtype.kind in "fiub" for dtype in part.dtypes):
        return part.astype(float)

    def place(row: int, column: int) -> str:
        return f"{source_of(table)}: row {part.index[row]}, {columns[column]}"

    values = to_numbers(cell_grid(part), place, table.attrs.get("decimal_marks"))
    return pd.DataFrame(values, index=part.index, columns=part.columns)


def ways_to_read(path: str | Path) -> Iterator[tuple[str, Iterator[Row]]]:
    """The filled rows of each visible sheet, or under each separator."""
    if _is_workbook(path):
        return _sheets(path)
    lines = io.StringIO(read_text(path, MAX_MEGABYTES), newline="").readlines()
    return ((separator, _filled(_records(lines, separator))) for separator in ",;\t| ")


def _is_workbook(path: str | Path) -> bool:
    return Path(path).suffix.lower() in _WORKBOOKS


def _best_sheet(readings: list[_Reading], path: str | Path) -> _Reading:
    best, *others = readings
    if rivals := [other.way for other in others if other.score[0] == best.score[0] > 0]:
        raise EmodmError(
            f"{path}: the sheets {[best.way, *rivals]} all fit; "
            "hide the others, or save the right one by itself"
        )
    return best


def _best_separator(readings: list[_Reading]) -> _Reading:
    """Titles and names hold spaces too, so those part the cells only where nothing else does."""
    best = next((reading for reading in readings if reading.way != " "), readings[0])
    widths = [len(cells) for _, cells in best.top]
    if best.way == "," and widths[0] == 1 < max(widths):  # A lone column, with decimal commas.
        best = next((r for r in readings if r.way == ";" and r.score == best.score), best)
    return readings[0] if best.score[0] == 0 and readings[0].score[0] > 1 else best


def _ranked(
    ways: Iterable[tuple[str, Iterator[Row]]], names: Names, path: str | Path
) -> list[_Reading]:
    readings = []
    for way, rows in ways:
        if top := list(islice(rows, HEADER_ROWS)):
            scores = [names.score(cells) for _, cells in top]
            header = scores.index(max(scores))
            readings.append(_Reading(scores[header], way, top[:header], top[header:], rows))
    if not readings:
        raise EmodmError(f"{path}: no table here; the file is empty, or is not CSV or XLSX")
    return sorted(readings, key=lambda reading: reading.score, reverse=True)


def _records(lines: list[str], separator: str) -> Iterator[Sequence[Any]]:
    """The rows of a CSV file. One that cannot be parsed holds the parser's error."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            yield from reader
            return
        except csv.Error as error:
            yield [error]


def _sheets(path: str | Path) -> Iterator[tuple[str, Iterator[Row]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if zipfile.is_zipfile(require_file(path, MAX_MEGABYTES)):
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 1e6:
                raise EmodmError(f"{path}: unpacks past the limit of {MAX_UNPACKED_MEGABYTES} MB")
    try:
        with Path(path).open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            for about in book.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible:
                    sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                    yield about.name, _filled(sheet.to_python(skip_empty_area=False))
    except CalamineError as error:
        raise EmodmError(f"{path}: not a readable workbook ({error}); save it again") from None


def _filled(rows: Iterable[Sequence[Any]]) -> Iterator[Row]:
    numbered = enumerate(rows, start=1)
    return ((number, cells) for number, cells in numbered if any(str(c).strip() for c in cells))


def _frame(header: Sequence[Any], rows: list[Row], names: Names, source: str) -> pd.DataFrame:
    titles, units = map(list, zip(*map(names.read, header), strict=True))
    kept = [i for i, title in enumerate(titles) if title]
    for title, count in Counter(titles[i] for i in kept).items():
        if count > 1 and names.score([title])[0]:
            raise EmodmError(f"{source}: {count} columns are called {title!r}; keep one")
    asides = {number for number, cells in rows if cells == header or _is_comment(cells)}
    say_left_out(source, sorted(asides), "with a comment, or the header again")
    rows = [row for row in rows if row[0] not in asides]
    if len(rows) > 1 and _holds_units(rows[0][1], rows[1][1]):
        say_left_out(source, [rows[0][0]], "read as the columns' units")
        for i, cell in enumerate(rows.pop(0)[1][: len(units)]):
            units[i] = units[i] or str(cell).strip(" ()[]").removeprefix("-")
    if len(rows) * len(header) > MAX_CELLS:
        raise EmodmError(f"{source}: the table is past the limit of {MAX_CELLS:,} cells")
    grid = np.full((len(rows), len(header)), "", dtype=object)
    for i, (number, cells) in enumerate(rows):
        if isinstance(cells[0], csv.Error):
            raise EmodmError(f"{source}: row {number}: {cells[0]}; check its quotation marks")
        if any(str(cell).strip() for cell in cells[len(header) :]):
            raise EmodmError(
                f"{source}: row {number} has more cells than the header; name every column, "
                "and use decimal points if commas part the cells"
            )
        cells = cells[: len(header)]
        grid[i, : len(cells)] = [unguarded(c.strip()) if isinstance(c, str) else c for c in cells]
    index = pd.Index([number for number, _ in rows], name="row")
    frame = pd.DataFrame(grid[:, kept], index, [titles[i] for i in kept], dtype=object)
    frame.attrs = {"source": source, "units": {titles[i]: units[i] for i in kept if units[i]}}
    return frame


def _is_comment(cells: Sequence[Any]) -> bool:
    return str(cells[0]).startswith(("# ", "```"))


def _holds_units(first: Sequence[Any], second: Sequence[Any]) -> bool:
    """Whether the first row has words alone, each in brackets or above a number, so no name."""
    pairs = [(str(a).strip(), b) for a, b in zip_longest(first, second, fillvalue="")]
    return all(
        not is_number(a)
        and not means_no_value(a)
        and (is_number(b) or a[0] + a[-1] in ("()", "[]"))
        for a, b in pairs
        if a not in ("", "-")
    )
