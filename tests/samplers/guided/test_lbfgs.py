import numpy as np
import torch

from emodm.samplers.guided.lbfgs import descend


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
