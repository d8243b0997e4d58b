"""A wind farm's layout: annual energy against cable length, with turbines two diameters apart.

The turbine, Gaussian wake and wind rose are those of IEA Wind Task 37's first case study. The lease
is a rectangle, and the cable a minimum spanning tree that includes the substation.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import minimum_spanning_tree

from emodm.arrays import Array
from emodm.problems.simulators.simulated import Simulated

FARMS = {"small": (16, 1300.0), "large": (64, 3000.0)}
"""Turbines, and the radius in metres of a circle as large as the lease."""

DIAMETER, THRUST, WAKE_GROWTH = 130.0, 8 / 9, 0.0324555
WIND, CUT_IN, RATED_MW = 9.8, 4.0, 3.35
ROSE = np.array([25, 24, 29, 36, 63, 65, 100, 122, 63, 38, 39, 83, 213, 46, 32, 22]) / 1000


def energy_gwh(sites: NDArray[np.complexfloating], turn_degrees: float) -> float:
    """The annual energy of turbines at east + 1j * north, in metres."""
    heading = np.radians(270 - turn_degrees - 22.5 * np.arange(len(ROSE)))
    offset = (sites[:, None] - sites) * np.exp(-1j * heading)[:, None, None]
    width = WAKE_GROWTH * np.maximum(offset.real, 0) + DIAMETER / np.sqrt(8)
    centre = 1 - np.sqrt(1 - THRUST * DIAMETER**2 / (8 * width**2))
    deficit = (offset.real > 1e-9) * centre * np.exp(-0.5 * (offset.imag / width) ** 2)
    speed = WIND * (1 - np.sqrt((deficit**2).sum(axis=2)))
    power = RATED_MW * np.clip((speed - CUT_IN) / (WIND - CUT_IN), 0, 1) ** 3
    return float(8.76 * ROSE @ power.sum(axis=1))


class WindFarm(Simulated):
    """x: east and north of each turbine. F: -GWh a year, km of cable. G: each turbine's spacing."""

    def __init__(self, size: str = "small", instance: int = 0) -> None:
        turbines, radius = FARMS[size]
        rng = np.random.default_rng([3, instance])
        aspect, turn = 2 ** rng.uniform(-1, 1), rng.uniform(0, 360)
        lease = radius * np.sqrt(np.pi * np.array([aspect, 1 / aspect]))
        east, north = (lease * rng.random(2)).tolist()
        self._substation = complex(east, north)
        self.conditions = {
            "rose_turn_deg": turn,
            "aspect": aspect,
            "substation_east_m": east,
            "substation_north_m": north,
        }
        xu = np.tile(lease, turbines)
        super().__init__(n_var=len(xu), n_obj=2, n_ieq_constr=turbines, xl=0 * xu, xu=xu)

    def analyse(self, x: Array) -> list[float]:
        sites = x[::2] + 1j * x[1::2]
        nodes = np.append(sites, self._substation)
        distance = np.abs(nodes[:, None] - nodes)
        cable = minimum_spanning_tree(np.triu(distance + 1e-6, 1)).sum() / 1000
        nearest = np.partition(distance[:-1, :-1], 1, axis=1)[:, 1]
        energy = energy_gwh(sites, self.conditions["rose_turn_deg"])
        return [-energy, cable, *(1 - nearest / (2 * DIAMETER))]
