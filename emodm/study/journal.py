"""A study's record: what was proposed, and what came of it.

journal.log lists the events in order, and each change is one line of it. Designs are too large
for that, so they go to a file under designs/ first, and the line that names the file commits them.
Ids count from 1, so design i is row i - 1 of the arrays here, and a table that was numbered from 0
by accident is refused.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.errors import EmodmError
from emodm.runs.failures import failed_values
from emodm.runs.formats import JOURNAL, is_study, require_known_version
from emodm.samplers.budget import default_batch
from emodm.simulation.result import Result
from emodm.study.design_files import DesignFiles
from emodm.study.folder import locked, why_no_study
from emodm.study.journal_file import Entry, append_entry, read_entries, write_entries
from emodm.study.ledger import Ledger, Setup, result_rows
from emodm.study.migration import from_format_1, with_numbers
from emodm.study.problem_fields import Label

FORMAT = 3
REHEARSED = "in memory"


class Journal(Ledger):
    """A study as it stood when this was opened. Change it only through `Journal.writing`."""

    def __init__(self, path: str | Path) -> None:
        super().__init__(Path(path))
        if not is_study(path):
            raise EmodmError(f"{path}: {why_no_study(self.path)}")
        entries, self._end = read_entries(self.path / JOURNAL)
        require_known_version(self.path, entries[0]["format"], FORMAT)
        self._migrated = from_format_1(entries, self.path) if entries[0]["format"] == 1 else []
        self._files = DesignFiles(self.path)
        self._rehearsing = False
        self._read: dict[str, Array] = {}
        self.history: list[str] = entries[0]["history"]
        for entry in self._migrated or entries:
            self._apply(entry)
            if self._entries == 1:
                self._first_spec = self.spec

    @staticmethod
    def create(path: Path, setup: Setup, history: Sequence[str]) -> None:
        write_entries(path / JOURNAL, [{"format": FORMAT, "history": history} | setup.entry(path)])

    @staticmethod
    @contextmanager
    def writing(path: Path) -> Iterator[Journal]:
        with locked(path):
            yield Journal(path)

    @property
    def batch_size(self) -> int:
        return self.spec.budget.batch or default_batch(self.budget)

    def outputs(self) -> Array:
        """Y of every design. A design that failed, or has no result yet, is a row of NaN."""
        Y = self.accepted()
        Y[failed_values(Y).any(axis=1)] = np.nan
        return Y

    def accepted(self) -> Array:
        """Y of the results that were sound taken one by one, and NaN for the other designs."""
        Y = np.full((len(self), len(self.spec.outputs)), np.nan)
        for number, result in self.results.items():
            if not result.failure:
                Y[number - 1] = result.values
        return Y

    def designs(self, ids: Sequence[int] | Indices) -> Array:
        """X of some designs, reading only the files that hold them, and each of those once."""
        X = np.empty((len(ids), self.spec.codec.n_var))
        for position, number in enumerate(ids):
            name, row = self._places[number - 1]
            if name not in self._read:
                self._read[name] = self._load(name)
            X[position] = self._read[name][row]
        return X

    def simulator_input(self, x: Array) -> dict[str, Any]:
        return self.known.simulator_input(x)

    def sampler_state(self) -> dict[str, Any] | None:
        return self._files.state(self._last_batch) if self._last_batch else None

    def rehearsal(self) -> Journal:
        """A copy whose changes stay in memory."""
        twin = copy(self)
        vars(twin).update(
            {k: copy(v) for k, v in vars(self).items() if isinstance(v, dict | list | set)}
        )
        twin._rehearsing = True
        return twin

    def set_up(self, setup: Setup) -> None:
        """Take a new budget, simulator or place of the problem file."""
        self._commit(setup.entry(self.path))

    def propose(
        self, X: Array, from_history: Mask, state: Mapping[str, Any], *, guided: bool = False
    ) -> list[int]:
        flags = np.asarray(from_history, dtype=int).tolist()
        self._commit({"event": "batch", "from_history": flags, "guided": guided}, X, state)
        return list(range(len(self) - len(X) + 1, len(self) + 1))

    def hand_out(self, ids: Sequence[int]) -> None:
        """Make designs that were `waiting` outstanding. From now on they cost budget."""
        self._commit({"event": "handed out", "ids": list(ids)})

    def record(
        self,
        results: Mapping[int, Result],
        edits: Mapping[int, Array] = {},
        *,
        partial: Mapping[int, Result] = {},
        outside: Mapping[int, str] = {},
    ) -> None:
        """Store results, and the designs that were simulated in place of the proposed ones."""
        entry = {"event": "results"} | _outcome(results, partial, outside)
        if edits:
            self._commit(entry | {"edited": list(edits)}, np.array([*edits.values()]))
        else:
            self._commit(entry)

    def add(
        self,
        X: Array,
        results: Mapping[int, Result],
        *,
        partial: Mapping[int, Result],
        outside: Mapping[int, str],
        reference: int | None,
    ) -> None:
        """Give the next ids to designs from elsewhere. The mappings may name older ids too."""
        entry = {"event": "added", "count": len(X), "reference": reference}
        self._commit(entry | _outcome(results, partial, outside), X if len(X) else None)

    def amend(
        self,
        setup: Setup,
        X: Array | None,
        results: Mapping[int, Result],
        *,
        partial: Mapping[int, Result],
        outside: Mapping[int, str],
        incomplete: Collection[int],
        former: Mapping[str, Sequence[Label]],
    ) -> None:
        """Take another problem, with the results that it changes, and all of X if that changes."""
        entry = setup.entry(self.path) | _outcome(results, partial, outside)
        news = {"event": "amended", "incomplete": sorted(incomplete), "former": former}
        self._commit(entry | news, X)

    def reopen(self, ids: Sequence[int], *, restart: bool = False) -> None:
        """Make designs pending again. A `restart` follows a simulator that never worked."""
        ids = [number for number in ids if number not in self.outside or number == self.reference]
        self._commit({"event": "reopen", "ids": ids, "restart": restart})

    def _load(self, name: str) -> Array:
        X = self._files.designs(name)
        return with_numbers(X, self._first_spec) if name in self._indexed else X

    def _commit(self, entry: Entry, X: Array | None = None, state: Mapping[str, Any] = {}) -> None:
        if self._rehearsing:
            if X is not None:
                entry, self._read[REHEARSED] = entry | {"file": REHEARSED}, X
            return self._apply(entry)
        if self._migrated:
            self._end, self._migrated = write_entries(self.path / JOURNAL, self._migrated), []
        if X is not None:
            entry = entry | {"file": self._files.write(self._entries + 1, X, state)}
        self._end = append_entry(self.path / JOURNAL, self._end, entry)
        return self._apply(entry)


def _outcome(
    results: Mapping[int, Result], partial: Mapping[int, Result], outside: Mapping[int, str]
) -> Entry:
    rare = {"partial": result_rows(partial), "outside": list(outside.items())}
    return {"results": result_rows(results)} | {key: rows for key, rows in rare.items() if rows}
