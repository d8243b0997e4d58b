"""Each baseline's median IGD and CPU time, on the cases for which other figures are known.

python benchmarks/algorithms.py
"""

from pathlib import Path

import numpy as np
import pandas as pd
from baseline_runs import final_fronts
from threadpoolctl import threadpool_limits

from emodm.indicators import igd
from emodm.problems.registry import get_problem

RESULTS = Path(__file__).parent / "results"
SEEDS = range(3)

ON_ZDT1 = ("nsga2", "moead", "smsemoa", "spea2", "paes", "omopso", "smpso", "ansga2", "lmocso")
ZDT_CASES = [
    *(("zdt1", 30, algorithm) for algorithm in ON_ZDT1),
    *(("zdt4", 10, algorithm) for algorithm in ("paes", "omopso", "smpso")),
]
LSMOP_CASES = [("nsga2", None), ("ansga2", None), ("ansga2", "mirrored"), ("lmocso", None)]

Figures = dict[tuple[str, str | None], dict[str, float]]

SEPARATE: Figures = {
    ("paes", None): {"zdt1": 0.0064, "zdt4": 0.0069},
    ("smpso", None): {"zdt1": 0.0040, "zdt4": 0.0040},
    ("omopso", None): {"zdt1": 0.0043, "zdt4": 6.7},
    ("ansga2", None): {"lsmop1": 0.86, "lsmop5": 0.54, "lsmop8": 0.36},
    ("ansga2", "mirrored"): {"lsmop1": 1.8, "lsmop5": 6.0, "lsmop8": 0.96},
    ("lmocso", None): {"lsmop1": 1.9, "lsmop5": 4.1, "lsmop8": 0.55},
}
"""IGD from separate implementations of the same descriptions, with 2 or 3 seeds."""

PUBLISHED: Figures = {("ansga2", None): {"lsmop1": 0.522, "lsmop5": 0.551, "lsmop8": 0.227}}
"""The mean IGD in Liu et al. (2022)."""

Row = dict[str, object]


def row(algorithm: str, name: str, d: int, twin: str | None = None, **options: int) -> Row:
    problem = get_problem(name, d, twin=twin)
    fronts, seconds = final_fronts(problem, algorithm, SEEDS, **options)
    return {
        "Algorithm": algorithm,
        "Problem": f"{name}, {twin}" if twin else name,
        "d": d,
        "IGD": np.median([igd(F, problem.pareto_front()) for F in fronts]),
        "Separate implementation": SEPARATE.get((algorithm, twin), {}).get(name),
        "Published": PUBLISHED.get((algorithm, twin), {}).get(name),
        "Seconds": np.mean(seconds),
    }


def main() -> None:
    rows = [row(algorithm, name, d, evaluations=25_000) for name, d, algorithm in ZDT_CASES]
    rows += [
        row(algorithm, f"lsmop{i}", 1000, twin, evaluations=15_300, population=153)
        for algorithm, twin in LSMOP_CASES
        for i in (1, 5, 8)
    ]
    table = pd.DataFrame(rows)
    table.to_csv(RESULTS / "algorithms.csv", index=False, float_format="%.3g")
    print(table.to_string(index=False))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
