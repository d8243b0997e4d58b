"""Functions as simulators, outages, and slots that refill."""

import threading
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import emodm
from emodm import EmodmError, Study
from emodm.study.solving import designs_wanted


@pytest.fixture
def start(tmp_path):
    def study(name="s", evaluations=20):
        problem = {
            "variables": {"x": {"range": [0, 1]}, "y": {"range": [0, 1]}},
            "objectives": {"f": {"goal": "minimize"}, "g": {"goal": "minimize"}},
            "budget": {"evaluations": evaluations, "batch": 10},
        }
        return Study(tmp_path / name, problem)

    return study


def sound(design):
    return {"f": design["x"], "g": (1 - design["x"]) ** 2 + design["y"]}


def down_after(calls, answer=None):
    counter = count(1)

    def simulate(design):
        if next(counter) <= calls:
            return sound(design)
        if answer is None:
            raise ConnectionError("licence server unreachable")
        return answer

    return simulate


def outcomes(study):
    return study.evaluations()[["x", "y", "f", "g", "failure"]]


def test_a_lambda_is_a_simulator_and_its_other_outputs_and_times_are_kept(start):
    (study := start(evaluations=6)).solve(lambda d: sound(d) | {"n": np.int64(3)}, jobs=3)
    table, results = study.evaluations(), study.journal().results.values()
    assert (len(table), table.f.tolist()) == (6, table.x.tolist())
    assert all(result.extras == {"n": 3} and result.seconds >= 0 for result in results)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"function": 4}, "takes a function"),
        ({"function": sound, "slurm": {}}, "simulator.python"),
        ({"function": lambda design: [1, 2]}, "must return a dict of outputs"),
        ({}, "has no `simulator`"),
    ],
)
def test_what_is_no_simulator_is_refused_at_no_cost(start, arguments, message):
    with pytest.raises(EmodmError, match=message):
        (study := start()).solve(**arguments)
    assert study.status().evaluated == 0


def test_ctrl_c_in_a_function_keeps_the_results_so_far(start):
    counter, threads = count(), set()

    def simulate(design):
        threads.add(threading.current_thread())
        if next(counter) == 3:
            raise KeyboardInterrupt
        return sound(design)

    with pytest.raises(KeyboardInterrupt):
        (study := start()).solve(simulate)
    assert (study.status().evaluated, threads) == (3, {threading.current_thread()})


@pytest.mark.parametrize(("calls", "answer"), [(1, None), (9, None), (19, {"f": 1e30, "g": 1e30})])
def test_an_outage_stops_the_run_costs_nothing_and_teaches_nothing(start, calls, answer):
    with pytest.raises(EmodmError, match=r"(?s)is down.*(unreachable|failure code)"):
        (study := start()).solve(down_after(calls, answer))
    assert (study.status().evaluated, study.status().failed) == (calls, 0)
    study.solve(down_after(100))
    (unbroken := start("unbroken")).solve(sound)
    pd.testing.assert_frame_equal(outcomes(study), outcomes(unbroken), check_exact=True)


def test_an_outage_that_ends_during_the_checks_fails_no_design(start):
    counter = count(1)
    (study := start(evaluations=10)).solve(lambda d: {} if 8 < next(counter) < 13 else sound(d))
    assert (study.status().evaluated, study.status().failed) == (10, 0)


def test_an_outage_with_slots_refilling_stops_long_before_the_budget(start):
    with pytest.raises(EmodmError, match="is down"):
        (study := start(evaluations=400)).solve(down_after(5), jobs=4)
    assert (study.status().evaluated, study.status().failed) == (5, 0)
    assert len(study.status().pending) <= 25


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_bad_region_is_no_outage_however_many_designs_fall_in_it(start, jobs):
    first = (study := start()).ask(1).iloc[0].to_dict()
    study.solve(lambda design: sound(design) if design == first else {}, jobs)
    assert (study.status().evaluated, study.status().failed) == (20, 19)


def test_a_command_is_checked_under_an_id_of_its_own_by_solve_and_minimize(shop):
    shop.misbehave("if number > 2: sys.exit('licence server unreachable')")
    assert "unreachable" in shop("solve", "p.yaml", "s", "--evaluations", "9", fails=True)
    assert (Study("s").status().evaluated, Study("s").status().failed) == (2, 0)
    assert len(set(shop.calls())) == len(shop.calls())
    problem = emodm.load_problem("p.yaml")
    with pytest.raises(EmodmError, match="unreachable"):
        problem.evaluate(np.tile(problem.xl, (40, 1)))
    assert (problem.finished[0].tolist(), Path("calls").read_text().count("\n40\n")) == ([0, 1], 0)


def test_a_free_slot_gets_a_new_design_while_a_slow_one_runs(start):
    counter, last_started = count(1), threading.Event()

    def simulate(design):
        if (call := next(counter)) == 20:
            last_started.set()
        assert call > 1 or last_started.wait(180)
        return sound(design)

    (study := start()).solve(simulate, jobs=2)
    assert (study.status().evaluated, study.status().failed) == (20, 0)
    assert any(study.journal().guided)


def test_lockstep_gives_the_same_designs_with_any_number_of_jobs(start):
    def fragile(design):
        return sound(design) if design["y"] < 0.7 else {}

    (one := start("one")).solve(fragile)
    (four := start("four")).solve(fragile, jobs=4, lockstep=True)
    assert one.status().failed > 0
    pd.testing.assert_frame_equal(outcomes(one), outcomes(four), check_exact=True)


@pytest.mark.parametrize(
    ("unfinished", "freed", "batch", "wanted"),
    [(8, 0.01, 100, 0), (7, 0.01, 100, 1), (8, 1, 100, 2), (0, 1e6, 100, 100), (0, 1e6, 8, 12)],
)
def test_spares_are_proposed_only_where_proposing_would_leave_slots_idle(
    unfinished, freed, batch, wanted
):
    assert designs_wanted(8, unfinished, freed, batch) == wanted
