import numpy as np

from emodm.samplers.guided.normalisation import Normalisation


def test_a_useless_extreme_does_not_set_the_span():
    t = np.linspace(0.01, 1, 50)
    Y = np.column_stack([np.r_[t, 0.0], np.r_[1 - t, 1e6], np.zeros(51)])
    np.testing.assert_allclose(
        Normalisation.around(Y, Y + np.array([1, 1, 0])).span, [1, 1], rtol=0.5
    )
