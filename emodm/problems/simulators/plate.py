"""A cantilever plate in plane stress: mass against compliance.

scikit-fem gives the matrices of bilinear elements. "small" sizes the thickness of 32 panels.
"large" is SIMP topology optimisation of 40 by 20 densities, and "huge" of the same plate in 100 by
50. An instance moves and turns the load.
"""

from functools import cache

import numpy as np
import skfem
from scipy import sparse
from scipy.linalg import solveh_banded
from scipy.spatial.distance import cdist
from skfem.models.elasticity import linear_elasticity

from emodm.arrays import Array
from emodm.problems.simulators.simulated import Simulated

LENGTH, HEIGHT = 40, 20

PLATES = {
    "small": (20, 5, 1, 0.02, 0.5),
    "large": (20, 1, 3, 0.0, 1.5),
    "huge": (50, 1, 3, 0.0, 1.5),
}
"""Elements across the height, a panel's side in elements, SIMP's power, the least density, and the
density filter's radius in the plate's units."""

PLANE_STRESS = linear_elasticity(0.3 / (1 - 0.3**2), 1 / 2.6)
"""Young's modulus is 1, and Poisson's ratio 0.3."""

PAD = 1.5
"""A load is spread over the nodes within this distance, so that no single node takes it."""

MOST_COMPLIANCE = 20
"""Times the solid plate's."""

MOVE_LIMIT, LEAST_DENSITY = 0.2, 1e-3
"""Of optimality criteria. They multiply a density, which so could never leave zero."""


class Plate(Simulated):
    """x: thicknesses or densities. F: mass and compliance over the solid plate's. G: compliance."""

    def __init__(self, size: str = "small", instance: int = 0) -> None:
        across, panel, self.power, least, _ = PLATES[size]
        self._mesh = _meshed(size)
        super().__init__(self._mesh.filter.shape[1], n_obj=2, n_ieq_constr=1, xl=least, xu=1.0)
        if panel == 1:
            self.grid = self.n_var // across, across
        self.conditions = {}
        self.load = self._loads(instance)
        self._solid = self._compliance(np.ones(self._mesh.filter.shape[0]))

    def _loads(self, instance: int) -> Array:
        return self._draw_load(np.random.default_rng([5, instance]), "", 26, LENGTH)

    def _draw_load(self, rng: np.random.Generator, suffix: str, first: int, last: int) -> Array:
        x, y = int(rng.integers(first, last + 1)), int(rng.integers(0, HEIGHT + 1))
        angle = rng.uniform(-150, -30)
        self.conditions |= {f"load{suffix}_x": x, f"load{suffix}_y": y, f"angle{suffix}_deg": angle}
        pad, radians = np.abs(self._mesh.nodes - [x, y]).max(axis=1) < PAD, np.radians(angle)
        return np.where(pad[:, None], [np.cos(radians), np.sin(radians)], 0.0).ravel()

    def displacements(self, density: Array) -> Array:
        bands = (self._mesh.bands @ (1e-9 + density**self.power)).reshape(len(self.load), -1).T
        return np.asarray(
            solveh_banded(bands, self.load, overwrite_ab=True, lower=True, check_finite=False)
        )

    def _compliance(self, density: Array) -> float:
        return float(np.vdot(self.load, self.displacements(density)))

    def analyse(self, x: Array) -> list[float]:
        density = self._mesh.filter @ x
        compliance = self._compliance(density) / self._solid
        return [density.mean(), compliance, compliance / MOST_COMPLIANCE - 1]

    def optimum(self, volume: float, steps: int = 60, start: Array | None = None) -> Array:
        """A stiff design of this mass, by optimality criteria from `start` or a uniform plate.

        It uses the exact derivatives, which no sampler sees. Each step costs about one evaluation.
        """
        mesh, x = self._mesh, np.full(self.n_var, volume) if start is None else start
        share, floor = np.asarray(mesh.filter.mean(axis=0)), self.xl.clip(LEAST_DENSITY)
        for _ in range(steps):
            density = mesh.filter @ x
            energy = mesh.energies(self.displacements(density))
            gain = mesh.filter.T @ (density ** (self.power - 1) * energy) / share
            wanted, low, high = x * np.sqrt(gain.clip(1e-30)), -20.0, 20.0
            least, most = np.maximum(x - MOVE_LIMIT, floor), np.minimum(x + MOVE_LIMIT, 1)
            for _ in range(22):  # Bisect the logarithm of the mass's Lagrange multiplier.
                middle = (low + high) / 2
                x = np.minimum(np.maximum(wanted / np.exp(middle), least), most)
                low, high = (middle, high) if share @ x > volume else (low, middle)
        return x


class TwoLoadPlate(Plate):
    """The large plate under two separate load cases, whose compliances add."""

    def __init__(self, instance: int = 0) -> None:
        super().__init__("large", instance)

    def _loads(self, instance: int) -> Array:
        rng = np.random.default_rng([8, instance])
        outer, inner = self._draw_load(rng, "1", 26, LENGTH), self._draw_load(rng, "2", 14, 30)
        return np.column_stack([outer, inner])


class _Mesh:
    """What the instances of one size share.

    `filter` maps a design to its elements' densities, and `bands` their stiffnesses to the lower
    bands of the stiffness matrix. `nodes` are those that can move, each with two displacements.
    """

    def __init__(self, size: str) -> None:
        across, panel, _, _, radius = PLATES[size]
        along = across * LENGTH // HEIGHT
        mesh = skfem.MeshQuad.init_tensor(
            np.linspace(0, LENGTH, along + 1), np.linspace(0, HEIGHT, across + 1)
        )
        basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementQuad1()))
        centres = mesh.p[:, mesh.t].mean(axis=1).T
        owner = (centres * across / HEIGHT // panel).astype(int) @ [across // panel, 1]
        strips = (np.maximum(0, radius - cdist(part, centres)) for part in np.split(centres, along))
        smoothing = sparse.vstack([sparse.csr_array(w / w.sum(axis=1)[:, None]) for w in strips])
        self.filter = smoothing @ sparse.eye_array(owner.max() + 1).tocsr()[owner]

        self.nodes = mesh.p.T[across + 1 :]  # The clamped edge is numbered first.
        entries = PLANE_STRESS.elemental(basis)
        row, column = entries.indices - 2 * (across + 1)
        kept = (column >= 0) & (row >= column)
        self._row, self._column, values = row[kept], column[kept], entries.data[kept]
        self._element = np.tile(np.arange(len(centres)), 64)[kept]
        band = self._row - self._column
        self._doubled, width = values * np.where(band, 2, 1), band.max() + 1
        places = self._column * width + band, self._element
        shape = self.nodes.size * width, len(centres)
        self.bands = sparse.csc_array((values, places), shape=shape)

    def energies(self, displacements: Array) -> Array:
        """Twice each element's strain energy if it were solid, summed over the load cases."""
        cases = displacements.reshape(len(displacements), -1).T
        products = sum(u[self._row] * u[self._column] for u in cases)
        return np.asarray(np.bincount(self._element, self._doubled * products), dtype=float)


_meshed = cache(_Mesh)
