import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import emodm
from emodm.runs.store import load_run, save_run
from emodm.space.codec import Codec, Objective, Variable
from emodm.space.conditions import as_conditions, per_problem, per_variable, same_conditions

GRID = Codec((Variable("x", 0, 1, 6, shape=(2, 3)),), (Objective("f"),))


def test_an_array_describes_the_variables_if_it_has_their_number_or_their_grid():
    cells = np.arange(6.0)
    conditions = as_conditions(
        {"a": cells, "b": cells.reshape(2, 3), "c": np.c_[cells, -cells], "d": [7, 8], "e": "ti"}
    )
    own = {"a": cells, "b": cells, "c[0]": cells, "c[1]": -cells}
    np.testing.assert_equal(per_variable(GRID, conditions), own)
    assert per_problem(GRID, conditions) == {"d[0]": 7, "d[1]": 8, "e": "ti"}


@settings(derandomize=True, deadline=None, max_examples=50)
@given(arrays(float, array_shapes(max_side=6), elements=st.floats(-9, 9)))
def test_every_value_describes_either_a_variable_or_the_problem(values):
    own, others = per_variable(GRID, {"v": values}), per_problem(GRID, {"v": values})
    assert sorted(np.hstack([*own.values(), *others.values()])) == sorted(values.flat)


@pytest.mark.parametrize("value", [(1, None), [1, np.nan], pd.Series([1.0, np.nan])])
def test_sequences_become_arrays_with_their_gaps(value):
    np.testing.assert_equal(as_conditions({"v": value})["v"], np.array([1, np.nan]))


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ({"v": [[1, 2], [3]]}, r"conditions\['v'\] must be an array whose rows have one length"),
        ({"v": [1, "2"]}, "holds '2'"),
        ({"v": [1, np.inf]}, "infinite"),
        ({"v": -np.inf}, "infinite"),
        ({"v": np.broadcast_to(0.0, 10**9)}, "give 1 to 1,000,000"),
        ({"v": {"file": "a.csv"}}, "not dict"),
        ([1, 2], "must be a dictionary"),
    ],
)
def test_a_bad_condition_is_refused_before_any_evaluation(conditions, message):
    with pytest.raises(emodm.EmodmError, match=message):
        emodm.minimize(pytest.fail, bounds=[(0, 1)] * 3, conditions=conditions)
    with pytest.raises(emodm.EmodmError, match=message):
        emodm.OptunaSampler(conditions=conditions)


def test_what_a_stored_run_holds_besides_conditions_is_passed_over():
    odd = {"a": None, "b": ["al", "ti"], "c": {"k": 1}, "d": list(range(6)), "e": 2}
    assert (list(per_variable(GRID, odd)), per_problem(GRID, odd)) == (["d"], {"e": 2})


def test_a_stored_run_keeps_its_arrays_exactly_and_its_grid(tmp_path):
    rng, problem = np.random.default_rng(0), emodm.get_problem("zdt1", n_var=5000)
    price = np.where(rng.random(5000) < 0.1, np.nan, rng.normal(size=5000))
    problem.conditions = {"price": price, "site": "north", "map": rng.random((100, 50)), "n": 3}
    problem.grid = (100, 50)
    X = rng.random((2, 100, 50))
    save_run(emodm.import_run((X, np.eye(2)), problem), tmp_path / "run")
    run = load_run(tmp_path / "run")
    np.testing.assert_equal(run.conditions, problem.conditions)
    np.testing.assert_array_equal(run.X_named[1]["x"], X[1])
    assert not same_conditions(run.conditions, problem.conditions | {"price": np.nan_to_num(price)})
