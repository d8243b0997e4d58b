"""The commands that get designs evaluated: check, solve, ask and tell."""

import signal
import sys
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from emodm.cli.options import (
    Device,
    Evaluations,
    Folder,
    History,
    Model,
    Problem,
    assignments,
    refuse_extra_arguments,
)
from emodm.errors import EmodmError
from emodm.study.wording import counted, id_ranges

if TYPE_CHECKING:
    from emodm.problems.file_schema import ProblemSpec


def check(problem: Problem) -> None:
    """Validate a problem file, and run its simulator on one design."""
    import numpy as np

    from emodm.problems.file_schema import read_problem
    from emodm.problems.simulator import Simulator

    spec = read_problem(problem)
    sizes = [spec.codec.n_var, spec.codec.n_obj, len(spec.constraints)]
    parts = map(counted, sizes, ["variable", "objective", "constraint"])
    print(f"{problem} is valid: {', '.join(parts)}.", flush=True)
    if spec.simulator is None:
        print("It has no simulator, so use it with `emodm ask` and `emodm tell`.")
        return
    root, start = Path(tempfile.mkdtemp(prefix="emodm-check-")), time.monotonic()
    simulator = Simulator(spec, problem, root)
    [(_, result)] = simulator.run([(1, spec.codec.decode(np.full(spec.codec.n_var, 0.5)))])
    if result.failure:
        raise EmodmError(f"the middle design failed: {simulator.explain(1, result.failure)}")
    print(f"The middle design ran in {time.monotonic() - start:.1f} s, in {simulator.folder(1)}:")
    for name, value in zip(spec.outputs, result.values, strict=True):
        print(f"  {name} = {value:g} {spec.units.get(name, '')}".rstrip())


def solve(
    context: Context,
    problem: Problem,
    study: Folder,
    history: History = None,
    model: Model = None,
    jobs: Annotated[int, Option("--jobs", "-j", min=1, help="Simulations at a time.")] = 1,
    evaluations: Evaluations = None,
    slurm: Annotated[bool, Option("--slurm", help="Run each design as a SLURM job.")] = False,
    sbatch: Annotated[
        list[str] | None, Option(help="An option for sbatch, as mem=8G. Implies --slurm.")
    ] = None,
    retry_failed: Annotated[
        bool, Option("--retry-failed", help="Run the failed designs again.")
    ] = False,
    same_simulator: Annotated[
        bool, Option("--same-simulator", help="The changed command gives the same results.")
    ] = False,
    device: Device = "auto",
) -> None:
    """Run the simulator until the budget is spent. The same command resumes."""
    from emodm.problems.file_schema import read_problem
    from emodm.problems.simulator import simulator_command
    from emodm.study.study import Study

    refuse_extra_arguments(context)
    options = assignments("--sbatch", sbatch or []) if slurm or sbatch else None
    simulator_command(read_problem(problem), problem)  # Refuse before any folder is made.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    opened = Study(
        study,
        problem,
        history=history,
        model=model,
        evaluations=evaluations,
        same_simulator=same_simulator,
        device=device,
    )
    try:
        opened.solve(jobs, slurm=options, retry_failed=retry_failed)
    except KeyboardInterrupt:
        stored = counted(len(opened.journal().results), "result")
        print(f"Stopped, with {stored} stored. The same command resumes.", file=sys.stderr)
        raise
    print(opened.status())


def ask(
    context: Context,
    study: Folder,
    problem: Annotated[Path | None, Option(help="The problem file, the first time.")] = None,
    n: Annotated[int | None, Option("-n", min=1, help="How many. Default: a batch.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .csv or .xlsx file. Default: print CSV.")
    ] = None,
    pending: Annotated[
        bool, Option("--pending", help="Write the outstanding designs again, and no new ones.")
    ] = False,
    history: History = None,
    model: Model = None,
    evaluations: Evaluations = None,
    device: Device = "auto",
) -> None:
    """Write designs to evaluate, with empty columns for their results."""
    from emodm.study.study import Study
    from emodm.study.telling import require_told
    from emodm.tables import require_writable, write_table

    refuse_extra_arguments(context)
    opened = Study(
        study, problem, history=history, model=model, evaluations=evaluations, device=device
    )
    journal = opened.journal()
    if output:
        require_writable(output, 1 + journal.spec.codec.n_var + len(journal.spec.outputs))
        require_told(journal, output)
    designs = opened.pending() if pending else opened.ask(n)
    earlier = [] if pending else journal.pending
    note = f" Still outstanding: {id_ranges(earlier)}; --pending writes them." if earlier else ""
    if designs.empty and pending:
        raise EmodmError(f"{study}: no design is outstanding")
    if designs.empty and len(journal) < journal.budget:
        raise EmodmError(f"{study}: every possible design has been asked for.{note}")
    if designs.empty:
        raise EmodmError(
            f"{study}: the budget of {journal.budget} is spent; extend it with --evaluations.{note}"
        )
    write_table(designs.reindex(columns=[*designs, *journal.spec.outputs]), output)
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
    conditions = ", ".join(f"{name} = {value}" for name, value in spec.conditions.items())
    return f"Fill in {outputs}, at {conditions}." if conditions else f"Fill in {outputs}."
