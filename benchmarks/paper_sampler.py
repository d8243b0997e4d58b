"""Measure the paper's sampler: its fronts on WFG beside replayed prompts, and its speed.

    python benchmarks/paper_sampler.py [quality] [speed]

quality  trains on NSGA-II's runs on ZDT1-6 and DTLZ1-7 and solves WFG1-9, as the paper's Table 1
         does. `replay` evaluates each prompt's last population on the problem and takes the best
         by IGD, which no method could do: it is what picking the right prompt is worth.
speed    times training and generation up to 5000 variables with T = 2000.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import emodm
from emodm.indicators import igd
from emodm.runs.fronts import scored_rows
from emodm.space.codec import Codec

RESULTS = Path(__file__).parent / "results"
PAPER_ONLY = emodm.TrainSettings(samplers=("paper",))
SEEDS = range(10)
VARIANTS = {"paper": {}, "no_attention": {"attention": False}, "xi_T": {"xi": "T"}}

TRAINING = [(8, 500, 200), (256, 30, 200), (5, 5000, 50)]
"""Runs, variables and generations. Generation takes as long from short prompts as from long."""

Row = dict[str, object]


def zdt_and_dtlz(d: int) -> list[emodm.Run]:
    problems = [emodm.get_problem(f"zdt{i}", n_var=35 if i == 5 else d) for i in range(1, 7)]
    problems += [emodm.get_problem(f"dtlz{i}", n_var=d, n_obj=2) for i in range(1, 8)]
    return [emodm.evolve(p, "nsga2", evaluations=20_000, progress=False) for p in problems]


def quality() -> Iterator[Row]:
    prompts = {d: zdt_and_dtlz(d) for d in (30, 31)}
    models = {d: emodm.train(runs, settings=PAPER_ONLY) for d, runs in prompts.items()}
    for i in range(1, 10):
        d = 31 if i in (2, 3) else 30
        problem = emodm.get_problem(f"wfg{i}", n_var=d, n_obj=2, k=1)
        front, codec = problem.pareto_front(), Codec.of(problem)
        row: Row = {"problem": f"wfg{i}"}
        last = [run.codec.encode(run.designs[run.step == run.step[-1]]) for run in prompts[d]]
        replays = [problem.evaluate(codec.decode(U[:, :d])) for U in last]
        row["replay"] = min(igd(F[scored_rows(F)], front) for F in replays)
        for name, settings in VARIANTS.items():
            runs = [
                emodm.minimize(problem, model=models[d], method="paper", seed=s, settings=settings)
                for s in SEEDS
            ]
            row[name] = np.mean([igd(run.summary().F, front) for run in runs])
        yield row


def train(count: int, d: int, generations: int, path: Path) -> Row:
    problem = emodm.get_problem("lsmop1", n_var=d, n_obj=3)
    runs = [emodm.evolve(problem, "nsga2", evaluations=100 * generations, progress=False)] * count
    fit = emodm.train  # loads torch before the clock starts
    started = time.perf_counter(), time.process_time()
    fit(runs, settings=PAPER_ONLY, device="cpu").save(path)
    size = round(path.stat().st_size / 1e6, 1)
    return {"task": f"train on {count} x {generations} generations", **spent(started), "mb": size}


def generate(d: int, path: Path) -> Row:
    problem, solve = emodm.get_problem("lsmop5", n_var=d, n_obj=3), emodm.minimize
    started = time.perf_counter(), time.process_time()
    solve(problem, model=path, method="paper", settings={"steps": 2000}, device="cpu")
    return {"task": "generate, T = 2000", **spent(started)}


def spent(started: tuple[float, float]) -> Row:
    return {
        "seconds": round(time.perf_counter() - started[0], 1),
        "cpu_seconds": round(time.process_time() - started[1], 1),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


def speed() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "paper.model")
        for count, d, generations in TRAINING:
            for task in ((train, count, d, generations, path), (generate, d, path)):
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    yield {"n_var": d, **pool.submit(*task).result()}


def main() -> None:
    for part in (speed, quality):  # speed first: a child's peak memory starts at its parent's
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            table = pd.DataFrame(part())
            print(table.to_string(index=False))
            path = RESULTS / f"paper_sampler_{part.__name__}.csv"
            table.to_csv(path, index=False, float_format="%.4g")


if __name__ == "__main__":
    main()
