"""How far a study has come, and whether more evaluations are likely to pay."""

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import moocore
import numpy as np

from emodm.arrays import Array, Indices, Mask, unit_box
from emodm.indicators import hypervolume
from emodm.runs.fronts import front_rows, succeeded
from emodm.simulation.layout import LOG, design_folder
from emodm.study.journal import EVALUATIONS, Journal
from emodm.study.wording import counted, id_ranges, listed

MOST_MARKS = 40
"""A study of more batches than this shows its progress at evenly spaced ones."""

REFERENCE = 1.1
"""Hypervolume reaches this far beyond the worst point of the fronts that are compared."""

LEVELLED_OFF = 0.01
"""The last batches improved the front if they added this share of hypervolume."""

RECENT_SHARE = 0.2
"""The last batches are the fewest that hold this share of all evaluations."""

CLEAR_DEVIATIONS = 2.0
"""History made a difference if chance gives one as large about one time in twenty."""

FEWEST_COMPARED = 5
"""Designs on either side, below which the rank-sum test's normal approximation is too rough."""


@dataclass(frozen=True)
class Mark:
    """The front at the end of a batch, and how many designs that batch put on it."""

    batch: int
    evaluations: int
    failed: int
    front: int
    added: int
    hypervolume: float


@dataclass(frozen=True)
class Status:
    """`improving` and `history_helped` are None where there is too little to judge by."""

    budget: int
    evaluated: int
    pending: list[int]
    feasible: int
    front: int
    failures: dict[str, list[int]]
    failure_log: Path | None
    """The simulator's log of a design that failed for the commonest cause."""
    marks: list[Mark]
    improving: bool | None
    progress: str
    history_helped: bool | None
    history: str

    @property
    def failed(self) -> int:
        return sum(map(len, self.failures.values()))

    def __str__(self) -> str:
        left = self.budget - self.evaluated - len(self.pending)
        pending = f" ({id_ranges(self.pending)})" if self.pending else ""
        causes = [f"{len(ids)} x {why} ({id_ranges(ids)})" for why, ids in self.failures.items()]
        log = [f"see {os.path.relpath(self.failure_log)}"] if self.failure_log else []
        lines = [
            f"Budget:    {self.evaluated} of {self.budget} evaluated, "
            f"{len(self.pending)} outstanding{pending}, {left} left to ask",
            f"Front:     {counted(self.front, 'design')}, of {self.feasible} feasible",
            "\n             ".join([f"Failures:  {self.failed}", *listed(causes, 8), *log]),
            f"History:   {self.history}",
            f"Progress:  {self.progress}",
        ]
        if self.marks:
            lines.append("\nbatch  evaluated  failed  on front  new  hypervolume")
        for m in self.marks:
            lines.append(
                f"{m.batch:5} {m.evaluations:10} {m.failed:7} {m.front:9} {m.added:4} "
                f"{m.hypervolume:12.4f}"
            )
        return "\n".join(lines)


def study_status(journal: Journal) -> Status:
    rows = np.array(sorted(journal.results), dtype=int) - 1
    F, G = journal.spec.minimised(journal.outputs()[rows])
    batch = np.array(journal.batch, dtype=int)[rows]
    failures = _by_cause(journal)
    helped, history = None, "none"
    if journal.history:
        helped, verdict = _history_effect(F, G, batch, np.array(journal.from_history, bool)[rows])
        history = f"{verdict} (from {', '.join(listed(journal.history, 3))})"
    improving, progress = _recent_gain(F, G, batch)
    return Status(
        budget=journal.budget,
        evaluated=len(rows),
        pending=journal.pending,
        feasible=int((succeeded(F, G) & (G <= 0).all(axis=1)).sum()),
        front=len(front_rows(F, G)),
        failures=failures,
        failure_log=_first_log(journal, [ids[0] for ids in failures.values()]),
        marks=_marks(F, G, batch),
        improving=improving,
        progress=progress,
        history_helped=helped,
        history=history,
    )


def _by_cause(journal: Journal) -> dict[str, list[int]]:
    """The ids of the failed designs, with the commonest cause first."""
    failures = defaultdict(list)
    for number, cause in journal.failures.items():
        failures[cause].append(number)
    return dict(sorted(failures.items(), key=lambda item: -len(item[1])))


def _first_log(journal: Journal, ids: list[int]) -> Path | None:
    logs = (design_folder(journal.path / EVALUATIONS, number) / LOG for number in ids)
    return next((log for log in logs if log.exists()), None)


def _marks(F: Array, G: Array, batch: Indices) -> list[Mark]:
    batches = np.unique(batch)
    stride = max(1, -(-len(batches) // MOST_MARKS))
    fronts, counts, front, start = [], [], np.empty(0, dtype=int), 0
    for last in batches[::-stride][::-1].tolist():
        end = int(np.searchsorted(batch, last, side="right"))
        front = np.concatenate([front, np.arange(start, end)])
        front = front[front_rows(F[front], G[front])]
        failed = int((~succeeded(F[start:end], G[start:end])).sum())
        counts.append((last, end, failed, len(front), int((front >= start).sum())))
        fronts.append(F[front])
        start = end
    return [Mark(*c, volume) for c, volume in zip(counts, _volumes(fronts), strict=True)]


def _volumes(fronts: list[Array]) -> list[float]:
    """The share of one box that each front dominates. The box spans all the fronts."""
    if not sum(map(len, fronts)):
        return [0.0] * len(fronts)
    points = np.vstack(fronts)
    corner = np.ones(points.shape[1])
    return [hypervolume(unit_box(front, points) / REFERENCE, corner) for front in fronts]


def _recent_gain(F: Array, G: Array, batch: Indices) -> tuple[bool | None, str]:
    """Compare the last two fronts on their own scale, which a poor start would swamp."""
    after = F[front_rows(F, G)]
    if not len(after):
        return None, "no feasible design yet" if len(F) else "no results yet"
    earlier = batch < batch[int(len(batch) * (1 - RECENT_SHARE))]
    if not earlier.any():
        return None, "too early to say"
    recent = len(np.unique(batch[~earlier]))
    last = "the last batch" if recent == 1 else f"the last {recent} batches"
    before = F[front_rows(F[earlier], G[earlier])]
    if not len(before):
        return True, f"still improving: {last} found the first feasible designs"
    old, new = _volumes([before, after])
    if F.shape[1] == 1:  # A box around two numbers says nothing of how far apart they are.
        old, new = 1.0, 1.0 + (before.item() - after.item()) / (abs(before.item()) or 1.0)
    improving = new >= old * (1 + LEVELLED_OFF)
    verdict = "still improving" if improving else "levelled off"
    return improving, f"{verdict}: {last} enlarged the front by {new / old - 1:.1%}"


def _history_effect(
    F: Array, G: Array, batch: Indices, from_history: Mask
) -> tuple[bool | None, str]:
    """A rank-sum test of the history's designs against the others of the batches they open."""
    if not from_history.any():
        return None, "too early to say" if not len(F) else "it has proposed no design"
    enough = np.minimum(from_history.cumsum(), (~from_history).cumsum()) >= FEWEST_COMPARED
    if not enough.any():
        return None, "too early to say"
    opening = batch <= batch[enough.argmax()]
    ranks, own = _ranks(F[opening], G[opening]), from_history[opening]
    ours, theirs = ranks[own], np.sort(ranks[~own])
    beaten_by = (np.searchsorted(theirs, ours) + np.searchsorted(theirs, ours, "right")) / 2
    wins = 1 - beaten_by.mean() / len(theirs)
    deviation = np.sqrt((len(ranks) + 1) / (12 * len(ours) * len(theirs)))
    evidence = f"its opening designs won {wins:.0%} of comparisons with designs drawn without it"
    if wins - 0.5 > CLEAR_DEVIATIONS * deviation:
        return True, f"helped: {evidence}"
    return False, f"did not {'help' if wins <= 0.5 else 'clearly help'}: {evidence}"


def _ranks(F: Array, G: Array) -> Array:
    """Lower is better: Pareto rank if feasible, then by violation, and failures last."""
    violation = np.where(succeeded(F, G), G.clip(min=0).sum(axis=1), np.inf)
    ranks = len(F) + np.unique(violation, return_inverse=True)[1].astype(float)
    if (feasible := violation == 0).any():
        points = F[feasible]
        ranks[feasible] = moocore.pareto_rank(np.hstack([points, points[:, :1]]))
    return np.asarray(ranks)
