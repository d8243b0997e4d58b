import numpy as np
import pytest
import torch

from emodm.samplers.guided.choice import choose
from emodm.samplers.guided.descent import descend
from emodm.samplers.guided.features import Features
from emodm.samplers.guided.frame import Frame
from emodm.samplers.guided.surrogate import Surrogate
from emodm.samplers.guided.warp import Warp
from emodm.space.codec import Codec, Objective, Variable
from emodm.space.modes import Modes

D = 10


def truth(U):
    return np.column_stack(
        [np.linalg.norm(U - 0.3, axis=1), np.sin(9 * U[:, 0]) + U[:, 1] * U[:, 2]]
    )


@pytest.fixture(scope="module")
def surrogate():
    codec = Codec((Variable("x", 0, 1, D),), (Objective("f"),))
    modes = Modes.of(codec, np.arange(D) == 0)
    features = Features(np.arange(D), modes, torch.device("cpu"))
    U = np.random.default_rng(0).random((150, D))
    return Surrogate(U, truth(U), np.zeros(len(U)), features, None)


@pytest.fixture
def points():
    return torch.as_tensor(np.random.default_rng(1).uniform(0.1, 0.9, (50, D)))


def test_it_predicts_a_norm_and_a_wave_at_new_points(surrogate, points):
    np.testing.assert_allclose(surrogate(points), truth(points.numpy()), atol=0.02)


def test_the_fast_prediction_equals_the_kernels(surrogate, points):
    np.testing.assert_allclose(surrogate(points), surrogate.shifted(points, (0.0,))[0], atol=1e-3)


def test_the_gradient_equals_finite_differences(surrogate, points):
    step = 1e-5 * torch.as_tensor(np.random.default_rng(2).normal(size=points.shape))
    rise = (surrogate(points + step) - surrogate(points - step)).sum(1) / 2
    (gradient,) = torch.autograd.grad(surrogate(points.requires_grad_()).sum(), points)
    np.testing.assert_allclose((gradient * step).sum(1), rise, rtol=0.02, atol=1e-6)


def test_the_truth_lies_within_three_deviations(surrogate, points):
    low, high = surrogate.shifted(points, (-3.0, 3.0)).numpy()
    assert ((low <= truth(points.numpy())) & (truth(points.numpy()) <= high)).mean() > 0.9


def test_every_warp_is_undone_by_its_inverse():
    f = torch.as_tensor(np.random.default_rng(0).lognormal(size=(2, 40)))
    warps = Warp.candidates(f)
    back = warps.inverse(warps.forward(f[:, None])[0])
    np.testing.assert_allclose(back, f[:, None].expand_as(back), rtol=1e-6)


def test_descent_reaches_the_bounded_minimum_of_an_ill_conditioned_bowl():
    centre, scale = torch.tensor([0.3, 1.4, 0.6]).double(), torch.tensor([100.0, 10.0, 1.0])
    start = torch.as_tensor(np.random.default_rng(0).random((20, 3)))
    radius = torch.ones(20, 1).double()
    end = descend(lambda U: ((U - centre) ** 2 * scale).sum(1), start, torch.clone, radius, 0.0)
    np.testing.assert_allclose(end.median(dim=0).values, [0.3, 1.0, 0.6], atol=1e-2)


def test_descent_keeps_within_the_radius():
    start, radius = torch.full((1, 4), 0.9).double(), torch.full((1, 1), 0.05).double()
    end = descend(lambda U: U.sum(1), start, torch.clone, radius, 0.0)
    np.testing.assert_allclose(end, 0.85)


def test_a_useless_extreme_does_not_set_the_frames_span():
    t = np.linspace(0.01, 1, 50)
    Y = np.column_stack([np.r_[t, 0.0], np.r_[1 - t, 1e6], np.zeros(51)])
    np.testing.assert_allclose(Frame.around(Y, Y + np.array([1, 1, 0])).span, [1, 1], rtol=0.5)


def test_the_first_pick_fills_the_widest_hole_in_the_front():
    t = np.linspace(0, 1, 21)
    line = np.column_stack([t, 1 - t])
    known = line[(t < 0.32) | (t > 0.68)]
    assert t[choose(line, known, 1)] == pytest.approx(0.5)
