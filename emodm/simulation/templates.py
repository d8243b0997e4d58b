"""Input decks with `{{ name }}` in place of values.

Only those are touched: single braces, line ends and the encoding stay, and nothing is evaluated.
"""

import re
from collections.abc import Mapping
from typing import Any

from emodm.errors import EmodmError, unknown

LARGEST_MEGABYTES = 200

_FIELD = re.compile(rb"\{\{([^{}\n]{1,200})\}\}")
_ENTRY = re.compile(r"(.+?)((?:_\d+){1,2}|(?:\[\d+\]){1,2})")


def filled(template: bytes, design: Mapping[str, Any], used: set[str] | None = None) -> bytes:
    """The deck of one design. The names that it takes from the design are added to `used`."""

    def fill(field: re.Match[bytes]) -> bytes:
        text = field[1].decode(errors="replace").strip()
        name, _, form = (text, "", "") if text in design else text.partition(":")
        try:
            if found := _look_up(name.strip(), design):
                if used is not None:
                    used.add(found[0])
                return _written(found[1], form.strip()).encode()
            if design.keys().isdisjoint(re.findall(r"\w+", text)) and not text[:1].isalpha():
                return field[0]  # An array of the deck's own language, such as {{1, 2}}.
            if re.search(r"[-+*/|()]", name):
                raise ValueError("write one name, and leave arithmetic to the simulator")
            raise ValueError(unknown("name", name.strip(), design))
        except ValueError as error:
            line = template.count(b"\n", 0, field.start()) + 1
            raise EmodmError(f"line {line}: {{{{ {text} }}}}: {error}") from None

    if b"{\0{\0" in template:
        raise EmodmError("is in UTF-16; save it as UTF-8")
    return _FIELD.sub(fill, template)


def _look_up(name: str, design: Mapping[str, Any]) -> tuple[str, Any] | None:
    """A variable or condition, or one entry of it, as `height_3` or `height[3]`."""
    if name in design:
        return name, design[name]
    base, _, index = name.rpartition("_")
    if index.isdecimal() and isinstance(design.get(base), list):
        indices = [index]
    elif (entry := _ENTRY.fullmatch(name)) and isinstance(design.get(entry[1]), list):
        base, indices = entry[1], re.findall(r"\d+", entry[2])
    else:
        return None
    value = design[base]
    if len(indices) == 1 and "[" not in name and isinstance(value[0], list):
        value = [cell for row in value for cell in row]
    for index in indices:
        if not isinstance(value, list) or int(index) >= len(value):
            raise ValueError(f"{base} has no such entry; they count from 0")
        value = value[int(index)]
    return base, value


def _written(value: Any, form: str) -> str:
    """Numbers keep every digit, unless a format is given. A grid has a line for each row."""
    if isinstance(value, list):
        separator = "\n" if isinstance(value[0], list) else " "
        return separator.join(_written(entry, form) for entry in value)
    try:
        return format(str(value).lower() if isinstance(value, bool) else value, form)
    except ValueError:
        raise ValueError(f"{form!r} is no format for {value!r}; try .6g or 10.4e") from None
