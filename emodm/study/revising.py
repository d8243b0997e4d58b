"""What a study takes over from its problem file with no amendment: the budget and the simulator."""

from pathlib import Path
from typing import Any

from emodm.errors import EmodmError
from emodm.simulation.sources import edited, fingerprint
from emodm.simulation.spec import SimulatorSpec
from emodm.study.journal import Journal
from emodm.study.ledger import Setup
from emodm.study.problem_fields import MAX_EVALUATIONS
from emodm.study.problem_file import ProblemSpec

MAX_VALUES = 200_000_000
"""Evaluations times variables. The sampler holds them all: 1.6 GB, and as much again at times."""


def revised(
    journal: Journal,
    spec: ProblemSpec,
    source: Path,
    evaluations: int | None = None,
    same_simulator: bool = False,
) -> Setup:
    """The study's setup under `spec`. Results from two simulators never share a study unvouched."""
    budget = journal.budget
    if spec.budget.evaluations != journal.spec.budget.evaluations:
        budget = spec.budget.evaluations
    budget = evaluations or budget
    require_room(spec, budget + len(journal) - journal.spent)
    if budget < journal.spent and budget != journal.budget:
        raise EmodmError(
            f"{journal.path}: {journal.spent} evaluations are spent, so the budget cannot be "
            f"{budget}; it counts the whole study, and not the evaluations to add"
        )
    stored, now = journal.setup.fingerprint, fingerprint(spec.simulator, source.parent)
    if same_simulator or not journal.results.keys() - journal.failures.keys() - journal.added:
        return Setup(spec, source, budget, now)
    changes = [f"{name} was edited" for name in edited(stored, now)]
    if changes := _simulator_changes(journal.spec.simulator, spec.simulator) + changes:
        lines = "".join(f"\n  {change}" for change in changes)
        raise EmodmError(
            f"the simulator has changed since {journal.path} got its results:{lines}\n"
            "If it gives the same results as before, pass `--same-simulator`. Otherwise undo that, "
            f"or start a new study with `--history {journal.path}`."
        )
    return Setup(spec, source, budget, stored or now)


def require_same_simulator(journal: Journal) -> None:
    """Refuse to simulate with files that were edited since the results so far. Hold the lock."""
    if (setup := revised(journal, journal.spec, journal.source)) != journal.setup:
        journal.set_up(setup)


def require_room(spec: ProblemSpec, designs: int) -> None:
    n_var = spec.codec.n_var
    if designs > (most := min(MAX_EVALUATIONS, MAX_VALUES // n_var)):
        raise EmodmError(f"a study of {n_var} variables holds at most {most} evaluations")


def _simulator_changes(old: SimulatorSpec | None, new: SimulatorSpec | None) -> list[str]:
    if old is None or new is None:
        return []
    before, after = _deciding(old), _deciding(new)
    # Reading one more output, or one less, changes none of the others.
    lone = {key for key in before.keys() ^ after.keys() if key.startswith("outputs.")}
    return [
        f"simulator.{key}: was {before.get(key, 'not set')}, is now {after.get(key, 'not set')}"
        for key in before | after
        if before.get(key) != after.get(key) and key not in lone
    ]


def _deciding(simulator: SimulatorSpec) -> dict[str, Any]:
    """The settings on which a simulator's results depend."""
    fields = simulator.model_dump(exclude={"timeout", "retries"}, exclude_defaults=True)
    outputs = {f"outputs.{name}": rule for name, rule in fields.pop("outputs", {}).items()}
    return fields | outputs
