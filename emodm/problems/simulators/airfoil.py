"""A wing section: low drag at the cruise lift, against a high maximum lift for landing.

NeuralFoil, a network trained on XFoil, gives the polar of a shape with 17 Kulfan parameters.
"""

from collections.abc import Iterator

import neuralfoil
import numpy as np
from scipy.stats import binom

from emodm.arrays import Array
from emodm.problems.simulators.simulated import Simulated

ANGLES = np.arange(-6.0, 20.5, 1.0)
"""Of attack, in degrees."""

STATIONS = np.r_[0.3, 0.85, np.linspace(0.02, 0.98, 25)][:, None]
"""Where along the chord the thickness is checked: at the two spars, and then throughout."""

SHAPES = np.sqrt(STATIONS) * (1 - STATIONS) * binom.pmf(np.arange(8), 7, STATIONS)
TRAILING_EDGE, REAR_SPAR_DEPTH = 0.002, 0.2

LEAST_CONFIDENCE = 0.85
"""Keeps designs where NeuralFoil trusts itself."""

CURVES = ("CL", "CD", "CM", "analysis_confidence")

DESIGNS_A_CALL = 32
"""Enough to spread the cost of calling NeuralFoil, and few enough to stay in the CPU's cache."""


class Airfoil(Simulated):
    """x: 8 upper, 8 lower and 1 leading-edge weight. F: drag counts, and -(maximum lift).

    G: front spar, rear spar, surfaces that cross, moment, confidence, cruise lift off the polar.
    """

    def __init__(self, instance: int = 0) -> None:
        xl, xu = np.repeat([[0.05, -0.3, -0.2], [0.45, 0.2, 0.5]], [8, 8, 1], axis=1)
        super().__init__(n_var=17, n_obj=2, n_ieq_constr=6, xl=xl, xu=xu)
        draw = np.random.default_rng([1, instance]).uniform
        self.conditions = {
            "reynolds": 10 ** draw(5.4, 6.6),
            "lift": draw(0.4, 0.9),
            "thickness": draw(0.09, 0.15),
            "moment": draw(-0.14, -0.06),
        }

    def analyse_all(self, X: Array) -> Iterator[list[float]]:
        for part in np.split(X, range(DESIGNS_A_CALL, len(X), DESIGNS_A_CALL)):
            weights = np.repeat(part, len(ANGLES), axis=0).T
            shapes = {
                "upper_weights": weights[:8],
                "lower_weights": weights[8:16],
                "leading_edge_weight": weights[16],
                "TE_thickness": TRAILING_EDGE,
            }
            polars = neuralfoil.get_aero_from_kulfan_parameters(
                shapes, np.tile(ANGLES, len(part)), self.conditions["reynolds"], model_size="large"
            )
            curves = (polars[key].reshape(len(part), -1) for key in CURVES)
            yield from map(self._outputs, part, *curves)

    def _outputs(
        self, x: Array, lift: Array, drags: Array, moments: Array, confidence: Array
    ) -> list[float]:
        upper, lower, given = x[:8], x[8:16], self.conditions
        stall, rising = int(lift.argmax()), np.maximum.accumulate(lift)
        drag, moment, cruise_confidence = (
            np.interp(given["lift"], rising, curve) for curve in (drags, moments, confidence)
        )
        depth = (SHAPES @ (upper - lower) + TRAILING_EDGE * STATIONS[:, 0]) / given["thickness"]
        return [
            1e4 * drag,
            -lift[stall],
            1 - depth[0],
            REAR_SPAR_DEPTH - depth[1],
            -depth.min(),
            moment / given["moment"] - 1,
            LEAST_CONFIDENCE - min(cruise_confidence, confidence[stall]),
            max(lift[0] - given["lift"], given["lift"] - lift[stall]),
        ]
