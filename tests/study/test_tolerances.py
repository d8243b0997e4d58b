import numpy as np
import pandas as pd
import pytest

from emodm import EmodmError, Study

PROBLEM = {
    "variables": {
        "width": {"range": [1, 10], "step": 0.5, "unit": "mm"},
        "cap": {"choices": [1, 2, 3, 4]},
        "v": {"size": 2, "range": [0.1, 1], "scale": "log"},
        "alloy": {"choices": ["al", "ti"]},
    },
    "objectives": {"mass": {"goal": "minimize"}},
    "constraints": {"stress": {"max": 20.5}},
}


@pytest.fixture(scope="module")
def linear(tmp_path_factory):
    """Design 1 has a width of 5 and a cap of 2."""
    study, rng = Study(tmp_path_factory.mktemp("linear") / "s", PROBLEM), np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(0.1, 1, (60, 2)), columns=["v_0", "v_1"]).assign(
        width=[5, *rng.integers(2, 21, 59) / 2], cap=[2, *rng.integers(1, 5, 59)], alloy="al"
    )
    study.add(X.assign(mass=100 * X.cap, stress=30 - 2 * X.width))
    return study


def test_the_spread_of_a_linear_output_is_that_of_its_tolerance(linear):
    fares = linear.pick(id=1, tolerances={"Width": 0.5, "cap": "10%"}).robustness
    assert fares.ranges["stress"] == pytest.approx((19.1, 20.9), abs=0.06)
    assert fares.ranges["mass"] == pytest.approx((182, 218), abs=2)
    assert fares.feasible == fares.within["stress"] == pytest.approx(0.75, abs=0.03)


def test_no_tolerance_leaves_the_observed_result(linear):
    fares = linear.pick(id=1, tolerances={"v": 0}).robustness
    assert fares.ranges["stress"] == pytest.approx((20, 20), abs=1e-3)


def test_the_command_calls_it_a_prediction(shop, linear):
    shown = shop("pick", str(linear.path), "--id", "1", "--tolerance", "width=±10 %")
    assert "Predicted, not simulated, for 90% of builds with width ± 10%:" in shown
    assert "within its limit" in shown


@pytest.mark.parametrize(
    ("tolerances", "message"),
    [
        ({"alloy": 1}, "alloy is a choice"),
        ({"widht": 1}, "did you mean 'width'"),
        ({"width": -1}, "write a tolerance as 0.1 or as 5%"),
        ({"width": "nan"}, "write a tolerance as 0.1 or as 5%"),
        ({"v_1": "100%"}, "reaches 0 on a log scale"),
    ],
)
def test_a_tolerance_that_means_nothing_is_refused(linear, tolerances, message):
    with pytest.raises(EmodmError, match=message):
        linear.pick(tolerances=tolerances)
