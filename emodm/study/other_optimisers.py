"""Other optimisers' results as tables with the problem file's column names."""

from __future__ import annotations

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from emodm.arrays import Mask
from emodm.errors import EmodmError, unknown
from emodm.space.codec import Codec
from emodm.study.design_tables import design_table
from emodm.study.problem_file import ProblemSpec
from emodm.text import name_key

logger = logging.getLogger(__name__)


def pymoo_table(result: Any, spec: ProblemSpec) -> pd.DataFrame:
    """The distinct designs of every saved generation, or of the last one.

    pymoo names nothing, so objectives go by their order, and are taken to be minimised.
    """
    people = [one for state in result.history or () for one in state.pop] + list(result.pop)
    if isinstance(people[0].X, dict):
        table = pd.DataFrame([one.X for one in people])
    else:
        codec = _pymoo_codec(result.problem, spec.codec)
        X = np.array([one.X for one in people], dtype=float)
        table = design_table(codec, range(len(X)), np.where(codec.discrete, np.rint(X), X))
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
    trials = [t for t in study.get_trials(deepcopy=False) if t.state.name in ("COMPLETE", "FAIL")]
    rows = [
        {name: t.user_attrs[name] for name in spec.constraints if name in t.user_attrs}
        | t.params
        | dict(zip(names, t.values or [np.nan] * len(names), strict=True))
        for t in trials
    ]
    feasible = np.array([all(value <= 0 for value in _constraints(t)) for t in trials], dtype=bool)
    table = pd.DataFrame(rows or None, [t.number for t in trials], None if rows else names)
    return _feasible_part(table, feasible, source)


def open_optuna(path: Path, name: str | None) -> Any:
    """The study called `name`, or the only one, in an Optuna database file."""
    try:
        import optuna
        from sqlalchemy.exc import SQLAlchemyError
    except ImportError:
        raise EmodmError("reading an Optuna study needs `pip install optuna`") from None
    if not path.is_file():
        raise EmodmError(f"{path}: no such file")
    try:
        storage = optuna.storages.RDBStorage(f"sqlite:///{path}", skip_table_creation=True)
        names = optuna.get_all_study_names(storage)
    except (SQLAlchemyError, RuntimeError, optuna.exceptions.OptunaError) as error:
        cause = str(error.__cause__ or error).splitlines()[0]
        raise EmodmError(f"{path}: not a readable Optuna database: {cause}") from None
    if name is None and len(names) != 1:
        raise EmodmError(f"{path}: holds the studies {names}; choose one with `--study`")
    if name is not None and name not in names:
        raise EmodmError(f"{path}: {unknown('study', name, names)}")
    return optuna.load_study(study_name=name or names[0], storage=storage)


def _constraints(trial: Any) -> list[float]:
    named = getattr(trial, "constraints", None) or {}
    return [*named.values(), *(trial.system_attrs.get("constraints") or ())]


def _pymoo_codec(problem: Any, codec: Codec) -> Codec:
    """Name pymoo's columns. If the problem file has one vector, it takes up any difference."""
    if isinstance(own := getattr(problem, "codec", None), Codec) and own.named:
        return own
    extra, vectors = problem.n_var - codec.n_var, [v for v in codec.variables if v.size]
    if extra and (len(vectors) != 1 or vectors[0].width + extra < 1):
        raise EmodmError(
            f"the pymoo result has {problem.n_var} unnamed variables, and the problem file has "
            f"{codec.n_var}; import it with a problem file that describes it as it was run"
        )
    resized = (replace(v, size=v.size + extra) if v.size else v for v in codec.variables)
    return replace(codec, variables=tuple(resized))


def _require_objectives(source: str, count: int, spec: ProblemSpec) -> None:
    if count != len(spec.objectives):
        raise EmodmError(
            f"{source} has {count} objectives, and the problem file has {len(spec.objectives)}"
        )


def _feasible_part(table: pd.DataFrame, feasible: Mask, source: str) -> pd.DataFrame:
    """These tools' constraints have no names, so a design that broke one would pass for sound."""
    if not feasible.all():
        logger.warning("Left out %d designs that broke a constraint.", (~feasible).sum())
    table = table[feasible]
    table.attrs["source"] = source
    return table
