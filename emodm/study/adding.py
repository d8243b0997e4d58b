"""Bringing designs of this same problem into a study, with or without their results."""

from dataclasses import dataclass, field

import numpy as np

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.simulation.result import Result
from emodm.study.edits import why_outside
from emodm.study.journal import Journal
from emodm.study.problem_file import ProblemSpec
from emodm.study.receipt import OUTSIDE
from emodm.study.result_tables import Reading, Source, awaits, read_designs, read_results
from emodm.study.revising import require_room
from emodm.study.telling import same_number
from emodm.study.wording import by_reason, counted, itemised, with_ids
from emodm.tables import source_of

SAME_DIGITS = 9
"""Designs that agree in so many digits are one design that went through a spreadsheet."""


@dataclass
class Addition:
    """What `add` does to a study. Every key and item is an id."""

    ids: list[int] = field(default_factory=list)
    """The id of each row."""
    results: dict[int, Result] = field(default_factory=dict, repr=False)
    partial: dict[int, Result] = field(default_factory=dict, repr=False)
    waiting: list[int] = field(default_factory=list)
    known: list[int] = field(default_factory=list)
    """The designs that rows repeat, with nothing new."""
    outside: dict[int, str] = field(default_factory=dict)
    reference: int | None = None
    beyond_budget: int = 0

    def __str__(self) -> str:
        failed = {number: r.failure for number, r in self.results.items() if r.failure}
        lines = []
        if self.results or not self.waiting:
            results = f"{counted(len(self.results), 'result')}{with_ids(self.results)}"
            lines.append(f"Added {results}, at no cost to the budget.")
        lines += itemised(f"Failed: {len(failed)}", by_reason(failed))
        if self.waiting:
            designs = f"{counted(len(self.waiting), 'design')}{with_ids(self.waiting)}"
            lines.append(f"Added {designs} to evaluate first.")
        if self.waiting and self.beyond_budget:
            lines.append(f"The budget is {self.beyond_budget} short; extend it with --evaluations.")
        lines += itemised(f"{OUTSIDE}: {len(self.outside)}", by_reason(self.outside))
        if self.known:
            lines.append(f"In the study already: {len(self.known)}{with_ids(set(self.known))}.")
        if self.reference:
            lines.append(f"Design {self.reference} is the reference.")
        return "\n".join(lines)


@dataclass(frozen=True)
class Rows:
    """Designs that were read and found valid, with what their table says of their results."""

    X: Array
    readings: list[Reading]
    outside: dict[int, str]
    reference: bool


def read_rows(spec: ProblemSpec, known: ProblemSpec, source: Source, reference: bool) -> Rows:
    """Read `source`, whose designs may hold any choice that is `known`."""
    table, X = read_designs(known, source, finished=True)
    if reference and len(X) != 1:
        raise EmodmError(f"{source_of(table)}: a reference is one design, but this has {len(X)}")
    readings, outside = read_results(spec, table), why_outside(X, spec.codec)
    for row, reason in outside.items():
        if not reference and _unfinished(readings[row], readings[row].over(None, spec), spec):
            raise EmodmError(
                f"{source_of(table)}: row {table.index[row]} has no result and cannot be run, as "
                f"{reason}; mend or remove the row, or `emodm amend` the problem"
            )
    return Rows(X, readings, outside, reference)


def add(journal: Journal, rows: Rows) -> Addition:
    """Store the rows in one entry. Adding them again changes nothing."""
    spec, addition, fresh = journal.spec, Addition(), list[int]()
    twins: dict[bytes, list[int]] = {}
    for old, key in enumerate(_keys(journal.designs(range(1, len(journal) + 1))), start=1):
        twins.setdefault(key, []).append(old)
    results, partial = dict(journal.results), dict(journal.partial)
    for row, (key, reading) in enumerate(zip(_keys(rows.X), rows.readings, strict=True)):
        number = _same_evaluation(twins.setdefault(key, []), reading, results)
        if number is None:
            fresh.append(row)
            twins[key].append(number := len(journal) + len(fresh))
            addition.outside |= {number: rows.outside[row]} if row in rows.outside else {}
        elif number in results or reading.blank:
            addition.known.append(number)
        addition.ids.append(number)
        if number not in results and not reading.blank:
            result = reading.over(partial.get(number), spec)
            if _unfinished(reading, result, spec):
                addition.partial[number] = partial[number] = result
            else:
                addition.results[number] = results[number] = result
    new = range(len(journal) + 1, len(journal) + len(fresh) + 1)
    addition.waiting = [number for number in new if number not in results]
    addition.reference = addition.ids[0] if rows.reference else None
    require_room(spec, journal.budget + len(journal) - journal.spent + len(fresh))
    if (
        fresh
        or addition.results
        or addition.partial
        or addition.reference not in (None, journal.reference)
    ):
        journal.add(
            rows.X[fresh],
            addition.results,
            partial=addition.partial,
            outside=addition.outside,
            reference=addition.reference,
        )
    addition.beyond_budget = max(0, len(journal.waiting) - journal.left)
    return addition


def _unfinished(reading: Reading, result: Result, spec: ProblemSpec) -> bool:
    return not reading.failed and awaits(result, spec)


def _same_evaluation(twins: list[int], reading: Reading, results: dict[int, Result]) -> int | None:
    """Which of the ids that hold its design a row is about. Other values make it a second run."""
    given = [(i, v) for i, v in enumerate(reading.values.tolist()) if v == v or reading.voided[i]]
    for number in filter(results.__contains__, twins):
        if all(same_number(value, results[number].values[i]) for i, value in given):
            return number
    return next((number for number in twins if number not in results), None)


def _keys(X: Array) -> list[bytes]:
    mantissas, exponents = np.frexp(X + 0.0)
    return [row.tobytes() for row in np.ldexp(mantissas.round(SAME_DIGITS), exponents)]
