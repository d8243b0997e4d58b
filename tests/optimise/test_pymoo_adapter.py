import numpy as np
import pytest
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.termination import get_termination
from pymoo.termination.collection import TerminationCollection

import emodm
from emodm import EmoDM


def test_it_makes_the_run_that_minimize_makes(counted):
    problem = counted(constrained=True)
    result = minimize(problem, EmoDM(batch=15), ("n_eval", 37), seed=3, save_history=True)
    run = emodm.minimize(counted(constrained=True), evaluations=37, batch=15, seed=3)
    assert len(problem.seen) == result.algorithm.evaluator.n_eval == 37
    assert [len(past.pop) for past in result.history] == [15, 30, 37]
    np.testing.assert_array_equal(result.pop.get("X"), run.designs)
    np.testing.assert_array_equal(result.X, run.X)
    assert (result.G <= 0).all()


def test_without_a_seed_runs_differ_as_pymoos_own_do(counted):
    first, second = (minimize(counted(), EmoDM(), ("n_eval", 1)).X for _ in range(2))
    assert not np.allclose(first, second)


@pytest.mark.parametrize(
    ("termination", "count"),
    [
        (("n_eval", 1), 1),
        (("n_gen", 2), 8),
        (TerminationCollection(get_termination("n_gen", 9), get_termination("n_eval", 6)), 6),
        (get_termination("time", 1e-9), 4),
    ],
)
def test_terminations(counted, termination, count):
    problem = counted()
    minimize(problem, EmoDM(batch=4), termination, seed=0)
    assert len(problem.seen) == count


@pytest.mark.parametrize("termination", [None, ("n_eval", 5000), ("time", "01:00:00")])
def test_the_papers_sampler_ends_by_itself(counted, paper_model, termination, capsys):
    problem = counted()
    result = minimize(problem, EmoDM(paper_model, method="paper"), termination, verbose=True)
    assert len(problem.seen) == len(result.pop) == 800
    assert "n_nds" in capsys.readouterr().out


class Answers(Problem):
    def __init__(self, answer, **kwargs):
        super().__init__(**{"n_var": 2, "n_obj": 2, "xl": 0, "xu": 1} | kwargs)
        self.answer = answer

    def _evaluate(self, X, out, *args, **kwargs):
        out.update(self.answer(X))


def test_failed_designs_never_reach_the_result():
    problem = Answers(lambda X: {"F": np.where(X[:, :1] < 0.5, -np.inf, X)})
    result = minimize(problem, EmoDM(batch=10), ("n_eval", 10), seed=0)
    assert (result.X[:, 0] >= 0.5).all()
    nothing = Answers(lambda X: {"F": X * np.nan})
    assert minimize(nothing, EmoDM(batch=5), ("n_eval", 10), seed=0).X is None


def test_with_nothing_feasible_it_offers_the_least_infeasible_if_asked():
    problem = Answers(lambda X: {"F": X, "G": 1 + X[:, :1]}, n_ieq_constr=1)
    assert minimize(problem, EmoDM(), ("n_eval", 5), seed=0).X is None
    result = minimize(problem, EmoDM(batch=2), ("n_eval", 4), seed=0, return_least_infeasible=True)
    assert result.X[0, 0] == result.pop.get("X")[:, 0].min()


def test_it_stops_when_a_discrete_space_is_used_up():
    problem = Answers(lambda X: {"F": X.sum(axis=1)}, n_obj=1, vtype=int)
    result = minimize(problem, EmoDM(), ("n_eval", 50), seed=0)
    assert len(result.pop) == 4
    assert result.X.tolist() == [0, 0]
