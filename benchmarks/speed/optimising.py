"""The features that solve a problem in one call."""

from __future__ import annotations

from functools import partial
from pkgutil import resolve_name

import numpy as np
import peers
from features import feature
from inputs import (
    Experiment,
    write_problem,
)
from steps import Call, Command, Job, Setup, Step, Work

import emodm


@feature(small=(200, 30), large=(800, 5000))
def minimize(evaluations: int, d: int) -> list[Step]:
    """{evaluations} evaluations of ZDT1 with {d} variables, and no model"""
    problem = partial(emodm.get_problem, "zdt1", d)
    fields = {"test": "zdt1", "dimensions": [d], "evaluations": evaluations, "methods": ["guided"]}

    def in_pymoo() -> Work:
        solve = resolve_name("pymoo.optimize:minimize")
        return partial(solve, problem(), emodm.EmoDM(), ("n_eval", evaluations), seed=0)

    return [
        Call("`minimize`", lambda: partial(emodm.minimize, problem(), evaluations=evaluations)),
        Call("`EmoDM` under pymoo", in_pymoo),
        Job("generate", partial(Experiment(fields).run, "generate")),
        Setup(partial(write_problem, d, 200)),
        Command("`solve`, 200 evaluations, each in its own processes", "solve zdt1.yaml solved"),
    ]


@feature(small=(10, 100), large=(500, 8000))
def interfaces(d: int, known: int) -> list[Step]:
    """200 evaluations of ZDT1 with {d} variables, or 100 after {known} known results"""
    problem = partial(emodm.get_problem, "zdt1", d)
    solve = partial(emodm.minimize, evaluations=200)

    def resumed() -> Work:
        X = np.random.default_rng(0).random((known, d))
        initial = emodm.import_run((X, problem().evaluate(X)), problem())
        return partial(emodm.minimize, problem(), initial=initial, evaluations=100, batch=100)

    def constrained() -> Work:
        limits = [f"x[{i}] + x[{i + 1}] <= 1" for i in range(0, d, 5)]
        return partial(solve, problem(), input_constraints=[*limits, "x[1] + x[2] + x[3] == 1"])

    def noisy() -> Work:
        exact, rng = problem().evaluate, np.random.default_rng(0)
        return partial(solve, lambda x: exact(x) + rng.normal(0, 0.05, 2), bounds=[(0, 1)] * d)

    return [
        Call("`minimize` with `initial` results", resumed),
        Call("`input_constraints`, one for every five variables", constrained),
        Call("a function with noise", noisy),
        Call("a pymoo problem with mixed `vars`", lambda: partial(solve, peers.mixed_zdt1(d))),
    ]


@feature(small=(10,), large=(100,))
def optuna(d: int) -> list[Step]:
    """40 trials of ZDT1 with {d} parameters"""
    return [
        Call("`OptunaSampler`", lambda: peers.optuna_trials(d, 40, emodm.OptunaSampler(seed=0))),
        Call("`TPESampler`", lambda: peers.optuna_trials(d, 40, None), "Optuna"),
    ]


@feature(small=(2000, 30), large=(200_000, 100))
def evolve(evaluations: int, d: int) -> list[Step]:
    """{evaluations} evaluations of DTLZ2 with {d} variables"""
    problem = partial(emodm.get_problem, "dtlz2", d)
    fields = {"train": "dtlz4", "test": "dtlz2", "dimensions": [d], "evaluations": evaluations}
    methods = {"methods": ["nsga2", "guided"], "prompts": {"evaluations": evaluations}}
    experiment = Experiment(fields | methods)

    def run(*algorithm: str) -> Work:
        return partial(emodm.evolve, problem(), *algorithm, evaluations=evaluations, keep="summary")

    return [
        Call("`evolve`, default teacher", run),
        Job("prompts, which stores every population", partial(experiment.run, "prompts")),
        Call("`evolve`, NSGA-II", partial(run, "nsga2")),
        Job("baselines, NSGA-II", partial(experiment.run, "baselines")),
        Call("NSGA-II at its defaults", lambda: peers.nsga2(problem(), evaluations), "pymoo"),
    ]


@feature(small=(5,), large=(50,))
def bayesian(d: int) -> list[Step]:
    """ZDT1 with {d} variables"""

    def run(algorithm: str, evaluations: int, batch: int) -> Work:
        problem = emodm.get_problem("zdt1", d)
        return partial(emodm.evolve, problem, algorithm, evaluations=evaluations, population=batch)

    return [
        Call("`trust_region`, 200 evaluations", partial(run, "trust_region", 200, 10)),
        Call("`qlognehvi`, 6 evaluations", partial(run, "qlognehvi", 6, 2)),
    ]


@feature(small=("smallest",), large=("largest",))
def simulators(size: str) -> list[Step]:
    """Each simulator at its {size} size"""
    place = 0 if size == "smallest" else -1

    def one_design_each() -> Work:
        sizes = resolve_name("emodm.problems.registry:ALL_SIMULATORS")
        problems = [emodm.get_problem(name, size=own[place]) for name, own in sizes.items()]
        return lambda: [p.evaluate(np.array([(p.xl + p.xu) / 2])) for p in problems]

    return [Call("one design of each", one_design_each, repeat=True)]
