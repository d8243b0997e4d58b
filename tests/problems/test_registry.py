import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymoo.problems.many import wfg

from emodm.errors import EmodmError
from emodm.problems.factories import factory_source
from emodm.problems.registry import PROBLEMS, get_problem


def random_designs(problem, n=20, seed=0):
    return np.random.default_rng(seed).uniform(problem.xl, problem.xu, (n, problem.n_var))


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_batch_gives_what_its_rows_give_and_is_left_unchanged(name):
    problem = get_problem(name)
    X = random_designs(problem, 3)
    F = problem.evaluate(X, return_values_of=["F"])
    np.testing.assert_allclose(F, [problem.evaluate(x, return_values_of=["F"]) for x in X])
    np.testing.assert_array_equal(X, random_designs(problem, 3))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.sampled_from([2, 3, 6, 8, 9]), st.integers(2, 6), st.integers(1, 8))
def test_vectorised_wfg_equals_pymoos(number, n_obj, pairs):
    k = 4 * (n_obj - 1)
    theirs = getattr(wfg, f"WFG{number}")(k + 2 * pairs, n_obj, k=k)
    X = random_designs(theirs)
    ours = get_problem(f"wfg{number}", theirs.n_var, n_obj, k=k)
    np.testing.assert_allclose(ours.evaluate(X), theirs.evaluate(X), atol=1e-10)


@pytest.mark.parametrize(
    ("name", "n_var"), [("wfg2", 31), ("wfg3", 31), ("WFG4", 30), ("zdt5", 35)]
)
def test_thirty_variables_are_rounded_up_as_in_platemo(name, n_var):
    assert get_problem(name, 30).n_var == n_var


@pytest.mark.parametrize("name", ["dtlz2", "dtlz5", "dtlz7", "wfg1", "wfg2", "wfg3", "lsmop1"])
def test_fronts_exist_for_ten_objectives(name):
    front = get_problem(name, 400, 10).pareto_front()
    assert front.shape[1] == 10
    assert len(front) >= 1000
    assert np.isfinite(front).all()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("lsmpo5", {}, "did you mean 'lsmop5'"),
        ("lsmop1", {"n_var": 26}, "at least 27"),
        ("zdt1", {"n_obj": 3}, "always 2"),
        ("zdt1", {"n_var": 1}, "at least 2"),
        ("zdt1", {"n_var": 2.5}, "whole number"),
        ("zdt1", {"n_var": 10**9}, "100,000"),
        ("zdt1", {"instance": 1}, "takes no instance"),
        ("zdt1", {"nvar": 5}, "did you mean 'n_var'"),
        ("dtlz2", {"n_var": 2}, "at least 3"),
        ("re21", {"n_var": 30}, "always 4"),
        ("wfg1", {"n_obj": 3, "k": 3}, "multiple"),
        ("wfg1", {"n_var": 4, "k": 4}, "above k"),
        ("beam", {"twin": "mirror"}, "did you mean 'mirrored'"),
        ("beam", {"twin_seed": 3}, "needs twin='scrambled'"),
        ("spar.yaml", {}, "load_problem"),
        ("no_such_module:make", {}, "no module"),
        ("my problem.py:make", {}, "module:function"),
        ("json:lods", {}, "did you mean 'loads'"),
        ("json:loads", {}, "cannot be called"),
        ("json:JSONDecoder", {}, "must return a pymoo Problem"),
    ],
)
def test_mistakes_are_explained(name, options, message):
    with pytest.raises(EmodmError, match=message):
        get_problem(name, **options)


def test_a_factory_in_the_working_folder_gets_the_options(tmp_path, monkeypatch):
    source = tmp_path / "my_wing.py"
    source.write_text("from pymoo.problems.multi.zdt import ZDT1 as make")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    assert factory_source("my_wing:make") == source
    assert get_problem("my_wing:make", 7, twin="mirrored").n_var == 7


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/problems.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (tmp_path / "wing.py").write_text("from pymoo.problems.multi.zdt import ZDT1 as make_problem")
    (tmp_path / "example.py").write_text(example)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    assert runpy.run_path("example.py")["own"].n_var == 40


def test_the_names_load_without_pymoo():
    code = "import sys, emodm.problems.registry, emodm.evolution.names\n"
    code += "sys.exit('pymoo' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
