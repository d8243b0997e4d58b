"""A report's tables as CSV and LaTeX files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from zlib import crc32

import pandas as pd

from emodm.files import atomic
from emodm.report.blocks import Table
from emodm.tables import write_table

FLOATS = 12
"""Tables between page breaks. LaTeX stops when a few dozen are waiting to be placed."""

COLUMN_CHARACTERS, PAGE_CHARACTERS = 55, 125
"""About what fits one column, and both, of a two-column page in `\\footnotesize`."""

PAGE_ROWS = 45
"""The rows that fit a page under a long caption."""

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
"""pdfLaTeX stops at these letters, which names such as ε-MOEA have."""

_LATEX = {
    **{
        letter: f"$\\{name}$"
        for letter, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK.split(), strict=True)
    },
    **{symbol: "\\" + symbol for symbol in "&%$#_{}"},
    **{symbol: f"{{{symbol}}}" for symbol in "[]*"},  # after \\, each would be read as an option
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "->": r"$\to$",
    "\n": " ",
    "\r": " ",
}
_SPECIAL = re.compile("|".join(map(re.escape, sorted(_LATEX, key=len, reverse=True))))


def export(
    folder: Path, name: str, tables: Table | Mapping[str, Table], caveats: Sequence[str] = ()
) -> None:
    """Write `name.csv` and `name.tex`. Tables given by problem share the two files.

    A table in a paper stands alone, so its caption gets the `caveats`.
    """
    by_problem = {"": tables} if isinstance(tables, Table) else tables
    header = ["Problem", *max((table.header for table in by_problem.values()), key=len)]
    rows = [
        [problem, *_under(header[1:], table.header, row)]
        for problem, table in by_problem.items()
        for row in (*table.rows, *table.footer)
    ]
    frame = pd.DataFrame(rows, columns=header, dtype=object)
    write_table(frame.iloc[:, 1:] if isinstance(tables, Table) else frame, folder / f"{name}.csv")
    with atomic(folder / f"{name}.tex") as draft:
        sources = [
            source
            for problem, table in by_problem.items()
            for source in _floats(
                table,
                " ".join(
                    [f"{table.title}{f' on {problem}' * bool(problem)}.", table.caption, *caveats]
                ),
                ":".join(["tab", folder.name, name, *filter(None, [case_name(problem)])]),
            )
        ]
        pages = ["\n".join(sources[i : i + FLOATS]) for i in range(0, len(sources), FLOATS)]
        source = "\n\\clearpage\n".join(pages)
        draft.write_text("% Needs \\usepackage{booktabs,graphicx}.\n" + source, encoding="utf-8")


def _floats(table: Table, caption: str, label: str) -> Iterator[str]:
    """One float, across both columns if need be. What no page holds goes on in further ones."""
    kind = "table*" if sum(table.widths()) > COLUMN_CHARACTERS else "table"
    panels, count = table.panels(PAGE_CHARACTERS), len(table.rows)
    parts = [range(i, min(i + PAGE_ROWS, count)) for i in range(0, max(count, 1), PAGE_ROWS)]
    tabulars = [_tabular(table, columns, rows) for columns in panels for rows in parts]
    each = max(1, PAGE_ROWS // (len(parts[0]) + len(table.footer) + 2))
    for start in range(0, len(tabulars), each):
        continued = rf"\caption{{Table~\ref{{{label}}}, continued.}}"
        lines = [
            rf"\begin{{{kind}}}[tp]",
            r"\centering\footnotesize",
            continued if start else rf"\caption{{{_escaped(caption)}}}\label{{{label}}}",
            "\n\\par\\medskip\n".join(tabulars[start : start + each]),
            rf"\end{{{kind}}}",
        ]
        yield "\n".join(lines) + "\n"


def _tabular(table: Table, columns: Sequence[int], rows: range) -> str:
    def line(cells: Sequence[str], row: int = -1) -> str:
        texts = {k: _escaped(cells[k]) for k in columns}
        shown = [
            rf"\textbf{{{text}}}" if (row, k) in table.bold else text for k, text in texts.items()
        ]
        return " & ".join(shown) + r" \\"

    footer = table.footer if rows.stop == len(table.rows) else ()
    lines = [
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{'l' * table.labels:r<{len(columns)}}}}",
        r"\toprule",
        line(table.header),
        r"\midrule",
        *(line(table.rows[row], row) for row in rows),
        *([r"\midrule", *map(line, footer)] if footer else []),
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    return "\n".join(lines)


def file_name(name: str) -> str:
    """A name that any file system takes. Names that had to change stay distinct."""
    safe = re.sub(r"[^a-z0-9_-]+", "-", name.lower())[:60]
    return safe if safe == name else f"{safe.strip('-')}-{crc32(name.encode()):08x}".lstrip("-")


def case_name(case: str) -> str:
    """A problem in the names of figures and the labels of tables, such as `dtlz2-m3-d12`."""
    return file_name(re.sub(r", (\w)=", r"-\1", case).replace("->", "-to-"))


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda found: _LATEX[found[0]], text)


def _under(widest: Sequence[str], header: Sequence[str], row: Sequence[str]) -> Sequence[str]:
    """A row's cells under the widest header, of which its own may lack some columns."""
    if len(header) == len(widest):
        return row
    cells = dict(zip(header, row, strict=True))
    return [cells.get(name, "") for name in widest]
