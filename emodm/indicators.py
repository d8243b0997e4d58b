"""Quality indicators of a set of minimised objective vectors F, [points, objectives].

Sets are judged as given: nothing is normalised, and dominated or repeated points stay. Smaller is
better, except for hypervolume. What is undefined, such as the IGD of no points, is NaN.
"""

from typing import Literal, NamedTuple

import moocore
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from emodm.arrays import Array
from emodm.errors import EmodmError, unknown

EXACT_HYPERVOLUME_POINTS = {5: 10_000, 6: 800, 7: 200, 8: 100, 9: 65, 10: 50}
"""By number of objectives, the most points whose exact hypervolume takes about a second."""

EXACT_POINTS_BEYOND = 12
"""With more objectives than those, only so small a set is measured exactly."""

HYPERVOLUME_SAMPLES = 2**18
"""Directions of the deterministic estimate that serves beyond those sizes."""


class FrontErrors(NamedTuple):
    """The indicators that summarise the distances from the points to the front."""

    gd: float = np.nan
    gd_rss: float = np.nan
    mpfe: float = np.nan
    spacing_front: float = np.nan


def front_errors(F: ArrayLike, front: ArrayLike) -> FrontErrors:
    """All four from one search, since indexing the front is most of the cost of each."""
    points, target = _with_front(F, front)
    if not (n := len(points)):
        return FrontErrors()
    gaps = KDTree(target, balanced_tree=False).query(points)[0]
    deviation = gaps.std(ddof=1) if n > 1 else np.nan
    return FrontErrors(*map(float, (gaps.mean(), np.linalg.norm(gaps) / n, gaps.max(), deviation)))


def igd(F: ArrayLike, front: ArrayLike) -> float:
    """Inverted generational distance: the mean distance from the front to its nearest of F."""
    points, target = _with_front(F, front)
    return float(moocore.igd(points, target)) if len(points) else np.nan


def igd_plus(F: ArrayLike, front: ArrayLike) -> float:
    """IGD counting only the objectives in which a point is worse, so dominance never loses."""
    points, target = _with_front(F, front)
    return float(moocore.igd_plus(points, target)) if len(points) else np.nan


def gd(F: ArrayLike, front: ArrayLike, *, form: Literal["mean", "rss"] = "mean") -> float:
    """Generational distance, from each point to the front.

    "mean" is the mean distance, as in pymoo. "rss" is Van Veldhuizen's and PlatEMO's root of the
    sum of squares over n, which falls as points are added at the same distance.
    """
    if form not in ("mean", "rss"):
        raise EmodmError(unknown("form of GD", form, ["mean", "rss"]))
    errors = front_errors(F, front)
    return errors.gd if form == "mean" else errors.gd_rss


def mpfe(F: ArrayLike, front: ArrayLike) -> float:
    """Maximum Pareto front error: the largest distance from a point to the front."""
    return front_errors(F, front).mpfe


def spacing(F: ArrayLike, front: ArrayLike | None = None) -> float:
    """Schott's spacing: the sample deviation of city-block distances to the nearest neighbour.

    Given a `front`, it is the ranking paper's instead: the deviation of the distances to that
    front, which does not measure evenness.
    """
    points = _points(F, "F")
    if len(points) < 2:
        return np.nan
    if front is None:
        return float(KDTree(points).query(points, k=2, p=1)[0][:, 1].std(ddof=1))
    return front_errors(points, front).spacing_front


def hypervolume(F: ArrayLike, reference: ArrayLike) -> float:
    """The volume that F dominates, up to the reference point. It is 0 for no points.

    It is exact up to 4 objectives, and beyond that up to `EXACT_HYPERVOLUME_POINTS` points.
    Larger sets get a quasi-Monte Carlo estimate, the same on every call.
    """
    if len(corners := _points(reference, "the reference point")) != 1:
        raise EmodmError("the reference must be one point, with a value for each objective")
    points, corners = _with_front(F, corners, "the reference point")
    corner = corners[0]
    points = points[(points < corner).all(axis=1)]
    if not len(points):
        return 0.0
    if len(corner) == 1:
        return float(corner[0] - points.min())
    if len(corner) > 4:
        points = points[moocore.is_nondominated(points)]
        if len(points) > EXACT_HYPERVOLUME_POINTS.get(len(corner), EXACT_POINTS_BEYOND):
            return _estimated_hypervolume(points, corner)
    return float(moocore.hypervolume(points, ref=corner))


def _estimated_hypervolume(points: Array, corner: Array) -> float:
    # The estimate casts rays from the reference point, so it needs objectives of equal scale.
    span = corner - points.min(axis=0)
    share = moocore.hv_approx(
        (points - corner) / span, ref=np.zeros(len(corner)), nsamples=HYPERVOLUME_SAMPLES
    )
    return float(share * span.prod())


def _with_front(F: ArrayLike, front: ArrayLike, name: str = "the front") -> tuple[Array, Array]:
    if front is None or not len(target := _points(front, name)):
        raise EmodmError(f"{name} is empty; where none is known, pool the runs' best points")
    points = _points(F, "F")
    if len(points) and points.shape[1] != target.shape[1]:
        raise EmodmError(f"F has {points.shape[1]} objectives, but {name} has {target.shape[1]}")
    return points.reshape(-1, target.shape[1]), target


def _points(values: ArrayLike, name: str) -> Array:
    try:
        points = np.atleast_2d(np.asarray(values, dtype=float))
    except (TypeError, ValueError):
        raise EmodmError(f"{name} must hold numbers, in rows of equal length") from None
    if points.ndim != 2:
        raise EmodmError(f"{name} must have one row per point, not the shape {points.shape}")
    if not np.isfinite(points).all():
        raise EmodmError(f"{name} holds NaN or infinity; leave failed evaluations out")
    return points if points.size else points[:0]
