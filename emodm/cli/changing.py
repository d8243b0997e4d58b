"""The commands that change a study's course: add and amend."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from emodm.cli.opening import Opening, with_opening
from emodm.cli.options import Folder, Problem, SameSimulator, assignments


@with_opening
def add(
    opening: Opening,
    study: Folder,
    designs: Annotated[Path, Argument(help="A table of designs, or a simulator's JSON input.")],
    problem: Annotated[Path | None, Option(help="The problem file, for a new study.")] = None,
    reference: Annotated[
        bool, Option("--reference", help="This is the design to beat, in status and report.")
    ] = False,
) -> None:
    """Take in designs of this problem. Results cost no budget; designs without them run first."""
    from emodm.runs.formats import is_study
    from emodm.study.adding import add, read_rows
    from emodm.study.journal import Journal
    from emodm.study.problem_file import read_problem

    # The table is read first, so that a bad one makes no study and changes no budget.
    if problem and not is_study(study):
        spec = known = read_problem(problem)
    else:
        spec, known = (journal := Journal(study)).spec, journal.known
    rows = read_rows(spec, known, designs, reference)
    opened = opening.study(study, problem)
    with Journal.writing(opened.path) as journal:
        if journal.known.differences(known) or journal.known.codec != known.codec:
            rows = read_rows(journal.spec, journal.known, designs, reference)
        print(add(journal, rows))


def amend(
    study: Folder,
    problem: Problem,
    was: Annotated[
        list[str] | None, Option(help="The value that a new variable had so far, as ribs=4.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what would change, and change nothing.")
    ] = False,
    same_simulator: SameSimulator = False,
) -> None:
    """Take new bounds, limits, goals, choices, variables or outputs. Every result stays."""
    from emodm.study.study import Study

    values = assignments("--was", was or [])
    print(Study(study).amend(problem, was=values, dry_run=dry_run, same_simulator=same_simulator))
