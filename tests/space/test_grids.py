import numpy as np
from scipy.fft import dctn
from scipy.ndimage import zoom

from emodm.space.codec import Codec, Objective, Variable
from emodm.space.modes import Modes
from emodm.space.transfer import regrid


def test_a_grid_is_resampled_as_scipy_zooms_it():
    image = np.random.default_rng(0).random((8, 5))
    expected = zoom(image, (2.5, 3), order=1, mode="nearest", grid_mode=True)
    np.testing.assert_allclose(regrid(image.reshape(1, -1), (8, 5), (20, 15)), [expected.ravel()])


def test_the_modes_of_a_grid_are_two_dimensional_cosines_from_coarse_to_fine():
    grid = Variable("x", 0, 1, 200, shape=(20, 10))
    shapes = Modes.of(Codec((grid,), (Objective("f"),))).shapes.reshape(-1, 20, 10)
    spectra = np.abs(dctn(shapes, axes=(1, 2), norm="ortho")).reshape(len(shapes), -1)
    np.testing.assert_allclose(spectra.max(axis=1), 1)
    assert [divmod(k, 10) for k in spectra.argmax(axis=1)[:4]] == [(0, 0), (1, 0), (0, 1), (2, 0)]
