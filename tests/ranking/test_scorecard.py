import numpy as np
import pytest
from pymoo.indicators.hv import HV
from pymoo.indicators.igd import IGD

from emodm.errors import EmodmError
from emodm.ranking.scorecard import Scorecard, score_problem, score_rows
from emodm.ranking.yardstick import Yardstick
from emodm.runs.run import Checkpoint, Run
from emodm.space.codec import Codec, Objective, Variable

FRONT = np.array([[0.0, 1.0], [0.25, 0.5], [1.0, 0.0]])
NOTHING = np.empty((0, 2))


def run(F, checkpoints=(), maximize=False):
    F = np.asarray(F, dtype=float)
    codec = Codec((Variable("x", 0, 1),), (Objective("mass"), Objective("gain", maximize)))
    marks = [Checkpoint(spent, np.asarray(G, dtype=float)) for spent, G in checkpoints]
    return Run(codec, F[:, :1], F, F[:, :0], np.zeros(len(F), int), 100, "summary", marks)


def scored(front, **methods):
    return score_problem("p", front, {("e", name, None): runs for name, runs in methods.items()})


def test_scores_equal_pymoos_with_one_reference_point_for_all():
    near, far = FRONT + 0.05, FRONT * 3
    card = scored(FRONT, near=[run(near)], far=[run(far)])
    rows = score_rows([card])
    assert card.corner == [1.1, 1.1]
    assert rows["igd"].tolist() == pytest.approx([IGD(FRONT)(F) for F in (near, far)])
    assert rows["hypervolume"].tolist() == pytest.approx([HV([1.1, 1.1])(F) for F in (near, far)])


def test_scaled_scores_do_not_depend_on_units():
    F = FRONT + np.array([[0.0, 0.2], [0.1, 0.05], [0.01, 0.0]])
    plain = Yardstick.of(FRONT, [F]).measure(F)
    front, moved = (points * [1e-3, 1e6] - [5, 7e6] for points in (FRONT, F))
    converted = Yardstick.of(front, [moved]).measure(moved)
    for name in (name for name in plain if not name.endswith("_scaled")):
        assert converted[f"{name}_scaled"] == pytest.approx(plain[name])


def test_without_a_known_front_the_pooled_one_is_used_and_named():
    card = scored(None, a=[run(FRONT[:2])], b=[run([[1, 0], [0.5, 0.9]])])
    assert sorted(card.front) == FRONT.tolist()
    rows = score_rows([card])
    assert rows["reference_front"].tolist() == ["pooled", "pooled"]
    assert rows["gd"][0] == 0 < rows["gd"][1]


def test_undefined_indicators_survive_the_file(tmp_path):
    card = scored(FRONT, empty=[run(NOTHING)], single=[run([[0.25, 0.5]])])
    (tmp_path / "card.json").write_text(card.model_dump_json())
    empty, single = score_rows([Scorecard.load(tmp_path / "card.json")]).to_dict("records")
    assert np.isnan([empty["igd"], empty["gd_scaled"], single["spacing"]]).all()
    assert (empty["hypervolume"], single["gd"]) == (0, 0)


def test_a_flat_front_takes_its_scale_from_the_runs():
    ruler = Yardstick.of(None, [np.array([[1.0, 5.0, 2.0]]), np.array([[3.0, 5.0, 12.0]])])
    assert ruler.corner.tolist() == pytest.approx([1.2, 5.1, 3.0])


def test_the_profile_joins_seeds_whose_checkpoints_differ():
    origin = np.zeros((1, 2))
    runs = [
        run([[1, 0]], [(10, [[8, 0]]), (50, [[4, 0]])]),
        run([[3, 0]], [(10, NOTHING), (40, [[6, 0]]), (60, [[5, 0]])]),
        run([[2, 0]], [(10, [[9, 0]])]),
    ]
    record = scored(origin, a=runs).entrants[0].record
    assert record.evaluations == [10, 50, 100]
    assert record.quartiles == [[8.5, 5, 1.5], [9, 6, 2], [None, 7.5, 2.5]]
    assert record.front == [[2, 0]]


def test_drawn_points_have_their_declared_signs():
    card = scored(None, a=[run([[1, -5], [2, -9]], maximize=True)])
    assert card.front == card.entrants[0].record.front == [[1, 5], [2, 9]]


def test_a_front_of_the_wrong_shape_is_refused():
    with pytest.raises(EmodmError, match="a row of 2 objectives"):
        scored(FRONT.T, a=[run(FRONT)])


def test_a_newer_file_is_refused(tmp_path):
    (tmp_path / "card.json").write_text('{"version": 2}')
    with pytest.raises(EmodmError, match="newer emodm"):
        Scorecard.load(tmp_path / "card.json")
