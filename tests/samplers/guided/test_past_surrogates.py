from dataclasses import replace

import numpy as np
import pytest
import torch

import emodm
from emodm.diffusion.prior import Prior
from emodm.samplers.guided.past_surrogates import past_surrogates

D = 80


def cost(X):
    """A parabola of its own for each of 80 unrelated variables."""
    weight, best = np.random.default_rng(0).uniform([[0.5], [0.0]], [[2.0], [1.0]], (2, D))
    return (X - best) ** 2 @ weight


@pytest.fixture
def prior(bowls):
    problem = bowls(d=D, spoil=lambda X, F: np.column_stack([cost(X), F[:, 1]]))
    run = emodm.minimize(problem, evaluations=800, batch=800)
    settings = emodm.TrainSettings(samplers=("guided",), prior={"steps": 1})
    return emodm.train(run, settings=settings).prior


def likeness(prior, codec, X):
    """The correlation of the cost with the recalled surface that is most like it."""
    past = past_surrogates(prior, codec, np.arange(D), torch.device("cpu"))
    return np.corrcoef(cost(X), past(torch.as_tensor(codec.encode(X))).T)[0, 1:].max()


def test_a_past_objective_is_recalled_in_more_variables_than_there_are_coordinates(prior):
    assert likeness(prior, prior.layout, np.random.default_rng(1).random((200, D))) > 0.999


def test_it_keeps_its_physical_meaning_when_ranges_widen(prior):
    prior = replace(prior, layout=replace(prior.layout, named=True))
    upper = tuple(np.random.default_rng(2).uniform(1, 4, D))
    wider = replace(prior.layout, variables=(replace(prior.layout.variables[0], upper=upper),))
    assert likeness(prior, wider, np.random.default_rng(1).random((200, D))) > 0.999


def test_a_model_stored_without_profiles_serves_a_run(prior, bowls):
    description, tensors = prior.pack()
    del tensors["profiles"]
    model = emodm.Model(Prior.unpack(description, tensors), None, 0)
    assert emodm.minimize(bowls(d=D), model=model, evaluations=60, batch=30).evaluations == 60
