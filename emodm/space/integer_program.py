"""Designs that meet linear constraints on a lattice, found exactly, or shown not to exist."""

import numpy as np

from emodm.arrays import Array, Mask
from emodm.space.lattice import Lattice

SOLUTIONS = 24
"""Each minimises another random cost, so they lie on different sides of the allowed set."""

SECONDS = 10.0
"""For one solution. Only constraints as hard as a puzzle take more than milliseconds."""


def allowed_designs(
    lattice: Lattice, A: Array, b: Array, equal: Mask, rng: np.random.Generator
) -> Array:
    """Designs with A x <= b, or == where `equal`, to the solver's tolerance. There may be none."""
    from scipy import optimize, sparse

    # x = lower + the sum of its unknowns times their strides. An unknown is a share of the range,
    # a count of steps, or one of a list's indicators, of which at most one is 1.
    spans, even = lattice.upper - lattice.lower, lattice.step > 0
    owner, strides = np.flatnonzero(~lattice.listed), np.where(even, lattice.step, spans)
    most = np.where(even, np.rint(lattice.ranks(lattice.upper)), 1.0)[owner]
    strides = strides[owner]
    for columns, values in lattice.levels:
        owner = np.append(owner, np.repeat(columns, len(values)))
        strides = np.append(strides, np.tile(values - values[0], len(columns)))
    most = np.pad(most, (0, len(owner) - len(most)), constant_values=1.0)
    whole, places = lattice.discrete[owner], (owner, np.arange(len(owner)))
    members = sparse.csr_array((np.ones(len(owner)), places), (len(spans), len(owner)))

    terms, limits = A[:, owner] * strides, b - A @ lattice.lower
    norms = np.abs(terms).max(axis=1)
    norms = np.where(norms > 0, norms, 1.0)
    terms, limits = terms / norms[:, None], limits / norms
    rules = [optimize.LinearConstraint(terms, np.where(equal, limits, -np.inf), limits)]
    if lattice.levels:
        rules.append(optimize.LinearConstraint(members[np.flatnonzero(lattice.listed)], 0, 1))
    designs = []
    for _ in range(SOLUTIONS):
        result = optimize.milp(
            rng.normal(size=len(owner)) / most.clip(min=1),
            constraints=rules,
            integrality=whole,
            bounds=optimize.Bounds(0, most),
            options={"time_limit": SECONDS, "mip_rel_gap": 1.0},
        )
        if result.x is not None:
            unknowns = np.where(whole, np.rint(result.x), result.x)
            designs.append(lattice.lower + members @ (unknowns * strides))
        if not result.success:
            break
    X = np.array(designs).reshape(-1, len(spans))
    return lattice.rounded(X).clip(lattice.lower, lattice.upper)
