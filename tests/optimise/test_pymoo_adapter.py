import numpy as np
import pytest
from pymoo.core.evaluator import Evaluator
from pymoo.core.individual import Individual
from pymoo.core.population import Population
from pymoo.core.problem import ElementwiseProblem, Problem
from pymoo.core.repair import Repair
from pymoo.core.variable import Choice, Integer
from pymoo.operators.repair.rounding import RoundingRepair
from pymoo.operators.sampling.lhs import LHS
from pymoo.optimize import minimize
from pymoo.termination import get_termination
from pymoo.termination.collection import TerminationCollection

import emodm
from emodm import EmoDM, EmodmError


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


OWN = np.random.default_rng(0).random((12, 6))


class Tie(Repair):
    def _do(self, problem, X, **kwargs):
        X[:, 1] = 1 - X[:, 0]
        return X


def test_the_default_batch_follows_a_budget_of_evaluations(counted):
    result = minimize(counted(), EmoDM(), ("n_eval", 17), seed=0)
    assert np.bincount(result.pop.get("n_gen")).tolist() == [0, *[2] * 8, 1]
    assert len(minimize(counted(), EmoDM(), ("n_gen", 1), seed=0).pop) == 100
    assert len(minimize(counted(), EmoDM(pop_size=5), ("n_gen", 1), seed=0).pop) == 5


@pytest.mark.parametrize("change", ["edited", "replaced"])
def test_it_learns_from_the_designs_that_were_evaluated(counted, change):
    problem = counted()
    algorithm = EmoDM(batch=12).setup(problem, termination=("n_eval", 24), seed=1)
    designs = algorithm.ask()
    designs = designs.set("X", OWN) if change == "edited" else Population.new(X=OWN)
    algorithm.tell(infills=Evaluator().eval(problem, designs))
    given = emodm.minimize(counted(), evaluations=24, batch=12, seed=1, initial=OWN)
    np.testing.assert_array_equal(algorithm.ask().get("X"), given.designs[12:])


def test_designs_may_be_added_and_told_one_by_one(counted):
    problem = counted()
    algorithm = EmoDM(batch=2).setup(problem, termination=("n_eval", 5), seed=1)
    waiting = [*algorithm.ask(), *algorithm.ask()]
    with pytest.raises(EmodmError, match="evaluate it first"):
        algorithm.tell(infills=waiting[0])
    for design in [*waiting[::-1], Individual(X=OWN[0])]:
        assert algorithm.has_next()
        algorithm.tell(infills=Evaluator().eval(problem, design))
    assert not algorithm.has_next()
    np.testing.assert_array_equal(algorithm.result().pop.get("X"), problem.seen)


@pytest.mark.parametrize("sampling", [OWN, Population.new(X=OWN), LHS()])
def test_sampling_gives_the_first_generation_and_repair_acts_on_all(counted, sampling):
    problem, algorithm = counted(), EmoDM(batch=4, sampling=sampling, repair=Tie())
    minimize(problem, algorithm, ("n_eval", 20), seed=0)
    X = np.array(problem.seen)
    assert len(np.unique(X, axis=0)) == len(X) == 20
    assert (X[:, 1] == 1 - X[:, 0]).all()
    assert isinstance(sampling, LHS) or (X[:12, 2:] == OWN[:, 2:]).all()


def test_an_evaluated_population_costs_no_budget(counted):
    problem, known = counted(), Evaluator().eval(counted(), Population.new(X=OWN))
    result = minimize(problem, EmoDM(sampling=known), ("n_eval", 3), seed=0)
    assert (len(problem.seen), len(result.pop)) == (3, 15)


def test_a_repair_never_makes_it_repeat_a_design():
    problem = Answers(lambda X: {"F": X}, xu=2)
    result = minimize(problem, EmoDM(batch=3, repair=RoundingRepair()), ("n_eval", 6), seed=0)
    assert len(np.unique(result.pop.get("X"), axis=0)) == len(result.pop) == 6


def test_a_repair_of_named_variables_ends_once_it_leaves_no_new_design():
    class Named(ElementwiseProblem):
        def _evaluate(self, x, out, *args, **kwargs):
            out["F"] = x["count"]

    class Unpainted(Repair):
        def _do(self, problem, X, **kwargs):
            return np.array([x | {"paint": None} for x in X])

    kinds = {"count": Integer(bounds=(0, 3)), "paint": Choice(options=["red", None])}
    algorithm = EmoDM(batch=3, repair=Unpainted())
    result = minimize(Named(vars=kinds, n_obj=1), algorithm, ("n_eval", 8), seed=0)
    designs = sorted(result.pop.get("X"), key=lambda x: x["count"])
    assert designs == [{"count": count, "paint": None} for count in range(4)]


@pytest.mark.parametrize(
    ("options", "in_minimize", "message"),
    [
        ({"bacth": 5}, {}, "'bacth'; did you mean 'batch'"),
        ({"crossover": None}, {}, "unknown option 'crossover'"),
        ({"batch": 5, "pop_size": 6}, {}, "another name"),
        ({"eliminate_duplicates": False}, {}, "eliminate_duplicates"),
        ({"repair": Tie}, {}, "repair must be an instance"),
        ({"sampling": OWN + 1}, {}, "sampling, row 0: x_0 is .* outside"),
        ({}, {"sead": 1}, "did you mean 'seed'"),
    ],
)
def test_an_option_that_it_cannot_honour_is_refused_by_name(counted, options, in_minimize, message):
    with pytest.raises(EmodmError, match=message):
        minimize(counted(), EmoDM(**options), **in_minimize)


def test_an_exception_carries_the_generations_so_far():
    problem = Answers(lambda X: {"F": X} if len(X) == 4 else 1 / 0)
    with pytest.raises(ZeroDivisionError) as caught:
        minimize(problem, EmoDM(batch=4), ("n_eval", 9), seed=0)
    assert caught.value.run.evaluations == 8


def test_a_huge_code_never_reaches_the_result():
    problem = Answers(lambda X: {"F": np.where(X[:, :1] < 0.5, -1e30, X)})
    algorithm = EmoDM(batch=1, sampling=np.zeros((1, 2)))
    assert (minimize(problem, algorithm, ("n_eval", 8), seed=0).X[:, 0] >= 0.5).all()


def test_under_noise_estimates_choose_the_optimum():
    rng = np.random.default_rng(0)
    problem = Answers(lambda X: {"F": X[:, :1] + rng.normal(0, 0.2, (len(X), 1))}, n_obj=1)
    twice = np.tile(rng.random((20, 2)), (2, 1))
    result = minimize(problem, EmoDM(sampling=twice), ("n_eval", 40), seed=0)
    assert result.opt.get("F_estimated").item() == result.pop.get("F_estimated").min()
    assert result.opt.get("F_estimated").item() == pytest.approx(result.X[0], abs=0.15)
