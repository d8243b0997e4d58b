"""Names for the arrays that pass between modules, and the one way to scale objectives.

Shapes are written with n designs, d variables, m objectives and c constraints:

X [n, d]  designs in the problem's own units
U [n, d]  the same designs on the unit cube
F [n, m]  objectives, all minimised; a row of NaN is a failed evaluation
G [n, c]  constraints, satisfied where G <= 0
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def unit_box(F: Array, front: Array | None = None) -> Array:
    """Scale F so that `front`, by default F itself, runs from 0 to 1 in every objective.

    An objective in which the front does not vary is only shifted.
    """
    front = F if front is None else front
    span = np.ptp(front, axis=0)
    return np.asarray((F - front.min(axis=0)) / np.where(span > 0, span, 1.0))
