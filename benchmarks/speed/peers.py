"""The same work done by other libraries. Each function imports only the one it needs."""

import warnings
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np
from inputs import zdt1
from steps import Work

from emodm.arrays import Array


def nsga2(problem: Any, evaluations: int) -> Work:
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.optimize import minimize

    return partial(minimize, problem, NSGA2(), ("n_eval", evaluations), seed=0)


def mutual_information(U: Array, F: Array) -> Work:
    from sklearn.metrics import normalized_mutual_info_score  # type: ignore[import-untyped]

    bins = round(len(U) ** (1 / 3))
    xs, ys = (values.argsort(axis=0).argsort(axis=0).T * bins // len(U) for values in (U, F))
    return lambda: [[normalized_mutual_info_score(x, y) for x in xs] for y in ys]


def indicator(name: str, F: Array, *given: Array) -> Work:
    kind = {
        "igd": "igd:IGD",
        "igd_plus": "igd_plus:IGDPlus",
        "gd": "gd:GD",
        "spacing": "spacing:SpacingIndicator",
        "hypervolume": "hv:HV",
    }[name]
    return partial(resolve_name(f"pymoo.indicators.{kind}")(*given), F)


def rule(name: str, matrix: Array) -> Work:
    from pymcdm.methods import TOPSIS, VIKOR  # type: ignore[import-untyped]
    from pymcdm.normalizations import vector_normalization  # type: ignore[import-untyped]

    warnings.filterwarnings("ignore", module="pymcdm")  # it warns of every dominated alternative
    method, n = TOPSIS(vector_normalization) if name == "topsis" else VIKOR(), matrix.shape[1]
    return partial(method, matrix, np.full(n, 1 / n), np.full(n, -1))


def read_csv(path: str) -> Work:
    import pandas as pd

    return partial(pd.read_csv, path, float_precision="round_trip")


def optuna_trials(d: int, trials: int, sampler: Any) -> Work:
    import optuna

    def objective(trial: Any) -> list[float]:
        x = [trial.suggest_float(f"x{i}", 0, 1) for i in range(d)]
        return list(zdt1({"x": x}).values())

    sampler = sampler or optuna.samplers.TPESampler(seed=0)
    study = optuna.create_study(directions=["minimize"] * 2, sampler=sampler)
    return partial(study.optimize, objective, n_trials=trials)


def mixed_zdt1(d: int) -> Any:
    """As pymoo's users write one: a third each of reals, integers and choices."""
    from pymoo.core.problem import ElementwiseProblem
    from pymoo.core.variable import Choice, Integer, Real

    class Mixed(ElementwiseProblem):
        def _evaluate(self, x: dict[str, Any], out: dict[str, Any]) -> None:
            out["F"] = list(zdt1({"x": [float(x[f"x{i}"]) / 9 for i in range(d)]}).values())

    kinds = Real(bounds=(0, 9)), Integer(bounds=(0, 9)), Choice(options=["0", "3", "9"])
    return Mixed(vars={f"x{i}": kinds[i % 3] for i in range(d)}, n_obj=2)
