"""Matching a table of results to a study's designs. Nothing is stored here."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from emodm.arrays import Array, Indices, Mask
from emodm.errors import EmodmError
from emodm.simulation.result import Result
from emodm.space.codec import Codec
from emodm.study import edits
from emodm.study.design_tables import require_columns, table_values
from emodm.study.journal import Journal
from emodm.study.ownership import confirm_ids, require_ids, require_own_designs
from emodm.study.problem_file import ID, ProblemSpec
from emodm.study.receipt import Receipt
from emodm.study.result_tables import Reading, awaits, open_table, read_results
from emodm.study.wording import id_ranges
from emodm.tables import numbers, source_of, without_unfinished

SAME_RESULT = 1e-9
"""A result that comes back through a spreadsheet may differ by this share, and is no correction."""


def review(journal: Journal, source: pd.DataFrame | str | Path, all_edited: bool) -> Receipt:
    """Work out what `source` adds, or raise if any of it cannot be taken.

    An empty cell or an absent column changes nothing. NaN in a DataFrame fails a design that has
    no value there yet.
    """
    spec, codec = journal.spec, journal.known.codec
    table, by_index = _table(spec, source)
    rows = read_results(spec, table)
    is_frame = isinstance(source, pd.DataFrame)
    blank = np.array([row.blank and not is_frame for row in rows], dtype=bool)
    known = numbers(table, [ID])[ID].isin(range(1, len(journal) + 1)).to_numpy()
    table, rows = table[known | ~blank], [rows[i] for i in np.flatnonzero(known | ~blank)]
    if by_index and 0 in table.index:
        require_ids(journal, table.index)
    ids = _ids(table, len(journal))
    told, stored = table_values(table, codec, [])[0], journal.designs(ids)
    edited, altered = edits.compare(told, stored, codec)
    if by_index and not confirm_ids(told, altered, codec):
        require_ids(journal, table.index)
    if not all_edited:
        require_own_designs(table, ids, told, stored, altered, codec)
    X = _simulated(told, stored, edited, spec.codec)

    receipt = Receipt()
    due = np.isin(list(spec.outputs), table.columns) & is_frame
    for number, (row, reading) in _one_row_each(table, ids, rows, X, spec).items():
        if reading.blank and not is_frame:
            receipt.blank += [number] * (number not in journal.results)
            continue
        if edited[row].any():
            receipt.designs[number] = X[row]
            receipt.edited[number] = edits.describe(stored[row], X[row], edited[row], codec)
        _take(receipt, journal, number, reading, due)
    if moved := list(receipt.designs):
        reasons = edits.why_outside(np.array([*receipt.designs.values()]), spec.codec)
        receipt.outside = {moved[row]: reason for row, reason in reasons.items()}
    receipt.outstanding = [number for number in journal.pending if number not in receipt.results]
    return receipt


def _simulated(told: Array, stored: Array, edited: Mask, codec: Codec) -> Array:
    """The proposed designs with their edits. An edited mixture counts as it was written, whole."""
    written = np.where(np.isnan(told), stored, edits.tidied(told, codec))
    X = np.where(edited, written, stored)
    if codec.input_constraints:
        whole = edits.balanced(written, codec)
        mended = edited.any(axis=1) & codec.broken(X).any(axis=1) & ~codec.broken(whole).any(axis=1)
        X[mended] = whole[mended]
    return X


def _take(receipt: Receipt, journal: Journal, number: int, reading: Reading, due: Mask) -> None:
    """Add one design's row to the receipt. Without a value for a `due` output, the design fails."""
    spec, stored = journal.spec, journal.results.get(number)
    before = stored or journal.partial.get(number)
    result = reading.over(before, spec)
    if reading.blank and not before:
        result = replace(reading, marked=True).over(None, spec)
    missing = np.isnan(result.values)
    if (due & np.isnan(reading.values) & ~missing).any():
        receipt.kept.append(number)
    unchanged = before is not None and all(map(same_number, before.values, result.values))
    if stored and unchanged and not reading.marked:
        result = replace(result, failure=stored.failure)
    news = not unchanged or number in receipt.edited or (before and _news(before, result))
    if not stored and not reading.failed and not (due & missing).any() and awaits(result, spec):
        receipt.partial |= {number: result} if news else {}
        receipt.awaiting[number] = ", ".join(np.array(list(spec.outputs))[missing])
    elif stored and not news:
        receipt.repeated.append(number)
    else:
        receipt.results[number] = result
        if stored and not (unchanged and bool(stored.failure) == bool(result.failure)):
            receipt.corrected[number] = _correction(stored, result, list(spec.outputs))


def _table(spec: ProblemSpec, source: pd.DataFrame | str | Path) -> tuple[pd.DataFrame, bool]:
    """The rows that are not marked as unfinished, and whether their ids come from the index."""
    if not isinstance(source, pd.DataFrame | str | Path):
        raise EmodmError(
            f"results must be a DataFrame indexed by id, or a file's path, not a "
            f"{type(source).__name__}; add a column for each output to the table from `ask`"
        )
    table = open_table(spec, source)
    if by_index := isinstance(source, pd.DataFrame) and ID not in table:
        table = table.copy().assign(**{ID: table.index})
    given = [name for name in spec.outputs if name in table]
    require_columns(table, [ID, *(given or spec.outputs)])
    return without_unfinished(table, spec.outputs, spec.codec.columns), by_index


def _ids(table: pd.DataFrame, proposed: int) -> Indices:
    ids = numbers(table, [ID])[ID].to_numpy()
    if strays := np.flatnonzero(~np.isin(ids, np.arange(1, proposed + 1))).tolist():
        stray = ids[strays[0]]
        problem = "has no id" if np.isnan(stray) else f"id {stray:g} was never asked for"
        raise EmodmError(
            f"{source_of(table)}: row {table.index[strays[0]]}: {problem}; this study has handed "
            f"out {id_ranges(range(1, proposed + 1))}. Other designs come in by `emodm add`."
        )
    return ids.astype(int)


def _one_row_each(
    table: pd.DataFrame, ids: Indices, rows: Sequence[Reading], X: Array, spec: ProblemSpec
) -> dict[int, tuple[int, Reading]]:
    """A row for each id. A rerun that worked counts over a failure; two answers are an error."""

    def fruitless(reading: Reading) -> bool:
        result = reading.over(None, spec)
        unsound = bool(result.failure) and not awaits(result, spec)
        return reading.failed or reading.blank or unsound

    chosen: dict[int, tuple[int, Reading]] = {}
    for row, (number, new) in enumerate(zip(ids.tolist(), rows, strict=True)):
        first, old = chosen.setdefault(number, (row, new))
        if first == row or new.blank:
            continue
        if fruitless(old):
            chosen[number] = row, new
        elif not fruitless(new):
            values = np.where(np.isnan(old.values), new.values, old.values)
            agree = np.isclose(values, new.values, SAME_RESULT, 0) | np.isnan(new.values)
            if not (agree.all() and np.allclose(X[first], X[row], SAME_RESULT, 0)):
                raise EmodmError(
                    f"{source_of(table)}: rows {table.index[first]} and {table.index[row]} "
                    f"disagree about id {number}; remove the wrong one"
                )
            chosen[number] = first, replace(old, values=values, extras={**new.extras, **old.extras})
    return chosen


def same_number(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=SAME_RESULT) or (math.isnan(a) and math.isnan(b))


def _news(before: Result, after: Result) -> bool:
    """Whether a result with the same values says anything more."""
    pairs = [(before.extras.get(name), value) for name, value in after.extras.items()]
    return bool(before.failure) != bool(after.failure) or not all(
        same_number(a, b) if isinstance(a, float) and isinstance(b, float) else a == b
        for a, b in pairs
    )


def _correction(before: Result, after: Result, outputs: Sequence[str]) -> str:
    if before.failure or after.failure:
        return f"had failed: {before.failure}" if before.failure else "had succeeded"
    changes = zip(outputs, before.values, after.values, strict=True)
    return ", ".join(f"{name} {a:.10g} -> {b:.10g}" for name, a, b in changes if a != b)
