"""How much of each output's variation each variable causes: Sobol indices of the regression.

Two samples A and B are drawn within the bounds. For each part of the design, A takes that part
from B, and Jansen's estimators compare the outputs before and after.
"""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import qmc

from emodm.arrays import Array, Indices
from emodm.errors import require_count
from emodm.space.codec import Codec
from emodm.space.initial_design import smooth_designs
from emodm.study.findings import Findings
from emodm.study.prediction import POOR, Predictor

logger = logging.getLogger(__name__)

MOST_DRAWS, FEWEST_DRAWS = 4096, 64
MOST_PREDICTIONS, MOST_VALUES = 100_000, 30_000_000
"""Over all parts: the designs that are predicted, and the values in them. About a second each."""

DOUBTED_DRAWS = 512
"""At so many of the mixed designs, the model is asked how unsure it is."""

LONGEST_UNIFORM = 16
"""A longer vector is drawn as smooth shapes. Independent cells would average out, and leave the
variation of a design that nobody would build."""


SHARP = 0.05
"""A model that leaves more unexplained can credit one variable with the effect of another that
moved with it. On the simulators, shares were off by up to 0.15 below this, and 0.7 above it."""


@dataclass(frozen=True)
class Sensitivity:
    """Shares by part and output. They are NaN for an output with a reason in `withheld`."""

    total: pd.DataFrame
    first_order: pd.DataFrame
    withheld: dict[str, str]
    rough: dict[str, float]
    """Outputs whose shares are rough, with the share of their variation that is unexplained."""

    def caveats(self) -> list[str]:
        return [f"No shares for {name}: {why}" for name, why in self.withheld.items()] + [
            f"The shares for {name} are rough: the model leaves about {unexplained:.0%} of its "
            "variation unexplained, and may mix up variables that moved together"
            for name, unexplained in self.rough.items()
        ]


def shares(found: Findings, parts: int, first_order: bool) -> pd.DataFrame:
    """See `Study.sensitivity`."""
    require_count("parts", parts)
    result = sensitivity(Predictor(found), parts_of(found.spec.codec, parts))
    found.warn()
    for caveat in result.caveats():
        logger.warning("%s.", caveat)
    return result.first_order if first_order else result.total


def parts_of(codec: Codec, most: int) -> dict[str, Indices]:
    """The columns of each variable, or of at most `most` stretches of each vector."""
    parts, names = dict[str, Indices](), codec.columns
    for variable in codec.variables:
        columns = np.arange(codec.n_var)[codec.slices[variable.name]]
        if most == 1 or variable.size is None:
            parts[variable.name] = columns
            continue
        for stretch in np.array_split(columns, min(most, len(columns))):
            parts[" to ".join(dict.fromkeys([names[stretch[0]], names[stretch[-1]]]))] = stretch
    return parts


def sensitivity(predictor: Predictor, parts: dict[str, Indices]) -> Sensitivity:
    codec, names, seen = predictor.found.spec.codec, predictor.names, predictor.held_out.observed
    affordable = min(MOST_PREDICTIONS, MOST_VALUES // codec.n_var) // (len(parts) + 2)
    A, B = _samples(codec, 2 ** int(np.log2(np.clip(affordable, FEWEST_DRAWS, MOST_DRAWS))))

    def bounded(Y: Array) -> Array:
        """One wild extrapolation would otherwise be most of the variance."""
        return Y.clip(seen.min(axis=0), seen.max(axis=0))

    at_a, at_b = bounded(predictor.centre(A)), bounded(predictor.centre(B))
    total, first, mixed, typical = [], [], A.copy(), A[:DOUBTED_DRAWS].copy()
    for i, columns in enumerate(parts.values()):
        mixed[:, columns] = B[:, columns]
        change = bounded(predictor.centre(mixed)) - at_a
        typical[i :: len(parts)] = mixed[i : len(typical) : len(parts)]
        mixed[:, columns] = A[:, columns]
        total.append(np.mean(change**2, axis=0) / 2)
        first.append(np.mean(change * (at_b - at_b.mean(axis=0)), axis=0))

    variance, r2 = np.vstack([at_a, at_b]).var(axis=0), predictor.held_out.r2
    low, _, high = map(bounded, predictor.interval(typical))
    doubt = predictor.variance(low, high).mean(axis=0)
    unexplained = np.maximum(1 - r2, doubt / (variance + doubt).clip(min=np.finfo(float).tiny))
    reasons = list(map(_why_withheld, r2, unexplained))
    known = np.where((np.array(reasons) == "") & (variance > 0), variance, np.nan)
    index = pd.Index(list(parts), name="variable")
    totals, firsts = (
        pd.DataFrame((np.array(v) / known).clip(0, 1), index, names) for v in (total, first)
    )
    verdicts = list(zip(names, reasons, unexplained.tolist(), strict=True))
    return Sensitivity(
        totals,
        firsts.clip(upper=totals),
        {name: reason for name, reason, _ in verdicts if reason},
        {name: share for name, reason, share in verdicts if not reason and share > SHARP},
    )


def _samples(codec: Codec, n: int) -> tuple[Array, Array]:
    rng, U = np.random.default_rng(0), np.empty((2, n, codec.n_var))
    widths = [variable.width for variable in codec.variables]
    uniform = np.flatnonzero(np.repeat(widths, widths) <= LONGEST_UNIFORM)
    if len(uniform) < codec.n_var:
        U[:] = smooth_designs(codec, n, rng), smooth_designs(codec, n, rng)
    for columns in np.array_split(uniform, 1 + 2 * len(uniform) // qmc.Sobol.MAXDIM):
        points = qmc.Sobol(2 * len(columns), seed=rng).random(n)
        U[:, :, columns] = np.split(points, 2, axis=1)
    A, B = (codec.decode(codec.spread(half, rng)) for half in U)
    return A, B


def _why_withheld(r2: float, unexplained: float) -> str:
    if np.isnan(r2):
        return "it is the same in every result"
    if r2 < POOR:
        return f"the model predicts it poorly (held-out R² {r2:.2f})"
    if unexplained > 1 - POOR:
        return "away from the evaluated designs, the model's doubt exceeds the variation"
    return ""
