"""The bars of a cross-braced steel cantilever: mass against deflection, with no bar overloaded.

The direct stiffness method solves two load cases, with a stress limit and Euler buckling of tubes
(I = A^2). An instance moves, turns and scales the loads.
"""

import numpy as np

from emodm.arrays import Array, Indices
from emodm.problems.simulators.simulated import Simulated

TRUSSES = {"small": (7, 1, 80.0), "large": (16, 3, 120.0)}
"""Bays, tiers, and the typical load in kN."""

YOUNG, ALLOWED_STRESS, DENSITY, BUCKLING_SAFETY = 210e9, 160e6, 7850.0, 1.92
BAY_METRES = 2.0


class Truss(Simulated):
    """x: areas in cm². F: tonnes, largest deflection in mm. G: each bar's utilisation, less 1."""

    def __init__(self, size: str = "small", instance: int = 0) -> None:
        bays, tiers, typical_kn = TRUSSES[size]
        grid = np.arange((bays + 1) * (tiers + 1)).reshape(bays + 1, tiers + 1)
        nodes = BAY_METRES * np.column_stack(np.divmod(grid.ravel(), tiers + 1))
        bars, free = _bars(grid), slice(tiers + 1, None)  # The first column of nodes is pinned.
        bars = bars[np.lexsort(nodes[bars].mean(axis=1).T[::-1])]  # from the wall to the tip
        span, n = np.diff(nodes[bars], axis=1)[:, 0], len(bars)
        self.length = np.hypot(*span.T)
        strain = np.zeros((n, grid.size, 2))
        for end, sign in enumerate((-1, 1)):
            strain[np.arange(n), bars[:, end]] = sign * span / self.length[:, None] ** 2
        self.strain = strain[:, free].reshape(n, -1)

        rng = np.random.default_rng([6, instance])
        loaded = [rng.choice(part.ravel()) for part in (grid[-bays // 3 :], grid[2 : -bays // 3])]
        forces, angles = typical_kn * rng.uniform(0.6, 1.2, 2) * [1, 2], rng.uniform(-140, -40, 2)
        loads, self.conditions = np.zeros((grid.size, 2, 2)), {}
        for case, (node, force, angle) in enumerate(zip(loaded, forces, angles, strict=True)):
            radians = np.radians(angle)
            loads[node, :, case] = 1e3 * force * np.cos(radians), 1e3 * force * np.sin(radians)
            given = {"x_m": nodes[node, 0], "y_m": nodes[node, 1], "kn": force, "deg": angle}
            self.conditions |= {f"load{case + 1}_{key}": float(v) for key, v in given.items()}
        self.conditions |= {"length_m": self.length, "ends_m": nodes[bars].reshape(n, 4)}
        self.loads = loads[free].reshape(-1, 2)
        super().__init__(n_var=n, n_obj=2, n_ieq_constr=n, xl=1.0, xu=100.0)

    def stiffness(self, area: Array) -> Array:
        return np.asarray(self.strain.T * (YOUNG * area * self.length) @ self.strain)

    def analyse(self, x: Array) -> list[float]:
        area = 1e-4 * x
        moved = np.linalg.solve(self.stiffness(area), self.loads)
        stress = YOUNG * self.strain @ moved
        buckling = np.pi**2 * YOUNG * area / self.length**2 / BUCKLING_SAFETY
        used = np.maximum(abs(stress).max(axis=1) / ALLOWED_STRESS, -stress.min(axis=1) / buckling)
        deflection = 1e3 * np.hypot(moved[::2], moved[1::2]).max()
        return [DENSITY * area @ self.length / 1e3, deflection, *(used - 1)]


def _bars(grid: Indices) -> Indices:
    """The nodes at the ends of the chords, the posts and both diagonals."""
    left, right = grid[:-1], grid[1:]
    kinds = [
        (left, right),
        (right[:, :-1], right[:, 1:]),
        (left[:, :-1], right[:, 1:]),
        (left[:, 1:], right[:, :-1]),
    ]
    return np.vstack([np.column_stack([a.ravel(), b.ravel()]) for a, b in kinds])
