"""Running one trial. Histories, models and fronts are kept, so that a rerun resumes."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from best_known import WORST, scaled_igd_plus, score, wide_score
from filelock import FileLock
from plan import ZDT_DTLZ, History, Trial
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
        if history.kind == "thin":
            emodm.save_run(emodm.minimize(problem, seed=seed, progress=False), path)
        else:
            budget, stride = {"many": (10_000, 10), "lsmop": (40_000, 5)}.get(
                history.kind, (20_000, 2)
            )
            emodm.evolve(
                problem, evaluations=budget, seed=seed, stride=stride, store=path, progress=False
            )

    folder = KEPT / (guided_code() if history.kind == "thin" else teacher_code()) / history.name
    return [
        kept(folder / f"{seed}.zarr", partial(write, problem, seed))
        for seed, problem in enumerate(past_problems(history))
    ]


def past_problems(history: History) -> list[Problem]:
    if history.kind == "zdt_dtlz":
        return [emodm.get_problem(name, 30, 2 if "dtlz" in name else None) for name in ZDT_DTLZ]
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


def run(trial: Trial) -> None:
    def write(path: Path) -> None:
        learn = model if trial.method == "guided" else past_runs
        outcome = solve(trial, trial.history and learn(trial.history))
        path.write_text(json.dumps({"F": outcome.F.tolist(), "cpu_seconds": outcome.cpu_seconds}))

    kept(kept_outcome(trial), write)


def scores(trial: Trial) -> dict[str, Any]:
    """From the kept points, so that a better front rescores a run without repeating it."""
    outcome = json.loads(kept_outcome(trial).read_text())
    F, row = np.array(outcome.pop("F")), described(trial) | outcome | {"code": code(trial)}
    row["feasible"] = int(len(F) > 0)
    if trial.problem == "rover":
        row["igd_plus_wide"] = wide_score(trial.size, trial.instance, F)
    if trial.size:
        value = score(trial.problem, trial.size, trial.instance, F) if len(F) else WORST
        return row | {"igd_plus": value}
    if not len(F):
        return row | {"igd": np.inf, "igd_plus": np.inf}
    front = problem_of(trial).pareto_front()
    row |= {"igd": emodm.indicators.igd(F, front), "igd_plus": scaled_igd_plus(F, front)}
    if trial.problem in ("zdt3", "dtlz7"):
        row["pieces_missed"] = pieces_missed(unit_box(F, front), unit_box(front))
    return row


def pieces_missed(Z: Array, front: Array) -> int:
    """A piece is found if some point is within 5% of the front's extent of it."""
    piece = fclusterdata(front[:, :-1], 0.08, "distance")
    return len(set(piece) - set(piece[cdist(front, Z).min(axis=1) < 0.05]))
