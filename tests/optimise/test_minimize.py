import moocore
import numpy as np
import pytest

import emodm
from emodm import EmodmError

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
    ("bounds", "lower", "upper"),
    [
        ([(0, 1), (5, 6)], [0, 5], [1, 6]),
        ((2, 3), [2], [3]),
        (([0, 0], [1, 1]), [0, 0], [1, 1]),
        (([0, 1, 2], [3, 4, 5]), [0, 1, 2], [3, 4, 5]),
    ],
)
def test_bounds_are_pairs_or_all_lowers_then_all_uppers(bounds, lower, upper):
    codec = emodm.minimize(lambda x: (x[0], -x[0]), bounds=bounds, evaluations=1).codec
    assert (codec.lower.tolist(), codec.upper.tolist()) == (lower, upper)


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
        ({"problem": "zdt1"}, "get_problem"),
        ({"problem": 3}, "must be an instance of a pymoo Problem"),
    ],
)
def test_mistakes_are_explained_before_any_evaluation(counted, arguments, message):
    problem = counted()
    with pytest.raises(EmodmError, match=message):
        emodm.minimize(**{"problem": problem} | arguments)
    assert not problem.seen
