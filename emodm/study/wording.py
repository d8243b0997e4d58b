"""Counts and lists of ids, short enough to read in a terminal."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby

SHOWN_CELLS = 8


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int) -> list[str]:
    return [*items[:most], f"and {len(items) - most} more"] if len(items) > most else list(items)


def id_ranges(ids: Iterable[int]) -> str:
    """For example, "ids 1-40, 42"."""
    ordered, spans = sorted(ids), []
    for _, group in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in group)
        spans.append(f"{first}-{rest[-1]}" if rest else str(first))
    return f"id{'s' * (len(ordered) > 1)} {', '.join(listed(spans, 12))}" if spans else "no ids"


def with_ids(ids: Collection[int]) -> str:
    """What follows a count: " (ids 1-3)", or nothing."""
    return f" ({id_ranges(ids)})" if ids else ""


def grouped(reasons: Mapping[int, str]) -> dict[str, list[int]]:
    """The ids of each reason, with the commonest reason first."""
    groups: dict[str, list[int]] = {}
    for number, reason in sorted(reasons.items()):
        groups.setdefault(reason, []).append(number)
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))


def by_reason(reasons: Mapping[int, str]) -> list[str]:
    return [f"{len(ids)} x {why}{with_ids(ids)}" for why, ids in grouped(reasons).items()]


def itemised(heading: str, items: Sequence[str]) -> list[str]:
    """The lines of a heading with its first ten items. With no item there is no heading."""
    return [heading, *(f"  {item}" for item in listed(items, 10))] if items else []


def stated(name: str, value: object) -> str:
    """A condition: a single value with every digit, or the start of a list."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return f"{name} = {brief(value) if isinstance(value, list) else value}"


def brief(value: object) -> str:
    """A value as the simulator reads it, with only the start of a long vector."""
    if not isinstance(value, list | tuple):
        return f"{value:.6g}" if isinstance(value, float) else str(value)
    if value and isinstance(value[0], list):
        return f"a grid of {len(value)} x {len(value[0])}"
    rest = f", ... ({len(value)} values)" if len(value) > SHOWN_CELLS else ""
    return f"[{', '.join(map(brief, value[:SHOWN_CELLS]))}{rest}]"
