"""What refilling slots gains and costs: python benchmarks/slots.py [busy] [quality]

Both use 8 slots, 200 evaluations, and log-normal run times (sigma 1, median 5 s).
`busy` is a real `emodm solve`, of a command that sleeps. `quality` proposes through a real study on
a simulated clock, and compares the front's IGD+ with that of lockstep in batches of 8.
"""

import heapq
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from pymoo.core.problem import Problem

import emodm
from emodm.arrays import Array
from emodm.simulation.result import Result
from emodm.study.journal import Journal
from emodm.study.proposing import propose
from emodm.study.solving import designs_wanted

SLOTS, EVALUATIONS, SEEDS = 8, 200, range(5)
PROBLEMS = {"zdt1": {"n_var": 10}, "dtlz2": {"n_var": 10, "n_obj": 3}}
RESULTS = Path(__file__).parent / "results"

PROPOSAL_SECONDS = 1.0
"""What the simulated clock charges for a proposal, so that spares are proposed as in a real run."""

SLEEPING_ZDT1 = """\
import json, math, sys, time
start = time.time()
source, target, number, home = sys.argv[1:]
x = json.load(open(source))["x"]
time.sleep(json.load(open(home + "/times.json"))[int(number) - 1])
g = 1 + 9 * sum(x[1:]) / (len(x) - 1)
found = {"f0": x[0], "f1": g - math.sqrt(x[0] * g), "start": start, "end": time.time()}
json.dump(found, open(target, "w"))
"""


def run_times(seed: int) -> Array:
    return np.random.default_rng(seed).lognormal(np.log(5), 1, EVALUATIONS)


def described(problem: Problem, seed: int) -> dict[str, object]:
    return {
        "variables": {"x": {"size": problem.n_var, "range": [0, 1]}},
        "objectives": {f"f{j}": {"goal": "minimize"} for j in range(problem.n_obj)},
        "budget": {"evaluations": EVALUATIONS, "batch": SLOTS},
        "seed": seed,
    }


def busy_share(start: Array, end: Array) -> float:
    """Of all slots' time, from the first design's start to the last one's."""
    return float((end.clip(max=start.max()) - start).sum() / (SLOTS * np.ptp(start)))


def busy(folder: Path) -> pd.DataFrame:
    command = [sys.executable, "-S", "zdt1.py", "{input}", "{output}", "{id}", "{home}"]
    problem = described(emodm.get_problem("zdt1", **PROBLEMS["zdt1"]), 0)
    (folder / "p.yaml").write_text(json.dumps(problem | {"simulator": {"command": command}}))
    (folder / "zdt1.py").write_text(SLEEPING_ZDT1)
    (folder / "times.json").write_text(json.dumps(run_times(0).tolist()))
    rows = []
    for mode, flags in ("refilled", []), ("lockstep", ["--lockstep"]):
        solve = [sys.executable, "-m", "emodm", "solve", "p.yaml", mode, f"--jobs={SLOTS}", *flags]
        subprocess.run(solve, cwd=folder, check=True, capture_output=True)
        table = emodm.Study(folder / mode).evaluations()
        start, end = table["start"].to_numpy(), table["end"].to_numpy()
        seconds, load = round(end.max() - start.min()), round(os.getloadavg()[1], 1)
        rows.append((mode, f"{busy_share(start, end):.0%}", seconds, load))
    return pd.DataFrame(rows, columns=["Slots", "Busy", "Seconds", "Load average"])


def refill_on_a_simulated_clock(study: emodm.Study, problem: Problem, seed: int) -> None:
    times, now, free_at = run_times(seed), 0.0, [0.0] * SLOTS
    freed = SLOTS * PROPOSAL_SECONDS / times.mean()
    unfinished: list[tuple[float, int]] = []
    with Journal.writing(study.path) as journal:
        while journal.left or unfinished:
            while unfinished and unfinished[0][0] <= now:
                number = heapq.heappop(unfinished)[1]
                values = problem.evaluate(journal.designs([number]))[0]
                journal.record({number: Result(values.tolist())})
            if journal.left and (n := designs_wanted(SLOTS, len(unfinished), freed, SLOTS)):
                now += PROPOSAL_SECONDS
                for number in propose(journal, n, "cpu"):
                    end = max(now, free_at[0]) + times[number - 1]
                    heapq.heapreplace(free_at, end)
                    heapq.heappush(unfinished, (end, number))
            elif unfinished:
                now = unfinished[0][0]


def score(folder: Path, name: str, seed: int, lockstep: bool) -> float:
    problem = emodm.get_problem(name, **PROBLEMS[name])
    study = emodm.Study(folder / f"{name}-{seed}-{lockstep}", described(problem, seed))
    outputs = [f"f{j}" for j in range(problem.n_obj)]
    if lockstep:
        study.solve(lambda d: dict(zip(outputs, problem.evaluate(np.array(d["x"])), strict=True)))
    else:
        refill_on_a_simulated_clock(study, problem, seed)
    igd = emodm.indicators.igd_plus(study.front()[outputs], problem.pareto_front())
    print(name, seed, "lockstep" if lockstep else "refilled", igd, flush=True)
    return igd


def quality(folder: Path) -> pd.DataFrame:
    rows = []
    for name in PROBLEMS:
        scores = [[score(folder, name, seed, mode) for mode in (False, True)] for seed in SEEDS]
        refilled, lockstep = np.mean(scores, axis=0)
        rows.append((name, f"{refilled:.3g}", f"{lockstep:.3g}", f"{refilled / lockstep:.2f}"))
    return pd.DataFrame(rows, columns=["Problem", "IGD+ refilled", "IGD+ in lockstep", "Ratio"])


if __name__ == "__main__":
    for part in busy, quality:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                table = part(Path(scratch))
            table.to_csv(RESULTS / f"slots_{part.__name__}.csv", index=False)
            print(table.to_string(index=False))
