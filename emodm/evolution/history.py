"""Past solutions for the peers that start from them."""

from collections.abc import Sequence

import numpy as np

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.evolution.members import Members
from emodm.runs.fronts import SCORED_POINTS
from emodm.runs.run import Run
from emodm.space.codec import Codec
from emodm.space.transfer import resample, transfer


def solution_bank(runs: Sequence[Run], codec: Codec, rng: np.random.Generator) -> Array:
    """Every run's final population, or its best 100 designs, on the new problem's unit cube."""
    bank = np.vstack([_final_points(run, codec) for run in runs])
    if np.isnan(bank).all():
        raise EmodmError("the history has no successful design with any of the problem's variables")
    return np.where(np.isnan(bank), rng.random(bank.shape), bank).clip(0, 1)


def starting_points(bank: Array, n: int, rng: np.random.Generator) -> Array:
    """n designs drawn from the bank, topped up with random ones if it holds fewer."""
    drawn = bank[rng.permutation(len(bank))[:n]]
    return np.vstack([drawn, rng.random((n - len(drawn), bank.shape[1]))])


def _final_points(run: Run, codec: Codec) -> Array:
    rows = np.flatnonzero(~run.failed)
    if run.record == "populations":
        rows = rows[run.step[rows] == run.step[-1]]
    else:
        results = Members.of(np.empty((len(rows), 0)), run.objectives[rows], run.constraints[rows])
        rows = np.sort(rows[results.best_first()[:SCORED_POINTS]])
    X = np.asarray(run.designs[rows], dtype=float)
    if run.codec.named and codec.named:
        return codec.encode(transfer(X, run.codec, codec))
    return resample(run.codec.encode(X), codec.n_var)
