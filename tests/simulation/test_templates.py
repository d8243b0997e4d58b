import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emodm import EmodmError
from emodm.simulation.templates import filled

DESIGN = {
    "w": 1.5e-06,
    "n": 3,
    "on": True,
    "part": "007",
    "h": [0.25, 2.0],
    "rho": [[1, 2], [3, 4]],
    "wall thickness": 0.5,
    "note": r"{{ w }} \1 $(date)",
}


@pytest.mark.parametrize(
    ("template", "deck"),
    [
        (b"W={{w}} N={{  n }} {{ on }} {{ part }}", b"W=1.5e-06 N=3 true 007"),
        (b"{{ h }}|{{ h_1 }}|{{ h[0] }}", b"0.25 2.0|2.0|0.25"),
        (b"{{ rho }};{{ rho[1][0] }};{{ rho_1 }};{{ rho_1_1 }}", b"1 2\n3 4;3;2;4"),
        (b"{{ w:10.3E }}{{ h : 5.1f }}", b" 1.500E-06  0.2   2.0"),
        (b"{{ wall thickness }}", b"0.5"),
        (b"{{ note }}", rb"{{ w }} \1 $(date)"),
        (b"R1 {2*{{ n }}} {{{ n }}} {w} {# {% {{1, 2}}", b"R1 {2*3} {3} {w} {# {% {{1, 2}}"),
        (b"* 25 \xb0C\r\n{{ n }}\r\n", b"* 25 \xb0C\r\n3\r\n"),
    ],
)
def test_only_the_names_are_filled_in(template, deck):
    assert filled(template, DESIGN) == deck


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (b"\n\n{{ prat }}", "line 3: {{ prat }}: unknown name 'prat'; did you mean 'part'?"),
        (b"{{ 2 * w }}", "leave arithmetic to the simulator"),
        (b"{{ w.__class__ }}", "unknown name"),
        (b"{{ h_2 }}", "h has no such entry"),
        (b"{{ w:d }}", "'d' is no format for 1.5e-06"),
        ("{{ w }}".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_field_that_cannot_be_filled_is_refused(template, message):
    with pytest.raises(EmodmError) as refusal:
        filled(template, DESIGN)
    assert message in str(refusal.value)


@settings(derandomize=True, deadline=None, database=None)
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_keeps_every_digit(number):
    assert float(filled(b"{{ x }}", {"x": number})) == number
