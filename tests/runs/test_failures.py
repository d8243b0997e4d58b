import sys

import numpy as np
import pytest

from emodm.runs.failures import suspected_codes
from emodm.runs.fronts import front_rows, succeeded

SOUND = np.random.default_rng(0).uniform(0.1, 9, 20)


def failures(values):
    column = np.array(values, dtype=float)[:, None]
    as_objective, as_constraint = (
        succeeded(column, column[:, :0]),
        succeeded(np.zeros_like(column), column),
    )
    assert (as_objective == as_constraint).all()
    return column[~as_objective, 0].tolist()


@pytest.mark.parametrize("unit", [1e-30, 1, 2e10])
@pytest.mark.parametrize(
    "codes",
    [
        [1e30],
        [1e30, 9e29],
        [-1e30, -1e30],
        [1e20] * 100,
        [sys.float_info.max, np.inf],
        [1e45, -1e120, 1e300],
        [1e30 * (1 + v) for v in np.linspace(0, 1, 50)],
    ],
)
def test_huge_values_beside_far_smaller_ones_are_failures(unit, codes):
    assert failures([*SOUND * unit, *codes]) == codes


def test_one_result_or_a_column_of_zeros_is_enough_to_tell():
    assert failures([0.5, 1e30, 9e29]) == [1e30, 9e29]
    assert failures([0, 0, 0, 0, 1e30]) == [1e30]
    assert failures([*SOUND * 1e25, 1e300]) == [1e300]


@pytest.mark.parametrize("unit", [1e19, 1e25, -1e25, 1e150])
def test_a_large_unit_loses_nothing_even_beside_zeros_and_rounding_errors(unit):
    assert not failures(SOUND * unit)
    assert not failures(np.array([*SOUND, 0, 0, 0, 0, 0, np.cos(np.pi / 2)]) * unit)
    assert not failures(np.array([0, 0.5, 1]) * unit)


@pytest.mark.parametrize("digits", [25, 40, 100, 300])
def test_a_wide_ranging_output_loses_nothing(digits):
    for seed in range(50):
        rng = np.random.default_rng(seed)
        assert not failures(10 ** rng.uniform(-digits / 3, digits, 30))


def test_a_failure_is_never_on_the_front():
    F = np.array([[0.1, 1e30], [0.2, 9e29], [0.5, 0.5], [0.9, -1e30], [1.0, 0.1]])
    assert front_rows(F).tolist() == [2, 4]


def test_a_repeated_far_off_value_is_named_with_the_range_that_excludes_it():
    Y = np.column_stack([np.arange(23.0), [*SOUND, -9999, -9999, -9999]])
    (code,) = suspected_codes(Y)
    assert (code.column, code.value, code.count) == (1, -9999, 3)
    assert "`plausible: [-5000, .inf]`" in code.notice("lift")


def test_codes_on_both_sides_share_one_range():
    low, high = suspected_codes(np.array([*SOUND, -999, -999, 9999, 9999])[:, None])
    assert low.plausible == high.plausible == (-500, 5000)


@pytest.mark.parametrize(
    "values",
    [
        [*SOUND, -9999],
        [*SOUND, 0, 0, 0],
        [0, 0, 1, 1],
        [1, 1, 2, 2, 3, 3, 8, 8],
        [*SOUND, 1e30, 1e30],
        [],
    ],
)
def test_outliers_bounds_counts_and_sure_failures_are_not_suspected(values):
    assert not suspected_codes(np.array(values, dtype=float)[:, None])
