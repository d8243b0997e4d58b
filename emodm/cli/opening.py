"""The options of every command that may start a study: solve, ask and add."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from emodm.cli.options import Device, SameSimulator

if TYPE_CHECKING:
    from emodm.study.study import Study

TAKE_EXTRA_ARGUMENTS = {"allow_extra_args": True}
"""For a command under `with_opening`, which says more of them than the parser would."""


@dataclass(frozen=True)
class Opening:
    history: Annotated[
        list[str] | None, Option(help="Earlier studies and runs: a path or a quoted pattern.")
    ] = None
    model: Annotated[
        Path | None, Option(help="A model from `emodm train`, in place of --history.")
    ] = None
    evaluations: Annotated[int | None, Option(min=1, help="Set or extend the whole budget.")] = None
    same_simulator: SameSimulator = False
    device: Device = "auto"

    def study(self, folder: Path, problem: Path | None) -> "Study":
        from emodm.study.study import Study

        return Study(folder, problem, **asdict(self))


def with_opening(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the fields of `Opening` as options, which it gets as its first argument."""
    shared = inspect.signature(Opening).parameters

    @wraps(command)
    def run(context: Context, **given: Any) -> None:
        opening = Opening(**{name: given.pop(name) for name in shared})
        # A pattern that the shell expanded has shifted the arguments, so none can be trusted.
        if context.args:
            hint = "; put the pattern in quotes: --history 'runs/week*'"
            context.fail(f"Too many arguments{hint if opening.history else ''}")
        command(opening, **given)

    first, *own = inspect.signature(command).parameters.values()
    parameters = [first.replace(name="context", annotation=Context), *own, *shared.values()]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
