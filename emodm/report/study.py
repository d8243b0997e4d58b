"""The report of one study."""

from __future__ import annotations

import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np

from emodm.errors import EmodmError
from emodm.report.blocks import Block, Facts, Figure, Section, Table, Text, Widget
from emodm.report.page import write_page
from emodm.report.study_data import aim, explorer_data, extent
from emodm.report.study_evidence import evidence
from emodm.study.findings import Findings
from emodm.study.picking import KNEE, Pick, Rule, pick, row_of
from emodm.study.reference import reference_verdict
from emodm.study.requirements import constraints
from emodm.study.status import Status, study_status
from emodm.study.tolerances import Tolerances
from emodm.study.wording import brief, counted, id_ranges


def write_study_report(
    found: Findings, path: Path, number: int | None = None, tolerances: Tolerances | None = None
) -> None:
    """The star goes to design `number`, or else to the default pick."""
    if path.suffix.lower() not in (".html", ".htm") and not path.is_dir():
        raise EmodmError(f"{path}: the report is a web page; name an .html file")
    journal, status = found.journal, study_status(found)
    if number is not None or tolerances or (found.succeeded & found.allowed).any():
        chosen = pick(found, Rule(id=number))
        star, why = _star(found, chosen, asked=number is not None)
        row = row_of(found, chosen.id)
        caption = (
            f"★ is design {chosen.id}, the {star}. No feasible design beats one on the front in "
            "every objective. Click a point or a row to select it, and drag to zoom."
        )
        command = f"emodm pick {shlex.quote(journal.path.name)} -o design.json --id"
        data = explorer_data(found, row) | {"star": star, "caption": caption, "command": command}
        sections = [
            Section("Summary", _summary(found, status, chosen, star, why)),
            Section("Designs", [Widget("explorer.html", data)]),
            Section("Selected designs", [Widget("selection.html")]),
            *evidence(found, row, tolerances),
        ]
    else:
        lacking = "No design in range has succeeded" if len(found.ids) else "No results"
        sections = [Section("Summary", [Text(f"{lacking} yet.", lead=True), _facts(status)])]
    record = _progress(status), _failures(status), _problem(found)
    sections += [replace(section, group="The record") for section in record]
    aims = [f"{objective.goal} {name}" for name, objective in found.spec.objectives.items()]
    subtitle = f"{', '.join(aims)}, over {counted(found.spec.codec.n_var, 'variable')}"
    write_page(path, f"Study {journal.path.name}", sections, "M" + subtitle[1:])


def _star(found: Findings, chosen: Pick, asked: bool) -> tuple[str, str]:
    """What the star is called, and why it marks this design."""
    front = f"the {len(found.front)} designs on the front"
    if asked:
        on = row_of(found, chosen.id) in found.front
        return "chosen design", f"It was chosen by its id, and is {'not ' * (not on)}on the front."
    if chosen.misses:
        return "nearest miss", "Its violations, each as a share of its limit, have the least sum."
    if len(found.front) == 1:
        return "best design", "No other feasible design is better in any objective."
    if chosen.reason.startswith(KNEE):
        why = f"It is the knee of {front}: from there, a gain in one objective costs more in others"
    else:
        why = f"No knee stands out among {front}, so it is the one whose worst objective is best"
    return "suggested design", f"{why}, each as a share of its range on the front."


def _summary(found: Findings, status: Status, chosen: Pick, star: str, why: str) -> list[Block]:
    spec, values = found.spec, chosen.outputs | chosen.estimates
    results = ", ".join(
        f"{name} {'about ' * (name in chosen.estimates)}{values[name]:.5g} "
        f"{spec.units.get(name, '')}".rstrip()
        for name in spec.objectives
    )
    verdict = reference_verdict(found)
    opening = "" if len(found.front) else "No design meets every constraint yet. "
    notes = [f"In design {chosen.id}, {miss}" for miss in chosen.misses] + found.notes
    return [
        Text(f"{opening}The {star} (★) is number {chosen.id}: {results}.", lead=True),
        Text(why),
        _facts(status),
        _outputs(found, chosen),
        *([Text(f"The reference (◆), {verdict[0]}", items=verdict[1:])] if verdict else []),
        *(Text(f"{note.rstrip('.')}.", note=True) for note in notes),
    ]


def _facts(status: Status) -> Facts:
    return Facts(
        {
            "Results": status.evaluated + status.added,
            "Outstanding": len(status.pending),
            "Failed": status.failed,
            "Feasible": status.feasible,
            "On the front": status.front,
        }
    )


def _outputs(found: Findings, chosen: Pick) -> Table:
    """The starred design beside the limits, the reference and the front."""
    spec, own = found.spec, found.Y[row_of(found, chosen.id)]
    columns = {
        "Output": [spec.label(name) for name in spec.outputs],
        "Goal or limit": [aim(spec, name) for name in spec.outputs],
        f"★ Design {chosen.id}": [f"{value:.5g}" for value in own],
    }
    if estimates := chosen.estimates:
        columns["Estimated"] = [
            f"{estimates[n]:.5g}" if n in estimates else "" for n in spec.outputs
        ]
    if found.reference is not None and found.succeeded[found.reference]:
        old = found.Y[found.reference]
        columns[f"◆ Reference {found.ids[found.reference]}"] = [f"{value:.5g}" for value in old]
        changes = zip(own - old, np.abs(old), strict=True)
        columns["Change"] = [f"{d / size:+.1%}" if size else f"{d:+.3g}" for d, size in changes]
    if len(found.front) > 1:
        columns["On the front"] = [
            f"{y.min():.5g} to {y.max():.5g}" for y in found.Y[found.front].T
        ]
    rows = list(zip(*columns.values(), strict=True))
    bold = frozenset((row, 2) for row in range(len(rows)))
    return Table(list(columns), rows, labels=2, bold=bold)


def _progress(status: Status) -> Section:
    spent = f"The budget is {counted(status.budget, 'evaluation')}."
    history = "" if status.history == "none" else f" History: {status.history}."
    blocks: list[Block] = [Text(f"{spent} Progress: {status.progress}.{history}")]
    if status.front and len(status.marks) > 1:
        x, y = np.transpose([(mark.evaluations, mark.hypervolume) for mark in status.marks])
        data = [{"type": "scatter", "mode": "lines+markers", "x": x, "y": y}]
        layout = {
            f"{a}axis": {"title": {"text": t}}
            for a, t in [("x", "evaluations"), ("y", "hypervolume")]
        }
        caption = "The share that the front dominates of a box around all the fronts so far."
        blocks.append(Figure({"data": data, "layout": layout}, caption, height=280))
    return Section("Progress", blocks)


def _failures(status: Status) -> Section:
    causes = [[why, id_ranges(ids), str(len(ids))] for why, ids in status.failures.items()]
    block = Table(["Cause", "Which", "Designs"], causes, labels=2) if causes else Text("None.")
    return Section("Failures", [block])


def _problem(found: Findings) -> Section:
    spec, results = found.spec, int(found.succeeded.sum())
    variables = [
        [spec.label(name), extent(variable), " × ".join(map(str, variable.shape)) or "1"]
        for name, variable in spec.variables.items()
    ]
    limits = [
        [
            spec.label(r.column.name),
            f"{r.sign} {r.limit:.12g}".replace("<=", "≤").replace(">=", "≥"),
            f"{(r.shortfall() == 0).sum()} of {results}",
        ]
        for r in constraints(found)
    ]
    limits += [[text, "", "every proposal"] for text in spec.codec.input_constraints]
    conditions = [
        [name, brief(value), ", ".join(v.name for v in spec.codec.variables if name in v.given)]
        for name, value in spec.conditions.items()
    ]
    described = ["Condition", "Value", "Describes"][: 2 + any(row[2] for row in conditions)]
    tables = [
        Table(["Variable", "Range", "Values"], variables, labels=2),
        Table(["Constraint", "Limit", "Met by"], limits, labels=2),
        Table(described, [row[: len(described)] for row in conditions], labels=3),
    ]
    return Section("The problem", [table for table in tables if table.rows])
