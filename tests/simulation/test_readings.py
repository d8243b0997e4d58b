import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emodm.simulation.readings import leading_number, number_after, number_matching, read_outputs


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [
        ("2.790930e+01 at=  1.0e+04", "", 27.9093),
        ("-0.1234567D+03", "", -123.4567),
        ("0.15E 04", "", 1500),
        ("1.5q-2", "", 0.015),
        ("0.1234-105", "", 0.1234e-105),
        ("1.234-105.2", "", 1.234),
        ("1.0E+00-2.0E+00", "", 1),
        ("+.5", "", 0.5),
        ("5.", "", 5),
        ("12.5. Done", "", 12.5),
        ("3, 4", "", 3),
        ("\N{MINUS SIGN}7", "", -7),
        ("4.7k", "", 4700),
        ("2.2Meg", "ohm", 2.2e6),
        ("2.2x", "", 2.2e6),
        ("3.3m", "V", 0.0033),
        ("3.3m", "m", 3.3),
        ("10µ", "", 1e-5),
        ("1.5MHz", "Hz", 1.5e6),
        ("1.5 kHz", "Hz", 1500),
        ("1.5 kHz", "kHz", 1.5),
        ("12 mm", "m", 0.012),
        ("300K", "K", 300),
        ("1.5K", "Hz", 1500),
        ("20dB", "", 20),
        ("3eV", "", 3),
        ("3.2 kg", "", 3.2),
        ("8 N/mm", "N/mm", 8),
        ("45%", "", 45),
    ],
)
def test_numbers_are_read_as_solvers_print_them(text, unit, value):
    assert leading_number(text, unit) == value


@pytest.mark.parametrize("text", ["NaN", "-nan(ind)", "+Infinity", "-1.#IND", "1.#INF", "******"])
def test_a_number_that_is_not_finite_stays_so(text):
    assert math.isnan(leading_number(text))


@pytest.mark.parametrize(
    ("text", "unit", "message"),
    [
        ("failed", "", "in place of a number"),
        *[
            (text, "", "not clear")
            for text in ("12,5", "1,234.5", "1.5-3", "0:42", "1.2E+", "2x10^3")
        ],
        ("3.2kg", "", "give the output a `unit`"),
        ("300K", "", "give the output a `unit`"),
        ("800Hz", "kHz", "is in Hz, but the output's unit is kHz"),
    ],
)
def test_an_ambiguous_number_is_refused(text, unit, message):
    with pytest.raises(ValueError, match=message):
        leading_number(text, unit)


@settings(derandomize=True, deadline=None, database=None)
@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from("eEdD"))
def test_any_float_survives_its_notation(number, letter):
    assert number_after("f =", f"f={number:.17e}\n".replace("e", letter)) == number


@pytest.mark.parametrize(
    ("label", "text"),
    [
        (
            "gain =",
            "gain = 1\ngain                =  7 at= 2\nloop_gain = 3\ngain2 = 4\nx1.gain = 5",
        ),
        ("gain =", "gain=7"),
        ("gain", "gain: 7"),
        ("v(out) [V]", "v(out)  [V] = 7"),
        ("Total energy", "Total   energy ....... 7"),
        ("TOTAL MASS", " TOTAL MASS\n\n   7.0"),
    ],
)
def test_the_number_after_the_last_whole_label_is_taken(label, text):
    assert number_after(label, text) == 7


@pytest.mark.parametrize("text", ["f = 1\nf = diverged", "f = 1\nf =\n2 warnings", "F = 1"])
def test_no_other_number_stands_in_for_one_that_is_missing(text):
    with pytest.raises(ValueError, match="found"):
        number_after("f =", text)


def test_a_pattern_gives_the_group_of_its_last_match():
    assert number_matching(r"^ *\d+ +(\S+)", "step f\n 1 0.5D0\n 2 0.25D0\nend 3 4") == 0.25
    assert number_matching(r"f = (\S+)", "f = 12,5") == 12.5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
def test_a_log_is_read_in_any_encoding_and_with_any_line_ends(tmp_path, encoding):
    (tmp_path / "a.log").write_bytes("25 °C\r\nf = 1\rf = 2\r\n".encode(encoding))
    readings = {"f": {"file": "a.log", "pattern": r"^f = (\d)$"}}
    assert read_outputs(readings, tmp_path.joinpath, bytearray()) == ({"f": 2}, {})
