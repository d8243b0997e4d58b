import numpy as np
import pytest
import torch
from pydantic import ValidationError

import emodm
from emodm import EmodmError, PaperSettings
from emodm.indicators import igd
from emodm.optimise import minimize as minimize_module
from emodm.samplers.paper_trace import trace

PAPER_ONLY = emodm.TrainSettings(samplers=("paper",))


def generate(problem, model, seed=0, **settings):
    return emodm.minimize(problem, model=model, method="paper", seed=seed, settings=settings)


def test_the_checks_are_those_of_algorithm_2():
    assert PaperSettings().checks(200) == [200, 128, 64, 32, 16, 8, 4, 2, 1]
    assert PaperSettings().checks(4) == [4, 2, 1]
    assert PaperSettings(xi="t / 10").checks(200) == list(range(200, 0, -20))
    assert [PaperSettings().evaluations(T) for T in (1, 200, 2000)] == [200, 1000, 1300]
    with pytest.raises(ValidationError, match="should be log2T"):
        PaperSettings(xi=0)


@pytest.mark.parametrize(("xi", "count"), [(1, 4100), ("T/10", 1100), ("log2T", 800), ("T", 200)])
def test_the_reported_count_is_what_the_problem_was_given(counted, paper_model, xi, count):
    problem = counted()
    assert generate(problem, paper_model, xi=xi).evaluations == len(problem.seen) == count


def test_a_smaller_budget_is_refused_and_a_larger_one_is_not_spent(counted, paper_model):
    problem = counted()
    with pytest.raises(EmodmError, match="takes 800 evaluations with T = 40"):
        emodm.minimize(problem, model=paper_model, method="paper", evaluations=799)
    assert not problem.seen
    emodm.minimize(problem, model=paper_model, method="paper", evaluations=5000, batch=33)
    assert len(problem.seen) == 800


@pytest.mark.parametrize("attention", [True, False])
@pytest.mark.parametrize("size", [10**6, 1], ids=["every step", "interpolated"])
def test_with_one_prompt_it_lands_on_that_prompts_last_population(two_prompts, attention, size):
    prompt = two_prompts[1]
    settings = emodm.TrainSettings(samplers=("paper",), noise={"size": size})
    problem = emodm.get_problem("dtlz2", n_var=10, n_obj=3)
    model = emodm.train(prompt, settings=settings)
    run = generate(problem, model, xi="T", attention=attention, population=1000)
    last, ours = prompt.designs[-100:], run.designs[-1000:]
    np.testing.assert_allclose(ours.mean(axis=0), last.mean(axis=0), atol=0.04)
    np.testing.assert_allclose(ours.std(axis=0), last.std(axis=0), rtol=0.3)


@pytest.mark.parametrize(("name", "n_obj"), [("zdt1", None), ("dtlz2", 3)])
def test_it_recognises_a_problem_that_it_was_trained_on(two_prompts, paper_model, name, n_obj):
    problem = emodm.get_problem(name, n_var=10, n_obj=n_obj)
    run = generate(problem, paper_model)
    teacher = two_prompts[name == "dtlz2"]
    assert run.provenance["prompts"][-1] == [1, teacher.provenance["problem"]]
    front = problem.pareto_front()
    assert igd(run.F, front) < 2.5 * igd(teacher.F, front)


def test_a_seed_gives_one_run_and_no_global_state_is_touched(counted, paper_model):
    before = torch.get_rng_state()
    first = generate(counted(), paper_model, seed=5)
    assert torch.equal(before, torch.get_rng_state())
    others = generate(counted(), paper_model, 6), generate(counted(), paper_model, 5, attention=0)
    with torch.random.fork_rng():
        torch.manual_seed(123)
        again = emodm.minimize(counted(), model=paper_model, method="paper", seed=5, batch=7)
    np.testing.assert_array_equal(again.designs, first.designs)
    assert not any(np.allclose(other.designs[-100:], first.designs[-100:]) for other in others)


def test_it_cannot_transfer_upward(counted, paper_model):
    with pytest.raises(EmodmError, match=r"11 variables.*at most 10.*cannot transfer upward"):
        generate(counted(11), paper_model)


def test_prompts_of_several_teachers_sizes_and_strides_mix(counted, caplog):
    dtlz, bits = emodm.get_problem("dtlz2", n_var=8, n_obj=3), emodm.get_problem("zdt5", n_var=35)
    runs = [
        emodm.evolve(dtlz, "moead", evaluations=500),
        emodm.evolve(dtlz, "smsemoa", evaluations=300),
        emodm.evolve(bits, "nsga2", evaluations=2000, stride=6),
    ]
    model = emodm.train(runs, settings=PAPER_ONLY)
    assert model.noise.generations == 20
    assert not generate(counted(8), model).failed.any()
    assert not caplog.text
    assert {name for _, name in generate(counted(9), model).provenance["prompts"]} == {bits.name()}
    assert "2 of the model's 3 prompts" in caplog.text


def test_it_goes_on_when_every_evaluation_of_a_check_fails(paper_model):
    calls = []

    def flaky(x):
        calls.append(x)
        return [np.nan, 0] if len(calls) <= 100 else [x[0], 1 - x[0], x[1]]

    run = emodm.minimize(flaky, bounds=[(0, 1)] * 3, model=paper_model, method="paper")
    assert run.evaluations == len(calls) == 800
    assert run.failed.sum() == 100
    assert run.provenance["prompts"][-1][0] == 1
    np.testing.assert_array_equal(run.designs, calls)


def test_a_run_too_large_to_keep_has_the_same_front(counted, paper_model, monkeypatch):
    whole = generate(counted(constrained=True), paper_model)
    monkeypatch.setattr(minimize_module, "KEPT_VALUES", 1000)
    front_only = generate(counted(constrained=True), paper_model)
    assert front_only.evaluations == 800 > len(front_only.designs) == len(front_only.step)
    np.testing.assert_array_equal(front_only.X, whole.X)


def test_the_trace_follows_the_same_generation(counted, paper_model):
    run = generate(counted(), paper_model, seed=2)
    fronts = trace(counted(), paper_model, seed=2, points=5)
    assert list(fronts) == [40, 30, 20, 10, 0]
    for t, rows in ((40, slice(100)), (0, slice(700, None))):
        assert set(map(tuple, fronts[t])) <= set(map(tuple, run.objectives[rows]))
