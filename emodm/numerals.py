"""Reading table cells as numbers, in the notations that spreadsheets and people use."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from emodm.arrays import Array
from emodm.errors import EmodmError

_NO_VALUE = re.compile(
    r"|-+|\N{EN DASH}|\N{EM DASH}|n/?a|<na>|null|none|fail(ed|ure)?|err(or)?|crash(ed)?"
    r"|time ?out|diverged|#[\w/]+[!?]?|err:\d+",
    re.IGNORECASE,
)
_MARKS = {".": ",", ",": "."}
"""Each decimal mark, and the thousands separator that goes with it."""

_NOTATIONS = {
    mark: re.compile(
        rf"[+-]?(\d*|[1-9]\d{{0,2}}([{other} '\N{{RIGHT SINGLE QUOTATION MARK}}]\d{{3}})+)"
        rf"([{mark}]\d*)?(e[+-]?\d+)?",
        re.IGNORECASE,
    )
    for mark, other in _MARKS.items()
}
_TO_PYTHON = {
    mark: str.maketrans(mark, ".", f"{other} '\N{RIGHT SINGLE QUOTATION MARK}")
    for mark, other in _MARKS.items()
}
_ACCOUNTING_NEGATIVE = re.compile(r"\(([\d.,' ]+)\)|([\d.,' ]+)-")


def means_no_value(cell: object) -> bool:
    """Whether a cell is empty, or says that there is no number: `n/a`, `failed`, `#DIV/0!`."""
    return cell is None or (isinstance(cell, str) and bool(_NO_VALUE.fullmatch(cell.strip())))


def readings(cell: object) -> dict[str, float]:
    """A cell's value under each decimal mark that fits it. Empty if it is not a number."""
    if means_no_value(cell):
        return dict.fromkeys(_NOTATIONS, np.nan)
    if not isinstance(cell, str):
        number = isinstance(cell, int | float | np.number)
        return dict.fromkeys(_NOTATIONS, float(cell)) if number else {}  # type: ignore[arg-type]
    text = unicodedata.normalize("NFKC", cell).strip().replace("\N{MINUS SIGN}", "-")
    if negative := _ACCOUNTING_NEGATIVE.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    found = {}
    for mark, notation in _NOTATIONS.items():
        if notation.fullmatch(text) or text.lstrip("+-").isalpha():
            with suppress(ValueError):
                found[mark] = float(text.translate(_TO_PYTHON[mark]))
    return found


def is_number(cell: object) -> bool:
    return not means_no_value(cell) and bool(readings(cell))


def decimal_marks(cells: Iterable[object]) -> frozenset[str]:
    """The marks that some cell shows to be decimal, as `0,5` does and `1,500` does not."""
    texts = (cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell))
    return frozenset(mark for found in map(readings, texts) if len(found) == 1 for mark in found)


def typed_number(text: str) -> float | None:
    """A number that stands alone, or None if it is not finite or, like `1,234`, is ambiguous."""
    found = readings(text)
    number = found.get(".", found.get(",", np.nan))
    return number if np.isfinite(number) and not ("," in text and len(found) > 1) else None


def to_numbers(
    cells: NDArray[np.object_],
    place: Callable[[int, int], str],
    file_marks: frozenset[str] | None = None,
) -> Array:
    """Convert a grid of cells. `place(row, column)` says where one is, for an error.

    Whether `1,234` is over a thousand is settled by the other cells of its column, or else by
    those of the grid, or else by `file_marks`. Where they do not settle it, it is an error.
    With `file_marks`, the same goes for `1.234`, which is otherwise doubted only beside a comma.
    """
    values = np.empty(cells.shape)
    unread = []
    for column in range(cells.shape[1]):
        try:
            values[:, column] = cells[:, column].astype(float)
        except (TypeError, ValueError):
            unread.append(column)
    doubtful = any("," in str(cell) for column in unread for cell in cells[:, column]) or (
        file_marks not in (None, {"."}) and any(map(_has_point, cells.flat))
    )
    marks: dict[int, set[str]] = {}
    doubts: list[tuple[int, int, dict[str, float]]] = []
    for column in range(cells.shape[1]) if doubtful else unread:
        marks[column] = set()
        for row, cell in enumerate(cells[:, column]):
            if not (found := readings(cell)):
                raise EmodmError(
                    f"{place(row, column)}: {cell!r:.40} is not a number; "
                    "write the number alone, or n/a where there is none"
                )
            values[row, column] = next(iter(found.values()))
            if len(found) == 1:
                marks[column].update(found)
            elif doubtful and abs(found["."] - found[","]) > 0:
                doubts.append((row, column, found))
    everywhere = set[str]().union(*marks.values()) or set(file_marks or ())
    for row, column, found in doubts:
        values[row, column] = _settle(found, marks[column] or everywhere, place(row, column))
    return values


def _has_point(cell: object) -> bool:
    return isinstance(cell, str) and "." in cell


def _settle(found: dict[str, float], marks: set[str], place: str) -> float:
    if len(marks) == 1:
        return found[next(iter(marks))]
    small, large = sorted(found.values(), key=abs)
    raise EmodmError(
        f"{place}: this may mean {small:g} or {large:.0f}; "
        "write no thousands separator, and save with decimal points and commas between the cells"
    )
