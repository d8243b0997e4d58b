"""Timed runs of an evolutionary algorithm, for the benchmarks of docs/algorithms.md."""

import time
from collections.abc import Iterable
from typing import Any

from pymoo.core.problem import Problem

from emodm.arrays import Array
from emodm.optimise.evolve import evolve


def final_fronts(
    problem: Problem, algorithm: str, seeds: Iterable[int], **options: Any
) -> tuple[list[Array], list[float]]:
    """Each seed's last front, as the papers score it, and its CPU seconds."""
    fronts, seconds = [], []
    for seed in seeds:
        started = time.process_time()
        run = evolve(problem, algorithm, seed=seed, keep="final", progress=False, **options)
        seconds.append(time.process_time() - started)
        fronts.append(run.F)
    return fronts, seconds
