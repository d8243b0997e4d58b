"""The rows of a table that hold no result. None is left out without a word."""

import logging
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from emodm.arrays import Mask
from emodm.tables.cells import cell_grid, source_of
from emodm.text import name_key

logger = logging.getLogger(__name__)

STATE_COLUMNS = {"status", "state", "trial_status", "job_status", "run_status"}
UNFINISHED = {
    "pending", "queued", "waiting", "submitted", "scheduled", "not_started", "candidate", "staged",
    "running", "in_progress", "abandoned", "cancelled", "canceled", "pruned", "early_stopped",
    "stale",
}  # fmt: skip
FAILED = {"fail", "failed", "failure", "error", "crashed", "diverged"}
"""The words of Optuna, Ax, SLURM and people."""

_SUMMARIES = {
    "total", "totals", "grand_total", "sum", "average", "mean", "+/-/=", "+/-/≈", "friedman_rank",
}  # fmt: skip

LISTED_ROWS = 10


def say_left_out(source: str, rows: Sequence[object], why: str) -> None:
    if count := len(rows):
        listed = ", ".join(map(str, rows[:LISTED_ROWS])) + ", ..." * (count > LISTED_ROWS)
        s = "s" * (count > 1)
        logger.warning("%s: left out %d row%s %s (row%s %s)", source, count, s, why, s, listed)


def leave_out(table: pd.DataFrame, rows: Mask, why: str) -> pd.DataFrame:
    say_left_out(source_of(table), table.index[rows].tolist(), why)
    return table[~rows] if rows.any() else table


def without_summaries(table: pd.DataFrame, labels: Collection[str]) -> pd.DataFrame:
    """Less the last rows that start with `Total` or the like. In `labels`, that is a name."""
    summaries = np.zeros(len(table), dtype=bool)
    for row in range(len(table) - 1, 0, -1):
        cells = zip(table.columns, cell_grid(table.iloc[row]), strict=True)
        column, cell = next(((column, cell) for column, cell in cells if cell != ""), ("", ""))
        if column in labels or name_key(cell).rstrip(":") not in _SUMMARIES:
            break
        summaries[row] = True
    return leave_out(table, summaries, "summing up the others")


def without_unfinished(
    table: pd.DataFrame, outputs: Collection[str], inputs: Collection[str] = ()
) -> pd.DataFrame:
    """Less the rows that say `running` or the like, as their status or in place of an output.

    A column among `inputs` or `outputs` is no status, whatever it is called.
    """
    columns = _state_columns(table, {*inputs, *outputs}) | table.columns.isin(list(outputs))
    rows, words = _saying(table.loc[:, columns], UNFINISHED)
    return leave_out(table, rows, f"marked as {' or '.join(words)}")


def marked_failed(table: pd.DataFrame, own: Collection[str]) -> Mask:
    """The rows whose status says that they failed, whatever numbers they hold."""
    return _saying(table.loc[:, _state_columns(table, own)], FAILED)[0]


def _state_columns(table: pd.DataFrame, own: Collection[str]) -> Mask:
    return np.array([c not in own and name_key(c) in STATE_COLUMNS for c in table], dtype=bool)


def _saying(part: pd.DataFrame, words: set[str]) -> tuple[Mask, list[str]]:
    """The rows with one of the words, and those found. An enum prints as `TrialState.RUNNING`."""
    cells = part.loc[:, [dtype.kind not in "fiub" for dtype in part.dtypes]].map(str)
    keys = {cell: name_key(cell.rpartition(".")[2]) for cell in set(cells.to_numpy().flat)}
    found = {cell: key for cell, key in keys.items() if key in words}
    return cells.isin(list(found)).any(axis=1).to_numpy(dtype=bool), sorted({*found.values()})
