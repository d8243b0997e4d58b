"""What the scripts of a study's report read: every design's outputs, and the best ones' inputs."""

import json
from base64 import b64encode
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from emodm.arrays import Array, Indices
from emodm.runs.fronts import spread_rows
from emodm.study.findings import Findings
from emodm.study.picking import estimates
from emodm.study.problem_fields import VariableSpec
from emodm.study.problem_file import ProblemSpec
from emodm.study.requirements import extra_column
from emodm.study.wording import brief

KINDS = ("on the front", "dominated", "infeasible", "no longer allowed", "failed")

MOST_INPUT_CHARACTERS = 12_000_000
"""About 600,000 values. With them the file still passes most mail servers."""

MOST_COLUMN_VALUES = 400_000
"""Of further outputs, and of single variables, which can be filtered and plotted."""

SPREAD = 200
"""So many designs of the front are held first, evenly spread, in case not all of it fits."""


def explorer_data(found: Findings, star: int) -> dict[str, Any]:
    """Rows are those of `found`, and a column's values are float64 in base 64."""
    on_front = np.isin(np.arange(len(found.ids)), found.front)
    kind = np.select([on_front, found.feasible, ~found.succeeded, ~found.allowed], [0, 1, 4, 3], 2)
    further = islice(_further_columns(found), max(1, MOST_COLUMN_VALUES // len(found.ids)))
    fields = found.simulator_input(star)
    conditions = {name: fields[name] for name in fields if name not in found.spec.variables}
    return {
        "kinds": KINDS,
        "kind": kind.tolist(),
        "causes": {
            int(found.ids.searchsorted(number)): why for number, why in found.failures.items()
        },
        "pick": star,
        "reference": found.reference,
        "columns": [_column("design", "design", "id", found.ids), *_outputs(found), *further],
        "variables": [_variable(found, name) for name in found.spec.variables],
        "inputs": _inputs(found, _best_first(found, star, kind)),
        "conditions": json.dumps(conditions)[1:-1],
    }


def aim(spec: ProblemSpec, name: str) -> str:
    """An output's goal and limits, as in "minimize, ≤ 250"."""
    words: list[str] = [spec.objectives[name].goal] if name in spec.objectives else []
    if limits := spec.constraints.get(name):
        pairs = [("≥", limits.min), ("≤", limits.max)]
        words += [f"{sign} {limit:.12g}" for sign, limit in pairs if limit is not None]
    return ", ".join(words)


def extent(variable: VariableSpec) -> str:
    """The values that a variable may take."""
    if not variable.range:
        return ", ".join(map(brief, variable.choices or ()))
    kinds = [
        "log scale" * (variable.scale == "log"),
        "whole numbers" * (variable.type == "integer"),
        f"in steps of {variable.step:g}" if variable.step else "",
    ]
    return ", ".join(["{:g} to {:g}".format(*variable.range), *filter(None, kinds)])


def _column(name: str, label: str, role: str, values: Array | Indices) -> dict[str, Any]:
    packed = b64encode(np.asarray(values, dtype="<f8").tobytes()).decode()
    return {"name": name, "label": label, "role": role, "values": packed}


def _outputs(found: Findings) -> Iterator[dict[str, Any]]:
    """Where noise is evident, the estimate carries the goal, as the front is chosen by it."""
    spec, noisy = found.spec, estimates(found)
    for i, name in enumerate(spec.outputs):
        column = _column(name, spec.label(name), "output", found.Y[:, i]) | {"aim": aim(spec, name)}
        if limits := spec.constraints.get(name):
            column |= {"min": limits.min, "max": limits.max}
        if name in noisy:
            yield column
            label = f"{spec.label(name)}, estimated"
            column = _column(f"estimated {name}", label, "output", noisy[name])
            column["aim"] = spec.objectives[name].goal
        yield column | ({"goal": spec.codec.signs[i]} if name in spec.objectives else {})


def _further_columns(found: Findings) -> Iterator[dict[str, Any]]:
    for name, values in found.extras.items():
        extra = extra_column(name, values)
        yield _column(name, name, "extra", extra.values) | {"labels": extra.labels or None}
    for variable in found.codec.variables:
        if variable.size is None:
            name, values = variable.name, found.X[:, found.codec.slices[variable.name].start]
            looks = {"labels": variable.choices or None, "log": variable.log}
            yield _column(name, found.spec.label(name), "variable", values) | looks


def _variable(found: Findings, name: str) -> dict[str, Any]:
    declared = found.spec.variables[name]
    variable = found.codec.variable_at(found.codec.slices[name].start)
    return {
        "name": name,
        "label": found.spec.label(name),
        "shape": declared.shape,
        "range": extent(declared),
        "bounds": [variable.lower, variable.upper],
        "log": variable.log,
        "labels": variable.choices or None,
        "choices": found.journal.known.variables[name].choices,
    }


def _best_first(found: Findings, star: int, kind: Indices) -> list[int]:
    """The star, the reference, the front, and then the latest of each other kind."""
    spread = found.front[spread_rows(found.F_judged[found.front], SPREAD)]
    spread = np.random.default_rng(0).permutation(spread)
    rest = np.lexsort([-found.ids, kind])
    reference = [] if found.reference is None else [found.reference]
    return list(dict.fromkeys([star, *reference, *spread.tolist(), *rest.tolist()]))


def _inputs(found: Findings, rows: list[int]) -> dict[int, str]:
    """The variables of as many rows as fit, as JSON without its braces, to join the conditions.

    They are text, so that a download has the very characters that `emodm pick -o` writes.
    """
    journal, names = found.journal, found.spec.variables

    def text(x: Array) -> str:
        fields = journal.simulator_input(x)
        return json.dumps({name: fields[name] for name in names})[1:-1]

    longest = max(map(len, map(text, journal.designs(found.ids[[*rows[:2], *rows[-2:]]]))))
    rows = rows[: max(2, MOST_INPUT_CHARACTERS // longest)]
    return dict(zip(rows, map(text, journal.designs(found.ids[rows])), strict=True))
