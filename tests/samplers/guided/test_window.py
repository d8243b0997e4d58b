import numpy as np

from emodm.samplers.guided.window import Window
from emodm.space.codec import Codec, Objective, Variable
from emodm.space.modes import Modes


def test_a_sample_of_the_cells_gives_exact_projections_of_the_whole_design():
    rng, codec = np.random.default_rng(0), Codec((Variable("x", 0, 1, 3000),), (Objective("f"),))
    directions, U = rng.normal(size=(5, 3000)), rng.random((7, 3000))
    window = Window.of(np.array([4]), Modes.of(codec), directions)
    shown = window(U) @ window.weights(directions).T / len(window.cells) ** 0.5
    assert len(window.cells) < 600
    np.testing.assert_allclose(shown, U @ directions.T / 3000**0.5)
