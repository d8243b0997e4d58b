import numpy as np
import pandas as pd
import pytest

from emodm import Study
from emodm.study.journal import Journal
from emodm.study.past_runs import open_run
from emodm.study.progress import history_wins, recent_gain


def line(n):
    """Designs on the front of f = x, g = 1 - x."""
    x = np.linspace(0.05, 0.95, n)
    return pd.DataFrame({"x": x, "y": 0.5, "f": x, "g": 1 - x})


@pytest.mark.parametrize(("mass", "improving"), [(400, False), (1, True)])
def test_status_says_whether_the_last_batch_improved_the_front(study, results, mass, improving):
    study.tell(results)
    # The front, scaled to the unit square, is (0, 1), (0.1, 2/9), (0.5, 1/18) and (1, 0).
    area = 0.1 * 0.1 + 0.4 * (1.1 - 2 / 9) + 0.5 * (1.1 - 1 / 18) + 0.1 * 1.1
    assert study.status().marks[0].hypervolume == pytest.approx(area / 1.1**2)
    study.tell(study.ask(6).assign(mass=mass, stiffness=99, stress=0))
    assert study.status().improving is improving


def test_nothing_has_levelled_off_during_the_blind_opening(plain):
    study = plain(variables={"x": {"size": 30, "range": [0, 1]}})
    for worse in range(3):
        study.tell(study.ask(8).assign(f=worse, g=worse))
    assert (study.status().improving, study.status().progress[:9]) == (None, "too early")


@pytest.mark.parametrize(("best", "improving"), [(0.5, True), (0.99, False), (1.5, False)])
def test_one_objectives_verdict_is_the_same_in_any_unit(best, improving):
    F = np.array([1, 2, 3, 4, 5, 2, 2, 2, 2, best])[:, None]
    later = np.arange(10) >= 5
    scales = [F, F + 273.15, F - 1, 1.8 * F - 1e6]
    [verdict] = {recent_gain(scaled, F[:, :0], later + 1, later) for scaled in scales}
    assert verdict[0] is improving


@pytest.mark.parametrize(("theirs", "wins"), [(9, 1), (5, 0.5), (1, 0)])
def test_of_the_history_only_what_was_measured_is_said(theirs, wins):
    own = np.arange(12) < 6
    F = np.where(own, 5.0, theirs)[:, None]
    share, text = history_wins(F, F[:, :0], np.ones(12, int), own)
    assert (share, f"won {wins:.0%}" in text, "help" in text) == (wins, True, False)


def test_a_huge_value_is_a_failure_to_every_reader(shop, plain):
    study, table = plain(), line(12)
    table.loc[[0, 1], "g"] = 1e30, 9e29
    study.add(table)
    assert list(study.status().failures.values()) == [[1, 2]]
    assert study.front().index.tolist() == list(range(3, 13))
    assert study.pick(minimize="f").id == 3
    assert np.flatnonzero(open_run("s").failed).tolist() == [0, 1]
    assert study.evaluations().loc[1, "g"] == 1e30
    assert "g is 1e20 or more" in study.evaluations().failure[2]
    assert np.isnan(Journal("s").outputs()[:2]).all()


def test_a_suspected_code_is_named_with_the_line_that_settles_it(shop, plain, caplog):
    study, table = plain(), line(20)
    table.loc[[3, 9, 15], "g"] = -9999
    study.add(table)
    study.front()
    [note] = [note for note in study.status().notes if "-9999" in note]
    assert note in caplog.text
    problem = study.journal().spec.model_dump(exclude_defaults=True)
    problem["objectives"]["g"]["plausible"] = (
        note.split("`plausible: [")[1].split("]")[0].replace(".inf", "inf").split(", ")
    )
    settled = Study("s", problem).status()
    assert (settled.failed, settled.front, "-9999" in str(settled)) == (3, 17, False)


def test_under_noise_estimates_choose_the_front_and_stand_beside_the_values(plain):
    rng = np.random.default_rng(0)
    x, y = np.tile(rng.random((2, 40)), 2)
    truth = pd.DataFrame({"f": x, "g": 1 - x + y}, index=np.arange(1, 81))
    observed = truth + rng.normal(0, 0.1, truth.shape)
    study = plain()
    study.add(observed.assign(x=x, y=y))
    front = study.front()
    pd.testing.assert_frame_equal(front[["f", "g"]], observed.loc[front.index], check_names=False)
    errors = front[["f_estimate", "g_estimate"]].to_numpy() - truth.loc[front.index].to_numpy()
    assert np.abs(errors).mean() < 0.05
    assert "noisy" in str(study.status())


def test_a_problem_that_was_just_amended_has_not_levelled_off(shop, study, results):
    study.tell(results)
    study.tell(study.ask(6).assign(mass=400, stiffness=1, stress=0))
    assert study.status().improving is False
    shop.edit("[2, 12]", "[2, 20]")
    study.amend("p.yaml")
    assert study.status().improving is None
