"""Running one trial. Histories, models and fronts are kept, so that a rerun resumes."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from best_known import WORST, scaled_igd_plus, score, wide_score
from filelock import FileLock
from learning import unaided
from plan import BUDGETS, ZDT_DTLZ, History, Trial
from plates import logarithmic_score, solved
from pymoo.core.problem import Problem
from recorded import described
from scipy.cluster.hierarchy import fclusterdata
from scipy.spatial.distance import cdist
from solving import problem_of, solve

import emodm
from emodm.arrays import Array, unit_box
from emodm.files import atomic
from emodm.pipeline import versions

KEPT = Path("results/quality")

OWN_RUNS = {"thin": BUDGETS["large"], "few": BUDGETS["large"], "own": BUDGETS["small"]}


def teacher_code() -> str:
    return versions.digest(*map(versions.version, ("problems", "prompts", "default_teacher")))


def guided_code() -> str:
    return versions.digest(*map(versions.version, ("train_prior", "generate_guided")))


def kept(path: Path, write: Callable[[Path], object]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if not path.exists():
            with atomic(path) as draft:
                write(draft)
    return path


def past_runs(history: History) -> list[Path]:
    def write(problem: Problem, seed: int, path: Path) -> None:
        if history.kind in OWN_RUNS:
            evaluations, batch = OWN_RUNS[history.kind]
            emodm.save_run(
                emodm.minimize(
                    problem, evaluations=evaluations, batch=batch, seed=seed, progress=False
                ),
                path,
            )
        else:
            budget, stride = {"many": (10_000, 10), "lsmop": (40_000, 5)}.get(
                history.kind, (20_000, 2)
            )
            emodm.evolve(
                problem, evaluations=budget, seed=seed, stride=stride, store=path, progress=False
            )

    folder = KEPT / (guided_code() if history.kind in OWN_RUNS else teacher_code()) / history.name
    if history.kind == "solved":
        return [
            kept(
                folder / f"{i}.zarr",
                lambda path, i=i: emodm.save_run(solved(history.family, "large", i), path),
            )
            for i in range(1, 65)
        ]
    return [
        kept(folder / f"{seed}.zarr", partial(write, problem, seed))
        for seed, problem in enumerate(past_problems(history))
    ]


def past_problems(history: History) -> list[Problem]:
    if history.kind == "zdt_dtlz":
        return [emodm.get_problem(name, 30, 2 if "dtlz" in name else None) for name in ZDT_DTLZ]
    if history.kind == "own":
        return [emodm.get_problem(history.family, instance=i) for i in range(2, 8)]
    if history.kind == "lsmop":
        twin = history.twin or None
        return [
            emodm.get_problem(f"lsmop{i}", history.n_var, 3, twin=twin) for i in (1, 2, 3, 4, 9)
        ]
    instances = range(1000, 1256) if history.kind == "many" else range(8)
    return [emodm.get_problem(history.family, history.n_var, instance=i) for i in instances]


def model(history: History) -> Path:
    def write(path: Path) -> None:
        settings = emodm.TrainSettings(samplers=("guided",))
        emodm.train(past_runs(history), settings=settings, progress=False).save(path)

    return kept(KEPT / guided_code() / f"{history.name}.model", write)


def code(trial: Trial) -> str:
    """What a kept result depends on. The peers and the release are fixed, so theirs stay."""
    return guided_code() if trial.method == "guided" else "fixed"


def kept_outcome(trial: Trial) -> Path:
    return KEPT / code(trial) / f"{versions.digest(asdict(trial))}.json"


class Reached(BaseException):
    """Ends a run after the number of evaluations that it holds. An `Exception` would fail one."""


def _until_unaided_score(trial: Trial) -> Callable[[Array, int], None]:
    """A watcher that ends a run once it is as good as one with no history and the whole budget."""
    run(rival := unaided(trial))
    goal = scores(rival)["igd_plus"]

    def watch(F: Array, evaluations: int) -> None:
        if _igd_plus(trial, F) <= goal:
            raise Reached(F, evaluations)

    return watch


def _control(trial: Trial) -> AbstractContextManager[None]:
    if not trial.without:
        return nullcontext()
    from controls import controlled  # Version 0.1.0 runs this file too, and lacks their imports.

    return controlled(trial.without, partial(past_runs, trial.history))


def run(trial: Trial) -> None:
    def write(path: Path) -> None:
        learn, history = model if trial.method == "guided" else past_runs, trial.history
        watch = _until_unaided_score(trial) if history and trial.batch == 1 else None
        found: dict[str, Any] = {"reached": unaided(trial).evaluations} if watch else {}
        try:
            with _control(trial):
                outcome = solve(trial, history and learn(history), watch)
            found |= {"F": outcome.F.tolist(), "cpu_seconds": outcome.cpu_seconds}
        except Reached as reached:
            found = {"F": reached.args[0].tolist(), "reached": reached.args[1]}
        path.write_text(json.dumps(found))

    kept(kept_outcome(trial), write)


def scores(trial: Trial) -> dict[str, Any]:
    """From the kept points, so that a better front rescores a run without repeating it."""
    outcome = json.loads(kept_outcome(trial).read_text())
    F, row = np.array(outcome.pop("F")), described(trial) | outcome | {"code": code(trial)}
    row["feasible"] = int(len(F) > 0)
    if trial.problem == "rover":
        row["igd_plus_wide"] = wide_score(trial.size, trial.instance, F)
    row["igd_plus"] = _igd_plus(trial, F)
    if trial.size:
        return row
    if not len(F):
        return row | {"igd": np.inf}
    front = _front(trial)
    row["igd"] = emodm.indicators.igd(F, front)
    if trial.problem in ("zdt3", "dtlz7"):
        row["pieces_missed"] = pieces_missed(unit_box(F, front), unit_box(front))
    return row


@lru_cache(maxsize=1)
def _front(trial: Trial) -> Array:
    return problem_of(trial).pareto_front()


def _igd_plus(trial: Trial, F: Array) -> float:
    if not trial.size:
        return scaled_igd_plus(F, _front(trial))
    scoring = logarithmic_score if trial.twin == "log" else score
    return scoring(trial.problem, trial.size, trial.instance, F) if len(F) else WORST


def pieces_missed(Z: Array, front: Array) -> int:
    """A piece is found if some point is within 5% of the front's extent of it."""
    piece = fclusterdata(front[:, :-1], 0.08, "distance")
    return len(set(piece) - set(piece[cdist(front, Z).min(axis=1) < 0.05]))
