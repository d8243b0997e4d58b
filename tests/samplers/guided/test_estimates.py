import numpy as np
import pytest
from scipy.stats import norm

import emodm
from emodm.samplers.guided.estimates import Regression
from emodm.samplers.guided.noise import noise_free
from emodm.space.codec import Codec


def test_outputs_that_are_known_in_different_rows_are_each_predicted(bowls):
    problem, rng = bowls(), np.random.default_rng(0)
    X, new = rng.random((60, 4)), rng.random((20, 4))
    Y = np.column_stack([problem.truth(X), np.full(60, np.nan)])
    Y[:15, 0] = np.nan
    regression = Regression.fit(Codec.of(problem), X, Y)
    np.testing.assert_allclose(regression.mean(new)[:, :2], problem.truth(new), atol=0.01)
    assert np.isnan(regression.mean(new)[:, 2]).all()


def test_an_interval_covers_its_share_of_new_noisy_results(bowls):
    problem, rng = bowls(), np.random.default_rng(0)
    X = rng.random((500, 4))
    Y = problem.truth(X) + 0.05 * rng.normal(size=(500, 2))
    regression = Regression.fit(Codec.of(problem), X[:150], Y[:150])
    low, high = regression.quantiles(X[150:], norm.interval(0.9))
    assert ((low < Y[150:]) & (Y[150:] < high)).mean() == pytest.approx(0.9, abs=0.06)


def test_only_the_noisy_objective_is_estimated_and_nearer_to_the_truth(bowls):
    rng = np.random.default_rng(0)
    problem = bowls(spoil=lambda X, F: F + [0.03, 0] * rng.normal(size=F.shape))
    run = emodm.minimize(problem, evaluations=100, batch=25)
    X, F = np.asarray(run.designs), run.objectives
    estimates = noise_free(run.codec, lambda part: X[part], F)
    errors = np.abs([estimates - problem.truth(X), F - problem.truth(X)])
    assert errors[0, :, 0].mean() < 0.6 * errors[1, :, 0].mean()
    assert errors[0, :, 1].max() < 1e-6


def test_a_rough_but_repeatable_problem_is_not_taken_for_noisy(bowls):
    problem = bowls(d=8, spoil=lambda X, F: F + 0.02 * np.sin(25 * np.square(X).sum(1))[:, None])
    run = emodm.minimize(problem, evaluations=160, batch=20)
    assert noise_free(run.codec, lambda part: run.designs[part], run.objectives) is None
