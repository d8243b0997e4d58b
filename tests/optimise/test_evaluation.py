import multiprocessing
import threading
from multiprocessing.pool import ThreadPool

import numpy as np
import pytest
from pymoo.core.problem import ElementwiseProblem, Problem
from pymoo.parallelization.starmap import StarmapParallelization

import emodm
from emodm.optimise.evaluation import Evaluator
from emodm.simulation.outage import Outage
from emodm.space.codec import Codec

BOUNDS = [(0, 1)] * 3
GRID = np.linspace(0, 1, 11)[:, None] * np.ones(3)


def slopes(x):
    return np.array([x[0], 1 - x[0] + x[1] + x[2]])


class Until:
    """Answers so many calls, and then does `instead`."""

    def __init__(self, calls, instead):
        self.seen, self.calls, self.instead = [], calls, instead

    def __call__(self, x):
        self.seen.append(x)
        if len(self.seen) <= self.calls:
            return slopes(x)
        if isinstance(self.instead, BaseException):
            raise self.instead
        return self.instead


class Vectorised(Problem):
    def __init__(self, function):
        super().__init__(n_var=3, n_obj=2, xl=0, xu=1)
        self.function, self.sizes = function, []

    def _evaluate(self, X, out, *args, **kwargs):
        self.sizes.append(len(X))
        out["F"] = np.array([self.function(x) for x in X])


class Diverged(Exception):
    def __init__(self, step, residual):
        super().__init__(f"residual {residual} at step {step}")


class Elementwise(ElementwiseProblem):
    def __init__(self, function, **kwargs):
        super().__init__(n_var=3, n_obj=2, n_ieq_constr=1, xl=0, xu=1, **kwargs)
        self.function = function

    def _evaluate(self, x, out, *args, **kwargs):
        out["F"], out["G"], out["note"] = self.function(x), [-1.0], "fine"


def fragile(x):
    if x[2] > 0.75:
        raise Diverged(3, 1e9)
    return slopes(x)


@pytest.mark.parametrize("instead", [ConnectionError("licence"), np.nan, [1e30, 1e30]])
@pytest.mark.parametrize("calls", [5, 35])
def test_an_outage_stops_the_run_and_its_failures_do_not_count(instead, calls):
    function = Until(calls, instead)
    with pytest.raises(Outage, match="stopped working") as caught:
        emodm.minimize(function, bounds=BOUNDS, evaluations=40, batch=10)
    run = caught.value.run
    assert len(function.seen) <= calls + 11
    assert run.evaluations == run.checkpoints[-1].evaluations == calls
    np.testing.assert_array_equal(run.designs, function.seen[:calls])


def test_an_outage_stops_a_vectorised_problem_and_an_evolutionary_run():
    with pytest.raises(Outage, match="licence") as caught:
        emodm.minimize(Vectorised(Until(10, OSError("licence"))), evaluations=800, batch=10)
    assert caught.value.run.evaluations == 10
    function = Until(30, OSError("licence"))
    with pytest.raises(Outage) as caught:
        emodm.evolve(Vectorised(function), "nsga2", evaluations=5000, population=10)
    assert len(function.seen) < 50
    assert (caught.value.run.evaluations, len(caught.value.run.F) > 0) == (30, True)


def test_a_bad_region_is_told_from_an_outage_by_a_design_that_worked():
    problem = Elementwise(fragile)
    evaluate = Evaluator(problem, Codec.of(problem))
    batch = evaluate(np.vstack([GRID[:1], np.ones((20, 3))]))
    evaluate.finish()
    assert (batch.spent, batch.failed.sum(), evaluate.checks) == (21, 20, 3)


@pytest.mark.parametrize("calls", [0, 1, 13])
def test_ctrl_c_carries_every_result_so_far(calls):
    function = Until(calls, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt) as caught:
        emodm.minimize(function, bounds=BOUNDS, evaluations=30, batch=10)
    run = caught.value.run
    assert run.evaluations == calls
    assert run.objectives.tolist() == [slopes(x).tolist() for x in function.seen[:calls]]


def test_ctrl_c_keeps_what_a_runners_threads_had_finished():
    def interrupted(f, rows):
        for row in rows[1:4]:
            f(*row)
        raise KeyboardInterrupt

    problem = Elementwise(slopes, elementwise_runner=StarmapParallelization(interrupted))
    with pytest.raises(KeyboardInterrupt) as caught:
        emodm.minimize(problem, evaluations=20, batch=10, initial=GRID)
    np.testing.assert_array_equal(caught.value.run.designs, GRID[1:4])


def test_a_fault_of_the_sampler_also_hands_over_the_results(monkeypatch):
    def ask(self, n):
        raise MemoryError

    monkeypatch.setattr("emodm.samplers.guided.sampler.GuidedSampler.ask", ask)
    with pytest.raises(MemoryError) as caught:
        emodm.minimize(slopes, bounds=BOUNDS, evaluations=20, initial=GRID)
    np.testing.assert_array_equal(caught.value.run.designs, GRID)


def test_in_a_vectorised_batch_only_the_designs_that_raise_fail():
    problem = Vectorised(fragile)
    evaluate = Evaluator(problem, Codec.of(problem))
    assert np.flatnonzero(evaluate(GRID).failed).tolist() == [8, 9, 10]
    evaluate(GRID[:4])
    evaluate(GRID[:5])
    assert problem.sizes[-1] == 5


def test_a_runner_stays_parallel_when_designs_raise():
    threads = set()

    def function(x):
        threads.add(threading.current_thread())
        return fragile(x)

    with ThreadPool(2) as pool:
        sizes = []
        runner = StarmapParallelization(lambda f, X: sizes.append(len(X)) or pool.starmap(f, X))
        problem = Elementwise(function, elementwise_runner=runner)
        run = emodm.minimize(problem, evaluations=22, batch=11, initial=GRID[::-1])
    assert (run.failed == (run.designs[:, 2] > 0.75)).all()
    assert (sizes[:2], problem.elementwise_runner) == ([11, 11], runner)
    assert threading.current_thread() not in threads


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_pool_of_processes_survives_an_exception_that_it_cannot_send():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        problem = Elementwise(fragile, elementwise_runner=StarmapParallelization(pool.starmap))
        batch = Evaluator(problem, Codec.of(problem))(GRID)
    assert np.flatnonzero(batch.failed).tolist() == [8, 9, 10]


@pytest.mark.parametrize("code", [1e30, -1e30, np.finfo(float).max])
def test_a_huge_code_is_a_failure_in_runs_summaries_and_stores(code, tmp_path):
    problem = Vectorised(lambda x: slopes(x) if x[2] < 0.7 else [code, code])
    run = emodm.minimize(problem, evaluations=12, batch=1, initial=GRID[::-1])
    emodm.save_run(run, tmp_path / "run")
    assert (emodm.load_run(tmp_path / "run").failed == (run.designs[:, 2] >= 0.7)).all()
    evolved = emodm.evolve(problem, "nsga2", evaluations=80)
    for F in (run.F, run.summary().F, evolved.F, *(c.objectives for c in run.checkpoints)):
        assert (np.abs(F) < 3).all()


def test_a_wide_ranging_output_keeps_its_front_in_a_summary():
    F = np.column_stack([10.0 ** np.arange(30), np.r_[1, np.full(28, 2), 0]])
    codec = Codec.of(Vectorised(None))
    run = emodm.Run(codec, np.zeros((30, 3)), F, F[:, :0], np.zeros(30, int), 30)
    assert run.F[:, 0].tolist() == run.summary().F[:, 0].tolist() == [1, 1e29]


def test_a_suspected_code_is_named_where_the_front_is_shown(caplog):
    def coded(x):
        return slopes(x) if x[2] < 0.75 else [0.5, -9999]

    run = emodm.minimize(coded, bounds=BOUNDS, evaluations=11, initial=GRID)
    assert "f2 is exactly -9999 in 3 results" in caplog.text
    assert "-9999" in repr(run)
