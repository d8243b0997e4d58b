"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from emodm.errors import EmodmError

Folder = Annotated[Path, Argument(help="The study's folder.")]
Problem = Annotated[Path, Argument(help="The problem file.")]
SameSimulator = Annotated[
    bool, Option("--same-simulator", help="The changed simulator gives the same results.")
]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]


def assignments(option: str, items: list[str]) -> dict[str, str]:
    """Read `name=value` items."""
    pairs = [item.partition("=") for item in items]
    for name, equals, _ in pairs:
        if not equals:
            raise EmodmError(f"{option}: write name=value, not {name!r}")
    return {name.strip().lstrip("-"): value.strip() for name, _, value in pairs}
