from pathlib import Path

import optuna
import pandas as pd
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from typer.testing import CliRunner

from emodm import EmodmError, Study, load_model, load_run
from emodm.cli import app
from emodm.study.history import find_history
from emodm.study.imports import import_run
from emodm.tables import write_table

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


def test_an_optuna_study_is_imported_by_its_names(shop):
    directions, sampler = ["minimize", "maximize"], optuna.samplers.RandomSampler(0)
    old = optuna.create_study(storage="sqlite:///o.db", directions=directions, sampler=sampler)
    old.optimize(lambda t: (t.suggest_float("skin", 1, 5), t.suggest_int("ribs", 1, 9)), 8)
    shop("import", "o.db", "--problem", "p.yaml", "--into", "w1")
    assert sorted(load_run("w1").F.tolist()) == sorted(list(t.values) for t in old.best_trials)
    shop.edit("goal: maximize", "goal: minimize")
    assert "signs" in shop("import", "o.db", "--problem", "p.yaml", "--into", "w2", fails=True)


def test_history_is_frozen_leaves_the_study_out_and_never_reaches_the_front(shop):
    import_run(OLD, "p.yaml", "week1")
    study = Study("week2", "p.yaml", history="week*")
    frozen = Path("week2/history.model").read_bytes()
    study.tell(study.ask(4).assign(mass=50, stiffness=1, stress=0))
    import_run(OLD, "p.yaml", "week3")
    resumed = Study("week2", "p.yaml", history="week*")
    assert resumed.journal().history == ["week1"]
    assert Path("week2/history.model").read_bytes() == frozen
    assert resumed.front().mass.tolist() == [50]
    shop("train", "week1", "week2", "-o", "m.model")
    assert load_model("m.model").training_evaluations == 7


def test_a_history_that_matches_nothing_is_refused_before_a_study_is_made(shop):
    assert "no study" in shop("solve", "p.yaml", "week2", "--history", "weak*", fails=True)
    assert not Path("week2").exists()


def test_a_pattern_that_the_shell_expanded_is_refused_with_the_fix(shop):
    shown = CliRunner().invoke(app, ["ask", "--history", "week1", "week2", "week3"])
    assert (shown.exit_code, "put the pattern in quotes" in shown.output) == (2, True)


def test_a_study_object_serves_as_history(study, results):
    study.tell(results)
    [(_, run)] = find_history(study)
    assert run.evaluations == 6
    with pytest.raises(EmodmError, match="is a study"):
        load_run(study)


@pytest.mark.parametrize("value", ["heavy", "4,200"])
def test_a_numeric_condition_must_be_a_plain_number(shop, value):
    with pytest.raises(EmodmError, match="condition load: write a plain number"):
        import_run(OLD, "p.yaml", conditions={"load": value})
