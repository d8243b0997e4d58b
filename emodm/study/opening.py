"""Creating a study's folder, or checking that a problem file still describes the study there."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from emodm.errors import EmodmError
from emodm.runs.formats import is_study
from emodm.simulation.sources import fingerprint
from emodm.space.transfer import require_same_units
from emodm.study.folder import LOCK, MODEL, locked
from emodm.study.history import History, find_history
from emodm.study.journal import Journal
from emodm.study.ledger import Setup
from emodm.study.problem_file import ProblemSpec
from emodm.study.revising import require_room, revised

if TYPE_CHECKING:
    from emodm.samplers.model import Model

logger = logging.getLogger(__name__)


def create(
    path: Path,
    spec: ProblemSpec,
    source: Path,
    budget: int,
    history: History,
    model: Model | str | Path | None,
    device: str,
) -> None:
    """Start a study with its model frozen inside. Its journal is written last."""
    require_room(spec, budget)
    if path.is_file() or any(not _is_leftover(entry) for entry in path.glob("*")):
        if is_study(path):
            return
        raise EmodmError(f"{path}: exists and is not a study; choose a new folder")
    if history and model is not None:
        raise EmodmError("give either a history or a model that was trained on one, not both")
    model, names = _learn(history, path, spec, device) if model is None else _given(model, device)
    if model is not None and model.prior is not None:
        require_same_units(model.prior.layout, spec.codec, names[0])
    setup = Setup(spec, source, budget, fingerprint(spec.simulator, source.parent))
    path.mkdir(parents=True, exist_ok=True)
    with locked(path):
        if not is_study(path):
            if model is not None:
                model.save(path / MODEL)
            Journal.create(path, setup, names)


def reconcile(
    path: Path,
    spec: ProblemSpec | None,
    source: Path | None,
    evaluations: int | None,
    same_simulator: bool,
) -> None:
    """Take over a new budget, simulator or plausible range. Other changes need an amendment."""

    def wanted(journal: Journal) -> Setup:
        old, new = journal.spec, spec or journal.spec
        if not (changes := old.differences(new)):
            # The stored problem stays, because the file may list its variables in another order.
            new = old.model_copy(update={"simulator": new.simulator, "budget": new.budget})
        elif not all(key.endswith(".plausible") for key in changes):
            raise _different_problem(journal, changes, source)
        return revised(journal, new, source or journal.source, evaluations, same_simulator)

    if wanted(journal := Journal(path)) == journal.setup:
        return
    with Journal.writing(path) as journal:
        if journal.spec.differences((setup := wanted(journal)).spec):
            from emodm.study.amending import amend

            logger.info("%s", amend(journal, setup, {}, apply=True))
        elif setup != journal.setup:
            journal.set_up(setup)


def _different_problem(journal: Journal, changes: dict[str, str], source: Path | None) -> Exception:
    lines = "".join(f"\n  {key}: {change}" for key, change in changes.items())
    advice = f"start a new study with `--history {journal.path}`"
    if not any(key.startswith("conditions.") and c != "removed" for key, c in changes.items()):
        name = source.name if source and source.is_file() else "PROBLEM"
        advice = f"keep the results and go on with `emodm amend {journal.path} {name}`"
    return EmodmError(
        f"{journal.path} was started on a different problem:{lines}\nUndo that, or {advice}."
    )


def _given(model: Model | str | Path, device: str) -> tuple[Model | None, list[str]]:
    """The model, which must serve the guided sampler, and what a status calls it."""
    from emodm.samplers.methods import Method

    name = str(model) if isinstance(model, str | Path) else "a model"
    return Method.of("guided", model, None, device).model, [name]


def _learn(
    history: History, study: Path, spec: ProblemSpec, device: str
) -> tuple[Model | None, list[str]]:
    """A model of the history, if there is any, and the names of its runs."""
    if not (found := find_history(history, study)):
        return None, []
    from emodm.samplers.settings import TrainSettings
    from emodm.study.training import train

    for name, run in found:
        require_same_units(run.codec, spec.codec, name)
    names, runs = zip(*found, strict=True)
    logger.info("Learning from %s.", ", ".join(names))
    settings = TrainSettings(samplers=("guided",))
    return train(runs, seed=spec.seed, settings=settings, device=device), list(names)


def _is_leftover(entry: Path) -> bool:
    """Whether a creation that was cut short may have left this behind."""
    return entry.name in (LOCK, MODEL) or entry.suffix == ".partial"
