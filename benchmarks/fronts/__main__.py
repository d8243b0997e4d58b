"""The best-known fronts of the simulators: python benchmarks/fronts [INSTANCE ...]

It resumes from results/fronts, which holds the designs, and writes the package's fronts.npz.
"""

import argparse
import time
from itertools import product
from pathlib import Path

import networks
import numpy as np
import structures
from archive import TIE_BREAK, Archive, blend, sweep

import emodm
from emodm.arrays import Array, unit_box
from emodm.device import computing
from emodm.files import atomic
from emodm.problems.registry import SIMULATORS
from emodm.problems.simulators.simulated import FRONTS
from emodm.runs.fronts import front_rows, spread_rows

KEPT = Path("results/fronts")

INSTANCES = (0, 1, 201, 202, 203)
"""Two to tune on, and three to report."""

CLUMP = 0.005
"""Points within this share of the front's range count as one."""


def by_finite_differences(archive: Archive, evaluations: int, starts: int, **search: float) -> None:
    run = emodm.evolve(archive.problem, evaluations=evaluations, keep="summary", progress=False)
    archive.add(run.X)
    sweep(archive, archive.X[spread_rows(archive.F, starts)], **search)
    blend(archive, evaluations // 4)


SOLVERS = {
    "airfoil": lambda to: by_finite_differences(
        to, 12_000, 8, targets=40, iterations=25, step=1e-5
    ),
    "opamp": lambda to: by_finite_differences(to, 2000, 2, targets=50, iterations=10, step=1e-3),
    "powerflow": networks.powerflow,
    "water": networks.water,
    "rover": networks.rover,
    "windfarm": structures.windfarm,
    "truss": structures.truss,
    "plate": structures.plate,
}


def solved(name: str, size: str, instance: int) -> Array:
    path = KEPT / f"{name}-{size}-{instance}.npz"
    if not path.exists():
        started = time.process_time()
        archive = Archive(emodm.get_problem(name, size=size, instance=instance))
        SOLVERS[name](archive)
        with atomic(path) as draft, draft.open("wb") as file:
            np.savez(file, X=archive.X, F=archive.F)
        print(f"{path.stem}: {len(archive.F)} points in {time.process_time() - started:.0f} s")
    return np.load(path)["F"]


def thinned(F: Array) -> Array:
    """At most 100 well-spread points, without clumps or tails that would only stretch the scale."""
    Z = unit_box(F)
    F = F[front_rows(Z + TIE_BREAK * Z.sum(axis=1, keepdims=True))]
    F = F[np.unique(np.rint(unit_box(F) / CLUMP), axis=0, return_index=True)[1]]
    return F[spread_rows(F)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("instances", nargs="*", type=int, default=INSTANCES)
    KEPT.mkdir(parents=True, exist_ok=True)
    fronts = dict(np.load(FRONTS)) if FRONTS.exists() else {}
    for instance, name in product(parser.parse_args().instances, SIMULATORS):
        for size in SIMULATORS[name]:
            with computing():
                F = solved(name, size, instance)
            fronts[f"{name}-{size}-{instance}"] = thinned(F).astype(np.float32)
    with atomic(FRONTS) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **fronts)


if __name__ == "__main__":
    main()
