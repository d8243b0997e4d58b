"""The commands that make history and learn from it: import and train."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from emodm.cli.options import Device, assignments
from emodm.study.wording import counted, stated


def import_(
    source: Annotated[Path, Argument(help="A table, or an Optuna database or journal.")],
    problem: Annotated[Path, Option(help="The problem file whose names the columns have.")],
    into: Annotated[Path, Option(help="A new folder for the run.")],
    condition: Annotated[
        list[str] | None,
        Option(help="A condition that held then, as load=3000 or price=FILE:COLUMN."),
    ] = None,
    study: Annotated[str | None, Option(help="Which study of an Optuna storage.")] = None,
) -> None:
    """Store evaluations that were made elsewhere, as history."""
    from emodm.study.imports import import_run
    from emodm.study.other_optimisers import is_optuna_storage, open_optuna

    conditions = assignments("--condition", condition or [])
    found = open_optuna(source, study) if is_optuna_storage(source) else source
    run = import_run(found, problem, into, conditions=conditions)
    print(
        f"Imported {run.evaluations} evaluations ({run.failed.sum()} failed) of "
        f"{run.codec.n_var} variables into {into}. Use them with --history."
    )
    for name, value in run.conditions.items():
        print(f"Recorded condition: {stated(name, value)}")


def train(
    runs: Annotated[list[str], Argument(help="Studies and stored runs, as paths or patterns.")],
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    seed: int = 0,
    device: Device = "auto",
) -> None:
    """Train a model on earlier studies and runs."""
    from emodm.study.history import find_history

    found = find_history(runs)
    from emodm.study import training

    model = training.train([run for _, run in found], seed=seed, device=device)
    model.save(output)
    taught = f"{model.training_evaluations} evaluations in {counted(len(found), 'run')}"
    print(f"Wrote {output}, from {taught}. Use it with --model.")
