"""A cantilever plate in plane stress: mass against compliance.

scikit-fem gives the matrices of 40 by 20 bilinear elements. "small" sizes the thickness of 32
panels, and "large" is SIMP topology optimisation of 800 densities. An instance moves and turns the
load.
"""

import numpy as np
import skfem
from scipy import sparse
from scipy.linalg import solveh_banded
from scipy.spatial.distance import cdist
from skfem.models.elasticity import linear_elasticity

from emodm.arrays import Array
from emodm.problems.simulators.simulated import Simulated

LENGTH, HEIGHT = 40, 20
ELEMENTS = LENGTH * HEIGHT

PLATES = {"small": (5, 1, 0.02, 0.5), "large": (1, 3, 0.0, 1.5)}
"""A panel's side in elements, SIMP's power, the least density, and the density filter's radius."""

PLANE_STRESS = linear_elasticity(0.3 / (1 - 0.3**2), 1 / 2.6)
"""Young's modulus is 1, and Poisson's ratio 0.3."""

MOST_COMPLIANCE = 20
"""Times the solid plate's."""


class Plate(Simulated):
    """x: thicknesses or densities. F: mass and compliance over the solid plate's. G: compliance."""

    def __init__(self, size: str = "small", instance: int = 0) -> None:
        panel, self.power, least, radius = PLATES[size]
        super().__init__(n_var=ELEMENTS // panel**2, n_obj=2, n_ieq_constr=1, xl=least, xu=1.0)
        rng = np.random.default_rng([5, instance])
        node = int(rng.integers(26, LENGTH + 1)), int(rng.integers(0, HEIGHT + 1))
        angle = rng.uniform(-150, -30)
        self.conditions = {"load_x": node[0], "load_y": node[1], "angle_deg": angle}

        mesh = skfem.MeshQuad.init_tensor(np.arange(LENGTH + 1.0), np.arange(HEIGHT + 1.0))
        basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementQuad1()))
        centres = mesh.p[:, mesh.t].mean(axis=1).T
        weights = np.maximum(0, radius - cdist(centres, centres))
        owner = (centres // panel).astype(int) @ [HEIGHT // panel, 1]
        smoothing = sparse.csr_array(weights / weights.sum(axis=1, keepdims=True))
        self.filter = smoothing @ sparse.eye_array(self.n_var).tocsr()[owner]

        load, radians = basis.zeros(), np.radians(angle)
        pad = np.abs(mesh.p.T - node).max(axis=1) < 1.5  # No single node takes the whole load.
        load[basis.nodal_dofs[:, pad]] = [[np.cos(radians)], [np.sin(radians)]]
        free = basis.complement_dofs(basis.get_dofs(lambda p: p[0] == 0))
        self.load, n = load[free], len(free)

        # `bands` maps the elements' stiffnesses to the lower bands of the stiffness matrix.
        entries = PLANE_STRESS.elemental(basis)
        row, column = entries.indices - free[0]  # The clamped edge is numbered first.
        kept = (column >= 0) & (row >= column)
        place = ((row - column) * n + column)[kept]
        element = np.tile(np.arange(ELEMENTS), 64)[kept]
        shape = (place.max() // n + 1) * n, ELEMENTS
        self.bands = sparse.csr_array((entries.data[kept], (place, element)), shape=shape)
        self._solid = self.load @ self.displacements(np.ones(ELEMENTS))

    def displacements(self, density: Array) -> Array:
        bands = (self.bands @ (1e-9 + density**self.power)).reshape(-1, len(self.load))
        return np.asarray(solveh_banded(bands, self.load, lower=True))

    def analyse(self, x: Array) -> list[float]:
        density = self.filter @ x
        compliance = self.load @ self.displacements(density) / self._solid
        return [density.mean(), compliance, compliance / MOST_COMPLIANCE - 1]
