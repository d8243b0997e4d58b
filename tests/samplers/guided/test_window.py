import numpy as np

from emodm.samplers.guided.window import Window
from emodm.space.codec import Codec, Objective, Variable
from emodm.space.modes import Modes


def test_a_sample_of_the_cells_gives_exact_projections_of_the_whole_design():
    rng, codec = np.random.default_rng(0), Codec((Variable("x", 0, 1, 3000),), (Objective("f"),))
    directions, U = rng.normal(size=(5, 3000)), rng.random((7, 3000))
    window = Window.of(codec, np.array([4]), Modes.of(codec), directions)
    shown = window(U) @ window.weights(directions).T / len(window.cells) ** 0.5
    assert len(window.cells) < 600
    np.testing.assert_allclose(shown, U @ directions.T / 3000**0.5)


def test_every_column_of_a_grid_and_all_of_a_short_vector_are_watched():
    variables = Variable("field", 0, 1, 5000, shape=(100, 50)), Variable("ribs", 0, 1, 10)
    codec = Codec(variables, (Objective("f"),))
    cells = Window.of(codec, np.arange(0), Modes.of(codec), np.zeros((0, 5010))).cells
    assert set(cells[cells < 5000] % 50) == set(range(50))
    assert cells[-10:].tolist() == list(range(5000, 5010))
