"""Matching a table of results to a study's designs. Nothing is stored here."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from emodm.arrays import Array, Indices, Mask
from emodm.errors import EmodmError
from emodm.simulation.result import Result, judge
from emodm.space.codec import Codec
from emodm.study import edits
from emodm.study.design_tables import require_columns, require_units, table_values
from emodm.study.journal import Journal
from emodm.study.problem_file import ID, ProblemSpec
from emodm.study.receipt import Receipt
from emodm.study.wording import id_ranges
from emodm.tables import numbers, read_table, source_of

SAME_RESULT = 1e-9
"""A result that comes back through a spreadsheet may differ by this share, and is no correction."""

SAME_DESIGN, TWIN_COLUMNS = 1e-5, 20
"""A row holds another id's design if its first variables match that design to five digits."""

MOST_FOREIGN = 0.25
"""The share of rows that may be wholly edited. Studies share the probes, so the first sheets of
two differ in only a third of their rows."""


def review(journal: Journal, source: pd.DataFrame | str | Path, all_edited: bool) -> Receipt:
    """Work out what `source` adds, or raise if any of it cannot be taken.

    NaN in a DataFrame means failed. In a file, a row whose results are all empty is not in yet.
    """
    spec, outputs = journal.spec, list(journal.spec.outputs)
    table = _table(spec, source)
    blank = table[outputs].isin([""]).all(axis=1).to_numpy()
    empty_ids = numbers(table[blank], [ID])[ID].dropna().astype(int).tolist()
    table = table[~blank]
    ids = _ids(table, len(journal))
    told, values = table_values(table, spec.codec, outputs)
    stored = journal.designs(ids)
    edited, altered = edits.compare(told, stored, spec.codec)
    if not all_edited:
        _require_own_designs(table, ids, told, stored, altered, spec.codec)
    X = np.where(edited, told, stored)
    results = [_result(x, y, spec) for x, y in zip(X, values.to_numpy().tolist(), strict=True)]

    receipt = Receipt()
    for number, row in _one_row_each(table, ids, results, X).items():
        before, result = journal.results.get(number), results[row]
        if edited[row].any():
            receipt.designs[number] = X[row]
            receipt.edited[number] = edits.describe(stored[row], X[row], edited[row], spec.codec)
        if before and _same(before, result) and number not in receipt.edited:
            receipt.repeated.append(number)
            continue
        receipt.results[number] = result
        if before and not _same(before, result):
            receipt.corrected[number] = _correction(before, result, outputs)
    receipt.outstanding = [number for number in journal.pending if number not in receipt.results]
    receipt.blank = sorted(set(empty_ids) & set(receipt.outstanding))
    return receipt


def require_told(journal: Journal, path: Path) -> None:
    """Refuse to let a new batch replace a file that may hold results which the study lacks."""
    if not path.exists() or not path.stat().st_size:
        return
    try:
        untold = review(journal, path, all_edited=True).results
    except EmodmError:
        raise EmodmError(f"{path}: exists, and is no batch of this study; move it first") from None
    if untold:
        raise EmodmError(
            f"{path}: holds results for {id_ranges(untold)} that the study lacks; "
            "`emodm tell` them first, or move the file"
        )


def _table(spec: ProblemSpec, source: pd.DataFrame | str | Path) -> pd.DataFrame:
    if isinstance(source, str | Path):
        table = read_table(source, [ID, *spec.outputs, *spec.codec.columns])
    elif not isinstance(source, pd.DataFrame):
        raise EmodmError(
            f"results must be a DataFrame indexed by id, or a file's path, not a "
            f"{type(source).__name__}; add a column for each output to the table from `ask`"
        )
    elif source.columns.has_duplicates:
        raise EmodmError(f"two columns are called {source.columns[source.columns.duplicated()][0]}")
    elif ID in source:
        table = source
    elif source.index.name is None and len(source) and source.index[0] == 0:
        raise EmodmError("the results need their ids: keep the index that `ask` returned")
    else:
        table = source.copy().assign(**{ID: source.index})
    require_columns(table, [ID, *spec.outputs])
    require_units(table, spec.units)
    return table


def _ids(table: pd.DataFrame, proposed: int) -> Indices:
    ids = numbers(table, [ID])[ID].to_numpy()
    if strays := np.flatnonzero(~np.isin(ids, np.arange(1, proposed + 1))).tolist():
        stray = ids[strays[0]]
        problem = "has no id" if np.isnan(stray) else f"id {stray:g} was never asked for"
        raise EmodmError(
            f"{source_of(table)}: row {table.index[strays[0]]}: {problem}; this study has handed "
            f"out {id_ranges(range(1, proposed + 1))}. Other designs come in by `emodm import`."
        )
    return ids.astype(int)


def _require_own_designs(
    table: pd.DataFrame, ids: Indices, told: Array, stored: Array, altered: Mask, codec: Codec
) -> None:
    """Refuse rows whose ids have slipped, or come from another study, where they would pass."""
    given = np.isfinite(told) & ~codec.fixed
    telling = given & ~codec.discrete if (given & ~codec.discrete).any() else given
    foreign = np.flatnonzero(telling.any(axis=1) & (altered | ~telling).all(axis=1))
    problem = ""
    if len(foreign) > max(2, MOST_FOREIGN * len(ids)) and telling.any(axis=0).sum() > 1:
        problem = f"in {len(foreign)} of {len(ids)} rows, no variable is as this study proposed it"
    elif not codec.discrete[telling.any(axis=0)].all():
        for row in foreign.tolist():
            columns = np.flatnonzero(telling[row])[:TWIN_COLUMNS]
            alike = np.isclose(stored[:, columns], told[row, columns], rtol=SAME_DESIGN, atol=0)
            if (twins := alike.all(axis=1)).any():
                twin = ids[twins.argmax()]
                problem = f"row {table.index[row]} has id {ids[row]}, but the design of id {twin}"
                break
    if problem:
        raise EmodmError(
            f"{source_of(table)}: {problem}. Were the ids sorted apart from their rows, or is it "
            "another study's file? If these designs were simulated, pass `--all-edited`."
        )


def _result(x: Array, y: list[float], spec: ProblemSpec) -> Result:
    given = {name: v for name, v in zip(spec.outputs, y, strict=True) if not math.isnan(v)}
    failure = judge(given, spec.outputs).failure if given else "told as failed"
    return Result(y, failure or edits.fault(x, spec.codec))


def _one_row_each(
    table: pd.DataFrame, ids: Indices, results: Sequence[Result], X: Array
) -> dict[int, int]:
    """A row for each id. A rerun that worked counts over a failure; two answers are an error."""
    chosen: dict[int, int] = {}
    for row, number in enumerate(ids.tolist()):
        first = chosen.setdefault(number, row)
        if results[first].failure:
            chosen[number] = row
        elif not results[row].failure and not (
            _same(results[first], results[row]) and np.allclose(X[first], X[row], SAME_RESULT, 0)
        ):
            raise EmodmError(
                f"{source_of(table)}: rows {table.index[first]} and {table.index[row]} "
                f"disagree about id {number}; remove the wrong one"
            )
    return chosen


def _same(a: Result, b: Result) -> bool:
    alike = a is b or np.allclose(a.values, b.values, rtol=SAME_RESULT, atol=0, equal_nan=True)
    return alike and bool(a.failure) == bool(b.failure)


def _correction(before: Result, after: Result, outputs: Sequence[str]) -> str:
    if before.failure or after.failure:
        return f"had failed: {before.failure}" if before.failure else "had succeeded"
    changes = zip(outputs, before.values, after.values, strict=True)
    return ", ".join(f"{name} {a:.10g} -> {b:.10g}" for name, a, b in changes if a != b)
