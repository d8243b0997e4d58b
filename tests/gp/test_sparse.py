import numpy as np
import torch

from emodm.gp import sparse


def test_the_true_terms_are_selected_and_have_their_least_squares_coefficients():
    rng = np.random.default_rng(0)
    A, truth = rng.normal(size=(60, 200)), np.zeros((3, 200))
    truth[0, [3, 50, 120]], truth[1, 7] = (2, -1, 1.5), 4
    y, weights = 5 + truth @ A.T + 0.01 * rng.normal(size=(3, 60)), rng.uniform(1, 2, (60, 1))
    found = sparse.select(torch.tensor(weights).mul, torch.tensor(A), torch.tensor(y)).numpy()
    np.testing.assert_allclose(found, truth, atol=0.01)
    design = np.c_[A[:, found[0] != 0], np.ones(60)] * weights
    expected = np.linalg.lstsq(design, y[0] * weights[:, 0])[0][:-1]
    np.testing.assert_allclose(found[0][found[0] != 0], expected)
