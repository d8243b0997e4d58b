from dataclasses import replace

import moocore
import numpy as np
import pytest
import torch

import emodm
from emodm import EmodmError
from emodm.space.codec import Codec, Variable

PROBLEM = """
variables:
  skin: {range: [0.1, 10], scale: log}
objectives:
  mass: {goal: minimize}
  stiffness: {goal: maximize}
conditions: {load: 3}
simulator:
  python: spar_for_minimize:simulate
budget: {evaluations: 6, batch: 3}
seed: 4
"""


@pytest.mark.parametrize("budget", [1, 99, 101])
def test_the_budget_is_spent_exactly(counted, budget):
    problem = counted()
    problem.name = "bowls"  # a method in pymoo, which users overwrite
    run = emodm.minimize(problem, evaluations=budget)
    assert run.evaluations == len(problem.seen) == budget
    np.testing.assert_array_equal(run.designs, problem.seen)


def test_the_front_is_the_feasible_non_dominated_part_of_what_was_evaluated(counted):
    problem = counted(constrained=True)
    run = emodm.minimize(problem, evaluations=40, batch=20)
    X = np.array([x for x in problem.seen if x[0] >= 0.5])
    F = counted().evaluate(X)
    np.testing.assert_array_equal(run.X, X[moocore.is_nondominated(F)])
    np.testing.assert_array_equal(run.F, F[moocore.is_nondominated(F)])


@pytest.mark.parametrize("n_obj", [1, 3])
def test_a_function_is_called_once_per_design_even_to_count_its_objectives(n_obj):
    calls = []

    def objectives(x):
        calls.append(x.copy())
        if len(calls) in (1, 2, 3, 4, 12):
            raise RuntimeError("mesh did not converge")
        x[:] = 0  # careless, and harmless
        return [np.sum((calls[-1] - i) ** 2) for i in range(n_obj)]

    run = emodm.minimize(objectives, bounds=[(0, 1), (-5, 5)], evaluations=14, batch=3)
    np.testing.assert_array_equal(run.designs, calls)
    assert run.objectives.shape == (14, n_obj)
    assert np.flatnonzero(run.failed).tolist() == [0, 1, 2, 3, 11]


@pytest.mark.parametrize(
    "bounds", [(2, 3), ([0, 0], [1, 1]), ([0, 1, 2], [3, 4, 5]), [], [(0, 1), (2,)], {"a": (0, 1)}]
)
def test_bounds_are_pairs_and_nothing_else(bounds):
    codec = emodm.minimize(lambda x: x, bounds=[(0, 10), (5, 20)], evaluations=1).codec
    assert (codec.lower.tolist(), codec.upper.tolist()) == ([0, 5], [10, 20])
    with pytest.raises(EmodmError, match=r"one \(lower, upper\) pair for each variable"):
        emodm.minimize(lambda x: x, bounds=bounds)


def test_a_small_budget_learns_by_default_and_a_blind_batch_is_said_so(caplog):
    def best(**options):
        return emodm.minimize(lambda x: (x**2).sum(), bounds=[(-1, 2)] * 4, **options).F.item()

    assert best(evaluations=40) < 0.02
    assert not caplog.text
    assert best(evaluations=40, batch=40) > 0.1
    assert "the search is blind" in caplog.text


def test_it_runs_whatever_the_caller_has_set_in_torch(counted, paper_model):
    arguments = {"evaluations": 16}, {"method": "paper", "model": paper_model}
    plain = [emodm.minimize(counted(), **options).designs for options in arguments]
    with torch.no_grad():
        for options, designs in zip(arguments, plain, strict=True):
            np.testing.assert_array_equal(emodm.minimize(counted(), **options).designs, designs)


def test_a_huge_run_of_the_papers_sampler_keeps_its_front(counted, paper_model, monkeypatch):
    whole = emodm.minimize(counted(constrained=True), model=paper_model, method="paper")
    monkeypatch.setattr("emodm.optimise.minimize.KEPT_VALUES", 0)
    small = emodm.minimize(counted(constrained=True), model=paper_model, method="paper")
    assert (small.record, small.evaluations) == ("summary", whole.evaluations)
    np.testing.assert_array_equal(small.designs, whole.X)
    np.testing.assert_array_equal(small.F, whole.F)


@pytest.mark.parametrize(
    ("text", "best"),
    [("sum(x) == 1", [0.1, 0.2, 0.7, 0]), ("x[1] + x[2] <= 0.7", [0.2, 0.1, 0.6, 0])],
)
def test_it_finds_an_optimum_on_an_input_constraint_and_never_breaks_it(text, best):
    target = np.array([0.2, 0.3, 0.8, -0.1])
    run = emodm.minimize(
        lambda x: ((x - target) ** 2).sum(),
        bounds=[(0, 1)] * 4,
        input_constraints=[text],
        evaluations=48,
    )
    assert not run.codec.broken(run.designs).any()
    assert run.codec.input_constraints == (text,)
    np.testing.assert_allclose(run.X[0], best, atol=0.05)


@pytest.mark.parametrize(
    ("answer", "error"), [(lambda: 1 / 0, ZeroDivisionError), (lambda: None, EmodmError)]
)
def test_a_function_that_never_works_shows_its_error_early(answer, error):
    calls = []
    with pytest.raises(error):
        emodm.minimize(lambda x: calls.append(x) or answer(), bounds=[(0, 1)])
    assert len(calls) == 20


def test_a_problem_file_brings_its_budget_seed_conditions_and_signs(tmp_path):
    (tmp_path / "spar.yaml").write_text(PROBLEM)
    (tmp_path / "spar_for_minimize.py").write_text(
        "def simulate(design):\n"
        "    return {'mass': design['skin'], 'stiffness': design['skin'] * design['load']}\n"
    )
    run = emodm.minimize(tmp_path / "spar.yaml")
    assert run.step.tolist() == [0, 0, 0, 1, 1, 1]
    assert (run.conditions, run.provenance["seed"]) == ({"load": 3}, 4)
    np.testing.assert_allclose(run.F, run.X * [1, 3])


def test_a_model_may_be_a_path(counted, paper_model, tmp_path):
    paper_model.save(tmp_path / "m.model")
    runs = [
        emodm.minimize(counted(), model=model, method="Paper", settings={"xi": "T"})
        for model in (paper_model, str(tmp_path / "m.model"))
    ]
    np.testing.assert_array_equal(runs[0].designs, runs[1].designs)
    assert runs[1].provenance["training_evaluations"] == 8000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "guide"}, "did you mean 'guided'"),
        ({"method": "paper"}, "needs a model"),
        ({"evaluations": 0}, "evaluations must be a whole number"),
        ({"batch": 2.5}, "batch must be a whole number"),
        ({"seed": -1}, "seed must be"),
        ({"device": "gpu"}, "unknown device"),
        ({"model": "absent.model"}, "absent.model: no such model file"),
        ({"model": [1]}, "model must come from emodm.train"),
        ({"settings": emodm.PaperSettings()}, "takes GuidedSettings"),
        ({"settings": {"atention": False}}, "did you mean 'attention'"),
        ({"bounds": [(0, 1)]}, "has its own"),
        ({"problem": sum}, "needs bounds"),
        ({"problem": sum, "bounds": [(1, 0)]}, "lower one must come first"),
        ({"input_constraints": ["x[0] >= 9"]}, "no design"),
        ({"problem": "zdt1"}, "get_problem"),
        ({"problem": 3}, "must be an instance of a pymoo Problem"),
    ],
)
def test_mistakes_are_explained_before_any_evaluation(counted, arguments, message):
    problem = counted()
    with pytest.raises(EmodmError, match=message):
        emodm.minimize(**{"problem": problem} | arguments)
    assert not problem.seen


def test_under_noise_estimates_choose_the_front_and_f_stays_observed(tmp_path):
    rng, observed = np.random.default_rng(0), {}

    def truth(X):
        return np.stack([X[..., 0] + X[..., 1], 1 - X[..., 0] + X[..., 1]], axis=-1)

    def noisy(x):
        return observed.setdefault(x.tobytes(), truth(x) + rng.normal(0, 0.1, 2))

    run = emodm.minimize(noisy, bounds=[(0, 1)] * 2, evaluations=60, batch=15)
    np.testing.assert_array_equal(run.F, [observed[x.tobytes()] for x in run.X])
    lucky = moocore.is_nondominated(run.objectives)
    flattery = (truth(run.designs) - run.objectives)[lucky].mean()
    assert abs((truth(run.X) - run.F_estimated).mean()) < flattery / 2
    emodm.save_run(run.summary(), tmp_path / "run")
    np.testing.assert_array_equal(emodm.load_run(tmp_path / "run").F_estimated, run.F_estimated)
    assert emodm.minimize(truth, bounds=[(0, 1)] * 2, evaluations=30, batch=15).F_estimated is None


def test_a_history_in_another_unit_is_refused(counted):
    def lengths(unit):
        problem = counted(2)
        variables = tuple(Variable(name, -1.0, 1.0, unit=unit) for name in "ab")
        problem.codec = replace(Codec.of(problem), variables=variables, named=True)
        return problem

    past = emodm.evolve(lengths("m"), "random", evaluations=20)
    model = emodm.train(past, settings={"samplers": ["guided"], "prior": {"steps": 1}})
    with pytest.raises(EmodmError, match="a is in m in the model, but in mm here"):
        emodm.minimize(lengths("mm"), model=model)
    with pytest.raises(EmodmError, match="a is in m in the history, but in mm here"):
        emodm.evolve(lengths("mm"), "warm_nsga2", evaluations=20, history=[past])


@pytest.mark.parametrize(("edited", "message"), [("p.yaml", "limits"), ("rod.py", "rod.py")])
def test_results_of_another_limit_or_simulator_do_not_join_a_run(tmp_path, edited, message):
    problem = PROBLEM.replace("spar_for_minimize", "rod") + "constraints: {mass: {max: 7}}"
    (tmp_path / "p.yaml").write_text(problem)
    (tmp_path / "rod.py").write_text("def simulate(d): return {'mass': d['skin'], 'stiffness': 7}")
    run = emodm.minimize(tmp_path / "p.yaml", evaluations=1)
    assert emodm.minimize(tmp_path / "p.yaml", evaluations=1, initial=run).evaluations == 2
    (tmp_path / edited).write_text((tmp_path / edited).read_text().replace("7", "8"))
    with pytest.raises(EmodmError, match=message):
        emodm.minimize(tmp_path / "p.yaml", initial=run)
