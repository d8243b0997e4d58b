"""Running one trial. Histories, models and scores are kept, so that a rerun resumes."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from plan import FAMILIES, OWN_FAMILIES, ZDT_DTLZ, History, Trial
from pymoo.core.problem import Problem
from scipy.cluster.hierarchy import fclusterdata
from scipy.spatial.distance import cdist

import emodm
from emodm.arrays import Array
from emodm.files import atomic
from emodm.pipeline.versions import digest, version

KEPT = Path("results/quality")
TEACHER = version("problems"), version("prompts"), version("default_teacher")
GUIDED = *TEACHER, version("train_prior"), version("generate_guided")


def kept(name: str, versions: object, write: Callable[[Path], object]) -> Path:
    path = KEPT / digest(versions) / name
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

    versions = GUIDED if history.kind == "thin" else TEACHER
    return [
        kept(f"{history.name}/{seed}.zarr", versions, partial(write, problem, seed))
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

    return kept(f"{history.name}.model", GUIDED, write)


def result(trial: Trial) -> dict[str, Any]:
    versions = GUIDED if trial.method == "guided" else (*TEACHER, version("baselines"))
    path = kept(
        f"{digest(asdict(trial))}.json",
        versions,
        lambda to: to.write_text(json.dumps(score(trial))),
    )
    history = trial.history.kind if trial.history else "none"
    return asdict(trial) | {"history": history} | json.loads(path.read_text())


def score(trial: Trial) -> dict[str, float]:
    problem = emodm.get_problem(
        trial.problem,
        trial.n_var,
        {"wfg": 2, "lsm": 3}.get(trial.problem[:3]),
        instance=trial.seed if trial.problem in FAMILIES + OWN_FAMILIES else None,
        twin=trial.twin or None,
        twin_seed=trial.seed if trial.twin == "scrambled" else None,
    )
    shared = {"evaluations": trial.evaluations, "seed": trial.seed, "progress": False}
    if trial.method == "guided":
        learned = trial.history and emodm.load_model(model(trial.history))
        settings = {trial.without: False} if trial.without else None
        solve = partial(emodm.minimize, model=learned, batch=trial.batch, settings=settings)
    else:
        history = trial.history and past_runs(trial.history)
        solve = partial(
            emodm.evolve,
            algorithm=trial.method,
            population=trial.batch,
            history=history,
            keep="summary",
        )
    started = time.process_time()
    run = solve(problem, **shared)
    seconds, F, front = time.process_time() - started, run.summary().F, problem.pareto_front()
    if not len(F):
        return {"igd": np.inf, "igd_plus": np.inf, "cpu_seconds": seconds}
    span = np.ptp(front, axis=0)
    scores = {
        "igd": emodm.indicators.igd(F, front),
        "igd_plus": emodm.indicators.igd_plus(F / span, front / span),
        "cpu_seconds": seconds,
    }
    if trial.problem in ("zdt3", "dtlz7"):
        scores["pieces_missed"] = pieces_missed(F / span, front / span)
    return scores


def pieces_missed(Z: Array, front: Array) -> int:
    """A piece is found if some point is within 5% of the front's extent of it."""
    piece = fclusterdata(front[:, :-1], 0.08, "distance")
    return len(set(piece) - set(piece[cdist(front, Z).min(axis=1) < 0.05]))
