"""Reading linear constraints, such as `width + 2 * cap <= 14` or `sum(share) == 1`.

    constraint = sum (("<=" | ">=" | "==") sum)+
    sum        = product (("+" | "-") product)*
    product    = factor (("*" | "/") factor)*
    factor     = ("+" | "-") factor | number | cell | "(" sum ")" | ("sum" | "mean") "(" vector ")"
    cell       = a column's name | vector "[" index "]"

An expression is a form: one coefficient for each column, and last a constant.
"""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from emodm.arrays import Array, Indices, Mask
from emodm.errors import EmodmError, unknown

MOST_COMPARISONS = 200
"""Projecting a design takes time that grows with the cube of their number."""

DEEPEST = 50
"""Brackets and signs within each other."""

NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
TOKEN = rf"{NUMBER}|\w+|[<>=!]=|=[<>]|\*\*|\S"
SPELLINGS = {
    "=": "==",
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
    "\N{MINUS SIGN}": "-",
    "\N{MULTIPLICATION SIGN}": "*",
}
NOT_LINEAR = "it is not linear; have the simulator give this value, and limit it as an output"


@dataclass(frozen=True, eq=False)
class Comparisons:
    """A x <= b, or A x == b in the rows that are `equal`. `source` is each row's text, by place."""

    A: Array
    b: Array
    equal: Mask
    source: Indices


def parse(
    texts: Sequence[str], columns: Sequence[str], vectors: Mapping[str, slice], categorical: Mask
) -> Comparisons:
    forms, equal, source = [], [], []
    places = {name: i for i, name in enumerate(columns)}
    # A name such as "wall thickness" or "t/c" is one token, and the longest name wins.
    odd = sorted((name for name in [*columns, *vectors] if not name.isidentifier()), key=len)
    token = re.compile("|".join([*(rf"{re.escape(name)}(?!\w)" for name in odd[::-1]), TOKEN]))
    for number, text in enumerate(texts):
        try:
            with np.errstate(all="ignore"):
                found = _Reader(token.findall(str(text)), places, vectors).constraint()
            for form, _ in found:
                _check(form, columns, categorical)
        except EmodmError as error:
            shown = text if len(str(text)) < 100 else f"{str(text)[:100]}..."
            raise EmodmError(f"input constraint {shown!r}: {error}") from None
        forms += [form for form, _ in found]
        equal += [is_equal for _, is_equal in found]
        source += [number] * len(found)
        if len(forms) > MOST_COMPARISONS:
            raise EmodmError(f"there are more than {MOST_COMPARISONS} input constraints")
    table = np.array(forms).reshape(-1, len(columns) + 1)
    return Comparisons(table[:, :-1], -table[:, -1], np.array(equal, bool), np.array(source, int))


def _check(form: Array, columns: Sequence[str], categorical: Mask) -> None:
    if not np.isfinite(form).all():
        raise EmodmError("it divides by zero, or holds too large a number")
    if not form[:-1].any():
        raise EmodmError("it depends on no variable")
    if (named := (form[:-1] != 0) & categorical).any():
        raise EmodmError(f"the choices of {columns[int(named.argmax())]} are not all numbers")


class _Reader:
    def __init__(
        self, tokens: Sequence[str], columns: Mapping[str, int], vectors: Mapping[str, slice]
    ) -> None:
        self._tokens = deque(SPELLINGS.get(token, token) for token in tokens)
        self._columns, self._vectors = columns, vectors

    def constraint(self) -> list[tuple[Array, bool]]:
        """Forms that must be at most 0, each with whether it must be exactly 0."""
        left = self._sum(0)
        found: list[tuple[Array, bool]] = []
        while len(found) <= MOST_COMPARISONS and (sign := self._take("<=", ">=", "==")):
            right = self._sum(0)
            found.append((right - left if sign == ">=" else left - right, sign == "=="))
            left = right
        if len(found) > MOST_COMPARISONS:
            return found
        if sign := self._take("<", ">"):
            raise EmodmError(f"write {sign}= with the gap that you need, as in `a + 0.5 <= b`")
        if self._tokens or not found:
            raise self._expected("an operator (+, -, *, /, <=, >= or ==)")
        return found

    def _sum(self, depth: int) -> Array:
        form = self._product(depth)
        while sign := self._take("+", "-"):
            form = form + self._product(depth) * (1 if sign == "+" else -1)
        return form

    def _product(self, depth: int) -> Array:
        form = self._factor(depth)
        while sign := self._take("*", "/", "**", "^"):
            other = self._factor(depth)
            if sign == "*" and not form[:-1].any():
                form, other = other, form
            if other[:-1].any() or sign in ("**", "^"):
                raise EmodmError(NOT_LINEAR)
            form = form * other[-1] if sign == "*" else form / other[-1]
        return form

    def _factor(self, depth: int) -> Array:
        if depth > DEEPEST:
            raise EmodmError(f"it is nested more than {DEEPEST} deep")
        if sign := self._take("+", "-"):
            return self._factor(depth + 1) * (1 if sign == "+" else -1)
        if self._take("("):
            form = self._sum(depth + 1)
            self._require(")")
            return form
        if not self._tokens or re.fullmatch(r"\W+", self._tokens[0]):
            raise self._expected("a number or a variable")
        word, form = self._tokens.popleft(), np.zeros(len(self._columns) + 1)
        if re.fullmatch(NUMBER, word):
            form[-1] = float(word)
        elif self._take("("):
            cells = self._summed(word)
            form[cells] = 1 if word == "sum" else 1 / (cells.stop - cells.start)
        else:
            form[self._column(word)] = 1
        return form

    def _summed(self, function: str) -> slice:
        if function not in ("sum", "mean"):
            raise EmodmError(f"the only functions are sum and mean, so {NOT_LINEAR}")
        if not self._tokens or self._tokens[0] not in self._vectors:
            raise self._expected("the name of a vector")
        cells = self._vectors[self._tokens.popleft()]
        self._require(")")
        return cells

    def _column(self, name: str) -> int:
        if name in self._columns:
            return self._columns[name]
        if name not in self._vectors:
            raise EmodmError(unknown("variable", name, [*self._vectors, *self._columns]))
        cells = self._vectors[name]
        if not self._take("["):
            raise EmodmError(f"{name} is a vector; write sum({name}), mean({name}) or {name}[0]")
        last = cells.stop - cells.start - 1
        if not self._tokens or (cell := f"{name}_{self._tokens[0]}") not in self._columns:
            raise self._expected(f"an index from 0 to {last}")
        self._tokens.popleft()
        self._require("]")
        return self._columns[cell]

    def _take(self, *options: str) -> str:
        return self._tokens.popleft() if self._tokens and self._tokens[0] in options else ""

    def _require(self, token: str) -> None:
        if not self._take(token):
            raise self._expected(repr(token))

    def _expected(self, what: str) -> EmodmError:
        found = repr(self._tokens[0]) if self._tokens else "the end"
        return EmodmError(f"expected {what}, and found {found}")
