"""How far a study has come, and whether more evaluations are likely to pay."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from emodm.simulation.layout import LOG, design_folder
from emodm.study.findings import Findings
from emodm.study.folder import EVALUATIONS
from emodm.study.journal import Journal
from emodm.study.progress import FEWEST_RECENT, Mark, history_wins, marks, recent_gain
from emodm.study.reference import reference_verdict
from emodm.study.wording import counted, grouped, id_ranges, listed, with_ids


@dataclass(frozen=True)
class Status:
    """`improving` and `history_wins` are None where there is too little to judge by."""

    budget: int
    evaluated: int
    """The results that cost budget. Those that were `added` come on top."""
    added: int
    pending: list[int]
    waiting: list[int]
    outside: list[int]
    feasible: int
    front: int
    failures: dict[str, list[int]]
    failure_log: Path | None
    """The simulator's log of a design that failed for the commonest cause."""
    marks: list[Mark]
    improving: bool | None
    progress: str
    history_wins: float | None
    history: str
    reference: str
    """Several lines, or none if the study has no reference."""
    notes: list[str]

    @property
    def failed(self) -> int:
        return sum(map(len, self.failures.values()))

    def __str__(self) -> str:
        left = max(0, self.budget - self.evaluated - len(self.pending))
        causes = [f"{len(ids)} x {why} ({id_ranges(ids)})" for why, ids in self.failures.items()]
        log = [f"see {os.path.relpath(self.failure_log)}"] if self.failure_log else []
        added = [f"{counted(self.added, 'result')}, at no cost"] * bool(self.added)
        if self.waiting:
            added.append(f"{len(self.waiting)} to evaluate first{with_ids(self.waiting)}")
        front = [f"{counted(self.front, 'design')}, of {self.feasible} feasible"]
        if self.outside:
            lie = "lies" if len(self.outside) == 1 else "lie"
            front.append(f"{len(self.outside)} {lie} outside the problem{with_ids(self.outside)}")
        parts = {
            "Budget": [
                f"{self.evaluated} of {self.budget} evaluated, "
                f"{len(self.pending)} outstanding{with_ids(self.pending)}, {left} left to ask"
            ],
            "Added": added,
            "Front": front,
            "Reference": self.reference.splitlines(),
            "Failures": [str(self.failed), *listed(causes, 8), *log],
            "History": [self.history],
            "Progress": [self.progress],
        }
        lines = [f"{name + ':':11}" + f"\n{'':13}".join(p) for name, p in parts.items() if p]
        lines += [f"{'Note:':11}{note}." for note in self.notes]
        if self.marks:
            lines.append("\nbatch  evaluated  failed  on front  new  hypervolume")
        for m in self.marks:
            lines.append(
                f"{m.batch:5} {m.evaluations:10} {m.failed:7} {m.front:9} {m.added:4} "
                f"{m.hypervolume:12.4f}"
            )
        return "\n".join(lines)


def study_status(journal: Journal | Findings) -> Status:
    found = journal if isinstance(journal, Findings) else Findings(journal)
    journal, rows, F = found.journal, found.ids - 1, found.F_judged
    G = np.column_stack([found.G, ~found.allowed])  # as one more constraint
    batch, failures = np.array(journal.batch, dtype=int)[rows], grouped(found.failures)
    wins, history = None, "none"
    if journal.history:
        wins, measured = history_wins(F, G, batch, np.array(journal.from_history, bool)[rows])
        history = f"from {', '.join(listed(journal.history, 3))}: {measured}"
    improving, progress = recent_gain(F, G, batch, np.array(journal.guided, bool)[rows])
    if improving is False and (found.ids > journal.amended_after).sum() < FEWEST_RECENT:
        improving, progress = None, "too early to say: few results since the problem was amended"
    return Status(
        budget=journal.budget,
        evaluated=journal.evaluated,
        added=len(journal.results) - journal.evaluated,
        pending=journal.pending,
        waiting=sorted(journal.waiting),
        outside=found.ids[~found.allowed].tolist(),
        feasible=int(found.feasible.sum()),
        front=len(found.front),
        failures=failures,
        failure_log=_first_log(journal, [ids[0] for ids in failures.values()]),
        marks=marks(F, G, batch),
        improving=improving,
        progress=progress,
        history_wins=wins,
        history=history,
        reference="\n".join(reference_verdict(found)),
        notes=found.notes,
    )


def _first_log(journal: Journal, ids: list[int]) -> Path | None:
    logs = (design_folder(journal.path / EVALUATIONS, number) / LOG for number in ids)
    return next((log for log in logs if log.exists()), None)
