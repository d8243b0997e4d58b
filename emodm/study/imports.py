"""Bringing in evaluations that were made elsewhere, as history for later studies."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.problems.attributes import conditions_of, name_of
from emodm.runs.failures import suspected_codes
from emodm.runs.given import run_of
from emodm.runs.run import Run
from emodm.space.codec import Codec, Variable
from emodm.study.design_tables import choice_index, require_columns, table_values
from emodm.study.import_columns import with_known_names
from emodm.study.other_optimisers import (
    from_optuna_frame,
    optuna_headers,
    optuna_table,
    pymoo_table,
)
from emodm.study.problem_file import ProblemSource, ProblemSpec, problem_and_file
from emodm.study.table_conditions import imported_conditions
from emodm.tables import (
    cell_grid,
    leave_out,
    marked_failed,
    read_table,
    source_of,
    without_summaries,
    without_unfinished,
)

if TYPE_CHECKING:
    from pymoo.core.problem import Problem

logger = logging.getLogger(__name__)


def import_run(
    source: Any,
    problem: ProblemSource | Problem,
    into: str | Path | None = None,
    *,
    conditions: Mapping[str, Any] | None = None,
) -> Run:
    """Read a CSV or XLSX file, a DataFrame, a pymoo result or an Optuna study as a run.

    Columns match the problem file's variables by name. The run keeps the source's own mesh, bounds
    and choices, and leaves out the variables that it lacks. Its conditions are those given here,
    else those in its columns, else the problem file's. It is stored at `into`, if that is given.

    If `problem` is a pymoo problem, the source is its arrays: (X, F) or (X, F, G).
    """
    if into is not None and Path(into).exists():
        raise EmodmError(f"{into}: exists already; import into a new folder")
    if not isinstance(problem, str | Path | Mapping) and hasattr(problem, "n_var"):
        run = run_of(
            source,
            Codec.of(problem),
            conditions=conditions_of(problem, conditions),
            provenance={"imported_from": "arrays", "problem": name_of(problem)},
        )
        for name, code in run.suspected_codes:
            logger.warning("%s", code.finding(name))
    else:
        run = _from_table(source, problem, conditions)
    if into is not None:
        from emodm.runs.store import save_run

        save_run(run, into)
    return run


def _from_table(source: Any, problem: ProblemSource, conditions: Mapping[str, Any] | None) -> Run:
    spec, file = problem_and_file(problem)
    table = _table(source, spec)
    require_columns(table, spec.objectives)
    if table.empty:
        raise EmodmError(f"{source_of(table)}: has no finished rows")
    constraints = {name: c for name, c in spec.constraints.items() if _filled(table, [name])}
    variables = [own for v in spec.codec.variables if (own := _as_found(v, table))]
    if not variables:
        require_columns(table, [variable.columns[0] for variable in spec.codec.variables[:3]])
    old = ProblemSpec(
        variables=spec.variables,
        objectives=spec.objectives,
        constraints=constraints,
        conditions=spec.conditions,
    )
    codec = _with_stated_units(replace(old.codec, variables=tuple(variables)), table.attrs["units"])
    X, outputs = table_values(table, codec, list(old.outputs))
    Y, (lower, upper) = outputs.to_numpy(copy=True), np.transpose(list(old.outputs.values()))
    Y[~(np.isfinite(Y) & (lower <= Y) & (upper >= Y)).all(axis=1)] = np.nan
    whole = np.asarray(np.isfinite(X).all(axis=1))
    table = leave_out(table, ~whole, "with a variable missing")
    for code in suspected_codes(Y[whole]):
        logger.warning("%s", code.notice(list(old.outputs)[code.column]))
    if np.isnan(Y[whole]).all():
        raise EmodmError(f"{source_of(table)}: no row has every variable and plausible outputs")
    present = {*codec.slices, *constraints}
    if absent := [name for name in (*spec.variables, *spec.constraints) if name not in present]:
        logger.warning("Not in %s, and left out: %s", source_of(table), ", ".join(absent))
    return Run(
        _widened(codec, X[whole]),
        X[whole],
        *old.minimised(Y[whole]),
        step=np.zeros(whole.sum(), dtype=int),
        evaluations=int(whole.sum()),
        conditions=imported_conditions(table, spec, codec, conditions or {}),
        provenance={"imported_from": source_of(table), "problem": file.name},
    )


def _table(source: Any, spec: ProblemSpec) -> pd.DataFrame:
    """The source's finished rows, under the problem file's names."""
    own = [*spec.codec.columns, *spec.outputs, *spec.conditions]
    if isinstance(source, str | Path):
        table = read_table(source, [*optuna_headers(spec), *own])
    elif isinstance(source, pd.DataFrame):
        table = source
    elif hasattr(source, "get_trials"):
        table = optuna_table(source, spec)
    elif hasattr(source, "pop") and hasattr(source, "problem"):
        table = pymoo_table(source, spec)
    else:
        raise EmodmError(
            f"cannot import a {type(source).__name__}; "
            "give a CSV or XLSX file, a DataFrame, a pymoo result or an Optuna study"
        )
    table = with_known_names(from_optuna_frame(table, spec), spec)
    table = without_unfinished(table, spec.outputs, own)
    if (failed := marked_failed(table, own)).any():
        table = table.assign(
            **{name: table[name].mask(failed) for name in spec.outputs if name in table}
        )
    choices = [column for v in spec.codec.variables if v.choices for column in v.columns]
    return without_summaries(table, labels=[*choices, *spec.conditions])


def _with_stated_units(codec: Codec, units: Mapping[str, str]) -> Codec:
    """A header's unit stays with the run, so that a study in another unit can refuse it."""
    return replace(
        codec,
        variables=tuple(replace(v, unit=v.unit or units.get(v.name, "")) for v in codec.variables),
        objectives=tuple(
            replace(o, unit=o.unit or units.get(o.name, "")) for o in codec.objectives
        ),
    )


def _filled(table: pd.DataFrame, columns: list[str]) -> bool:
    """Whether the table has these columns, with something in them."""
    cells = table.loc[:, table.columns.isin(columns)]
    return bool((cell_grid(cells) != "").any())


def _as_found(variable: Variable, table: pd.DataFrame) -> Variable | None:
    """The variable with the table's mesh and choices, or None if the table lacks it."""
    if variable.size:
        size = 0
        while f"{variable.name}_{size}" in table:
            size += 1
        if variable.shape and size not in (0, variable.size):
            grid = " × ".join(map(str, variable.shape))
            raise EmodmError(
                f"{source_of(table)}: has {size} cells of {variable.name}, and its grid is {grid}; "
                "import it with a problem file that describes it as it was run"
            )
        variable = replace(variable, size=size)
    if not _filled(table, variable.columns):
        return None
    if not variable.choices:
        return variable
    cells = cell_grid(table[variable.columns]).ravel()
    for cell in dict.fromkeys(cells):
        if choice_index(cell, variable) is None:
            logger.warning("%s: kept the old choice %r", variable.name, cell)
            variable = replace(variable, choices=(*variable.choices, str(cell)))
    return replace(variable, upper=len(variable.choices) - 1.0)


def _widened(codec: Codec, X: Array) -> Codec:
    """The codec with bounds that hold every design, for the old bounds may have been wider."""
    variables = []
    for variable in codec.variables:
        values = X[:, codec.slices[variable.name]]
        lower = float(min(np.min(variable.lower), values.min()))
        upper = float(max(np.max(variable.upper), values.max()))
        log, integer = variable.log and lower > 0, variable.integer and not (values % 1).any()
        step, levels = variable.step, variable.levels
        if step and not np.allclose((steps := (values - lower) / step), np.rint(steps)):
            step = 0.0
        if levels:
            levels = tuple(np.union1d(levels, values).tolist())
        kind: dict[str, Any] = {"log": log, "integer": integer, "step": step, "levels": levels}
        variables.append(replace(variable, lower=lower, upper=upper, **kind))
    return replace(codec, variables=tuple(variables))
