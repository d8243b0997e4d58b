import pandas as pd
import pytest

from emodm.ranking.comparison import compare
from emodm.ranking.criteria import Criterion
from emodm.ranking.samples import Scores
from emodm.ranking.settings import RankingSettings
from emodm.report.headline import headline


def sentence(means, seeds):
    rows = [
        ("", f"p{p}", method, mean + 0.001 * (seed - (seeds - 1) / 2))
        for method, own in means.items()
        for p, mean in enumerate(own)
        for seed in range(seeds)
    ]
    frame = pd.DataFrame(rows, columns=["experiment", "problem", "method", "loss"])
    scores = Scores(frame, [Criterion("loss")])
    return headline(compare(scores, RankingSettings(reference="c", resamples=20))[0])


@pytest.mark.parametrize(
    ("seeds", "ending"),
    [
        (8, "and significantly better on 2, but significantly worse on 1."),
        (3, "and there are too few runs to tell whether that is significant."),
        (1, "and there are too few runs to tell whether that is significant."),
    ],
)
def test_the_winner_is_tested_against_the_second_whatever_the_reference(seeds, ending):
    assert sentence({"a": [1, 3, 5], "b": [2, 4, 4], "c": [9, 9, 9]}, seeds) == (
        "a ranks first, ahead of b: its mean loss is better on 2 of 3 problems "
        f"(25.0% better at the median), {ending}"
    )


def test_a_lead_within_the_noise_is_not_called_significant():
    assert sentence({"a": [1], "b": [1.0001]}, 8).endswith("significantly better on none.")


def test_a_tie_names_no_winner():
    assert sentence({"a": [1, 2], "b": [2, 1]}, 5) == "There is a tie for first place: a; b."
