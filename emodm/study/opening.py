"""Creating a study's folder, or checking that a problem file still describes the study there."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from emodm.errors import EmodmError
from emodm.runs.formats import is_study
from emodm.study.history import History, find_history
from emodm.study.journal import LOCK, Journal, locked
from emodm.study.problem_fields import MAX_EVALUATIONS
from emodm.study.problem_file import ProblemSpec

if TYPE_CHECKING:
    from emodm.samplers.model import Model

logger = logging.getLogger(__name__)

MODEL = "history.model"

MAX_VALUES = 200_000_000
"""Evaluations times variables. The sampler holds them all: 1.6 GB, and as much again at times."""


def create(
    path: Path,
    spec: ProblemSpec,
    source: Path,
    history: History,
    model: Model | str | Path | None,
    device: str,
) -> None:
    """Start a study with its model frozen inside. Its journal is written last."""
    _require_room(spec, spec.budget.evaluations)
    if path.is_file() or any(not _is_leftover(entry) for entry in path.glob("*")):
        if is_study(path):
            return
        raise EmodmError(f"{path}: exists and is not a study; choose a new folder")
    if history and model is not None:
        raise EmodmError("give either a history or a model that was trained on one, not both")
    model, names = _learn(history, path, spec, device) if model is None else _given(model)
    path.mkdir(parents=True, exist_ok=True)
    with locked(path):
        if not is_study(path):
            if model is not None:
                model.save(path / MODEL)
            Journal.create(path, spec, source, names)


def reconcile(
    path: Path,
    spec: ProblemSpec | None,
    source: Path | None,
    evaluations: int | None,
    same_simulator: bool,
) -> None:
    """Take over a new budget, batch size or way to run the simulator, and refuse other changes."""

    def revised(journal: Journal) -> tuple[ProblemSpec, Path, int] | None:
        old, new = journal.spec, spec or journal.spec
        _require_same_problem(journal, new, same_simulator)
        budget = journal.budget
        if new.budget.evaluations != old.budget.evaluations:
            budget = new.budget.evaluations
        budget = evaluations or budget
        _require_room(new, budget)
        if budget < len(journal):
            raise EmodmError(
                f"{path}: {len(journal)} evaluations are spent, so the budget cannot be {budget}; "
                "it counts the whole study, and not the evaluations to add"
            )
        # The stored problem stays, because the file may list the same variables in another order.
        kept = old.model_copy(update={"simulator": new.simulator, "budget": new.budget})
        revision = kept, source or journal.source, budget
        return None if revision == (old, journal.source, journal.budget) else revision

    if revised(Journal(path)):
        with Journal.writing(path) as journal:
            if revision := revised(journal):
                journal.set_problem(*revision)


def _given(model: Model | str | Path) -> tuple[Model, list[str]]:
    """The model, and what a status calls it."""
    from emodm.samplers.model import Model, load_model

    if isinstance(model, Model):
        return model, ["a model"]
    if not isinstance(model, str | Path):
        raise EmodmError(f"model must be a Model or its path, not {model!r}")
    return load_model(model), [str(model)]


def _learn(
    history: History, study: Path, spec: ProblemSpec, device: str
) -> tuple[Model | None, list[str]]:
    """A model of the history, if there is any, and the names of its runs."""
    if not (found := find_history(history, study)):
        return None, []
    from emodm.samplers.settings import TrainSettings
    from emodm.study.training import train

    names, runs = zip(*found, strict=True)
    logger.info("Learning from %s.", ", ".join(names))
    settings = TrainSettings(samplers=("guided",))
    return train(runs, seed=spec.seed, settings=settings, device=device), list(names)


def _require_same_problem(journal: Journal, new: ProblemSpec, same_simulator: bool) -> None:
    changes = journal.spec.differences(new)
    advice = f"Undo that, or start a new study with `--history {journal.path}`."
    before, after = _simulator(journal.spec), _simulator(new)
    has_results = len(journal.results) > len(journal.failures)
    if before and after and before != after and has_results and not same_simulator:
        if not changes:
            advice += " If it gives the same results as before, pass `--same-simulator`."
        changes.append(f"simulator: was {before}, is now {after}")
    if changes:
        lines = "".join(f"\n  {change}" for change in changes)
        raise EmodmError(f"{journal.path} was started on a different problem:{lines}\n{advice}")


def _simulator(spec: ProblemSpec) -> str | None:
    return None if spec.simulator is None else spec.simulator.command or spec.simulator.python


def _require_room(spec: ProblemSpec, evaluations: int) -> None:
    n_var = spec.codec.n_var
    if evaluations > (most := min(MAX_EVALUATIONS, MAX_VALUES // n_var)):
        raise EmodmError(f"a study of {n_var} variables holds at most {most} evaluations")


def _is_leftover(entry: Path) -> bool:
    """Whether a creation that was cut short may have left this behind."""
    return entry.name in (LOCK, MODEL) or entry.suffix == ".partial"
