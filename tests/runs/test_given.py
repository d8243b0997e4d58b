import numpy as np
import pandas as pd
import pytest
from pymoo.core.problem import ElementwiseProblem, Problem
from pymoo.core.variable import Binary, Choice, Integer, Real
from pymoo.optimize import minimize

import emodm
from emodm import EmodmError

DESIGN = {"t": 1.1, "ribs": 2, "metal": "steel", "bolt": 10, "coated": True}


class Bracket(ElementwiseProblem):
    def __init__(self):
        kinds = {
            "t": Real(bounds=(1, 5)),
            "ribs": Integer(bounds=(1, 4)),
            "metal": Choice(options=["steel", "aluminium", None]),
            "bolt": Choice(options=[10, 6, 8]),
            "coated": Binary(),
        }
        super().__init__(vars=kinds, n_obj=1)
        self.seen = []

    def _evaluate(self, x, out, *args, **kwargs):
        self.seen.append(x)
        cost = {"steel": 1, "aluminium": 0, None: 2}[x["metal"]]
        out["F"] = (x["t"] - 2) ** 2 + abs(x["ribs"] - 3) + cost + x["bolt"] / 2 + x["coated"]


def test_initial_designs_are_evaluated_first_and_exactly(counted):
    problem, X = counted(), np.random.default_rng(0).uniform(-1, 1, (7, 6))
    run = emodm.minimize(problem, evaluations=12, batch=3, initial=X)
    np.testing.assert_array_equal(problem.seen[:7], X)
    assert run.evaluations == len(problem.seen) == 12


def test_initial_designs_are_never_proposed_again():
    class Corners(Problem):
        def _evaluate(self, X, out, *args, **kwargs):
            out["F"] = np.array([np.arange(3.0)[x].sum() for x in X])  # x is a mask

    run = emodm.minimize(Corners(n_var=3, vtype=bool), evaluations=20, initial=np.eye(3))
    assert len(np.unique(run.designs, axis=0)) == run.evaluations == 8
    assert not run.failed.any()


def test_a_run_goes_on_from_an_earlier_one_without_evaluating_it_again(counted, tmp_path):
    old, problem = emodm.minimize(counted(constrained=True), evaluations=9), counted(6, True)
    emodm.save_run(old, tmp_path / "old")
    run = emodm.minimize(problem, evaluations=4, initial=emodm.load_run(tmp_path / "old"))
    np.testing.assert_array_equal(run.designs, np.vstack([old.designs, problem.seen]))
    assert (len(problem.seen), run.evaluations, len(np.unique(run.designs, axis=0))) == (4, 13, 13)
    with pytest.raises(EmodmError, match="constraints differ"):
        emodm.minimize(counted(), initial=old)


@pytest.mark.parametrize(
    "initial", [DESIGN, [DESIGN], pd.DataFrame([DESIGN]).iloc[:, ::-1], [1.1, 2, 0, 10, 1]]
)
def test_designs_may_be_given_by_name(initial):
    problem = Bracket()
    run = emodm.minimize(problem, evaluations=1, initial=initial)
    assert problem.seen == run.X_named == [DESIGN]
    assert list(map(type, problem.seen[0].values())) == [float, int, str, int, bool]


@pytest.mark.parametrize(
    ("initial", "message"),
    [
        (DESIGN | {"t": 6}, r"row 0: t is 6, outside its bounds \[1, 5\]"),
        (DESIGN | {"t": np.nan}, "t is nan"),
        ([DESIGN, DESIGN | {"bolt": 6.5}], "row 1: bolt is 6.5, not one of its values"),
        (DESIGN | {"metal": "stel"}, "did you mean 'steel'"),
        (DESIGN | {"t": 4.5}, "breaks the input constraint"),
        ({"t": 2}, "ribs has 0 values"),
        (np.ones((5, 2)), "a design has 5 values"),
        ("designs.csv", "must be rows of 5 numbers"),
        ([DESIGN] * 4, "the budget is 3"),
    ],
)
def test_a_wrong_initial_design_is_refused_before_any_evaluation(initial, message):
    problem = Bracket()
    with pytest.raises(EmodmError, match=message):
        emodm.minimize(problem, evaluations=3, initial=initial, input_constraints="t + ribs <= 6")
    assert not problem.seen


def test_a_problem_with_vars_is_solved_on_every_route():
    results = [
        emodm.minimize(Bracket(), evaluations=56).X_named[0],
        minimize(Bracket(), emodm.EmoDM(), ("n_eval", 56), seed=0).X,
        emodm.evolve(Bracket(), "nsga2", evaluations=600, population=20).X_named[0],
    ]
    for best in results:
        assert Bracket().evaluate([best])[0, 0] < 3.6  # 3 is the least; a random design has 9


def test_another_solvers_arrays_become_a_run_that_teaches(counted, tmp_path):
    problem, X = counted(constrained=True), np.random.default_rng(0).random((30, 6))
    problem.conditions = {"load": 3.0}
    F, G = problem.evaluate(X)
    F[4] = -1e30
    emodm.import_run((X, F, G[:, 0]), problem, tmp_path / "run")
    run = emodm.load_run(tmp_path / "run")
    assert (np.flatnonzero(run.failed).tolist(), run.conditions) == ([4], {"load": 3.0})
    np.testing.assert_array_equal(run.designs, X)
    assert (run.X[:, 0] >= 0.5).all()
    assert emodm.minimize(problem, evaluations=1, initial=run).evaluations == 31
    assert emodm.train(run, settings={"prior": {"steps": 1}}).training_evaluations == 30


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ((np.ones((3, 6)), np.ones((3, 2))), r"\(X, F, G\), as it has 1"),
        ((np.ones((3, 6)), np.ones((2, 3)), np.ones(3)), r"F has shape \(2, 3\)"),
        ((np.ones((3, 6)), np.ones((3, 2)) * np.nan, np.ones(3)), "no design has a finite"),
        ((np.ones((3, 6)) * 2, np.ones((3, 2)), np.ones(3)), "X, row 0: x_0 is 2"),
    ],
)
def test_arrays_that_do_not_fit_the_problem_are_refused(counted, source, message):
    with pytest.raises(EmodmError, match=message):
        emodm.import_run(source, counted(constrained=True))
