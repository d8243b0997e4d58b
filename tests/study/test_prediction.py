import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from emodm import EmodmError, Study

PROBLEM = {
    "variables": {
        "a": {"range": [0, 1]},
        "b": {"range": [1, 100], "scale": "log", "unit": "mm"},
        "cap": {"choices": [1.0, 2.2, 4.7]},
        "alloy": {"choices": ["al", "ti"]},
    },
    "objectives": {"cost": {"goal": "minimize"}, "gain": {"goal": "maximize"}},
    "constraints": {"luck": {"max": 100}, "same": {"max": 9}},
}


def designs(n, seed):
    rng = np.random.default_rng(seed)
    columns = [rng.random(n), 100 ** rng.random(n), rng.choice([1.0, 2.2, 4.7], n)]
    frame = pd.DataFrame(dict(zip(["a", "b", "cap"], columns, strict=True)))
    return frame.assign(alloy=rng.choice(["al", "ti"], n))


def simulated(frame, seed):
    rng = np.random.default_rng(seed)
    return frame.assign(
        cost=3 * frame.a**2 + np.log(frame.b) + (frame.alloy == "ti"),
        gain=np.sin(3 * frame.a) + frame.cap + rng.normal(0, 0.1, len(frame)),
        luck=rng.normal(size=len(frame)),
        same=7.0,
    )


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("fitted") / "s", PROBLEM)
    study.add(simulated(designs(200, 0), 1))
    return study


def test_intervals_hold_about_nine_new_results_in_ten(fitted):
    new = simulated(designs(1000, 2), 3).set_index(np.arange(1000) * 2)
    predicted = fitted.predict(new)
    assert predicted.index.equals(new.index)
    assert list(predicted)[:4] == ["cost", "cost_low", "cost_high", "gain"]
    assert (predicted.cost - new.cost).abs().median() < 0.02
    for name in ("gain", "luck"):
        assert (
            0.83
            < new[name].between(*predicted[[f"{name}_low", f"{name}_high"]].T.values).mean()
            < 0.96
        )
    assert (predicted.gain_high - predicted.gain_low).median() == pytest.approx(0.329, rel=0.3)
    assert predicted[["same", "same_low", "same_high"]].to_numpy() == pytest.approx(7, abs=1e-3)


def test_accuracy_tells_a_smooth_output_from_a_noisy_and_a_random_one(fitted):
    accuracy = fitted.accuracy()
    assert accuracy.verdict.tolist() == ["good", "good", "poor", "constant"]
    assert accuracy.error["gain"] == pytest.approx(0.6745 * 0.1, rel=0.3)
    assert accuracy.r2["luck"] < 0.1


def test_the_command_labels_its_rows_and_they_never_become_results(shop, fitted, caplog):
    Path("new.csv").write_text("Name;A;b (mm);cap;alloy\nfar;0,5;200;2,2;Ti\nnear;0,5;10;1;al\n")
    before = (fitted.path / "journal.log").read_bytes()
    shop("predict", str(fitted.path), "new.csv", "-o", "out.csv")
    far, near = csv.DictReader(io.StringIO(Path("out.csv").read_text("utf-8-sig")))
    assert (far["Name"], far["alloy"], far["basis"]) == ("far", "ti", "predicted")
    assert float(near["cost"]) == pytest.approx(0.75 + np.log(10), abs=0.05)
    assert "Outside the bounds, where the intervals may not hold: 1 design." in caplog.text
    assert "luck is predicted poorly" in caplog.text
    assert "predictions" in shop("add", str(fitted.path), "out.csv", fails=True)
    assert "another file" in shop(
        "predict", str(fitted.path), "new.csv", "-o", "new.csv", fails=True
    )
    assert (fitted.path / "journal.log").read_bytes() == before


def test_too_few_results_or_half_a_design_are_refused(fitted, study, results):
    study.tell(results)
    with pytest.raises(EmodmError, match="predictions need 10 results, and there are 6"):
        study.predict(results)
    with pytest.raises(EmodmError, match="no column 'cap'"):
        fitted.predict(designs(3, 0).drop(columns="cap"))
