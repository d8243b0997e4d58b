import numpy as np
import pytest

from emodm.samplers.guided.geometry import Geometry
from emodm.space.codec import Codec, Objective, Variable
from emodm.space.modes import Modes

CODEC = Codec(
    (Variable("ribs", 0, 9, integer=True), Variable("steel", 0, 3, choices=tuple("abcd"))),
    (Objective("f"),),
)


def moved(step):
    start = np.tile(CODEC.encode(np.array([4.0, 0.0])), (4000, 1))
    geometry = Geometry(CODEC, Modes.of(CODEC), np.full(2, 0.5), 1.0, None)
    return CODEC.decode(geometry.moved(start, start + step, np.random.default_rng(0)))


def test_a_step_shorter_than_a_whole_number_keeps_its_mean():
    assert moved([0.02, 0]).mean(axis=0) == pytest.approx([4.2, 0], abs=0.03)


def test_a_choice_that_is_moved_is_as_likely_to_become_any_other():
    counts = np.bincount(moved([0, 0.25])[:, 1].astype(int))
    assert counts == pytest.approx([1000] * 4, rel=0.1)
