"""Which algorithm makes the best prompts: median IGD+, with the true front scaled to the unit box.

python benchmarks/teachers.py

The instance, the scramble and the seeds are not those on which the default teacher was tuned.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from baseline_runs import final_fronts
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from emodm.evolution.names import DEFAULT_TEACHER
from emodm.indicators import igd_plus
from emodm.problems.registry import FAMILIES, get_problem

RESULTS = Path(__file__).parent / "results"
TEACHERS = (DEFAULT_TEACHER, "nsga2", "smpso", "lmocso")
SEEDS = (100, 101, 102)
RUGGED = {"zdt3": 30, "zdt4": 10, "zdt6": 10, "dtlz1": 7, "dtlz3": 12, "dtlz7": 22, "kursawe": 3}
RUGGED |= {f"wfg{i}": 30 for i in (1, 2, 4, 8, 9)}
CASES: list[tuple[str, str, int, dict[str, Any], int]] = [
    *(
        (f"families {d}", name, d, {"instance": 100}, 20_000)
        for d in (30, 500)
        for name in FAMILIES
        if name != "battery_week"
    ),
    *(("lsmop", f"lsmop{i}", 200, {}, 40_000) for i in (1, 2, 3, 4, 9)),
    *(("mirrored", f"lsmop{i}", 200, {"twin": "mirrored"}, 40_000) for i in (1, 9)),
    *(
        ("scrambled", name, d, {"twin": "scrambled", "twin_seed": 100}, 20_000)
        for name, d in RUGGED.items()
    ),
]
GROUPS = {
    "families 30": "Six families, d = 30",
    "families 500": "Six families, d = 500",
    "lsmop": "LSMOP1 to 4 and 9, d = 200",
    "mirrored": "Mirrored LSMOP1 and 9",
    "scrambled": "Twelve scrambled ZDT, DTLZ, WFG and Kursawe",
}


def cases() -> pd.DataFrame:
    rows = []
    for group, name, n_var, options, evaluations in CASES:
        problem = get_problem(name, n_var, **options)
        span = np.ptp(front := problem.pareto_front(), axis=0)
        for teacher in TEACHERS:
            fronts, seconds = final_fronts(problem, teacher, SEEDS, evaluations=evaluations)
            scores = [igd_plus(F / span, front / span) if len(F) else np.inf for F in fronts]
            case = group, name, n_var, evaluations, teacher
            rows.append((*case, np.median(scores), np.mean(seconds)))
    columns = ["group", "problem", "n_var", "evaluations", "teacher", "igd_plus", "cpu_seconds"]
    return pd.DataFrame(rows, columns=columns)


def summary(cases: pd.DataFrame) -> pd.DataFrame:
    """Geometric means over each group's problems, and the default teacher's mean time."""
    named = cases.assign(Problems=cases["group"].map(GROUPS), Evaluations=cases["evaluations"])
    keys = ["Problems", "Evaluations"]
    table = named.pivot_table("igd_plus", keys, "teacher", aggfunc=gmean, sort=False)
    own = named[named["teacher"] == DEFAULT_TEACHER].groupby(keys)["cpu_seconds"].mean()
    return table.assign(**{f"Seconds, {DEFAULT_TEACHER}": own}).reset_index()


def main() -> None:
    cases().to_csv(RESULTS / "teachers.csv", index=False, float_format="%.3g")
    table = summary(pd.read_csv(RESULTS / "teachers.csv"))
    table.to_csv(RESULTS / "teachers_summary.csv", index=False, float_format="%.2g")
    print(table.to_string(index=False))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
