"""What came of one design, and the rule by which outputs are accepted.

A worker starts once for every design and imports this, so it keeps to the standard library.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from numbers import Real
from typing import Any

EXTRA_CHARACTERS = 200
"""A longer text is a log and not an output. It stays in the design's folder."""

EXTRA_ENTRIES, MOST_EXTRAS = 20, 1000
"""Likewise a longer list is a curve or a field, and so are more extras than this in all."""


@dataclass(frozen=True)
class Result:
    """The outputs of one design, NaN where there is none, and why it failed, if it did.

    `extras` are the numbers and words that the simulator gave beside the declared outputs.
    """

    values: Sequence[float]
    failure: str = ""
    extras: Mapping[str, float | str] = field(default_factory=dict)
    seconds: float | None = None


def judge(found: Mapping[str, Any], outputs: Mapping[str, Sequence[float]]) -> Result:
    """Accept what was `found` if each output is a finite number within its plausible range."""
    values, faults = [], []
    for name, (lower, upper) in outputs.items():
        values.append(value := _number(found.get(name)))
        if name not in found:
            faults.append(f"no value for {name}")
        elif not math.isfinite(value):
            faults.append(f"{name} is not a finite number")
        elif not lower <= value <= upper:
            faults.append(f"{name} is outside its plausible range [{lower:g}, {upper:g}]")
    others = (pair for k, v in found.items() if k not in outputs for pair in _flat(str(k), v))
    extras = dict(islice((pair for pair in others if pair[0] not in outputs), MOST_EXTRAS))
    return Result(values, faults[0] if faults else "", extras)


def failed(outputs: Collection[str], cause: str) -> Result:
    return Result([math.nan] * len(outputs), cause)


def _number(value: Any) -> float:
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _flat(name: str, value: Any, depth: int = 3) -> Iterator[tuple[str, float | str]]:
    """Entries of short lists and mappings are named like a vector's: `modes_0`, `mesh_cells`."""
    if (scalar := _scalar(value)) is not None:
        yield name, scalar
    elif depth and isinstance(value, list | dict) and len(value) <= EXTRA_ENTRIES:
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flat(f"{name}_{key}", entry, depth - 1)


def _scalar(value: Any) -> float | str | None:
    """True and false count as 1 and 0. Lists, mappings and nulls are no scalars."""
    if isinstance(value, str):
        return value if len(value) <= EXTRA_CHARACTERS else None
    if isinstance(value, bool):
        return float(value)
    return _number(value) if isinstance(value, Real) else None
