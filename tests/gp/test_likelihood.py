import numpy as np
import pytest
import torch

from emodm.gp import likelihood

N, P = 25, 4


def problem(seed):
    rng = np.random.default_rng(seed)
    U, bases = torch.as_tensor(rng.random((N, 6))), torch.as_tensor(rng.normal(size=(2, N, 3)))
    data = likelihood.Data(
        features=U[:, :P] - U[:, :P].mean(0),
        distances=torch.cdist(U, U).square() / 6,
        grams=bases @ bases.mT,
        noises=torch.as_tensor(np.array([np.ones(N), rng.random(N)])),
    )
    return data, torch.sin(3 * U).sum(1), torch.as_tensor(rng.normal(-1, 1, P + 5))


def textbook_loss(data, y, theta):
    """The negative log density of a normal distribution, at its best mean and scale."""
    w, w_0, a, b = theta.exp().split([P, 1, 2, 2])
    distance = ((data.features[:, None] - data.features).square() * w).sum(2) + w_0 * data.distances
    K = (1 + distance) ** -0.5 + (a[:, None, None] * data.grams).sum(0) + (b @ data.noises).diag()
    weights = torch.linalg.solve(K, torch.ones_like(y))
    mean = (weights @ y / weights.sum()).expand(N)
    variance = (y - mean) @ torch.linalg.solve(K, y - mean) / N
    return -torch.distributions.MultivariateNormal(mean, variance * K).log_prob(y)


def conditioned(data, y, theta):
    flat = torch.zeros_like(theta), torch.zeros(len(theta), len(theta)).double()
    return likelihood.condition(data, y[None, None], torch.zeros(1, 1).double(), theta, flat)


@pytest.mark.parametrize("seed", range(3))
def test_the_loss_is_the_negative_log_density_up_to_a_constant(seed):
    data, y, theta = problem(seed)
    loss = conditioned(data, y, theta).loss + N * (1 + np.log(2 * np.pi)) / 2
    assert loss == pytest.approx(float(textbook_loss(data, y, theta)), rel=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_hand_derived_gradient_equals_that_of_autograd(seed):
    data, y, theta = problem(seed)
    ours = likelihood.derivatives(data, conditioned(data, y, theta))[0]
    (theirs,) = torch.autograd.grad(textbook_loss(data, y, theta.requires_grad_()), theta)
    np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-7)


def test_outputs_that_share_a_kernel_add_their_gradients():
    data, y, theta = problem(0)
    Y, flat = torch.stack([y, y.square()]), (0 * theta, 0 * torch.outer(theta, theta))
    together = likelihood.condition(data, Y[:, None], torch.zeros(2, 1).double(), theta, flat)
    apart = sum(likelihood.derivatives(data, conditioned(data, each, theta))[0] for each in Y)
    np.testing.assert_allclose(likelihood.derivatives(data, together)[0], apart, rtol=1e-6)
