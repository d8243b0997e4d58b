"""Changing a study's problem. Every result stays, and is judged anew."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from emodm.errors import EmodmError, unknown
from emodm.simulation.result import Result, judge
from emodm.space.transfer import unit_key
from emodm.study.edits import tidied, why_outside
from emodm.study.findings import Findings
from emodm.study.journal import Journal
from emodm.study.ledger import Setup
from emodm.study.migration import with_extras
from emodm.study.problem_file import ProblemSpec
from emodm.study.receipt import OUTSIDE
from emodm.study.recoding import recoded
from emodm.study.result_tables import TOLD_AS_FAILED, awaits
from emodm.study.wording import by_reason, counted, itemised, listed, with_ids


@dataclass(frozen=True)
class Amendment:
    """What another problem does to a study. The pairs are before and after."""

    changes: list[str]
    results: int
    feasible: tuple[int, int]
    front: tuple[list[int], list[int]]
    outside: dict[int, str]
    failed: dict[int, str]
    """The results that did not count as failed before."""
    restored: list[int]
    withdrawn: list[int]
    applied: bool

    def __str__(self) -> str:
        if not self.changes:
            return "Nothing to amend: the study has this problem already."
        before, after = map(set, self.front)
        lines = [
            "Changes:",
            *(f"  {change}" for change in listed(self.changes, 40)),
            f"Results:   all {self.results} stay",
            f"Feasible:  {self.feasible[0]} -> {self.feasible[1]}",
            f"Front:     {len(before)} -> {counted(len(after), 'design')}; "
            f"{len(after - before)} join{with_ids(after - before)}, "
            f"{len(before - after)} leave{with_ids(before - after)}",
            *itemised(f"{OUTSIDE}: {len(self.outside)}", by_reason(self.outside)),
            *itemised(f"Now failed: {len(self.failed)}", by_reason(self.failed)),
        ]
        for heading, ids in [
            ("No longer failed", self.restored),
            ("Withdrawn before they had a result, at no cost", self.withdrawn),
        ]:
            lines += [f"{heading}: {len(ids)}{with_ids(ids)}"] * bool(ids)
        return "\n".join([*lines, "Amended." if self.applied else "Nothing was changed."])


def amend(journal: Journal, setup: Setup, was: Mapping[str, Any], *, apply: bool) -> Amendment:
    """Give the study the problem of `setup`, in one entry. `was` has new variables' old values."""
    old, new = journal.spec, setup.spec
    _require_same_meaning(journal, new)
    X, former = recoded(journal, new, was)
    results, partial, incomplete = _judged_anew(journal, new)
    outside = {row + 1: why for row, why in why_outside(tidied(X, new.codec), new.codec).items()}
    moved = not np.array_equal(X, journal.designs(range(1, len(journal) + 1)))

    def commit(target: Journal) -> Journal:
        target.amend(
            setup,
            X if moved and len(X) else None,
            results,
            partial=partial,
            outside=outside,
            incomplete=incomplete,
            former=former,
        )
        return target

    changes = [f"{key}: {change}" for key, change in old.differences(new).items()]
    changes += ["simulator: changed"] * (old.simulator != new.simulator)
    changes += ["budget: changed"] * (old.budget.batch != new.budget.batch)
    if setup.budget != journal.budget:
        changes.append(f"budget.evaluations: was {journal.budget}, is now {setup.budget}")
    before, after = Findings(journal), Findings(commit(journal.rehearsal()))
    amendment = Amendment(
        changes,
        len(before.ids),
        (int(before.feasible.sum()), int(after.feasible.sum())),
        (before.ids[before.front].tolist(), after.ids[after.front].tolist()),
        {number: why for number, why in outside.items() if number in journal.results},
        {number: why for number, why in after.failures.items() if number not in before.failures},
        sorted(before.failures.keys() - after.failures.keys()),
        sorted(after.journal.withdrawn - journal.withdrawn),
        applied=apply,
    )
    if apply and changes:
        commit(journal)
    elif apply and (same := replace(setup, spec=old)) != journal.setup:
        journal.set_up(same)
    return amendment


def _require_same_meaning(journal: Journal, new: ProblemSpec) -> None:
    """Refuse what would make the old results answers to another question."""
    old = journal.spec
    faults = [
        f"{key}: {change}"
        for key, change in old.differences(new).items()
        if key.startswith("conditions.") and key.partition(".")[2] not in new.variables
    ]
    advice = f"start a new study with `--history {journal.path}`"
    for name in [*new.variables, *new.outputs]:
        units = old.units.get(name), new.units.get(name)
        if units[0] and units[1] and unit_key(units[0]) != unit_key(units[1]):
            faults.append(f"{name}: was in {units[0]}, is now in {units[1]}")
            advice = "convert what `emodm front --all` writes, and `emodm add` it to a new study"
    for name, variable in old.variables.items():
        if name not in new.variables:
            faults.append(f"variables.{name}: removed; to hold it fixed, give it a single value")
        elif not _same_cells(variable.shape, new.variables[name].shape):
            faults.append(f"variables.{name}.size: changed")
    if faults:
        lines = "".join(f"\n  {fault}" for fault in faults)
        raise EmodmError(
            f"{journal.path}: its results would not hold for the new problem:{lines}\n"
            f"Undo that, or {advice}."
        )


def _same_cells(old: tuple[int, ...], new: tuple[int, ...]) -> bool:
    """A vector may be declared a grid, but in a grid of another shape its cells lie elsewhere."""
    return old == new or (math.prod(old) == math.prod(new) and min(len(old), len(new)) < 2)


def _judged_anew(
    journal: Journal, new: ProblemSpec
) -> tuple[dict[int, Result], dict[int, Result], set[int]]:
    """The results that change, all partial ones, and the ids that lack only a gained output."""
    old = list(journal.spec.outputs)
    gained = [name for name in new.outputs if name not in old]
    stored = with_extras(journal) if gained else journal.results
    _require_given(gained, [result for result in stored.values() if not result.failure])
    results, partial, incomplete = dict[int, Result](), dict[int, Result](), set[int]()
    for number, before in (journal.partial | stored).items():
        given = {name: v for name, v in zip(old, before.values, strict=True) if not np.isnan(v)}
        result = replace(judge({**before.extras, **given}, new.outputs), seconds=before.seconds)
        whole = number in journal.incomplete or all(n in given or n in gained for n in new.outputs)
        if number in journal.partial:
            (partial if awaits(result, new) else results)[number] = result
            continue
        if before.failure and (not given or before.failure == TOLD_AS_FAILED or not whole):
            result = replace(result, failure=before.failure)
        elif awaits(result, new):
            incomplete.add(number)
        if old != list(new.outputs) or result.failure != before.failure:
            results[number] = result
    return results, partial, incomplete


def _require_given(gained: list[str], results: list[Result]) -> None:
    known = {name for r in results for name, v in r.extras.items() if not isinstance(v, str)}
    for name in gained:
        if results and name not in known:
            others = f" ({unknown('output', name, sorted(known))})" if known else ""
            raise EmodmError(
                f"no result so far has a number for {name}{others}. `emodm tell` the results "
                f"again with a column {name}, or start a new study with this one as its `--history`"
            )
