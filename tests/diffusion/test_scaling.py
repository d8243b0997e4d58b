import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from emodm.diffusion.scaling import Scaling

RNG = np.random.default_rng(0)
NORMAL = RNG.normal(size=(4, 200))


@given(st.floats(1e-9, 1e9))
def test_the_unit_of_a_condition_does_not_matter(unit):
    plain, scaled = (Scaling.of("c", list(k * NORMAL)).channels(k * NORMAL[0]) for k in (1, unit))
    np.testing.assert_allclose(scaled, plain, atol=1e-9)


def test_a_log_normal_condition_is_seen_as_normal():
    (channel,) = Scaling.of("c", list(np.exp(NORMAL))).channels(np.exp(NORMAL[0]))
    np.testing.assert_allclose(channel, (NORMAL[0] - NORMAL.mean()) / NORMAL.std())


@pytest.mark.parametrize("power", [0, 1, 2])
def test_shares_of_a_total_look_the_same_in_any_dimension(power):
    scaling, more = Scaling.of("c", list((5 + NORMAL) / 200**power)), RNG.normal(size=5000)
    np.testing.assert_allclose(scaling.channels((5 + more) / 5000**power)[0], more, atol=0.6)


def test_words_and_a_few_whole_numbers_get_a_channel_each():
    assert Scaling.of("site", [["north"], ["south"]]).channels(["south"]).tolist() == [[0], [1]]
    regions = Scaling.of("region", [np.array([1.0, 2, 3, 3])])
    assert regions.channels(np.array([3.0, 1])).tolist() == [[0, 1], [0, 0], [1, 0]]


def test_a_gap_is_marked_and_a_constant_has_no_channel():
    scaling = Scaling.of("c", [np.array([-1.0, 1.0, np.nan])])
    assert scaling.channels(np.array([np.nan, 1.0, -1.0])).tolist() == [[0, 1, -1], [0, 1, 1]]
    assert Scaling.of("c", [[3.0], [3.0]]).channels([4.0]).shape == (0, 1)


def test_a_condition_tells_problems_apart_only_if_it_differed_and_can_be_read():
    assert not Scaling.of("x", [NORMAL[0], NORMAL[0]]).tells(NORMAL[0])
    load = Scaling.of("load", [[1.0], [2.0]])
    assert [load.tells([value]) for value in (3.0, np.nan, "high")] == [True, False, False]
