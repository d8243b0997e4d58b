"""NSGA-II and MOEA/D with the fast operators, beside stock pymoo: CPU time and IGD on ZDT1.

python benchmarks/operators.py
"""

import time
from pathlib import Path

import moocore
import numpy as np
import pandas as pd
from baseline_runs import final_fronts
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize
from scipy.stats import ranksums
from threadpoolctl import threadpool_limits

from emodm.arrays import Array
from emodm.problems.registry import get_problem
from emodm.problems.shapes import simplex_lattice

CASES = [
    ("nsga2", 1000, 20_000, 5),
    ("nsga2", 5000, 3000, 5),
    ("moead", 30, 5000, 30),
    ("moead", 5000, 2000, 5),
]
"""Algorithm, variables, evaluations and seeds. MOEA/D's IGD at d = 30 varies most between seeds."""


def stock(name: str, settings: str) -> Algorithm:
    operators = {"crossover": SBX(prob=1.0, eta=20), "mutation": PM(prob=1.0, eta=20)}
    if name == "moead":
        return MOEAD(simplex_lattice(100, 2), **operators)
    if settings == "pymoo defaults":
        return NSGA2()
    algorithm = NSGA2(eliminate_duplicates=False, **operators)
    algorithm.tournament_type = "comp_by_rank_and_crowding"
    return algorithm


def solve(problem: Problem, name: str, settings: str, evaluations: int, seed: int) -> Array:
    if settings == "emodm":
        return final_fronts(problem, name, [seed], evaluations=evaluations)[0][0]
    result = minimize(problem, stock(name, settings), ("n_eval", evaluations), seed=seed)
    return np.asarray(result.F)


def main() -> None:
    rows = []
    for name, n_var, evaluations, seeds in CASES:
        problem = get_problem("zdt1", n_var)
        rivals = ["pymoo, same settings"] + ["pymoo defaults"] * (name == "nsga2")
        seconds: dict[str, list[float]] = {settings: [] for settings in ["emodm", *rivals]}
        igd: dict[str, list[float]] = {settings: [] for settings in seconds}
        for seed in range(seeds):
            for settings in seconds:
                started = time.process_time()
                F = solve(problem, name, settings, evaluations, seed)
                seconds[settings].append(time.process_time() - started)
                igd[settings].append(moocore.igd(F, ref=problem.pareto_front()))
        rows += [
            {
                "Algorithm": name,
                "d": n_var,
                "Evaluations": evaluations,
                "Seeds": seeds,
                "Settings": settings,
                "Seconds": np.median(seconds[settings]),
                "Times emodm": np.median(seconds[settings]) / np.median(seconds["emodm"]),
                "IGD": np.median(igd[settings]),
                "p": ranksums(igd[settings], igd["emodm"]).pvalue,
            }
            for settings in seconds
        ]
    table = pd.DataFrame(rows)
    table.to_csv(Path(__file__).parent / "results/operators.csv", index=False, float_format="%.3g")
    print(table.to_string(index=False))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
