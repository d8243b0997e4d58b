"""The commands that hand designs out and take results in: ask and tell."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from emodm.cli.opening import Opening, with_opening
from emodm.cli.options import Folder
from emodm.errors import EmodmError
from emodm.study.wording import counted, id_ranges, stated

if TYPE_CHECKING:
    from emodm.study.problem_file import ProblemSpec


@with_opening
def ask(
    opening: Opening,
    study: Folder,
    problem: Annotated[Path | None, Option(help="The problem file, the first time.")] = None,
    n: Annotated[int | None, Option("-n", min=1, help="How many. Default: a batch.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .csv or .xlsx file. Default: print CSV.")
    ] = None,
    pending: Annotated[
        bool, Option("--pending", help="Write the outstanding designs again, and no new ones.")
    ] = False,
) -> None:
    """Write designs to evaluate, with empty columns for their results."""
    from emodm.study.sheet_guard import require_replaceable
    from emodm.tables import require_writable, write_table

    opened = opening.study(study, problem)
    journal = opened.journal()
    if output:
        require_writable(output, 1 + journal.spec.codec.n_var + len(journal.spec.outputs))
        require_replaceable(journal, output)
    designs = opened.pending() if pending else opened.ask(n)
    earlier = [] if pending else journal.pending
    note = f" Still outstanding: {id_ranges(earlier)}; --pending writes them." if earlier else ""
    if designs.empty and pending:
        raise EmodmError(f"{study}: no design is outstanding")
    if designs.empty and journal.left:
        raise EmodmError(f"{study}: every possible design has been asked for.{note}")
    if designs.empty:
        raise EmodmError(
            f"{study}: the budget of {journal.budget} is spent; extend it with --evaluations.{note}"
        )
    sheet = designs.reindex(columns=[*designs, *journal.spec.outputs])
    for number in journal.partial.keys() & set(designs.index):
        sheet.loc[number, list(journal.spec.outputs)] = list(journal.partial[number].values)
    write_table(sheet, output)
    written = f"{counted(len(designs), 'design')} ({id_ranges(designs.index)})"
    print(f"Wrote {written} to {output or 'standard output'}.{note}", file=sys.stderr)
    if output:
        print(_filling_in(journal.spec), file=sys.stderr)


def tell(
    study: Folder,
    results: Annotated[Path, Argument(help="A CSV or XLSX file with an id column.")],
    all_edited: Annotated[
        bool,
        Option("--all-edited", help="Accept rows that look like other designs than their ids'."),
    ] = False,
) -> None:
    """Store results, matched by id: all of them or, on an error, none."""
    from emodm.study.study import Study

    print(Study(study).tell(results, all_edited=all_edited))


def _filling_in(spec: "ProblemSpec") -> str:
    """The units and conditions, which the table itself does not show."""
    outputs = ", ".join(map(spec.label, spec.outputs))
    conditions = ", ".join(stated(name, value) for name, value in spec.conditions.items())
    return f"Fill in {outputs}, at {conditions}." if conditions else f"Fill in {outputs}."
