"""The report of one study."""

from math import ceil
from pathlib import Path

import numpy as np

from emodm.arrays import Array, Indices
from emodm.report import study_figures as figures
from emodm.report.blocks import Block, Facts, Section, Table, Text
from emodm.report.page import write_page
from emodm.runs.fronts import front_rows, spread_rows
from emodm.study.journal import Journal
from emodm.study.picking import knee
from emodm.study.problem_file import ProblemSpec
from emodm.study.status import Status, study_status
from emodm.study.wording import id_ranges

MOST_DESIGNS = 2000
"""Attention and the parallel coordinates use the front and at most this many other designs."""

LISTED_DESIGNS = 30
"""A screenful. `emodm front` writes them all."""


def write_study_report(journal: Journal, path: str | Path) -> None:
    status = study_status(journal)
    sections = [_summary(status), *_results(journal, status), _failures(status)]
    conditions = "".join(f", {name} = {value}" for name, value in journal.spec.conditions.items())
    title = f"Study {journal.path.resolve().name}"
    write_page(path, title, sections, f"{journal.source.name}{conditions}")


def _summary(status: Status) -> Section:
    facts = {
        "Evaluated": f"{status.evaluated} of {status.budget}",
        "Outstanding": len(status.pending),
        "Failed": status.failed,
        "Feasible": status.feasible,
        "On the front": status.front,
    }
    verdicts = [Text(f"Progress: {status.progress}."), Text(f"History: {status.history}.")]
    return Section("Summary", [Facts(facts), *verdicts])


def _results(journal: Journal, status: Status) -> list[Section]:
    """Nothing, until an evaluation has succeeded. A design's id is its row plus one."""
    spec, Y = journal.spec, journal.outputs()
    rows = np.flatnonzero(np.isfinite(Y).all(axis=1))
    if not len(rows):
        return []
    F, G = spec.minimised(Y)
    front = front_rows(F, G)
    front = front[F[front, 0].argsort()]
    sample = rows[:: ceil(len(rows) / MOST_DESIGNS)]
    U = spec.codec.encode(journal.designs(sample + 1))
    ranked, bars = figures.attention(spec, U, F[sample])
    lines = front[spread_rows(F[front], MOST_DESIGNS)] if len(front) else sample
    parallel = figures.parallel(spec, journal.designs(lines + 1), Y[lines], ranked)
    return [
        Section("Front", _front(spec, Y, front)),
        Section("Parallel coordinates", [parallel]),
        Section("Progress", [figures.progress(status.marks)]),
        Section("Variables that matter", [bars]),
    ]


def _front(spec: ProblemSpec, Y: Array, front: Indices) -> list[Block]:
    F, G = spec.minimised(Y)
    if not len(front):
        note = Text("No design meets every constraint yet.", note=True)
        return [note, *figures.fronts(spec, Y, G, front, knee=front)]
    chosen = front[[knee(F[front])[0]]]
    spread = front[spread_rows(F[front], LISTED_DESIGNS)]
    shown = front[np.isin(front, [*spread, *chosen])]
    cells = [[str(row + 1), *(f"{value:.5g}" for value in Y[row])] for row in shown]
    header = ["id", *map(spec.label, spec.outputs)]
    caption = f"{len(shown)} of {len(front)} designs." if len(shown) < len(front) else ""
    return [*figures.fronts(spec, Y, G, front, chosen), Table(header, cells, caption)]


def _failures(status: Status) -> Section:
    causes = [[why, str(len(ids)), id_ranges(ids)] for why, ids in status.failures.items()]
    block = Table(["Cause", "Designs", "Which"], causes) if causes else Text("None.")
    return Section("Failures", [block])
