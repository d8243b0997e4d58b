"""Building a trial's problem, and running its method on it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from parts import switched_off
from plan import OURS, Trial
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem
from variants import Catalogued, Failing, Folded, Noisy, with_shuffled_conditions

import emodm
from emodm.arrays import Array
from emodm.problems.registry import FAMILIES
from emodm.problems.twins import TWINS
from emodm.runs.fronts import front_rows

SEPARATE_CONSTRAINTS = 4
"""With more, qLogNEHVI and GPSampler model the largest, since each costs them a process."""


@dataclass(frozen=True)
class Outcome:
    """The true objectives of the designs that are scored."""

    F: Array
    cpu_seconds: float


def problem_of(trial: Trial) -> Problem:
    if trial.size:
        problem = emodm.get_problem(trial.problem, size=trial.size, instance=trial.instance)
        return (
            Catalogued(problem, trial.twin == "relisted", trial.seed)
            if "listed" in trial.twin
            else problem
        )
    is_family = trial.problem in FAMILIES
    return emodm.get_problem(
        trial.problem,
        trial.n_var,
        {"wfg": 2, "lsm": 3}.get(trial.problem[:3]),
        instance=(trial.instance or trial.seed) if is_family else None,
        twin=trial.twin if trial.twin in TWINS else None,
        twin_seed=trial.seed if trial.twin == "scrambled" else None,
    )


def _as_shown(problem: Problem, trial: Trial) -> Problem:
    if trial.method == "optuna_gp" and problem.n_ieq_constr > SEPARATE_CONSTRAINTS:
        return Folded(problem)
    if trial.twin in ("shuffled", "bare"):
        return with_shuffled_conditions(problem, trial.seed, trial.twin == "shuffled")
    if trial.twin == "failing":
        return Failing(problem)
    return Noisy(problem, trial.noise, trial.seed) if trial.noise else problem


def solve(
    trial: Trial,
    learned: Path | list[Path] | None,
    watch: Callable[[Array, int], None] | None = None,
) -> Outcome:
    """`learned` is the model for the guided sampler, and the past runs for a peer.

    `watch` is shown the feasible objectives after each batch, and the number of batches.
    """
    problem, evaluated = problem_of(trial), []
    shown = _as_shown(problem, trial)

    def note(_: Array, out: dict[str, Array]) -> None:
        evaluated.append(out["F"][front_rows(out["F"], out.get("G"))])
        if watch:
            watch(np.vstack(evaluated), len(evaluated))

    shown.callback = note
    shared = {"evaluations": trial.evaluations, "seed": trial.seed, "progress": False}
    with switched_off(trial.without) as settings:
        if trial.method in OURS:
            model = learned and emodm.load_model(learned)
            run = partial(emodm.minimize, model=model, settings=settings, batch=trial.batch)
        else:
            options = {"history": learned, "population": max(trial.batch, 2)}
            run = partial(emodm.evolve, algorithm=_peer(trial), **options)
        started = time.process_time()
        found = run(shown, **shared)
        seconds = time.process_time() - started
    if trial.size:
        F = np.vstack(evaluated)
        return Outcome(F[front_rows(F)], seconds)
    return Outcome(problem.evaluate(found.X) if trial.noise else found.summary().F, seconds)


def _peer(trial: Trial) -> str | Algorithm:
    if trial.method == "pymoo_nsga2":
        return NSGA2(max(20, trial.batch), n_offsprings=trial.batch)
    if trial.method == "optuna_gp":
        from emodm.evolution.optuna_peers import OptunaSearch

        return OptunaSearch("gp", trial.batch)
    if trial.method == "qlognehvi_light":
        from emodm.evolution.qlognehvi import Effort, QLogNEHVI

        return QLogNEHVI(trial.batch, Effort(32, 4, 128, 30, 50, SEPARATE_CONSTRAINTS))
    return trial.method
