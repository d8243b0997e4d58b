"""The axes, legends and precision that a comparison's figures share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from emodm.arrays import Array

BLUES = [[0, "#f7fafc"], [0.5, "#7db8dc"], [1, "#00568a"]]
GREY = "#a9b3bd"
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down")

BELOW = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0}
"""A legend under the plot."""

LISTED = {"type": "category", "autorange": "reversed", "ticklabelstandoff": 6}
"""An axis of names, the first at the top."""


def log_axis(title: str, values: ArrayLike) -> dict[str, Any]:
    """A log axis with a few ticks in plain digits, or a linear one where that serves better."""
    axis: dict[str, Any] = {"title": {"text": title}}
    finite = np.asarray(values, dtype=float)
    finite = finite[np.isfinite(finite)]
    if not len(finite) or finite.min() <= 0 or finite.max() < 5 * finite.min():
        return axis
    low, high = np.log10([finite.min(), finite.max()])
    steps = (1, 2, 5) if high - low < 2.5 else (1,)
    powers = range(int(np.floor(low)) - 1, int(high) + 2, 1 + int(high - low) // 8)
    ticks = [step * 10.0**power for power in powers for step in steps]
    labels = [f"{tick:,.0f}" if 1 <= tick < 1e7 else f"{tick:g}" for tick in ticks]
    return axis | {"type": "log", "tickvals": ticks, "ticktext": labels}


def shortened(values: Array) -> Array:
    """Six digits take a third of the space, and are finer than any screen."""
    return np.array([float(f"{value:.6g}") for value in values.ravel()]).reshape(values.shape)
