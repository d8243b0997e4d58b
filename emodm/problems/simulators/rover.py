"""A rover's path through a forest: few collisions against ending near the goal.

The path is an interpolating cubic spline through the ends of its steps. Each instance draws its own
square trees.
"""

import numpy as np
from scipy.interpolate import splev, splprep

from emodm.arrays import Array
from emodm.problems.simulators.simulated import Simulated

STEPS = {"small": 30, "large": 100}
START, GOAL = np.array([0.05, 0.05]), np.array([0.95, 0.95])
TREES, HALF_WIDTH = 113, 0.025

OPEN_COST, BLOCKED_COST, REWARD = 0.05, 20.0, 5.0
"""Per length of path; the second is added in a tree or off the map."""


class Rover(Simulated):
    """x: east and north of each step. F: -reward, and the city-block distance from the goal."""

    def __init__(self, size: str = "small", instance: int = 0) -> None:
        super().__init__(n_var=2 * STEPS[size], n_obj=2, xl=0.0, xu=1.5 / STEPS[size])
        trees = np.random.default_rng([7, instance]).random((200, 2))
        clear = [np.abs(trees - end).max(axis=1) > HALF_WIDTH for end in (START, GOAL)]
        self.trees = trees[np.all(clear, axis=0)][:TREES]
        self.conditions = {"trees": self.trees}

    def analyse(self, x: Array) -> list[float]:
        steps = x.reshape(-1, 2)
        path = np.vstack([START, steps[steps.sum(axis=1) > 1e-9]]).cumsum(axis=0)
        if len(path) > 1:
            spline = splprep(path.T, k=min(3, len(path) - 1), s=0)[0]
            path = np.column_stack(splev(np.linspace(0, 1, 1000), spline))
        east, north = (np.abs(path[:, [k]] - self.trees[:, k]) < HALF_WIDTH for k in (0, 1))
        blocked = (east & north).any(axis=1) | (np.abs(path - 0.5) > 0.5).any(axis=1)
        rate = OPEN_COST + BLOCKED_COST * blocked
        cost = np.hypot(*np.diff(path, axis=0).T) @ (rate[1:] + rate[:-1]) / 2
        return [cost - REWARD, np.abs(path[-1] - GOAL).sum()]
