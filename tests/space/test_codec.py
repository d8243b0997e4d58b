import json

import numpy as np
import pytest

from emodm import EmodmError
from emodm.space.codec import Codec, Objective, Variable
from emodm.space.transfer import require_same_units, transfer

EVEN = (np.arange(600)[:, None] + 0.5) / 600
CAP = Variable("cap", 1.0, 47.0, levels=(1.0, 2.2, 47.0))


def codec(*variables, unit="", **fields):
    return Codec(variables, (Objective("mass", unit=unit),), named=True, **fields)


@pytest.mark.parametrize(
    ("variable", "values"),
    [
        (Variable("a", 0.1, 0.4, step=0.1), [0.1, 0.2, 0.3, 0.4]),
        (Variable("a", -0.25, 1.0, step=0.5), [-0.25, 0.25, 0.75]),
        (Variable("a", 1e-12, 3e-12, step=1e-12), [1e-12, 2e-12, 3e-12]),
        (Variable("a", 1, 10, integer=True, step=4), [1, 5, 9]),
        (Variable("a", 0.5, 3.7, integer=True), [1, 2, 3]),
        (Variable("a", 1, 2, step=5), [1]),
        (CAP, [1.0, 2.2, 47.0]),
        (Variable("a", 3, 3, levels=(3.0,)), [3]),
    ],
)
def test_each_allowed_value_is_exact_and_has_an_equal_share_of_the_cube(variable, values):
    found, counts = np.unique(codec(variable).decode(EVEN), return_counts=True)
    assert found.tolist() == values
    assert np.ptp(counts) == 0
    X = found[:, None]
    assert (codec(variable).decode(codec(variable).encode(X)) == X).all()


def test_a_step_wider_than_the_lower_bound_works_on_a_log_scale():
    X = codec(Variable("a", 0.1, 2.1, log=True, step=0.5)).decode(EVEN)
    assert np.unique(X).tolist() == [0.1, 0.6, 1.1, 1.6, 2.1]


def test_numeric_choices_are_ordered_and_other_numbers_keep_their_place_among_them():
    own, X = codec(CAP), np.array([[0.1], [1.0], [1.5], [2.2], [30], [47], [100]])
    U = own.encode(X).ravel()
    assert (np.diff(U) > 0).all()
    assert U[0] < 0 < 1 < U[-1]
    assert own.rounded(X).ravel().tolist() == [1, 1, 1, 2.2, 47, 47, 47]
    assert own.discrete.all()
    assert not own.categorical.any()


def test_everything_survives_json():
    grid = Variable("rho", 0, 1, 6, step=0.25, shape=(2, 3), unit="kg")
    own = codec(CAP, grid, unit="t", input_constraints=("mean(rho) <= 0.4",))
    assert Codec.from_json(json.loads(json.dumps(own.to_json()))) == own


def test_choices_stored_as_text_carry_over_to_numbers_and_back():
    text = codec(Variable("cap", 0, 2, choices=("47", "none", "2.2")))
    numbers = transfer(np.array([[0.0], [1.0], [2.0]]), text, codec(CAP))
    np.testing.assert_equal(numbers.ravel(), [47, np.nan, 2.2])
    back = transfer(np.array([[1.0], [2.2]]), codec(CAP), text)
    np.testing.assert_equal(back.ravel(), [np.nan, 2])


def test_another_unit_is_refused_naming_both():
    def lengths(unit, mass="kg"):
        return codec(Variable("a", 0, 1, unit=unit), unit=mass)

    require_same_units(lengths("\N{MICRO SIGN}m"), lengths("\N{GREEK SMALL LETTER MU}m"))
    require_same_units(lengths(""), lengths("mm"))
    with pytest.raises(EmodmError, match="a is in Mm in the history, but in mm here"):
        require_same_units(lengths("Mm"), lengths("mm"))
    with pytest.raises(EmodmError, match=r"mass is in t .* in kg here"):
        require_same_units(lengths("m", "t"), lengths("m"))
