"""Other optimisers' results as tables with the problem file's column names."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from emodm.arrays import Array, Mask
from emodm.errors import EmodmError, unknown
from emodm.numerals import typed_number
from emodm.space.codec import Codec
from emodm.study.design_tables import design_table
from emodm.study.problem_file import ProblemSpec
from emodm.tables import leave_out, source_of
from emodm.tables.rows import say_left_out
from emodm.text import name_key

OPTUNA_PREFIXES = ("params_", "values_", "user_attrs_")
"""What `Study.trials_dataframe` puts before a variable, an objective and any other output."""

_SQLITE, _JOURNAL = b"SQLite format 3", b'{"op_code"'
"""How Optuna's two kinds of storage file start."""

_ENDED = ("COMPLETE", "FAIL")


def pymoo_table(result: Any, spec: ProblemSpec) -> pd.DataFrame:
    """The distinct designs of every saved generation, or of the last one.

    pymoo names nothing, so objectives go by their order, and are taken to be minimised.
    """
    people = [one for state in result.history or () for one in state.pop] + list(result.pop)
    if isinstance(people[0].X, dict):
        table = pd.DataFrame([one.X for one in people])
    else:
        X = np.array([one.X for one in people], dtype=float)
        codec, X = _pymoo_designs(result.problem, X, spec.codec)
        table = design_table(codec, range(len(X)), X)
    F = np.array([one.F for one in people], dtype=float)
    _require_objectives("the pymoo result", F.shape[1], spec)
    feasible = np.array([bool(np.all(one.feas)) for one in people])
    outputs = pd.DataFrame(F * spec.codec.signs, table.index, list(spec.objectives))
    table = pd.concat([table, outputs], axis=1)
    return _feasible_part(table, feasible, "the pymoo result").drop_duplicates()


def optuna_table(study: Any, spec: ProblemSpec) -> pd.DataFrame:
    """The finished trials. Objectives go by the study's metric names, or else by their order."""
    source = f"the Optuna study {study.study_name!r}"
    _require_objectives(source, len(study.directions), spec)
    known = {name_key(name): name for name in spec.objectives}
    names = [known.get(name_key(name), name) for name in study.metric_names or spec.objectives]
    for name, direction in zip(names, study.directions, strict=True):
        if name not in spec.objectives:
            raise EmodmError(f"{source}: {unknown('objective', name, spec.objectives)}")
        if (goal := spec.objectives[name].goal) != direction.name.lower():
            raise EmodmError(
                f"{source} set out to {direction.name.lower()} what the problem file calls {name} "
                f"and would {goal}; check the order and the signs of the objectives"
            )
    trials = study.get_trials(deepcopy=False)
    say_left_out(source, [t.number for t in trials if t.state.name not in _ENDED], "not finished")
    trials = [t for t in trials if t.state.name in _ENDED]
    rows = [
        {name: t.user_attrs[name] for name in spec.constraints if name in t.user_attrs}
        | t.params
        | dict(zip(names, t.values or [np.nan] * len(names), strict=True))
        for t in trials
    ]
    feasible = np.array([all(value <= 0 for value in _constraints(t)) for t in trials], dtype=bool)
    table = pd.DataFrame(rows or None, [t.number for t in trials], None if rows else names)
    return _feasible_part(table, feasible, source)


def optuna_headers(spec: ProblemSpec) -> list[str]:
    """The headers by which to find the table in a CSV file of Optuna's trials."""
    names = [*spec.codec.columns, *spec.outputs]
    return [prefix + name for prefix in OPTUNA_PREFIXES for name in names]


def from_optuna_frame(table: pd.DataFrame, spec: ProblemSpec) -> pd.DataFrame:
    """The table of `Study.trials_dataframe` under plain names. Any other stays as it is."""
    own = {*spec.codec.columns, *spec.outputs}
    if not any(str(column).startswith("params_") and column not in own for column in table):
        return table
    names: dict[str, str] = {}
    if unnamed := [column for column in table if re.fullmatch(r"value|values_\d+", str(column))]:
        _require_objectives(source_of(table), len(unnamed), spec)
        names = dict(zip(map(str, unnamed), spec.objectives, strict=True))
    for prefix, column in product(OPTUNA_PREFIXES, map(str, table)):
        name = column.removeprefix(prefix)
        if name != column and name not in names.values():
            names.setdefault(column, name)
    limits = table.filter(regex="^system_attrs_constraints")
    broken = limits.map(_has_positive).any(axis=1).to_numpy(dtype=bool)
    own_columns = [column for column in table if column in names or column not in names.values()]
    return _feasible_part(table[own_columns].rename(columns=names), ~broken, source_of(table))


def is_optuna_storage(path: Path) -> bool:
    return path.is_file() and _start(path).startswith((_SQLITE, _JOURNAL))


def _start(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(len(_SQLITE))


def open_optuna(path: Path, name: str | None) -> Any:
    """The study called `name`, or the only one, in an Optuna database or journal file."""
    try:
        import optuna
        from optuna.storages.journal import JournalFileBackend
        from sqlalchemy.exc import SQLAlchemyError
    except ImportError:
        raise EmodmError("reading an Optuna study needs `pip install optuna`") from None
    try:
        storage = (
            optuna.storages.JournalStorage(JournalFileBackend(str(path)))
            if _start(path).startswith(_JOURNAL)
            else optuna.storages.RDBStorage(f"sqlite:///{path}", skip_table_creation=True)
        )
        names = optuna.get_all_study_names(storage)
    except (
        SQLAlchemyError,
        RuntimeError,
        ValueError,
        LookupError,
        TypeError,
        optuna.exceptions.OptunaError,
    ) as error:
        cause = str(error.__cause__ or error).splitlines()[0]
        raise EmodmError(f"{path}: not a readable Optuna storage: {cause}") from None
    if name is None and len(names) != 1:
        raise EmodmError(f"{path}: holds the studies {names}; choose one with `--study`")
    if name is not None and name not in names:
        raise EmodmError(f"{path}: {unknown('study', name, names)}")
    return optuna.load_study(study_name=name or names[0], storage=storage)


def _has_positive(cell: object) -> bool:
    """Of a number, or a tuple of them as it is printed."""
    return any((typed_number(part) or 0) > 0 for part in str(cell).strip("()[],").split(", "))


def _constraints(trial: Any) -> list[float]:
    named = getattr(trial, "constraints", None) or {}
    return [*named.values(), *(trial.system_attrs.get("constraints") or ())]


def _pymoo_designs(problem: Any, X: Array, codec: Codec) -> tuple[Codec, Array]:
    """Name pymoo's columns, and round the fractions that its operators make as the problem did.

    Another problem knows nothing of the file's steps and numeric choices, so those values stay.
    If the problem file has one vector, it takes up any difference in the number of variables.
    """
    if isinstance(own := getattr(problem, "codec", None), Codec) and own.named:
        return own, own.rounded(X)
    extra, vectors = problem.n_var - codec.n_var, [v for v in codec.variables if v.size]
    if extra and (len(vectors) != 1 or vectors[0].width + extra < 1):
        raise EmodmError(
            f"the pymoo result has {problem.n_var} unnamed variables, and the problem file has "
            f"{codec.n_var}; import it with a problem file that describes it as it was run"
        )
    resized = tuple(replace(v, size=v.size + extra) if v.size else v for v in codec.variables)
    whole = np.repeat([v.integer or bool(v.choices) for v in resized], [v.width for v in resized])
    return replace(codec, variables=resized), np.where(whole, np.rint(X), X)


def _require_objectives(source: str, count: int, spec: ProblemSpec) -> None:
    if count != len(spec.objectives):
        raise EmodmError(
            f"{source} has {count} objectives, and the problem file has {len(spec.objectives)}"
        )


def _feasible_part(table: pd.DataFrame, feasible: Mask, source: str) -> pd.DataFrame:
    """These tools' constraints have no names, so a design that broke one would pass for sound."""
    table.attrs["source"] = source
    return leave_out(table, ~feasible, "with a broken constraint")
