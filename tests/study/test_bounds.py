import numpy as np
import pytest

from emodm.study.bounds import pressed_bounds
from emodm.study.problem_file import ProblemSpec

SPEC = ProblemSpec.model_validate(
    {
        "variables": {
            "width": {"range": [1, 1000], "scale": "log", "unit": "mm"},
            "ribs": {"range": [2, 12], "type": "integer"},
            "switch": {"range": [0, 1], "type": "integer"},
            "alloy": {"choices": ["al", "ti"]},
            "fixed": {"range": [3, 3]},
            "shape": {"size": 200, "range": [0, 1]},
        },
        "objectives": {"mass": {"goal": "minimize"}},
    }
)


def blind(n, seed=0):
    return SPEC.codec.decode(np.random.default_rng(seed).random((n, SPEC.codec.n_var)))


@pytest.mark.parametrize("n", [0, 1, 2, 5, 30])
def test_blind_designs_press_on_no_bound(n):
    assert [pressed_bounds(SPEC, blind(n, seed)) for seed in range(10)] == [[]] * 10


def test_each_pressed_bound_is_named_with_its_value_and_extent():
    X = blind(20)
    X[:, 0], X[:12, 0], X[:, 1], X[:, 3], X[:, 7] = 5.0, 1000.0, 2, 0, 1.0
    width, ribs, shape = pressed_bounds(SPEC, X)
    assert "upper bound of width, 1000 mm, in 12 of 20 designs" in width
    assert "lower bound of ribs, 2, in 20 of 20 designs" in ribs
    assert "upper bound of shape, 1, in 1 of 200 cells (shape_2)" in shape
