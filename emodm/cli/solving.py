"""The commands that run a simulator: check and solve."""

import signal
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated

from typer import Option

from emodm.cli.opening import Opening, with_opening
from emodm.cli.options import Folder, Problem, assignments
from emodm.errors import EmodmError
from emodm.study.wording import counted, listed, stated


def check(problem: Problem) -> None:
    """Validate a problem file, and run its simulator on one design."""
    from emodm.simulation.simulator import Simulator, middle_design
    from emodm.simulation.slots import Slots, Task, in_turn
    from emodm.study.problem_file import read_problem

    spec = read_problem(problem)
    sizes = [spec.codec.n_var, spec.codec.n_obj, len(spec.constraints)]
    parts = map(counted, sizes, ["variable", "objective", "constraint"])
    print(f"{problem} is valid: {', '.join(parts)}.", flush=True)
    for name, value in spec.conditions.items():
        if isinstance(value, list):
            print(f"Condition: {stated(name, value)}", flush=True)
    if spec.simulator is None:
        print("It has no simulator, so use it with `emodm ask` and `emodm tell`.")
        return
    root, start = Path(tempfile.mkdtemp(prefix="emodm-check-")), time.monotonic()
    simulator = Simulator.of_file(spec, problem, root)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    [(_, result)] = Slots(simulator, 1).run(in_turn([Task(1, middle_design(spec))], 1))
    if result.failure:
        raise EmodmError(f"the middle design failed: {simulator.explain(1, result.failure)}")
    print(f"The middle design ran in {time.monotonic() - start:.1f} s, in {simulator.folder(1)}:")
    for name, value in zip(spec.outputs, result.values, strict=True):
        print(f"  {name} = {value:g} {spec.units.get(name, '')}".rstrip())
    if result.extras:
        print(f"It also gave {', '.join(listed(list(result.extras), 10))}.")


@with_opening
def solve(
    opening: Opening,
    problem: Problem,
    study: Folder,
    jobs: Annotated[int, Option("--jobs", "-j", min=1, help="Simulations at a time.")] = 1,
    lockstep: Annotated[
        bool, Option("--lockstep", help="Finish each batch first, so that a run repeats exactly.")
    ] = False,
    slurm: Annotated[bool, Option("--slurm", help="Run each design as a SLURM job.")] = False,
    sbatch: Annotated[
        list[str] | None, Option(help="An option, as mem=8G or exclusive. Implies --slurm.")
    ] = None,
    retry_failed: Annotated[
        bool, Option("--retry-failed", help="Run the failed designs again.")
    ] = False,
) -> None:
    """Run the simulator until the budget is spent. The same command resumes."""
    from emodm.simulation.simulator import checked_recipe
    from emodm.study.problem_file import read_problem

    flags = [item if "=" in item else f"{item}=" for item in sbatch or []]
    options = assignments("--sbatch", flags) if slurm or sbatch else None
    checked_recipe(read_problem(problem), problem)  # Refuse before any folder is made.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    opened = opening.study(study, problem)
    try:
        opened.solve(jobs=jobs, lockstep=lockstep, slurm=options, retry_failed=retry_failed)
    except KeyboardInterrupt:
        stored = counted(len(opened.journal().results), "result")
        print(f"Stopped, with {stored} stored. The same command resumes.", file=sys.stderr)
        raise
    print(opened.status())
