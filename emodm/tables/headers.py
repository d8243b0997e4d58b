"""Recognising a caller's column names, and their units, in a table's header."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from emodm.tables.cells import unguarded
from emodm.text import name_key

_UNITS = [re.compile(r"(.+?)\s*[(\[]([^()\[\]]*)[)\]]"), re.compile(r"(.+?)\s*[(\[](.*)[)\]]")]
"""`x[0] (mm)` has its unit in the last brackets, and `k (W/(m K))` from the first."""

_CLOSING = ")", "]", "\N{FULLWIDTH RIGHT PARENTHESIS}", "\N{FULLWIDTH RIGHT SQUARE BRACKET}"

COMMENT_MARKS = "#% "
"""NumPy, COMSOL and Dakota write the header as a comment."""


class Names:
    def __init__(self, columns: Collection[str]) -> None:
        self._known = {name_key(name): name for name in columns}
        self._names = set(self._known.values())

    def read(self, cell: object) -> tuple[str, str]:
        """The name in a header cell, and its unit. An unknown name stays as it is."""
        whole = unguarded(str(cell).strip())
        for text in dict.fromkeys([whole, whole.lstrip(COMMENT_MARKS)]):
            if name := self._known.get(name_key(text)):
                return name, ""
            for pattern in _UNITS if text.endswith(_CLOSING) else ():
                if parts := pattern.fullmatch(unicodedata.normalize("NFKC", text)):
                    if name := self._known.get(name_key(f"{parts[1]}_{parts[2]}")):
                        return name, ""
                    if name := self._known.get(name_key(parts[1])):
                        return name, parts[2].strip()
        return whole, ""

    def score(self, cells: Sequence[Any]) -> tuple[int, int]:
        """How much a row looks like the header: its known names, then its cells of text."""
        words = [c for c in cells if isinstance(c, str) and c.strip(' "+-.,;\t|0123456789eE')]
        words += [c for c in cells if c in ("e", "E")]
        return len({self.read(word)[0] for word in words} & self._names), len(words)


def with_names(frame: pd.DataFrame, columns: Collection[str]) -> pd.DataFrame:
    """A DataFrame with its header read as a file's is."""
    found = list(map(Names(columns).read, frame.columns))
    renamed = frame.set_axis([name for name, _ in found], axis=1)
    units = frame.attrs.get("units", {}) | {name: unit for name, unit in found if unit}
    renamed.attrs = frame.attrs | {"units": units}
    return renamed
