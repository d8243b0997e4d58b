"""The one view of a study's results, on which status, front, pick and the report agree."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from emodm.arrays import Array, Indices, Mask
from emodm.runs.failures import failed_values, suspected_codes
from emodm.runs.fronts import front_rows
from emodm.samplers.guided.noise import noise_free
from emodm.study.bounds import pressed_bounds
from emodm.study.edits import unplaced
from emodm.study.journal import Journal
from emodm.text import name_key

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)

SECONDS, OUTSIDE, FAILURE, ESTIMATE = "seconds", "outside", "failure", "_estimate"
"""The columns that exports add. The last follows an objective's name."""


class Findings:
    """A row for each design that has a result, in the order of the ids. It changes nothing.

    X is in the user's units, and Y has the declared signs. F and G are minimised.
    """

    def __init__(self, journal: Journal) -> None:
        self.journal, self.spec, self.codec = journal, journal.spec, journal.known.codec
        self.ids: Indices = np.array(sorted(journal.results), dtype=int)
        self.Y = journal.outputs()[self.ids - 1]
        self.F, self.G = self.spec.minimised(self.Y)
        self.succeeded: Mask = np.asarray(np.isfinite(self.Y).all(axis=1))
        self.allowed: Mask = ~np.isin(self.ids, list(journal.outside))
        self.feasible: Mask = self.succeeded & self.allowed & (self.G <= 0).all(axis=1)

    @cached_property
    def X(self) -> Array:
        return self.journal.designs(self.ids)

    @cached_property
    def observed(self) -> Array:
        """The outputs as they were given, those of failed designs too."""
        rows = [self.journal.results[number].values for number in self.ids]
        return np.array(rows, dtype=float).reshape(self.Y.shape)

    @cached_property
    def failures(self) -> dict[int, str]:
        causes, names = self.journal.failures, list(self.spec.outputs)
        huge = failed_values(self.journal.accepted())[self.ids - 1]
        for row in np.flatnonzero(~self.succeeded).tolist():
            cause = f"{names[huge[row].argmax()]} is 1e20 or more in size, far beyond the others"
            causes.setdefault(int(self.ids[row]), cause)
        return dict(sorted(causes.items()))

    @cached_property
    def learnable(self) -> Mask:
        """The rows that a model of the present problem can learn from, as success or failure."""
        usable = ~np.isin(self.ids, list(self.journal.incomplete))
        if len(rows := np.flatnonzero(~self.allowed)):
            X = self.journal.designs(self.ids[rows])
            usable[rows] &= ~unplaced(X, self.spec.codec).any(axis=1)
        return np.asarray(usable)

    @cached_property
    def estimates(self) -> Array | None:
        """The objectives without their noise, with the declared signs, if noise is evident."""
        rows = np.flatnonzero(self.succeeded & self.learnable)
        ids, codec = self.ids[rows], self.spec.codec
        means = noise_free(codec, lambda part: self.journal.designs(ids[part]), self.F[rows])
        if means is None:
            return None
        F = self.F.copy()
        F[rows] = means
        return F * self.codec.signs

    @cached_property
    def F_judged(self) -> Array:
        """The minimised objectives by which designs are compared."""
        return self.F if self.estimates is None else self.estimates * self.codec.signs

    @cached_property
    def front(self) -> Indices:
        """The rows of the feasible non-dominated designs, best first in the first objective."""
        rows = np.flatnonzero(self.feasible)
        rows = rows[front_rows(self.F_judged[rows])]
        return np.asarray(rows[self.F_judged[rows, 0].argsort(kind="stable")])

    @cached_property
    def reference(self) -> int | None:
        """The row of the design to beat, once it has a result."""
        rows = np.flatnonzero(self.ids == self.journal.reference)
        return int(rows[0]) if len(rows) else None

    @cached_property
    def extras(self) -> dict[str, NDArray[Any]]:
        """The outputs that the problem does not declare, and then each run's time."""
        results = [self.journal.results[number] for number in self.ids]
        names = dict.fromkeys(name for result in results for name in result.extras)
        columns = {
            name: _column([result.extras.get(name) for result in results])
            for name in names
            if name_key(name) not in self.spec.name_keys | {OUTSIDE, FAILURE}
        }
        if any(result.seconds is not None for result in results):
            taken = SECONDS in columns or SECONDS in self.spec.name_keys
            times = [result.seconds and float(f"{result.seconds:.5g}") for result in results]
            columns[f"run_{SECONDS}" if taken else SECONDS] = _column(times)
        return columns

    @cached_property
    def doubts(self) -> list[str]:
        """What a reader of the front must know to trust it."""
        names = list(self.spec.outputs)
        doubts = [
            f"{code.notice(names[code.column])}, and run `emodm amend`"
            for code in suspected_codes(self.Y)
        ]
        if self.estimates is not None:
            doubts.append(
                "The results are noisy, so the front is chosen by estimates, which stand beside "
                f"the observed values as NAME{ESTIMATE}"
            )
        return doubts

    @cached_property
    def pressed(self) -> list[str]:
        """A sentence for each bound that the front presses on."""
        return pressed_bounds(self.spec, self.journal.designs(self.ids[self.front]))

    @property
    def notes(self) -> list[str]:
        """The sentences to show with the front."""
        return self.doubts + self.pressed

    def warn(self) -> None:
        """Log the doubts, for whoever is shown the front or what is derived from it."""
        for doubt in self.doubts:
            logger.warning("%s.", doubt)

    def simulator_input(self, row: int) -> dict[str, Any]:
        return self.journal.simulator_input(self.journal.designs(self.ids[[row]])[0])

    def table(
        self, rows: Sequence[int] | Indices, more: Mapping[str, NDArray[Any]] = {}
    ) -> pd.DataFrame:
        """Some rows' variables, outputs as given, any estimates, and `more` columns."""
        from emodm.study.design_tables import typed_table

        columns = dict(zip(self.spec.outputs, self.observed.T, strict=True))
        if self.estimates is not None:
            names = [name + ESTIMATE for name in self.spec.objectives]
            columns = columns | dict(zip(names, self.estimates.T, strict=True)) | columns
        ids, chosen = self.ids[rows], {name: c[rows] for name, c in {**columns, **more}.items()}
        return typed_table(self.journal.known, ids, self.journal.designs(ids), chosen)

    def front_table(self) -> pd.DataFrame:
        """The front, with the extra outputs that all its designs have."""
        given = [self.journal.results[number].extras for number in self.ids[self.front]]
        shared = {name: c for name, c in self.extras.items() if all(name in g for g in given)}
        return self.table(self.front, shared if given else {})

    def full_table(self) -> pd.DataFrame:
        """Every row with all that is known of it, and why it is outside or failed, if it is."""
        table = self.table(np.arange(len(self.ids)), self.extras).copy()
        for name, reasons in (OUTSIDE, self.journal.outside), (FAILURE, self.failures):
            column = [reasons.get(number, "") for number in self.ids.tolist()]
            if name == FAILURE or any(column):
                table.insert(table.shape[1], name, column, allow_duplicates=True)
        return table


def _column(cells: list[Any]) -> NDArray[Any]:
    if any(isinstance(cell, str) for cell in cells):
        return np.array(["" if cell is None else cell for cell in cells], dtype=object)
    return np.array(cells, dtype=float)
