"""Telling noise from roughness, both of which a Gaussian process leaves in its residuals.

Only a replicate can. So where the residuals look like noise, the sampler spends one evaluation on
a design's twin, and noise is evident if the two disagree. This module does not load torch.
"""

from collections.abc import Callable

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.samplers.guided.normalisation import Normalisation
from emodm.space.codec import Codec

TWIN = 1e-6
"""The step from a design to its twin, on the unit cube: a new design, but not to a simulator."""

NEGLIGIBLE = 0.003
"""Of the front's span. Smaller residuals change no decision."""

DISAGREEMENT = 0.02
"""Twins that differ by less, in typical residuals, agree. Under noise, 1% of pairs do."""

FEWEST_ROWS = 20
"""With fewer, a process cannot tell a residual from the signal."""

SEARCHED_FOR_TWINS = 2000
"""Noise that has not shown in so many results does not matter."""

SCALE_ROWS = 100
"""So many first results stand for the blind designs, which give the objectives a first scale."""


def twin_of(design: Array, codec: Codec) -> Array:
    """[1, d]. In a wholly discrete space it is the design itself, which is never proposed."""
    return (design + TWIN * np.where(design < 0.5, 1, -1) * ~codec.discrete)[None]


def twins(U: Array) -> tuple[Indices, Indices]:
    """The pairs of rows that are replicates of each other."""
    height = U @ np.cos(np.arange(U.shape[1])) / U.shape[1]
    order = np.argsort(height, kind="stable")
    close = np.flatnonzero(np.diff(height[order]) < 3 * TWIN)
    a, b = order[close], order[close + 1]
    steps = np.abs(U[a] - U[b]).max(axis=1, initial=0)
    return a[steps < 3 * TWIN], b[steps < 3 * TWIN]


def disagreement(U: Array, F: Array) -> Array | None:
    """By how much each objective typically differs between twins, or None if there are none."""
    a, b = twins(U)
    return np.median(np.abs(F[a] - F[b]), axis=0) if len(a) else None


def suspected(residuals: Array, span: Array) -> Mask:
    """The objectives that the process takes for noisy."""
    large = np.median(np.abs(residuals), axis=0) > NEGLIGIBLE * span
    return np.asarray(large & (len(residuals) >= FEWEST_ROWS))


def evident(differences: Array, residuals: Array, span: Array) -> Mask:
    typical = np.median(np.abs(residuals), axis=0)
    return np.asarray(suspected(residuals, span) & (differences > DISAGREEMENT * typical))


def noise_free(codec: Codec, designs: Callable[[slice], Array], F: Array) -> Array | None:
    """Estimates of the minimised objectives of successful designs, or None if no noise is evident.

    An objective without evident noise keeps its values. `designs` reads some rows of X: a large
    study's are all read only if twins disagree.
    """
    if len(F) < FEWEST_ROWS:
        return None
    first = slice(SEARCHED_FOR_TWINS)
    if (differences := disagreement(codec.encode(designs(first)), F[first])) is None:
        return None
    Y = np.column_stack([F, np.zeros(len(F))])
    normalise = Normalisation.around(Y, Y[:SCALE_ROWS])
    if (differences <= DISAGREEMENT * NEGLIGIBLE * normalise.span).all():
        return None  # No residuals could make it evident, so no process is fitted.
    from emodm.samplers.guided.estimates import denoised

    estimates = denoised(codec, codec.encode(designs(slice(None))), Y, normalise)
    noisy = evident(differences, F - estimates, normalise.span)
    return np.where(noisy, estimates, F) if noisy.any() else None
