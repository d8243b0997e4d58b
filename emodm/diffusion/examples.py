"""One past run as a training example: its Pareto set, answers to the probes, and attention."""

from collections.abc import Sequence
from dataclasses import dataclass

import moocore
import numpy as np
from scipy.spatial.distance import cdist

from emodm.arrays import Array, Indices, unit_box
from emodm.attention.information import mutual_information
from emodm.runs.fronts import spread_rows
from emodm.runs.run import Run
from emodm.space.codec import Codec
from emodm.space.conditions import Conditions
from emodm.space.initial_design import PROBES, probes
from emodm.space.layout import outputs_in

FEWEST_DESIGNS = 12
"""A front of fewer designs is filled up with the next best."""

EARLY_ROWS = 200
"""The probes and the uniform designs are among a run's first rows."""

ROUGH = 0.25
"""Neighbouring values of a uniform design differ by 1/3 on average; a smooth one's hardly."""

STANDS_OUT = 10.0
"""In standard deviations of the attention of all variables: chance does not reach it."""

MOST_ANCHORS = 8


@dataclass(frozen=True)
class Example:
    codec: Codec
    conditions: Conditions
    designs: Array  # [n, d], on the run's own unit cube
    positions: Array  # [n, objectives of the layout]
    answers: Array  # [PROBES, objectives of the layout], NaN where unknown
    attention: Array | None  # [d], the mutual information at uniform designs

    @staticmethod
    def of(run: Run, layout: Codec, most: int) -> "Example":
        rows = _best_rows(run, most)
        early = run.codec.encode(np.asarray(run.designs[:EARLY_ROWS], dtype=float))
        F = run.objectives[:EARLY_ROWS]
        usable = ~run.failed[:EARLY_ROWS]
        if run.record == "populations":  # Later populations are selected, not uniform.
            usable &= run.step[:EARLY_ROWS] == run.step[0]
        uniform = usable & (np.abs(np.diff(early)).sum(axis=1) > ROUGH * (run.codec.n_var - 1))
        information = mutual_information(early[uniform], F[uniform]).max(axis=0)
        return Example(
            run.codec,
            run.conditions,
            run.codec.encode(np.asarray(run.designs[rows], dtype=float)),
            positions(run.objectives[rows], run.codec, layout),
            answers(early, F, run.codec, layout),
            information if uniform.sum() >= 20 else None,
        )


def positions(F: Array, codec: Codec, layout: Codec) -> Array:
    """Where each row lies along its front: objectives scaled to the front, less their mean."""
    Z = unit_box(F)
    return np.nan_to_num(outputs_in(layout, Z - Z.mean(axis=1, keepdims=True), codec))


def between_neighbours(places: Array, n: int, rng: np.random.Generator) -> Array:
    """n random positions, each on the line from one of the places to another near it."""
    near = cdist(places, places).argsort(axis=1)[:, : 2 * places.shape[1]]
    rows = rng.integers(len(places), size=n)
    others = places[near[rows, rng.integers(near.shape[1], size=n)]]
    return np.asarray(places[rows] + rng.random((n, 1)) * (others - places[rows]))


def answers(U: Array, F: Array, codec: Codec, layout: Codec) -> Array:
    """The objectives of those rows that are probes, [PROBES, objectives], and NaN elsewhere."""
    found = np.full((PROBES, codec.n_obj), np.nan)
    probe, row = np.nonzero(cdist(probes(codec), U, "chebyshev") < 1e-4)
    found[probe] = F[row]
    return outputs_in(layout, found, codec)


def find_anchors(examples: Sequence[Example]) -> list[int]:
    """The variables whose attention stands out over the runs, counted from the nearer end."""
    known = [example.attention for example in examples if example.attention is not None]
    known = [(each - np.median(each)) / max(_deviation(each), 0.01) for each in known]
    reach = max((len(each) for each in known), default=0) // 2
    places = np.arange(-reach, reach)
    evidence = np.zeros(len(places))
    for each in known:
        within = np.abs(places + 0.5) < len(each) // 2
        evidence[within] += each[places[within]]
    # Sums of independent chance results grow with the square root of their number; a variable
    # must also stand out in a typical run, or many runs would make anchors of all that matter.
    evidence /= max(len(known) ** 0.5, len(known) / 2, 1)
    top = np.argsort(-evidence)[:MOST_ANCHORS]
    return sorted(places[top[evidence[top] > STANDS_OUT]].tolist())


def _deviation(values: Array) -> float:
    return 1.48 * float(np.median(np.abs(values - np.median(values))))


def _best_rows(run: Run, most: int) -> Indices:
    if len(run.front) >= FEWEST_DESIGNS:
        return run.front[spread_rows(run.objectives[run.front], most)]
    rows = np.flatnonzero(~run.failed)[-2000:]
    F, violation = run.objectives[rows], run.constraints[rows].clip(0).sum(axis=1)
    rank = moocore.pareto_rank(F) if F.shape[1] > 1 else F[:, 0]
    return np.sort(rows[np.lexsort((rank, violation))[:FEWEST_DESIGNS]])
