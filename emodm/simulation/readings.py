"""Outputs that are read from a solver's log, in the notations that solvers print."""

import math
import re
from collections import deque
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

LARGEST_BYTES = 200_000_000
"""Of one log. A larger one is a field of results, and no summary."""

_NUMBER = re.compile(
    r"(?P<digits>[+-]?(?:\d+\.?\d*|\.\d+))"
    # Fortran writes D or Q for E, and drops the letter from an exponent of three digits.
    r"(?:[edq](?P<exponent>[+-]?\d{1,4}| \d\d)|(?<=\d)(?P<bare>[+-]\d{3})(?![\d.]))?",
    re.IGNORECASE,
)
_NOT_FINITE = re.compile(r"[+-]?(nan|inf(inity)?\b|1\.#|\*{2})", re.IGNORECASE)
_GOES_ON = re.compile(r"[,.:/']\d|[+-]\d+(?![\d.])|[eEdD][+-]?(?![a-zA-Z])| ?[x×*] ?10\b")
_SUFFIX = re.compile(r"( ?)([^\W\d_]*)")

_SCALES = {"f": -15, "p": -12, "n": -9, "u": -6, "µ": -6, "μ": -6, "m": -3, "k": 3, "G": 9}
_SPICE_SCALES = _SCALES | {"meg": 6, "Meg": 6, "MEG": 6, "x": 6, "g": 9, "t": 12}
_PREFIXES = _SCALES | {"K": 3, "M": 6, "T": 12}
"""Alone, the last three may be kelvin, molar and tesla, so they need the output to have a unit."""

_LINE_CHARACTERS = 80
"""More than any number with its unit takes."""


def read_outputs(
    readings: Mapping[str, Mapping[str, str]], path: Callable[[str], Path], printed: bytearray
) -> tuple[dict[str, float], dict[str, str]]:
    """The values that were found, and what kept each of the others from being read."""

    @cache
    def text(file: str) -> str:
        if file and not path(file).is_file():
            raise ValueError("the command wrote no such file")
        if (path(file).stat().st_size if file else len(printed)) > LARGEST_BYTES:
            raise ValueError(f"past the limit of {LARGEST_BYTES // 1_000_000} MB")
        content = path(file).read_bytes() if file else printed
        # Logs hold stray bytes, and some are UTF-16 with no mark; the numbers are ASCII in all.
        plain = content.replace(b"\0", b"").decode(errors="replace")
        return plain.replace("\r\n", "\n").replace("\r", "\n")

    values, faults = {}, {}
    for name, reading in readings.items():
        file, unit = reading.get("file", ""), reading.get("unit", "")
        try:
            if "after" in reading:
                values[name] = number_after(reading["after"], text(file), unit)
            else:
                values[name] = number_matching(reading["pattern"], text(file), unit)
        except ValueError as error:
            faults[name] = f"{file or 'what the command printed'}: {error}"
    return values, faults


def number_after(label: str, text: str, unit: str = "") -> float:
    """The number after the label's last occurrence, as a solver that iterates prints it anew.

    Blanks in the label match any padding, and `gain` matches no part of `loop_gain` or `x1.gain`.
    """
    tokens = re.findall(r"\w+|\S", label)
    words = [_whole(token, first=not position) for position, token in enumerate(tokens)]
    # Only a heading may have its value on the next line: after `=`, that is another line's number.
    gap = r"[ \t]*" if tokens[-1] == "=" else r"[ \t]*(?:\.{2,}[ \t]*)?(?:=[ \t]*|:?\s*)"
    if not (found := _last(re.compile(pattern := r"[ \t]*".join(words) + gap), text)):
        near = re.search(pattern, text, re.IGNORECASE)
        raise ValueError(f"found no {label!r}{'; letter case counts' if near else ''}")
    return leading_number(text[found.end() : found.end() + _LINE_CHARACTERS], unit)


def number_matching(pattern: str, text: str, unit: str = "") -> float:
    """The number in the last match of a regular expression: its group, or else all of it."""
    if not (found := _last(re.compile(pattern, re.MULTILINE), text)):
        raise ValueError(f"nothing matches {pattern!r}")
    group = (found[found.re.groups] or "").strip()
    if "," in group:
        from emodm.numerals import typed_number

        if (number := typed_number(group)) is not None:
            return number
    return leading_number(group, unit)


def leading_number(text: str, unit: str = "") -> float:
    """The number that the text starts with. Fortran's asterisks for an overflow read as NaN."""
    line = text.partition("\n")[0].strip().replace("\N{MINUS SIGN}", "-")
    if _NOT_FINITE.match(line):
        return math.nan
    if not (number := _NUMBER.match(line)) or (number["bare"] and "." not in number["digits"]):
        raise ValueError(f"found {line!r} in place of a number")
    if _GOES_ON.match(rest := line[number.end() :]):
        raise ValueError(f"it is not clear where the number in {line!r} ends; give a `pattern`")
    exponent = int(number["exponent"] or number["bare"] or 0) + _scale(rest, unit)
    return float(f"{number['digits']}e{exponent}")


def _scale(rest: str, unit: str) -> int:
    """The power of ten that the letters after a number stand for."""
    suffix = _SUFFIX.match(rest)
    assert suffix is not None
    apart, letters = suffix.groups()
    for prefix, power in [("", 0), *(_SPICE_SCALES | _PREFIXES).items()] if unit else ():
        if re.match(rf" ?{re.escape(prefix + unit)}(?![^\W\d_])", rest):
            return power
    if apart or not letters:
        return 0
    if letters in _SPICE_SCALES or (unit and letters in _PREFIXES):
        return (_SPICE_SCALES | _PREFIXES)[letters]
    if unit:
        raise ValueError(f"the number is in {letters}, but the output's unit is {unit}")
    if letters[0] in _PREFIXES:
        raise ValueError(f"{letters!r} may be a unit or a scale factor; give the output a `unit`")
    return 0


def _whole(token: str, *, first: bool) -> str:
    """A word's first boundary is tested behind it, as a search for plain text is far quicker."""
    if not re.match(r"\w", token):
        return re.escape(token)
    compound = rf"(?<!\w[-.]{token})" if first else ""
    return rf"{token}(?<!\w{token}){compound}\b"


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return next(iter(deque(pattern.finditer(text), maxlen=1)), None)
