"""Finding the table in a CSV file or workbook, however it was saved or typed."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from emodm.errors import EmodmError
from emodm.numerals import means_no_value, readings, to_numbers
from emodm.tables.cells import cell_grid, unguarded
from emodm.text import name_key, read_text, require_file

Row = tuple[int, Sequence[Any]]
"""A row's number in its file, and its cells."""

MAX_MEGABYTES = 300
"""About 15 million cells at full precision, or 3000 designs of 5000 variables."""

MAX_UNPACKED_MEGABYTES = 1000
MAX_CELLS = 30_000_000
HEADER_ROWS = 50
"""The header is looked for this far down, below titles and notes."""

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_UNIT = re.compile(r"(.+?)\s*[(\[]([^()\[\]]*)[)\]]")
_TOTALS = {"total", "totals", "grand_total", "sum", "average"}


def read_table(path: str | Path, columns: Collection[str] = ()) -> pd.DataFrame:
    """The cells of a CSV file or workbook, as found, indexed by their row's number in the file.

    `columns` are the names that the caller knows. They pick the separator, sheet and header row,
    and headers that differ from them in case, spacing or a bracketed unit take their spelling.
    `attrs["units"]` keeps those units. An empty cell is "". `numbers` converts columns.
    """
    names = _Names(columns)
    readers = _sheets(path) if Path(path).suffix.lower() in _WORKBOOKS else _separations(path)
    options = []
    for sheet, rows in readers:
        if top := list(islice(rows, HEADER_ROWS)):
            scores = [names.score(cells) for _, cells in top]
            options.append((max(scores), sheet, top[scores.index(max(scores)) :], rows))
    if not options:
        raise EmodmError(f"{path}: no table here; the file is empty, or is not CSV or XLSX")
    score, sheet, top, rest = max(options, key=lambda option: option[0])
    rivals = [other[1] for other in options if other[0][0] == score[0] > 0]
    if sheet and len(rivals) > 1:
        raise EmodmError(f"{path}: the sheets {rivals} all fit; save the right one by itself")
    return _frame(top[0][1], [*top[1:], *rest], names, str(path))


def numbers(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Columns of a table as floats. Empty cells, `n/a`, `failed` and `#DIV/0!` are NaN."""
    part = table[list(columns)]
    if all(dtype.kind in "fiub" for dtype in part.dtypes):
        return part.astype(float)

    def place(row: int, column: int) -> str:
        return f"{source_of(table)}: row {part.index[row]}, {columns[column]}"

    values = to_numbers(cell_grid(part), place)
    return pd.DataFrame(values, index=part.index, columns=part.columns)


def source_of(table: pd.DataFrame) -> str:
    """What an error should call the table."""
    return str(table.attrs.get("source", "the table"))


class _Names:
    """Recognises the caller's column names among header cells."""

    def __init__(self, columns: Collection[str]) -> None:
        self._known = {name_key(name): name for name in columns}

    def read(self, cell: object) -> tuple[str, str]:
        """The name in a header cell, and its unit."""
        text = unguarded(str(cell).strip())
        if name := self._known.get(name_key(text).removeprefix("#").lstrip("_")):
            return name, ""
        if parts := _UNIT.fullmatch(unicodedata.normalize("NFKC", text)):
            if name := self._known.get(name_key(f"{parts[1]}_{parts[2]}")):
                return name, ""
            if name := self._known.get(name_key(parts[1])):
                return name, parts[2].strip()
        return self._known.get(name_key(text), text), ""

    def score(self, cells: Sequence[Any]) -> tuple[int, int]:
        """How much a row looks like the header: its known names, then its cells of text."""
        words = [c for c in cells if isinstance(c, str) and c.strip(' "+-.,;\t|0123456789eE')]
        words += [c for c in cells if c in ("e", "E")]
        found = {name_key(self.read(word)[0]) for word in words}
        return len(found & self._known.keys()), len(words)


def _separations(path: str | Path) -> Iterator[tuple[str, Iterator[Row]]]:
    lines = io.StringIO(read_text(path, MAX_MEGABYTES), newline="").readlines()
    for separator in ",;\t|":
        yield "", _filled(_records(lines, separator))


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
    from python_calamine import CalamineError, CalamineWorkbook

    if zipfile.is_zipfile(require_file(path, MAX_MEGABYTES)):
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 1e6:
                raise EmodmError(f"{path}: unpacks past the limit of {MAX_UNPACKED_MEGABYTES} MB")
    try:
        with Path(path).open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                yield name, _filled(sheet.to_python(skip_empty_area=False))
    except CalamineError as error:
        raise EmodmError(f"{path}: not a readable workbook ({error}); save it again") from None


def _filled(rows: Iterable[Sequence[Any]]) -> Iterator[Row]:
    numbered = enumerate(rows, start=1)
    return ((number, cells) for number, cells in numbered if any(str(c).strip() for c in cells))


def _frame(header: Sequence[Any], rows: list[Row], names: _Names, source: str) -> pd.DataFrame:
    titles, units = map(list, zip(*map(names.read, header), strict=True))
    kept = [i for i, title in enumerate(titles) if title]
    for title, count in Counter(titles[i] for i in kept).items():
        if count > 1 and names.score([title])[0]:
            raise EmodmError(f"{source}: {count} columns are called {title!r}; keep one")
    rows = [row for row in rows if row[1] != header and not _is_comment(row[1])]
    if len(rows) > 1 and _holds_units(rows[0][1], rows[1][1]):
        for i, cell in enumerate(rows.pop(0)[1][: len(units)]):
            units[i] = units[i] or str(cell).strip(" ()[]").removeprefix("-")
    if rows and name_key(next(c for c in rows[-1][1] if str(c).strip())).rstrip(":") in _TOTALS:
        rows.pop()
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
    """Whether the first row has no numbers, and has words where the second has numbers."""
    if any(readings(cell) and not means_no_value(cell) for cell in first):
        return False
    if all(str(cell).strip() in ("", "-") for cell in first):
        return True
    pairs = zip(first, second, strict=False)
    return any(not readings(a) and readings(b) and not means_no_value(b) for a, b in pairs)
