"""The commands that read a study: status, front, pick and report."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from emodm.cli.options import Folder, assignments
from emodm.errors import EmodmError
from emodm.files import atomic
from emodm.study.wording import brief, counted

Weights = Annotated[str | None, Option(help="Weigh the objectives, as mass=2,stiffness=1.")]
Number = Annotated[int | None, Option("--id", help="Take this design.")]
Tolerance = Annotated[
    list[str] | None, Option(help="Predict how it fares within, say, width=0.1 or cap=5%.")
]


def status(study: Folder) -> None:
    """Show the budget, failures, progress, and whether the history helped."""
    from emodm.study.study import Study

    print(Study(study).status())


def front(
    study: Folder,
    output: Annotated[Path | None, Option("--output", "-o", help="A .csv or .xlsx file.")] = None,
    every: Annotated[bool, Option("--all", help="Every evaluation, failures too.")] = False,
) -> None:
    """Print the feasible non-dominated designs as CSV."""
    from emodm.study.study import Study
    from emodm.tables import write_table

    found = Study(study).findings()
    write_table(table := found.full_table() if every else found.front_table(), output)
    found.warn()
    _remark(found.pressed)
    if output:
        print(f"Wrote {counted(len(table), 'design')} to {output}.")
    if table.empty:
        lacking = "a result" if every else "succeeded and met every constraint"
        print(f"No design has {lacking} yet.", file=sys.stderr)


def pick(
    study: Folder,
    minimize: Annotated[str | None, Option(help="Take the design with the least of this.")] = None,
    maximize: Annotated[str | None, Option(help="Take the design with the most of this.")] = None,
    where: Annotated[list[str] | None, Option(help="A condition, as 'stiffness >= 40'.")] = None,
    topsis: Weights = None,
    vikor: Weights = None,
    number: Number = None,
    tolerance: Tolerance = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write it as the simulator's JSON input.")
    ] = None,
) -> None:
    """Choose one design: the knee of the front, unless a goal or weights are given."""
    from emodm.study.study import Study

    if output and output.suffix.lower() in {".csv", ".tsv", ".xlsx", ".yaml", ".yml"}:
        raise EmodmError(f"{output}: the design is written as JSON; name a .json file")
    opened = Study(study)
    chosen = opened.pick(
        minimize=minimize,
        maximize=maximize,
        where=where or (),
        topsis=_weights("--topsis", topsis),
        vikor=_weights("--vikor", vikor),
        id=number,
        tolerances=assignments("--tolerance", tolerance or []),
    )
    spec = opened.journal().spec
    print(f"Design {chosen.id}: {chosen.reason}.")
    for name, value in (chosen.outputs | chosen.design).items():
        line = f"  {name} = {brief(value)} {spec.units.get(name, '')}".rstrip()
        estimate = chosen.estimates.get(name)
        print(line if estimate is None else f"{line} observed, {brief(estimate)} estimated")
    if chosen.robustness:
        print(chosen.robustness)
    _remark(chosen.pressed)
    if chosen.misses and number is not None:
        print(f"It does not qualify: {'; '.join(chosen.misses)}.")
    elif chosen.misses:
        raise EmodmError(f"no design qualifies; in the nearest, {'; '.join(chosen.misses)}")
    if output:
        with atomic(output) as draft:
            draft.write_text(json.dumps(chosen.design) + "\n")
        print(f"Wrote {output}.")


def report(
    study: Folder,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Default: report.html in the study.")
    ] = None,
    number: Number = None,
    tolerance: Tolerance = None,
) -> None:
    """Write one HTML file that works offline."""
    from emodm.study.study import Study

    tolerances = assignments("--tolerance", tolerance or [])
    Study(study).report(output, id=number, tolerances=tolerances)
    print(f"Wrote {output or study / 'report.html'}.")


def _remark(sentences: Sequence[str]) -> None:
    for sentence in sentences:
        print(f"{sentence}.", file=sys.stderr)


def _weights(option: str, text: str | None) -> dict[str, float] | list[float] | None:
    if text is None:
        return None
    try:
        if "=" not in text:
            return [float(weight) for weight in text.split(",")]
        return {name: float(w) for name, w in assignments(option, text.split(",")).items()}
    except ValueError:
        raise EmodmError(f"{option}: write weights as mass=2,stiffness=1, not {text!r}") from None
