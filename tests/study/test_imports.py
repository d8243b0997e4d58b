"""Evaluations that were made elsewhere, in the files that other tools write."""

from pathlib import Path
from types import SimpleNamespace

import optuna
import pandas as pd
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from emodm import EmodmError, import_run, load_problem, load_run
from emodm.tables import write_table

COIL = """\
variables: {gap: {range: [0, 5], unit: mm}, turns: {range: [10, 90]}}
objectives: {loss: {goal: minimize}, torque: {goal: maximize}}
"""

FILES = {
    "comsol": "% Model,coil.mph\n% gap (mm),turns,loss (W),torque (N*m)\n"
    "1.25,20,5.1,0.8\n2.5,40,4.2,0.7\n",
    "dakota": "%eval_id interface gap   turns  loss  torque \n"
    "1        NO_ID     1.25  20     5.1   0.8    \n"
    "2        NO_ID     2.5   40     4.2   0.7    \n",
    "ax": ",trial_index,arm_name,trial_status,generation_node,loss,torque,gap,turns\n"
    "0,0,0_0,COMPLETED,Sobol,5.1,0.8,1.25,20\n1,1,1_0,ABANDONED,Sobol,0,9,3,30\n"
    "2,2,2_0,COMPLETED,MBM,4.2,0.7,2.5,40\n3,3,3_0,RUNNING,MBM,,,4,50\n",
    "totals": "name,gap,turns,loss,torque\na,1.25,20,5.1,0.8\nb,2.5,40,4.2,0.7\n"
    "Total,3.75,60,9.3,1.5\n",
}


@pytest.fixture
def imported(shop):
    def imported_(source, problem=COIL):
        Path("coil.yaml").write_text(problem)
        if isinstance(source, str):
            Path("old.dat").write_text(source, encoding="utf-8")
            source = "old.dat"
        return import_run(source, "coil.yaml")

    return imported_


def rows(run):
    return [[*x, *f] for x, f in zip(run.designs[:], run.objectives * run.codec.signs, strict=True)]


@pytest.mark.parametrize("tool", FILES)
def test_each_tools_table_gives_the_same_run(imported, tool):
    assert rows(imported(FILES[tool])) == [[1.25, 20, 5.1, 0.8], [2.5, 40, 4.2, 0.7]]


@pytest.mark.parametrize("route", ["study", "frame", "csv", "journal"])
@pytest.mark.parametrize("named", [True, False])
@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
def test_optunas_trials_come_in_alike_by_every_route(shop, imported, caplog, route, named):
    storage = JournalStorage(JournalFileBackend("optuna.log"))
    study = optuna.create_study(storage=storage, directions=["minimize", "maximize"])
    if named:
        study.set_metric_names(["loss", "torque"])
    for gap, state in enumerate(["COMPLETE", "FAIL", "PRUNED", None, "COMPLETE"]):
        study.enqueue_trial({"gap": gap, "turns": 20})
        trial = study.ask()
        trial.suggest_float("gap", 0, 5), trial.suggest_int("turns", 10, 90)
        trial.set_constraint("heat", gap - 3.5)
        if state:
            values = [5.1, 0.8] if state == "COMPLETE" else None
            study.tell(trial, values, optuna.trial.TrialState[state])
    frame = study.trials_dataframe()
    run = imported({"frame": frame, "csv": frame.to_csv()}.get(route, study))
    if route == "journal":
        shop("import", "optuna.log", "--problem", "coil.yaml", "--into", "old")
        run = load_run("old")
    assert (rows(run)[0], run.failed.tolist()) == ([0, 20, 5.1, 0.8], [False, True])
    assert "left out 2 rows" in caplog.text
    assert "left out 1 row with a broken constraint" in caplog.text


def test_a_row_marked_as_failed_is_a_failure_whatever_its_numbers(imported):
    run = imported("gap,turns,loss,torque,status\n1,20,5,1,ok\n2,30,0,0,FAILED\n")
    assert run.failed.tolist() == [False, True]


def test_a_choice_called_average_is_no_summary(imported):
    problem = "variables: {pool: {choices: [max, sum, average]}}\nobjectives: {f: {goal: minimize}}"
    assert rows(imported("pool,f\nmax,3\nsum,1\naverage,2\n", problem)) == [[0, 3], [1, 1], [2, 2]]


VECTOR = "variables: {x: {size: 2, range: [0, 9], unit: mm}}\nobjectives: {f: {goal: minimize}}"


@pytest.mark.parametrize("header", ["x(1),x(2),x(3)", "X_0 (mm),X_1 (mm),X_2 (mm)", "x1,x2,x3"])
def test_a_vector_keeps_every_cell_of_a_finer_mesh(imported, header):
    assert rows(imported(f"{header},f\n1,2,3,4\n", VECTOR)) == [[1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("source", "problem", "message"),
    [
        ("gap (m),turns,loss,torque\n1,20,5,1\n", COIL, "gap is in m, but .* mm"),
        ("gap,turns,loss,torque\nm,-,W,Nm\n1,20,5,1\n", COIL, "gap is in m, but .* mm"),
        (pd.DataFrame({"Gap [m]": [1], "loss": 5, "torque": 1}), COIL, "gap is in m, but .* mm"),
        ("x_0,x_1,x_2 (m),f\n1,2,3,4\n", VECTOR, "x is in m, but .* mm"),
        ("x_0 (mm),x_1 (m),f\n1,2,4\n", VECTOR, "x has cells in mm and in m"),
    ],
)
def test_another_unit_is_refused_naming_both(imported, source, problem, message):
    with pytest.raises(EmodmError, match=message):
        imported(source, problem)


def test_a_headers_unit_stays_with_the_run(imported):
    codec = imported(FILES["comsol"]).codec
    assert [entry.unit for entry in (*codec.variables, *codec.objectives)] == ["mm", "", "W", "N*m"]


OLD = pd.DataFrame(
    {"Skin": [20.0, 1, 2], "x_2": [0.4, 0.5, 0.6], "x_1": [0.1, 0.2, 0.3]}
    | {"material": ["wood", "ti", "al"], "mass": [0.1, 0.2, 900], "stiffness": [900, 950, 1]}
)


@pytest.mark.parametrize("name", ["old.csv", "old.xlsx"])
def test_an_import_matches_names_despite_other_bounds_variables_and_mesh(shop, name):
    write_table(OLD, name)
    arguments = ["import", name, "--problem", "p.yaml", "--into", "w1", "--condition", "load=30"]
    shop(*arguments)
    run = load_run("w1")
    assert run.codec.columns == ["x_0", "x_1", "skin", "material"]
    assert run.X.tolist() == [[0.1, 0.4, 20, 2], [0.2, 0.5, 1, 1]]
    assert run.F.tolist() == [[0.1, 900], [0.2, 950]]
    assert (run.failed.tolist(), run.conditions) == ([False, False, True], {"load": 30})
    assert "exists already" in shop(*arguments, fails=True)


def test_a_pymoo_result_is_imported_on_its_own_mesh(shop):
    objectives = "objectives: {a: {goal: minimize}, b: {goal: minimize}}"
    Path("z.yaml").write_text(f"variables: {{x: {{size: 9, range: [0, 1]}}}}\n{objectives}")
    result = minimize(get_problem("zdt1", n_var=4), NSGA2(10), ("n_gen", 3), seed=0)
    assert sorted(import_run(result, "z.yaml").X.tolist()) == sorted(result.X.tolist())


STEPPED = {
    "variables": {
        "width": {"range": [0.01, 0.1], "step": 0.005},
        "cap": {"choices": [1.0, 2.2, 4.7]},
        "ribs": {"range": [2, 9], "type": "integer"},
    },
    "objectives": {"a": {"goal": "minimize"}, "b": {"goal": "minimize"}},
}


@pytest.mark.parametrize(("own", "design"), [(True, [0.035, 2.2, 4]), (False, [0.0361, 2.4, 4])])
def test_a_pymoo_result_keeps_the_stepped_values_that_were_evaluated(own, design):
    problem = load_problem(STEPPED) if own else Problem(n_var=3, n_obj=2)
    pop = Population.new(X=[[0.0361, 2.4, 3.8]], F=[[1.0, 2.0]])
    result = SimpleNamespace(problem=problem, pop=pop, history=None)
    assert import_run(result, STEPPED).X.tolist() == [design]


def test_an_optuna_study_is_imported_by_its_names(shop):
    directions, sampler = ["minimize", "maximize"], optuna.samplers.RandomSampler(0)
    old = optuna.create_study(storage="sqlite:///o.db", directions=directions, sampler=sampler)
    old.optimize(lambda t: (t.suggest_float("skin", 1, 5), t.suggest_int("ribs", 1, 9)), 8)
    shop("import", "o.db", "--problem", "p.yaml", "--into", "w1")
    assert sorted(load_run("w1").F.tolist()) == sorted(list(t.values) for t in old.best_trials)
    shop.edit("goal: maximize", "goal: minimize")
    assert "signs" in shop("import", "o.db", "--problem", "p.yaml", "--into", "w2", fails=True)


@pytest.mark.parametrize("value", ["heavy", "4,200"])
def test_a_numeric_condition_must_be_a_plain_number(shop, value):
    with pytest.raises(EmodmError, match="condition load: write a plain number"):
        import_run(OLD, "p.yaml", conditions={"load": value})
