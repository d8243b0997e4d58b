import numpy as np
import pytest
import torch

import emodm
from emodm.samplers.paper.noise import Moments, attention_weights, estimate_noise
from emodm.space.codec import Codec, Objective, Variable

PAPER_ONLY = emodm.TrainSettings(samplers=("paper",))


def prompt_of(populations, steps):
    X = np.vstack(populations)
    codec = Codec((Variable("x", 0.0, 1.0, X.shape[1]),), (Objective("a"), Objective("b")))
    step = np.repeat(steps, [len(population) for population in populations])
    run = emodm.Run(codec, X, X[:, :2], X[:, :0], step, len(X), "populations")
    return emodm.train(run, settings=PAPER_ONLY).noise.prompts[0]


def test_the_estimate_is_the_least_squares_fit_to_the_noise_of_equation_16():
    rng = np.random.default_rng(0)
    now = rng.normal([0.3, -1.0], [1.0, 0.4], (200_000, 2))
    then = now * [0.8, 0.3] + rng.normal([0.1, -0.5], [0.3, 0.2], now.shape)
    correlation = [np.corrcoef(now[:, i], then[:, i])[0, 1] for i in range(2)]
    w_now, w_then = np.array([1.2, 0.8]), np.array([1.3, 0.7])

    def moments(Y):
        return Moments(*torch.tensor(np.array([Y.mean(0), Y.std(0), correlation, [0, 0]])))

    noise = estimate_noise(moments(now), moments(then), torch.tensor(w_now), torch.tensor(w_then))
    beta = (w_now * now - w_then * then).var(axis=0).mean()
    assert noise.beta == pytest.approx(beta)
    Z = w_now * now + beta**0.5 * rng.normal(size=now.shape)
    epsilon = (Z - (1 - beta) ** 0.5 * w_then * then) / beta**0.5
    for i in range(2):
        line = np.polyfit(Z[:, i], epsilon[:, i], 1)
        deviation = (epsilon[:, i] - np.polyval(line, Z[:, i])).std()
        found = [noise.gain[i], noise.offset[i], noise.deviation[i]]
        np.testing.assert_allclose(found, [*line, deviation], atol=0.01)


def test_attention_weights_are_a_softmax_that_averages_one():
    weights = attention_weights(torch.tensor([0.0, np.log(3)]))
    np.testing.assert_allclose(weights, [0.5, 1.5])


def test_survivors_pair_with_themselves_whatever_their_order():
    rng = np.random.default_rng(0)
    first = rng.random((50, 4))
    last = prompt_of([first, rng.permutation(first)], [0, 1]).at(0, 2, 4)
    np.testing.assert_allclose(last.correlation, 1, atol=1e-5)
    np.testing.assert_allclose(last.mean, (first.mean(axis=0) - 0.5) * 12**0.5, atol=1e-6)
    np.testing.assert_allclose(last.deviation, first.std(axis=0) * 12**0.5, atol=1e-6)


def test_a_thinned_prompt_keeps_its_length_and_is_interpolated():
    prompt = prompt_of([np.full((5, 2), 0.5), np.full((3, 2), 1.0)], [0, 10])
    assert prompt.generations == 11
    means = [float(prompt.at(t, 11, 1).mean) for t in (11, 10, 5, 0)]
    np.testing.assert_allclose(means, np.array([0, 0, 0.25, 0.5]) * 12**0.5, atol=1e-6)
