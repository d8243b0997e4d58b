"""A study's record: what was proposed, and what came of it.

journal.log lists the events in order, and each change is one line of it. Designs are too large
for that, so they go to a file under designs/ first, and the line that names the file commits them.
Nothing is ever rewritten. Ids count from 1, so design i is row i - 1 of the arrays here, and a
table that was numbered from 0 by accident is refused.
"""

from __future__ import annotations

import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.errors import EmodmError
from emodm.files import atomic
from emodm.runs.formats import JOURNAL, is_store, is_study, require_known_version
from emodm.runs.run import Run
from emodm.simulation.result import Result
from emodm.study.journal_file import Entry, append_entry, encode_entry, read_entries
from emodm.study.problem_file import ProblemSpec

FORMAT = 1
LOCK, EVALUATIONS = ".lock", "evaluations"

LOCK_SECONDS = 10
"""Long enough for another `ask` or `tell` to finish."""


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Be a study's only writer. The system frees the lock of a process that dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(path / LOCK)
    try:
        lock.acquire(timeout=LOCK_SECONDS)
    except Timeout:
        raise EmodmError(
            f"{path}: another process is writing to this study, so nothing was changed; "
            "try again when it has finished"
        ) from None
    try:
        yield
    finally:
        lock.release()


class Journal:
    """A study as it stood when this was opened. Change it only through `Journal.writing`."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not is_study(path):
            raise EmodmError(f"{path}: {_why_no_study(self.path)}")
        entries, self._end = read_entries(self.path / JOURNAL)
        require_known_version(self.path, entries[0]["format"], FORMAT)
        self.history: list[str] = entries[0]["history"]
        self.results: dict[int, Result] = {}
        self.batch: list[int] = []
        self.from_history: list[bool] = []
        self.restarts = 0
        self._places: list[tuple[str, int]] = []
        self._last_batch, self._entries = "", 0
        for entry in entries:
            self._apply(entry)

    @staticmethod
    def create(path: Path, spec: ProblemSpec, source: Path, history: Sequence[str]) -> None:
        entry = _problem_entry(spec, source, spec.budget.evaluations)
        with atomic(path / JOURNAL) as draft:
            draft.write_bytes(encode_entry({"format": FORMAT, "history": history} | entry))

    @staticmethod
    @contextmanager
    def writing(path: Path) -> Iterator[Journal]:
        with locked(path):
            yield Journal(path)

    def __len__(self) -> int:
        return len(self._places)

    @property
    def pending(self) -> list[int]:
        return [number for number in range(1, len(self) + 1) if number not in self.results]

    @property
    def failures(self) -> dict[int, str]:
        return {number: r.failure for number, r in sorted(self.results.items()) if r.failure}

    def outputs(self) -> Array:
        """Y of every design. A design that failed, or has no result yet, is a row of NaN."""
        Y = np.full((len(self), len(self.spec.outputs)), np.nan)
        for number, result in self.results.items():
            if not result.failure:
                Y[number - 1] = result.values
        return Y

    def designs(self, ids: Sequence[int] | Indices) -> Array:
        """X of some designs, reading only the files that hold them."""
        wanted: dict[str, list[tuple[int, int]]] = {}
        for position, number in enumerate(ids):
            name, row = self._places[number - 1]
            wanted.setdefault(name, []).append((position, row))
        X = np.empty((len(ids), self.spec.codec.n_var))
        for name, pairs in wanted.items():
            positions, rows = np.transpose(pairs)
            with self._arrays(name) as arrays:
                X[positions] = arrays["designs"][rows]
        return X

    def sampler_state(self) -> dict[str, Any] | None:
        if not self._last_batch:
            return None
        with self._arrays(self._last_batch) as arrays:
            return {k.removeprefix("state."): arrays[k] for k in arrays if k != "designs"}

    def set_problem(self, spec: ProblemSpec, source: Path, budget: int) -> None:
        self._commit(_problem_entry(spec, source, budget))

    def propose(self, X: Array, from_history: Mask, state: Mapping[str, Any]) -> list[int]:
        name = self._store(designs=X, **{f"state.{key}": value for key, value in state.items()})
        flags = np.asarray(from_history, dtype=int).tolist()
        self._commit({"event": "batch", "file": name, "from_history": flags})
        return list(range(len(self) - len(X) + 1, len(self) + 1))

    def record(self, results: Mapping[int, Result], edits: Mapping[int, Array] = {}) -> None:
        """Store results, and the designs that were simulated in place of the proposed ones."""
        rows = [[number, list(r.values), r.failure] for number, r in results.items()]
        entry: Entry = {"event": "results", "results": rows}
        if edits:
            entry |= {"edited": list(edits), "file": self._store(designs=[*edits.values()])}
        self._commit(entry)

    def reopen(self, ids: Sequence[int], *, restart: bool = False) -> None:
        """Make designs pending again. A `restart` follows a simulator that never worked."""
        self._commit({"event": "reopen", "ids": list(ids), "restart": restart})

    def _commit(self, entry: Entry) -> None:
        self._end = append_entry(self.path / JOURNAL, self._end, entry)
        self._apply(entry)

    def _apply(self, entry: Entry) -> None:
        self._entries += 1
        match entry["event"]:
            case "problem":
                self.spec = ProblemSpec.model_validate(entry["problem"])
                self.source, self.budget = Path(entry["source"]), int(entry["budget"])
            case "batch":
                count, self._last_batch = len(entry["from_history"]), entry["file"]
                self._places += [(entry["file"], row) for row in range(count)]
                self.batch += [self.batch[-1] + 1 if self.batch else 1] * count
                self.from_history += map(bool, entry["from_history"])
            case "results":
                self.results |= {number: Result(*rest) for number, *rest in entry["results"]}
                for row, number in enumerate(entry.get("edited", ())):
                    self._places[number - 1] = (entry["file"], row)
            case "reopen":
                self.restarts += entry["restart"]
                for number in entry["ids"]:
                    del self.results[number]

    def _store(self, **arrays: Any) -> str:
        name = f"{self._entries + 1:06d}.npz"
        with atomic(self.path / "designs" / name) as draft:
            np.savez(draft, **arrays)
        return name

    @contextmanager
    def _arrays(self, name: str) -> Iterator[Mapping[str, Any]]:
        path = self.path / "designs" / name
        try:
            with path.open("rb") as file, np.load(file) as arrays:
                yield arrays
        except (FileNotFoundError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
            raise EmodmError(f"{path}: missing or damaged; restore it from a backup") from None


def journal_run(path: str | Path) -> Run:
    """Every finished evaluation of a study, in the order of the ids."""
    journal = Journal(path)
    ids = np.array(sorted(journal.results), dtype=int)
    F, G = journal.spec.minimised(journal.outputs()[ids - 1])
    return Run(
        journal.spec.codec,
        designs=journal.designs(ids),
        objectives=F,
        constraints=G,
        step=np.array(journal.batch, dtype=int)[ids - 1] - 1,
        evaluations=len(ids),
        conditions=journal.spec.conditions,
        provenance={"study": str(path), "problem": journal.source.name},
    )


def _why_no_study(path: Path) -> str:
    if is_store(path):
        return "is a stored run, not a study; use it as `--history`"
    if path.is_file():
        return "is a file, but a study is a folder; check the order of the arguments"
    if inside := sorted(path.glob(f"*/{JOURNAL}")):
        return f"is not a study itself; name one inside it, such as {inside[-1].parent}"
    return (
        f"no study here; start one with `emodm solve PROBLEM {path}` "
        f"or `emodm ask {path} --problem PROBLEM`"
    )


def _problem_entry(spec: ProblemSpec, source: Path, budget: int) -> Entry:
    problem = spec.model_dump(exclude_defaults=True)
    return {"event": "problem", "problem": problem, "source": str(source), "budget": budget}
