import numpy as np
import pytest
import torch
from scipy.optimize import LbfgsInvHessProduct

from emodm.quasi_newton import dot, newton_direction


@pytest.mark.parametrize("kind", [np.asarray, torch.as_tensor])
@pytest.mark.parametrize("d", [5, 120])
def test_the_direction_equals_that_of_scipy(kind, d):
    rng = np.random.default_rng(0)
    S, gradient = rng.normal(size=(4, 3, d)), rng.normal(size=(3, d))
    Y = S * rng.uniform(1, 9, d)
    pairs = [(s, y, 1 / dot(s, y)) for s, y in zip(kind(S), kind(Y), strict=True)]
    expected = [LbfgsInvHessProduct(S[:, i], Y[:, i]) @ gradient[i] for i in range(3)]
    np.testing.assert_allclose(newton_direction(kind(gradient), pairs, lambda q: q), expected)
