"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from emodm.errors import EmodmError

Folder = Annotated[Path, Argument(help="The study's folder.")]
Problem = Annotated[Path, Argument(help="The problem file.")]
History = Annotated[
    list[str] | None, Option(help="Earlier studies and runs: a path or a quoted pattern.")
]
Model = Annotated[Path | None, Option(help="A model from `emodm train`, in place of --history.")]
Evaluations = Annotated[int | None, Option(min=1, help="Set or extend the whole budget.")]
SameSimulator = Annotated[
    bool, Option("--same-simulator", help="The changed simulator gives the same results.")
]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]

TAKE_EXTRA_ARGUMENTS = {"allow_extra_args": True}
"""For the commands that call `refuse_extra_arguments`, which says more than the parser would."""


def refuse_extra_arguments(context: Context) -> None:
    """A pattern that the shell expanded has shifted the arguments, so none can be trusted."""
    if context.args:
        hint = "; put the pattern in quotes: --history 'runs/week*'"
        context.fail(f"Too many arguments{hint if context.params['history'] else ''}")


def assignments(option: str, items: list[str]) -> dict[str, str]:
    """Read `name=value` items."""
    pairs = [item.partition("=") for item in items]
    for name, equals, _ in pairs:
        if not equals:
            raise EmodmError(f"{option}: write name=value, not {name!r}")
    return {name.strip().lstrip("-"): value.strip() for name, _, value in pairs}
