"""How often `predict`'s 90% intervals hold a new design's result: python benchmarks/intervals.py

On each simulator, a study is given the first results of a guided run. It predicts new designs near
its front, which are then simulated: the sampler's next batch, blends of two designs of the front,
and designs of the front with every variable disturbed. Each kind counts equally, and so does each
objective and constraint that varies.
"""

import argparse
import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from pymoo.core.problem import Problem

import emodm
from emodm.arrays import Array
from emodm.space.codec import Codec

SIMULATORS = "airfoil", "opamp", "plate", "powerflow", "rover", "truss", "water", "windfarm"
RESULTS, BATCH, SEEDS = (60, 160), 20, (201, 202)

CONSTRAINTS = 4
"""The study has the constraints that were broken most often."""

DISTURBANCE = 0.03
"""The standard deviation, as a share of each variable's range."""


def study_of(folder: str, codec: Codec, X: Array, Y: Array) -> emodm.Study:
    """Its variables are on the unit cube, as a problem file has one range for a whole vector."""
    names = [f"y{i}" for i in range(Y.shape[1])]
    problem = {
        "variables": {"x": {"size": codec.n_var, "range": [0, 1]}},
        "objectives": {name: {"goal": "minimize"} for name in names[: codec.n_obj]},
        "constraints": {name: {"max": 0} for name in names[codec.n_obj :]},
    }
    study = emodm.Study(Path(folder) / "study", problem)
    table = pd.DataFrame(np.hstack([codec.encode(X), Y]), columns=[*codec.columns, *names])
    study.add(table.dropna())
    return study


def neighbours(codec: Codec, front: Array, rng: np.random.Generator) -> dict[str, Array]:
    """New designs around those of a front, which is given on the unit cube."""
    a, b = front[rng.integers(len(front), size=(2, BATCH))]
    blends = a + rng.random((BATCH, 1)) * (b - a)
    disturbed = a + rng.normal(0, DISTURBANCE, a.shape)
    return {"Blends": codec.decode(blends), "Disturbed": codec.decode(disturbed.clip(0, 1))}


def coverage(problem: Problem, seed: int) -> Iterator[tuple[int, str, float]]:
    evaluations = max(RESULTS) + BATCH
    run = emodm.minimize(problem, evaluations=evaluations, batch=BATCH, seed=seed, progress=False)
    codec, X = run.codec, np.asarray(run.designs, dtype=float)
    kept = np.argsort(-(run.constraints > 0).sum(axis=0), kind="stable")[:CONSTRAINTS]
    Y, rng = np.hstack([run.objectives, run.constraints[:, kept]]), np.random.default_rng(seed)
    for n in RESULTS:
        with tempfile.TemporaryDirectory() as folder:
            study = study_of(folder, codec, X[:n], Y[:n])
            best = study.front().index.tolist() or [study.pick().id]
            front = study.journal().designs(best)
            kinds = {"Next batch": X[n : n + BATCH]} | neighbours(codec, front, rng)
            new = np.vstack(list(kinds.values()))
            predicted = study.predict(
                pd.DataFrame(codec.encode(new), columns=codec.columns)
            ).to_numpy()
        F, G = problem.evaluate(new, return_values_of=["F", "G"])
        truth = np.hstack([F, G[:, kept]])
        held = (predicted[:, 1::3] <= truth) & (truth <= predicted[:, 2::3])
        held = held[:, np.nanstd(Y[:n], axis=0) > 0]
        unseen = ~(new[:, None] == X[:n]).all(axis=2).any(axis=1)
        counts = np.isfinite(truth).all(axis=1) & unseen
        for kind in kinds:
            if (rows := counts & (np.repeat(list(kinds), BATCH) == kind)).any():
                yield n, kind, float(held[rows].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instance", type=int, default=201)
    instance = parser.parse_args().instance
    logging.getLogger("emodm").setLevel(logging.ERROR)
    rows = [
        (name, *row)
        for name in SIMULATORS
        for seed in SEEDS
        for row in coverage(emodm.get_problem(name, size="small", instance=instance), seed)
    ]
    shares = pd.DataFrame(rows, columns=["Simulator", "results", "kind", "share"])
    table = shares.pivot_table("share", "Simulator", "kind", margins=True, sort=False)
    table = table.map("{:.0%}".format).reset_index()
    table.to_csv(Path(__file__).parent / "results" / "intervals.csv", index=False)
    print(table.to_string(index=False), shares.groupby("results")["share"].mean(), sep="\n")


if __name__ == "__main__":
    main()
