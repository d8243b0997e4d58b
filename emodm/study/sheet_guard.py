"""Making sure that a new batch replaces only a file that the study could write again."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from emodm.errors import EmodmError
from emodm.study import edits
from emodm.study.design_tables import table_values
from emodm.study.journal import Journal
from emodm.study.problem_file import ID
from emodm.study.result_tables import open_table
from emodm.study.telling import review
from emodm.study.wording import id_ranges, listed
from emodm.tables import cell_grid, numbers
from emodm.tables.reading import MAX_MEGABYTES
from emodm.text import read_text

_OWN_WORK = re.compile(r"comments|drawings/|media/|chart|pivot|vbaProject|embeddings/")
"""The parts of a workbook that hold more than cells."""


def require_replaceable(journal: Journal, path: Path) -> None:
    if not path.exists() or not path.stat().st_size:
        return
    try:
        receipt, loss = review(journal, path, all_edited=False), _own_work(journal, path)
    except EmodmError:
        raise EmodmError(f"{path}: exists, and is no batch of this study; move it first") from None
    told = {number for number in receipt.results if number in journal.results and loss}
    if untold := (receipt.results.keys() | receipt.partial.keys()) - told:
        raise EmodmError(
            f"{path}: holds results for {id_ranges(untold)} that the study lacks; "
            "`emodm tell` them first, or move the file"
        )
    if loss:
        raise EmodmError(f"{path}: holds {loss}, which would be lost; write to another file")


def _own_work(journal: Journal, path: Path) -> str | None:
    spec, codec = journal.spec, journal.known.codec
    table, own = open_table(spec, path), {ID, *codec.columns, *spec.outputs}
    if added := [repr(column) for column in table if column not in own]:
        return f"columns of your own ({', '.join(listed(added, 3))})"
    ids = numbers(table, [ID])[ID]
    if not ids.isin(range(1, len(journal) + 1)).all():
        return "rows of your own"
    stored = journal.designs(ids.astype(int).tolist())
    if (edited := edits.compare(table_values(table, codec, [])[0], stored, codec)[0]).any():
        return f"edits to {id_ranges(ids.to_numpy(int)[edited.any(axis=1)])}"
    if path.suffix.lower() == ".xlsx" and (parts := _beyond_cells(path)):
        return parts
    in_table = table.shape[1] + np.count_nonzero(cell_grid(table) != "")
    return "notes beside the table" if _filled_cells(path) > in_table else None


def _beyond_cells(path: Path) -> str | None:
    with zipfile.ZipFile(path) as archive:
        parts = archive.namelist()
        sheets = [part for part in parts if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part)]
        if len(sheets) > 1:
            return "other sheets"
        if any(map(_OWN_WORK.search, parts)):
            return "comments, charts or pictures"
        formulas = any(re.search(rb"<(\w+:)?f[ >]", archive.read(sheet)) for sheet in sheets)
        return "formulas" if formulas else None


def _filled_cells(path: Path) -> int:
    """How many cells hold anything, in the table or around it."""
    from python_calamine import CalamineWorkbook

    def count(rows: Iterable[Iterable[object]]) -> int:
        return sum(bool(str(cell).strip()) for row in rows for cell in row)

    if path.suffix.lower() == ".xlsx":
        with CalamineWorkbook.from_path(path) as book:
            return count(book.get_sheet_by_index(0, load_merged_cells=False).to_python())
    text = read_text(path, MAX_MEGABYTES)
    separator = max(",;\t|", key=text.partition("\n")[0].count)
    return count(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
