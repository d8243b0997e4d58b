import numpy as np

from emodm.gp.folds import unfolded


def test_a_band_becomes_two_smooth_limits_and_other_outputs_stay():
    rng = np.random.default_rng(0)
    U = np.clip(0.5 + rng.normal(size=(200, 20)) * rng.uniform(0.02, 0.3, (200, 1)), 0, 1)
    h = 3 * (U[:, 2] - U[:, 9]) + 0.2
    G = np.c_[np.abs(h) - 0.1, U.sum(axis=1) - 10]
    smooth, columns = unfolded(U, G, int(np.abs(U - 0.5).sum(axis=1).argmin()))
    assert columns.tolist() == [1, 0, 0]
    np.testing.assert_allclose(np.c_[smooth[:, 1:].max(axis=1), smooth[:, 0]], G, atol=1e-12)
    assert np.abs(np.corrcoef(h, smooth[:, 1])[0, 1]) > 0.999
