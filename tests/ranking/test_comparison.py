import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pydantic import ValidationError

from emodm.ranking import topsis
from emodm.ranking.comparison import compare
from emodm.ranking.criteria import Criterion
from emodm.ranking.results import FILES, write_results
from emodm.ranking.samples import Scores
from emodm.ranking.settings import ComparisonSettings, RankingSettings

CRITERIA = [Criterion("igd"), Criterion("hv", maximize=True)]


def compared(rows, criteria=CRITERIA, **options):
    frame = pd.DataFrame(rows, columns=["problem", "method", *(c.name for c in criteria)])
    scores = Scores(frame.assign(experiment="e"), criteria)
    return compare(scores, ComparisonSettings(**{"resamples": 200} | options))[0]


def noisy(levels, problems=("p2", "p10"), runs=8):
    rng = np.random.default_rng(0)
    return [
        (problem, method, level + rng.random(), 20 - level + rng.random())
        for problem in problems
        for method, level in levels.items()
        for _ in range(runs)
    ]


def test_summaries_and_marks_follow_each_criterions_direction():
    rows = noisy({"good": 1, "middle": 5, "twin": 5, "bad": 9})
    found = compared(rows, reference="middle").statistics.set_index(["criterion", "case", "method"])
    for name, column, best in (("igd", 2, min), ("hv", 3, max)):
        table = found.xs(name).xs("p2")
        assert table["mark"].to_dict() == {"bad": "-", "good": "+", "middle": "", "twin": "="}
        assert table.loc["good", "p_holm"] == pytest.approx(3 * 2 / 12870)
        runs = [row[column] for row in rows if row[:2] == ("p2", "good")]
        expected = [np.mean(runs), np.std(runs, ddof=1), np.median(runs), best(runs)]
        assert table.loc["good", ["mean", "std", "median", "best"]].tolist() == pytest.approx(
            expected
        )


def test_a_problem_is_ranked_on_its_means_and_the_winner_is_the_reference():
    rows = noisy({"a": 3, "b": 1, "c": 2})
    means = pd.DataFrame(rows[:24]).groupby(1)[[2, 3]].mean()
    found = compared(rows)
    assert list(found.problems) == ["p2", "p10"]
    assert_allclose(found.problems["p2"].topsis.scores, topsis(means, None, [False, True]).scores)
    assert found.reference == "b"


def test_no_problem_outweighs_the_others_by_its_units():
    rows = [(p, m, x) for p in "pq" for m, x in (("a", 1.0), ("b", 1.1))]
    found = compared([*rows, ("huge", "a", 9e9), ("huge", "b", 1.0)], [Criterion("igd")])
    assert_allclose(found.overall.matrix.ravel(), [4 / 3, 5 / 3])
    assert found.overall.first("topsis") == found.overall.first("vikor") == ["a"]


def test_the_order_of_rows_changes_no_file(tmp_path):
    rows = noisy({"a": 1, "b": 1.1, "c": 1.2})
    shuffled = [rows[i] for i in np.random.default_rng(1).permutation(len(rows))]
    write_results([compared(rows)], tmp_path / "first")
    write_results([compared(shuffled)], tmp_path / "second")
    for name in FILES:
        assert (tmp_path / "first" / name).read_text() == (tmp_path / "second" / name).read_text()


def test_the_order_of_columns_changes_no_probability():
    rows = noisy({"a": 1, "b": 1.1, "c": 1.2})
    first = compared(rows).problems["p2"].robustness["topsis"]
    swapped = compared([(p, m, hv, igd) for p, m, igd, hv in rows], CRITERIA[::-1])
    second = swapped.problems["p2"].robustness["topsis"]
    assert_allclose([*first.places, first.wins], [*second.places, second.wins])


@pytest.mark.parametrize("undefined", [np.nan, np.inf, -np.inf])
def test_an_undefined_score_is_worse_than_any_other(undefined):
    rows = [("p", "poor", 5.0, 0.0)] * 6 + [("p", "failing", undefined, undefined)] * 6
    found = compared(rows, reference="poor")
    assert found.overall.first("topsis") == found.overall.first("vikor") == ["poor"]
    failing = found.statistics.query("method == 'failing'")
    assert failing["mark"].tolist() == ["-", "-"]
    assert failing["undefined"].tolist() == [6, 6]
    assert "missing, for failing." in found.notes[0]


def test_dropping_a_bad_score_never_helps():
    others = [("p", "b", x) for x in (2.0, 3.0, 4.0)]
    for last in (4.0, np.nan):
        rows = [*others, ("p", "a", 2.5), ("p", "a", 3.0), ("p", "a", last)]
        assert compared(rows, [Criterion("igd")]).overall.first("topsis") == ["b"]


def test_a_criterion_that_nobody_has_decides_nothing():
    found = compared([("p", "a", 1.0, np.nan), ("p", "b", 2.0, np.nan)])
    assert found.overall.topsis.scores.tolist() == [1.0, 0.0]


def test_the_bootstrap_matches_the_binomial():
    # a's resampled mean is 0, 1 or 2 with chances 1/4, 1/2 and 1/4, and b's is always 1.5.
    rows = [(p, m, x) for p in "pq" for m, x in (("a", 0), ("a", 2), ("b", 1.5), ("b", 1.5))]
    found = compared(rows, [Criterion("igd")], resamples=4000)
    for rule in ("topsis", "vikor"):
        places = found.problems["p"].robustness[rule].places
        assert_allclose(places, [[0.75, 0.25], [0.25, 0.75]], atol=0.03)
        # Overall, a wins both problems 9/16 of the time, and ties 6/16 of it.
        assert found.overall.robustness[rule].places[0, 0] == pytest.approx(12 / 16, abs=0.03)


def test_the_sweep_finds_the_weight_at_which_the_winner_changes():
    # Normalised, a leads by 0.2 on x and b by 1 on y, so a needs a weight on x above 5/6.
    criteria = [Criterion("x"), Criterion("y")]
    found = compared([("p", "a", 3, 1), ("p", "b", 4, 0)], criteria, resamples=4000)
    robust = found.overall.robustness["topsis"]
    assert robust.places is None
    assert robust.wins[0] == pytest.approx(1 / 6, abs=0.02)
    assert robust.sweep[0, :, 0].tolist() == (np.linspace(0, 1, 51) > 5 / 6).tolist()


def test_a_problem_that_lacks_a_method_stays_out_of_the_overall_ranking():
    found = compared([*noisy({"a": 1, "b": 5}), ("extra", "b", 0.0, 99.0)])
    assert_allclose(found.overall.matrix, [[1, 1], [2, 2]])
    assert found.notes == ["Not every method ran on extra: the overall ranking omits them."]
    assert compared([("p", "a", 1, 1), ("q", "b", 1, 1)]).overall is None


def test_too_few_runs_for_any_mark_are_pointed_out():
    assert "too few runs" in compared(noisy({"a": 1, "b": 5}, runs=3)).notes[0]
    assert compared(noisy({"a": 1, "b": 5}, runs=4)).notes == []


def test_the_settings_pick_columns_and_refuse_unknown_indicators():
    criteria = RankingSettings(weights={"hypervolume": 3, "igd": 1}, scaled=False).criteria()
    weighted = [(c.name, c.weight, c.maximize) for c in criteria if c.weight]
    assert weighted == [("hypervolume", 3, True), ("igd", 1, False)]
    assert "igd_scaled" in [c.name for c in criteria]
    default = [c.name for c in RankingSettings().criteria() if c.weight]
    assert default == ["igd_plus_scaled", "hypervolume_scaled"]
    with pytest.raises(ValidationError, match="did you mean 'hypervolume'"):
        RankingSettings(weights={"hypervolum": 1})
