"""The `emodm` command. Each command imports what it needs when it runs, so `--help` is quick."""

import io
import logging
import sys
from typing import Annotated

import typer

import emodm
from emodm.cli.changing import add, amend
from emodm.cli.deciding import front, pick, report, status
from emodm.cli.learning import import_, train
from emodm.cli.opening import TAKE_EXTRA_ARGUMENTS
from emodm.cli.pipeline import PASS_OTHER_FLAGS, init, pipeline
from emodm.cli.predicting import accuracy, predict, sensitivity
from emodm.cli.rank import rank
from emodm.cli.sheets import ask, tell
from emodm.cli.solving import check, solve
from emodm.errors import EmodmError

app = typer.Typer(
    help="Multi-objective optimisation for problems where every evaluation is costly.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(check)
app.command(context_settings=TAKE_EXTRA_ARGUMENTS)(solve)
app.command(context_settings=TAKE_EXTRA_ARGUMENTS)(ask)
app.command()(tell)
app.command(context_settings=TAKE_EXTRA_ARGUMENTS)(add)
for command in (amend, status, front, pick, report, predict, accuracy, sensitivity):
    app.command()(command)
app.command("import")(import_)
app.command()(train)
app.command()(rank)
app.command(context_settings=PASS_OTHER_FLAGS)(pipeline)
app.command()(init)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"emodm {emodm.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version and exit.")
    ] = False,
) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("emodm").setLevel(logging.INFO)


def main() -> None:
    """Run the command line. A mistake that the user can mend prints no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A unit such as °C must print in any locale.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="emodm")
    except EmodmError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {place}{error.strerror or error}")
