from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.fft import dct
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RationalQuadratic

from emodm.gp.kernel import Kernel, Structure
from emodm.gp.process import GaussianProcess
from emodm.gp.warp import Warp

D, CPU = 10, torch.device("cpu")


def structure():
    """The first variable stands apart, and the others are a vector."""
    shapes = np.pad(dct(np.eye(D - 1), norm="ortho", axis=0), ((0, 0), (1, 0)))
    return Structure(
        np.arange(D), shapes, np.arange(D - 1), np.arange(D) > 0, shapes[:0], np.zeros(D, int), D
    )


def truth(U):
    return np.column_stack(
        [np.linalg.norm(U - 0.3, axis=1), np.sin(9 * U[:, 0]) + U[:, 1] * U[:, 2]]
    )


@pytest.fixture(scope="module")
def process():
    U = np.random.default_rng(0).random((150, D))
    kernel = Kernel(structure(), CPU)
    return GaussianProcess(U, truth(U), np.zeros(len(U)), kernel, None)


@pytest.fixture
def points():
    return torch.as_tensor(np.random.default_rng(1).uniform(0.1, 0.9, (50, D)))


def test_it_predicts_a_norm_and_a_wave_at_new_points(process, points):
    np.testing.assert_allclose(process.median(points), truth(points.numpy()), atol=0.02)


def test_the_fast_prediction_equals_the_kernels(process, points):
    np.testing.assert_allclose(
        process.median(points), process.quantiles(points, (0.0,))[0], atol=1e-3
    )


def test_the_gradient_equals_finite_differences(process, points):
    step = 1e-5 * torch.as_tensor(np.random.default_rng(2).normal(size=points.shape))
    rise = (process.median(points + step) - process.median(points - step)).sum(1) / 2
    (gradient,) = torch.autograd.grad(process.median(points.requires_grad_()).sum(), points)
    np.testing.assert_allclose((gradient * step).sum(1), rise, rtol=0.02, atol=1e-6)


def test_the_truth_lies_within_three_deviations(process, points):
    low, high = process.quantiles(points, (-3.0, 3.0)).numpy()
    assert ((low <= truth(points.numpy())) & (truth(points.numpy()) <= high)).mean() > 0.9


def test_every_warp_is_undone_by_its_inverse():
    f = torch.as_tensor(np.random.default_rng(0).lognormal(size=(2, 40)))
    warps = Warp.candidates(f)
    back = warps.inverse(warps.forward(f[:, None])[0])
    np.testing.assert_allclose(back, f[:, None].expand_as(back), rtol=1e-6)


def test_the_posterior_equals_that_of_scikit_learn_where_the_kernels_coincide(monkeypatch):
    monkeypatch.setattr("emodm.gp.likelihood._newton_step", lambda data, fit, prior: 0 * fit.theta)
    rng, kernel, w, noise = (
        np.random.default_rng(0),
        Kernel(Structure.plain(3), CPU),
        [4, 1, 9],
        0.01,
    )
    U, new = rng.random((30, 3)), rng.random((20, 3))
    y = np.sin(4 * U).sum(axis=1)
    theta = np.full_like(kernel.hyperprior()[0], -60.0)
    theta[:3], theta[-2] = np.log(w), np.log(noise)
    ours = GaussianProcess(U, y[:, None], np.zeros(30), kernel, theta[None], warp=False)

    def theirs(rows):
        model = GaussianProcessRegressor(RationalQuadratic(1.0, 0.5), alpha=noise, optimizer=None)
        return model.fit(U[rows] * np.sqrt(w), y[rows] - level)

    K = RationalQuadratic(1.0, 0.5)(U * np.sqrt(w)) + noise * np.eye(30)
    level = np.linalg.solve(K, y).sum() / np.linalg.solve(K, np.ones(30)).sum()
    scale = ((y - level) @ np.linalg.solve(K, y - level) / 30) ** 0.5
    mean, deviation = theirs(slice(None)).predict(new * np.sqrt(w), return_std=True)
    expected = [level + mean, level + mean + scale * deviation]
    np.testing.assert_allclose(ours.quantiles(kernel.tensor(new), (0, 1))[..., 0], expected, 1e-5)
    left_out = theirs(slice(1, None)).predict(U[:1] * np.sqrt(w))
    np.testing.assert_allclose(ours.leave_one_out()[0], level + left_out, rtol=1e-5)


def test_many_outputs_that_each_depend_on_few_variables_are_learned_from_few_rows():
    rng = np.random.default_rng(0)
    U, new = rng.random((50, 100)), rng.random((40, 100))

    def outputs(U):
        return U - 2 * np.roll(U, 7, axis=1)

    kernel = Kernel(replace(Structure.plain(100), attended=np.arange(0)), CPU, waves=False)
    shared = GaussianProcess(U, outputs(U), np.zeros(50), kernel, None, warp=False, shared=True)
    points = kernel.tensor(new)
    assert np.median(np.abs(shared.median(points).numpy() - outputs(new))) < 1e-3
    np.testing.assert_allclose(shared.median(points), shared.quantiles(points, (0,))[0], atol=1e-6)


def test_the_order_in_which_choices_are_listed_changes_no_prediction():
    rng, predictions = np.random.default_rng(0), []
    x, choice, cost = rng.random(60), rng.integers(5, size=60), np.array([3, 1, 0, 2, 4])
    kernel = Kernel(replace(Structure.plain(2), choices=np.array([0, 5])), CPU)
    for order in (np.arange(5), np.array([3, 0, 4, 2, 1])):
        U, y = np.c_[x, (order[choice] + 0.5) / 5], (np.sin(5 * x) + x * cost[choice])[:, None]
        process = GaussianProcess(U[:40], y[:40], np.zeros(40), kernel, None)
        predictions.append(process.median(kernel.tensor(U[40:])))
    np.testing.assert_allclose(*predictions, atol=1e-3)
    assert np.median(np.abs(predictions[0].numpy() - y[40:])) < 0.05
