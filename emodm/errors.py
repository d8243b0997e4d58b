"""Errors that users can mend. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral

OFFERED_NAMES = 12


class EmodmError(ValueError):
    """Something a user gave is wrong. The message says what, where, and what to do."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is no valid `kind`. Offer one that is spelt much like it, or else several."""
    by_lower_case = {choice.lower(): choice for choice in valid}
    message, choices = f"unknown {kind} {name!r}", list(by_lower_case.values())
    if nearest := get_close_matches(str(name).lower(), by_lower_case, n=1):
        return f"{message}; did you mean {by_lower_case[nearest[0]]!r}?"
    if len(choices) > OFFERED_NAMES:
        choices[OFFERED_NAMES:] = ["..."]
    return f"{message}; choose from {', '.join(choices)}" if choices else message


def require_whole(name: str, value: object, least: int, most: int | None = None) -> int:
    """`value` as an int, if it is a whole number within the limits."""
    number = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if number is None or number < least or (most is not None and number > most):
        limits = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise EmodmError(f"{name} must be a whole number {limits}, not {value!r}")
    return number


def require_count(name: str, value: object) -> None:
    require_whole(name, value, 1)


def require_seed(seed: object) -> None:
    require_whole("seed", seed, 0, 2**63 - 1)
