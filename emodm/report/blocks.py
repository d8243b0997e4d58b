"""What a report is made of. Every string in a block is shown as plain text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Text:
    """A paragraph. A `note` is set apart, for what a reader must not miss; a `lead` is large."""

    text: str
    note: bool = False
    lead: bool = False
    items: Sequence[str] = ()
    """A list under the paragraph."""


@dataclass(frozen=True)
class Facts:
    """A row of headline values, by their labels."""

    values: Mapping[str, object]


@dataclass(frozen=True)
class Figure:
    """A plotly figure, or its `{"data": ..., "layout": ...}` form, which is far quicker to build.

    A newline in a label breaks the line. Only `hovertemplate` may hold markup.
    Figures that are not `wide` stand two to a row.
    """

    figure: Any
    caption: str = ""
    title: str = ""
    height: int = 380
    wide: bool = True
    links: Mapping[str, str] = field(default_factory=dict)
    """The figure's files by label, as paths from the page's folder."""


@dataclass(frozen=True)
class Table:
    """Rows of text. The first `labels` columns name a row, and `bold` holds (row, column) pairs."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    title: str = ""
    labels: int = 1
    bold: frozenset[tuple[int, int]] = frozenset()
    footer: Sequence[Sequence[str]] = ()

    def widths(self) -> list[int]:
        """Of each column in characters, with a gap of two."""
        columns = zip(self.header, *self.rows, *self.footer, strict=True)
        return [max(map(len, cells)) + 2 for cells in columns]

    def panels(self, most: int) -> list[list[int]]:
        """Groups of columns of at most so many characters, each with the rows' labels."""
        widths, labels = self.widths(), list(range(self.labels))
        panels = [labels]
        for column in range(self.labels, len(widths)):
            if sum(widths[k] for k in [*panels[-1], column]) > most and panels[-1] != labels:
                panels.append(labels)
            panels[-1] = [*panels[-1], column]
        return panels

    bars: Mapping[tuple[int, int], float] = field(default_factory=dict)
    """Cells with a bar behind their text, and its length from 0 to 1."""


@dataclass(frozen=True)
class Picker:
    """A menu of views. Only the chosen one is in the page, so there can be hundreds."""

    label: str
    views: Mapping[str, Sequence[Block]]


@dataclass(frozen=True)
class Widget:
    """A part with a template of its own under assets/, which reads `block.data`."""

    template: str
    data: Any = None


Block = Text | Facts | Figure | Table | Picker | Widget


@dataclass(frozen=True)
class Section:
    """A heading in the page and in its menu, where the sections of a `group` stand together."""

    title: str
    blocks: Sequence[Block]
    group: str = ""
