"""Which words of a simulator's command name files, and how each job gets to see them.

Programs and scripts run where they are. Any other file or folder might be written to, so each
attempt gets its own copy, unless the command gives its path from `{home}` or in full.
"""

from __future__ import annotations

import os
import re
import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from emodm.simulation.layout import INPUT, OUTPUT, private_name

if TYPE_CHECKING:
    from emodm.simulation.spec import SimulatorSpec

SCRIPT_SUFFIXES = re.compile(
    r"\.(py[cz]?|(ba|z|k|t?c)?sh|m|jl|r|pl|rb|m?js|lua|tcl|wls?|sc[ei]|jar|exe|sif)", re.IGNORECASE
)
"""Scripts, which find their modules beside them, and images that are too large to copy."""

_FROM_HOME = re.compile(r"\{home\}/([^\s'\";]+)")


@dataclass
class Command:
    """The words still have their placeholders. Files are named from the problem file's folder."""

    words: list[str] = field(default_factory=list)
    programs: list[str] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)
    shared: list[str] = field(default_factory=list)


def resolve_command(simulator: SimulatorSpec, home: Path, root: Path | None = None) -> Command:
    """`root` holds the designs' folders, and so is never copied into one."""
    if simulator.python:
        caller = [sys.executable, "-P", "-m", "emodm.simulation.function"]
        return Command([*caller, "{home}", simulator.python, "{input}", "{output}"])
    command = Command()
    templates = {os.path.normpath(name) for name in simulator.templates}
    written = {os.path.normpath(reading.file) for reading in simulator.outputs.values()}
    for position, word in enumerate(shlex.split(simulator.command or "")):
        option, equals, name = word.rpartition("=")
        path, private = home / name, f"{{folder}}/{private_name(name)}"
        if "{home}" in word or Path(name).is_absolute():
            names = {name.removeprefix("{home}/"), *_FROM_HOME.findall(word)}
            _note_explicit(command, sorted(names), home)
        elif os.path.normpath(name) in templates:
            name = name if position and ".." not in name else private
        elif os.path.normpath(name) in written or path.name in (INPUT, OUTPUT):
            pass
        elif _is_file(path) and (position == 0 or _is_program(path)):
            command.programs.append(name)
            name = f"{{home}}/{name}"
        elif _is_file(path) or ("/" in name and _is_folder_apart(path, home, root)):
            command.copies.append(name)
            name = private + "/" * name.endswith("/")
        command.words.append(f"{option}{equals}{name}")
    return command


def _note_explicit(command: Command, names: list[str], home: Path) -> None:
    """Of the files elsewhere, only scripts are the user's own: the rest are installed programs."""
    for name in names:
        if _is_file(path := home / name):
            if path.is_relative_to(home):
                (command.programs if _is_program(path) else command.shared).append(name)
            elif is_script(path):
                command.programs.append(name)


def is_script(path: Path) -> bool:
    return bool(SCRIPT_SUFFIXES.fullmatch(path.suffix)) or _starts_with(path, b"#!")


def _is_program(path: Path) -> bool:
    return is_script(path) or _starts_with(path, b"\x7fELF")


def _starts_with(path: Path, signature: bytes) -> bool:
    with suppress(PermissionError), path.open("rb") as file:
        return file.read(len(signature)) == signature
    return False


def _is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, this is false for a word that is too long to be a name."""
    return os.path.isfile(path)  # noqa: PTH113


def _is_folder_apart(path: Path, home: Path, root: Path | None) -> bool:
    inner = [home.resolve(), (root or home).resolve()]
    return os.path.isdir(path) and not any(p.is_relative_to(path.resolve()) for p in inner)  # noqa: PTH112
