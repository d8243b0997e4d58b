"""Blind designs, and the probes: blind designs that are the same in every run.

A problem's answers to the probes are its fingerprint. The model compares them with the answers
of past problems, so the probes must not depend on the seed, and mean the same on every mesh.
"""

import zlib
from dataclasses import replace

import numpy as np

from emodm.arrays import Array
from emodm.space.codec import Codec
from emodm.space.modes import MODES_PER_VECTOR, Modes

PROBES = 64
"""With two objectives, enough answers to tell apart problems that differ in about 100 numbers."""

RELIEF = 0.3
"""The largest root mean square by which a smooth design departs from its level."""


def probes(codec: Codec) -> Array:
    """[PROBES, d]. Each variable's values follow from its name, so adding one moves no other."""
    parts = [
        smooth_designs(
            replace(codec, variables=(variable,), input_constraints=()),
            PROBES,
            np.random.default_rng(zlib.crc32(variable.name.encode())),
        )
        for variable in codec.variables
    ]
    return codec.snap(_allowed(codec, np.hstack(parts), np.random.default_rng(0)))


def opening(codec: Codec, start: int, n: int, rng: np.random.Generator) -> Array:
    """Rows `start` onward of a first design: each uniform row is followed by two smooth ones."""
    rows = np.arange(start, start + n)
    U, smooth = latin_hypercube(n, codec.n_var, rng), rows % 3 != 0
    probe = (rows - rows // 3 - 1)[smooth]
    chosen = smooth_designs(codec, len(probe), rng)
    chosen[probe < PROBES] = probes(codec)[probe[probe < PROBES]]
    U[smooth], U[~smooth] = chosen, codec.spread(U[~smooth], rng)
    return U


def smooth_designs(codec: Codec, n: int, rng: np.random.Generator) -> Array:
    """Each vector is a level plus a gentle random relief; other variables are uniform."""
    if codec.input_constraints:
        unbound = smooth_designs(replace(codec, input_constraints=()), max(n, PROBES), rng)
        return _allowed(codec, unbound, rng)[:n]
    modes = Modes.of(codec)
    constant = modes.order == 0
    # Drawn for every order, used or not, so that the stream is the same on every mesh.
    orders = np.arange(MODES_PER_VECTOR)
    spectrum = (1.0 + orders) ** -rng.uniform(0.3, 2.0, (n, 1)) * (orders > 0) * (orders < 24)
    spectrum *= rng.uniform(0, RELIEF, (n, 1)) / np.linalg.norm(spectrum, axis=1, keepdims=True)
    draws = rng.normal(size=(max(len(modes.order), MODES_PER_VECTOR), n))
    weights = draws[: len(modes.order)].T * spectrum[:, modes.order]
    weights[:, constant] = latin_hypercube(n, int(constant.sum()), rng)
    uniform = latin_hypercube(n, codec.n_var, rng)
    return np.where(modes.covered, weights @ modes.unit_shapes, uniform).clip(0.0, 1.0)


def _allowed(codec: Codec, U: Array, rng: np.random.Generator) -> Array:
    """Bring designs within the input constraints, and not only onto their faces.

    A vector moves from the face toward another row's, which keeps it smooth. The rest are redrawn.
    """
    if not codec.input_constraints:
        return U
    nearest, unbound = codec.snap(U), replace(codec, input_constraints=()).snap(U)
    moved = (nearest != unbound).any(axis=1)
    others = rng.choice(nearest if moved.all() else nearest[~moved], len(U))
    inward = nearest + (moved * rng.random(len(U)))[:, None] * (others - nearest)
    return codec.snap(np.where(Modes.of(codec).covered, inward, codec.spread(U, rng)))


def latin_hypercube(n: int, d: int, rng: np.random.Generator) -> Array:
    strata = rng.permuted(np.tile(np.arange(n), (d, 1)), axis=1).T
    return np.asarray((strata + rng.random((n, d))) / max(n, 1))
