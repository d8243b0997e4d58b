"""Plates solved by optimality criteria: another solver's history, and the reference front."""

from functools import cache

import numpy as np
from best_known import scaled_igd_plus

import emodm
from emodm.arrays import Array

VOLUMES, STEPS = (0.14, 0.19, 0.26, 0.35, 0.5, 0.7), 30


@cache
def solved(name: str, size: str, instance: int) -> emodm.Run:
    plate = emodm.get_problem(name, size=size, instance=instance)
    X = np.array([plate.optimum(volume, STEPS) for volume in VOLUMES])
    return emodm.import_run((X, *plate.evaluate(X)), plate)


def logarithmic_score(name: str, size: str, instance: int, F: Array) -> float:
    """IGD+ to the six optima, with compliance in logarithms, as it spans a factor of 20."""
    ours, front = (
        np.c_[f[:, 0], np.log(f[:, 1])] for f in (F, solved(name, size, instance).objectives)
    )
    return scaled_igd_plus(ours, front)
