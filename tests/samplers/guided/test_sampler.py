import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

import emodm
from emodm.samplers.guided.sampler import GuidedSampler
from emodm.space.codec import Codec


def answer(problem, U):
    return U, problem.truth(U), U[:, :0]


def test_a_new_sampler_given_the_state_continues_an_old_one(bowls):
    problem = bowls(d=45)
    old, told = GuidedSampler(Codec.of(problem), budget=200, seed=3), []
    for _ in range(3):
        told.append(old.ask(30))
        old.tell(*answer(problem, told[-1]))
    new = GuidedSampler(Codec.of(problem), budget=200, seed=3, state=old.state)
    new.tell(*answer(problem, np.vstack(told)))
    np.testing.assert_array_equal(new.ask(30), old.ask(30))


def test_pending_designs_push_the_next_ones_elsewhere(bowls):
    problem = bowls()
    sampler = GuidedSampler(Codec.of(problem), budget=1000, seed=0)
    sampler.tell(*answer(problem, sampler.ask(40)))
    first, second = sampler.ask(5), sampler.ask(5)
    assert cdist(first, second).min() > 0.01


def test_every_piece_of_zdt3_is_found():
    F = emodm.minimize(emodm.get_problem("zdt3", n_var=10), evaluations=600, batch=100).F
    pieces = [(0, 0.083), (0.182, 0.258), (0.409, 0.454), (0.618, 0.653), (0.823, 0.852)]
    on_front = (
        np.abs(F[:, 1] - (1 - F[:, 0] ** 0.5 - F[:, 0] * np.sin(10 * np.pi * F[:, 0]))) < 0.05
    )
    assert all((on_front & (low <= F[:, 0]) & (F[:, 0] <= high)).any() for low, high in pieces)


def test_every_piece_of_dtlz7_is_found():
    F = emodm.minimize(emodm.get_problem("dtlz7", n_var=8, n_obj=3), evaluations=300, batch=50).F
    assert len(np.unique(F[F[:, 2] < 6.1, :2] > 0.5, axis=0)) == 4


def test_attention_finds_the_one_position_variable_among_a_thousand():
    problem = emodm.get_problem("zdt1", n_var=1000)
    codec = Codec.of(problem)
    sampler = GuidedSampler(codec, budget=800, seed=0)
    U = sampler.ask(100)
    sampler.tell(U, problem.evaluate(codec.decode(U)), U[:, :0])
    sampler.ask(10)
    assert np.flatnonzero(sampler.state["apart"]).tolist() == [0]


@pytest.mark.parametrize(("name", "factor"), [("servo", 5), ("dispatch", 2)])
def test_fronts_are_much_closer_than_those_of_nsga2(name, factor):
    problem = emodm.get_problem(name, n_var=20, instance=50)
    front = problem.pareto_front()
    span = np.ptp(front, axis=0)
    runs = (
        emodm.minimize(problem, evaluations=400, batch=100),
        emodm.evolve(problem, "nsga2", evaluations=400, population=100),
    )
    ours, theirs = (emodm.indicators.igd_plus(run.F / span, front / span) for run in runs)
    assert factor * ours < theirs


def test_the_ends_of_a_front_that_spans_orders_of_magnitude_are_reached():
    # The two-bar truss is lightest at its lower bounds: 1e-5 (sqrt(17) + sqrt(2)).
    F = emodm.minimize(emodm.get_problem("re31"), evaluations=120, batch=20).F
    assert F[:, 0].min() < 2e-5 * (17**0.5 + 2**0.5)


def test_a_fit_that_fails_costs_one_batch_and_not_the_run(bowls, monkeypatch):
    def fail(matrix):
        raise torch.linalg.LinAlgError("not positive-definite")

    problem = bowls()
    sampler = GuidedSampler(Codec.of(problem), budget=100, seed=0)
    sampler.tell(*answer(problem, sampler.ask(20)))
    with monkeypatch.context() as patch:
        patch.setattr("torch.linalg.cholesky", fail)
        unguided = sampler.ask(20)
    assert len(np.unique(unguided, axis=0)) == 20
    sampler.tell(*answer(problem, unguided))
    assert problem.gap(sampler.ask(40)) < 0.05


def test_the_state_of_another_problem_is_ignored(bowls):
    samplers = [GuidedSampler(Codec.of(bowls(d=6)), budget=100, seed=0)]
    for d in (6, 4):
        problem = bowls(d=d)
        samplers.append(
            GuidedSampler(Codec.of(problem), budget=100, seed=0, state=samplers[-1].state)
        )
        samplers[-1].tell(*answer(problem, np.random.default_rng(0).random((30, d))))
        assert problem.gap(samplers[-1].ask(30)) < 0.05


def test_results_beyond_the_bounds_teach_but_do_not_hold_the_front(bowls):
    problem, rng = bowls(), np.random.default_rng(0)
    problem.centres[:, 0] = 1.3
    U = rng.random((40, 4))
    U[:, 0] += 1
    sampler = GuidedSampler(Codec.of(problem), budget=60, seed=0)
    sampler.tell(*answer(problem, U))
    proposed = sampler.ask(20)
    assert proposed.max() <= 1
    assert np.median(proposed[:, 0]) > 0.95


def test_a_large_batch_comes_whole_and_without_repeats(bowls, monkeypatch):
    monkeypatch.setattr("emodm.samplers.guided.sampler.LARGEST_PORTION", 40)
    problem = bowls()
    sampler = GuidedSampler(Codec.of(problem), budget=1000, seed=0)
    sampler.tell(*answer(problem, sampler.ask(20)))
    assert len(np.unique(sampler.ask(100), axis=0)) == len(sampler.from_history) == 100


def test_the_state_of_a_vector_is_ignored_once_it_is_a_grid(bowls):
    problem = bowls(d=100)
    U, state = np.random.default_rng(0).random((30, 100)), None
    for problem.grid in (None, (10, 10)):
        sampler = GuidedSampler(Codec.of(problem), budget=100, seed=0, state=state)
        sampler.tell(*answer(problem, U))
        assert len(sampler.ask(5)) == 5
        state = sampler.state
