import numpy as np
import pandas as pd
import pytest
from scipy.stats import qmc

from emodm import Study

GOAL = {"goal": "minimize"}


def test_ishigamis_indices_match_their_closed_form(tmp_path):
    names, a, b = ["x1", "x2", "x3", "idle"], 7, 0.1
    variables = {name: {"range": [-np.pi, np.pi]} for name in names}
    study = Study(tmp_path / "s", {"variables": variables, "objectives": {"y": GOAL}})
    X = pd.DataFrame(np.pi * (2 * qmc.Sobol(4, seed=0).random(256) - 1), columns=names)
    study.add(X.assign(y=np.sin(X.x1) * (1 + b * X.x3**4) + a * np.sin(X.x2) ** 2))
    v1, v2, v13 = (1 + b * np.pi**4 / 5) ** 2 / 2, a**2 / 8, 8 * b**2 * np.pi**8 / 225
    total, first = study.sensitivity().y, study.sensitivity(first_order=True).y
    variance = v1 + v2 + v13
    assert total.tolist() == pytest.approx(np.array([v1 + v13, v2, v13, 0]) / variance, abs=0.04)
    assert first.tolist() == pytest.approx(np.array([v1, v2, 0, 0]) / variance, abs=0.04)
    assert total["idle"] < 0.005


def test_a_variable_that_only_moves_with_a_driver_has_no_share(tmp_path):
    variables = {name: {"range": [0, 1]} for name in ("driver", "follower", "minor")}
    study = Study(tmp_path / "s", {"variables": variables, "objectives": {"y": GOAL}})
    X = pd.DataFrame(np.random.default_rng(0).random((80, 3)), columns=list(variables))
    X.loc[15:, "follower"] = X.driver
    study.add(X.assign(y=3 * X.driver + X.minor))
    assert study.sensitivity().y.tolist() == pytest.approx([0.9, 0, 0.1], abs=0.01)


def test_a_vector_is_one_row_or_its_parts_and_noise_gets_no_shares(shop, caplog):
    variables = {"v": {"size": 4, "range": [0, 1]}, "w": {"range": [0, 1]}}
    study = Study("s", {"variables": variables, "objectives": {"y": GOAL, "luck": GOAL}})
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((60, 5)), columns=["v_0", "v_1", "v_2", "v_3", "w"])
    study.add(X.assign(y=X.v_0 + X.v_1 + X.v_3 + X.w, luck=rng.random(60)))
    shares = study.sensitivity()
    assert shares.y.to_dict() == pytest.approx({"v": 0.75, "w": 0.25}, abs=0.01)
    assert shares.luck.isna().all()
    assert "No shares for luck: the model predicts it poorly" in caplog.text
    shop("sensitivity", "s", "--parts", "2", "-o", "shares.csv")
    assert pd.read_csv("shares.csv", index_col=0).y.to_dict() == pytest.approx(
        {"v_0 to v_1": 0.5, "v_2 to v_3": 0.25, "w": 0.25}, abs=0.01
    )
    assert ",poor" in shop("accuracy", "s")


def test_variables_that_never_moved_apart_get_no_confident_shares(tmp_path, caplog):
    variables = {name: {"range": [0, 1]} for name in ("driver", "follower")}
    study = Study(tmp_path / "s", {"variables": variables, "objectives": {"y": GOAL}})
    x = np.linspace(0, 1, 40)
    study.add(pd.DataFrame({"driver": x, "follower": x, "y": np.sin(3 * x)}))
    assert study.accuracy().verdict["y"] == "good"
    study.sensitivity()
    assert "shares for y" in caplog.text
