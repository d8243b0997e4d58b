"""How a new problem resembles past ones, as weights with which to blend their Pareto sets.

A problem is described by its answers to the probes and by its conditions. The blend is kernel
ridge regression from that description to the Pareto set. Shapes: k past runs, q numbers of
description.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from emodm.arrays import Array, Mask

Scalars = Mapping[str, float | str]

FEWEST_RUNS = 3

RIDGES = np.logspace(-7, 2, 19)
"""Relative to the variance of one number of the description."""

BENDS = (0.0, 0.03, 0.3)
"""Inverse squared length scales of the kernel; at 0 it is linear."""


@dataclass(frozen=True)
class TaskWeights:
    weights: Array  # [k], for the new problem; they sum to 1
    held_out: Array  # [k, k], the same for each past problem, from the others alone
    unexplained: float  # the share of the differences between Pareto sets that is left


def even_weights(k: int) -> TaskWeights:
    """With nothing known, every past run counts the same."""
    others = (1 - np.eye(k)) / (k - 1) if k > 1 else np.ones((1, 1))
    return TaskWeights(np.full(k, 1 / k), others, 1.0)


def describe(answers: Array, conditions: Sequence[Scalars]) -> Array:
    """[problems, q]: the answers [problems, probes, m], then the conditions, texts one-hot."""
    columns = [answers.reshape(len(answers), -1)]
    for name in sorted({name for each in conditions for name in each}):
        values = [each.get(name, np.nan) for each in conditions]
        if texts := sorted({value for value in values if isinstance(value, str)}):
            columns.append(np.array([[value == text for text in texts] for value in values]))
        else:
            columns.append(np.array(values, dtype=float)[:, None])
    return np.hstack(columns)


def task_weights(past: Array, new: Array, sets: Array, answers: int) -> TaskWeights:
    """Describe past [k, q] and new [q] problems, NaN where unknown; `sets` is [k, any].

    The first `answers` numbers compete with the rest, the conditions, by held-out error.
    """
    known = np.isfinite(past) & np.isfinite(new)
    columns = known.sum(axis=0) >= max(FEWEST_RUNS, 0.75 * known.sum(axis=0).max(initial=0))
    runs = np.asarray(known[:, columns].all(axis=1))
    best = even_weights(len(past))
    if runs.sum() < FEWEST_RUNS:
        return best
    columns[columns] = np.ptp(past[runs][:, columns], axis=0) > 0
    is_answer = np.arange(len(new)) < answers
    likeness = (centred := sets - sets.mean(axis=0)) @ centred.T
    for part in (columns & is_answer, columns & ~is_answer):
        if part.any() and likeness.any():
            best = min(best, _regress(past[:, part], new[part], runs, likeness), key=_error)
    return best


def _regress(past: Array, new: Array, runs: Mask, likeness: Array) -> TaskWeights:
    mean, deviation = past[runs].mean(axis=0), past[runs].std(axis=0)
    A, a = (past[runs] - mean) / deviation, ((new - mean) / deviation).clip(-1e6, 1e6)
    (k, q), even = A.shape, even_weights(len(past))
    total = _held_out_error(even.held_out, likeness)
    distances = cdist(np.vstack([A, a]), A, "sqeuclidean") / q
    least, best = _strangeness(A, a), even
    for bend in BENDS:
        kernel = np.expm1(-bend * distances / 2) / bend if bend else -distances / 2
        for ridge in RIDGES[min(least * k / q, RIDGES[-1]) <= RIDGES]:
            # Bordering the kernel with ones makes the weights sum to 1 (ordinary kriging).
            system = np.pad(kernel[:k] + ridge * np.eye(k), (0, 1), constant_values=1.0)
            system[k, k] = 0.0
            inverse = np.linalg.inv(system)
            held_out, weights = even.held_out.copy(), np.zeros(len(past))
            held_out[runs] = 0.0
            residuals = inverse[:k, :k] / inverse.diagonal()[:k, None]
            held_out[np.ix_(runs, runs)] = np.eye(k) - residuals
            weights[runs] = inverse[:k] @ np.append(kernel[k], 1.0)
            error = _held_out_error(held_out, likeness) / total
            best = min(best, TaskWeights(weights, held_out, error), key=_error)
    return best


def _strangeness(A: Array, a: Array) -> float:
    """The noise that best explains how the new description departs from past ones.

    Another mesh or a changed simulator adds such noise, and the ridge must be at least as large.
    """
    _, singular, directions = np.linalg.svd(A, full_matrices=False)
    along, variance = (directions @ a) ** 2, singular**2 / len(A)
    beyond, spare = max(a @ a - along.sum(), 0.0), A.shape[1] - len(singular)
    noises = np.logspace(-8, 12, 61)
    spread = variance + noises[:, None]
    misfit = (along / spread + np.log(spread)).sum(axis=1)
    misfit += beyond / noises + spare * np.log(noises)
    return float(noises[misfit.argmin()])


def _held_out_error(held_out: Array, likeness: Array) -> float:
    residual = np.eye(len(held_out)) - held_out
    return float(((residual @ likeness) * residual).sum())


def _error(candidate: TaskWeights) -> float:
    return candidate.unexplained
