"""The guided sampler's time and memory as the job grows: python benchmarks/guided_speed.py

Each case is one batch on one core, in a process of its own, after an earlier batch has warmed up
the surrogate. The designs before those two are blind.
"""

import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import emodm
from emodm.samplers.guided.sampler import GuidedSampler
from emodm.space.codec import Codec
from emodm.space.initial_design import opening

CASES = [  # variables, objectives, evaluations so far, batch
    *((d, 2, 700, 100) for d in (30, 500, 5000, 20_000)),
    *((500, 2, spent, 100) for spent in (100, 3000, 10_000)),
    (30, 10, 700, 100),
    (30, 2, 700, 1),
    (500, 2, 1000, 1000),
]


def measure(case: tuple[int, int, int, int]) -> tuple[float, ...]:
    d, m, spent, batch = case
    problem = emodm.get_problem("dtlz2", n_var=d, n_obj=m)
    codec = Codec.of(problem)
    sampler = GuidedSampler(codec, budget=2 * (spent + batch), seed=0)
    U = opening(codec, 0, spent, np.random.default_rng(0))
    for _ in range(2):
        sampler.tell(U, problem.evaluate(codec.decode(U)), U[:, :0])
        started = time.process_time()
        U = sampler.ask(batch)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return *case, round(time.process_time() - started, 2), peak


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        columns = ["Variables", "Objectives", "Evaluations so far", "Batch", "Seconds", "Peak MB"]
        table = pd.DataFrame(pool.map(measure, CASES), columns=columns)
    table.to_csv(Path(__file__).parent / "results" / "guided_speed.csv", index=False)
    print(table.to_string(index=False))
