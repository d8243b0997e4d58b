"""The files that make up a simulator, and digests that show when one of them is edited."""

from __future__ import annotations

import ast
import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from emodm.simulation.command import SCRIPT_SUFFIXES, is_script, resolve_command

if TYPE_CHECKING:
    from emodm.simulation.spec import SimulatorSpec

WATCHED_BYTES = 10_000_000
"""Larger files are compared when a run starts, and not again before each design."""

NESTED_FOLDERS = 4
"""How deep below a script the other scripts that it names are looked for."""


def fingerprint(
    simulator: SimulatorSpec | None, home: Path, *, shared: bool = True
) -> dict[str, str]:
    """The digest of each of the simulator's files, by its path from `home` if it has one."""
    files = with_imports(named_files(simulator, home, shared=shared), home) if simulator else []
    paths = [file.relative_to(home) if file.is_relative_to(home) else file for file in files]
    return {path.as_posix(): file_digest(home / path) for path in paths}


def edited(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """The files that two fingerprints disagree on. One that was not needed before is scratch."""
    return [name for name, digest in before.items() if now.get(name, digest) != digest]


def watched(digests: Mapping[str, str], home: Path) -> dict[str, str]:
    return {name: d for name, d in digests.items() if (home / name).stat().st_size <= WATCHED_BYTES}


def present_digests(names: Iterable[str], home: Path) -> dict[str, str]:
    """A file that is gone has an empty digest."""
    return {name: file_digest(home / name) if (home / name).is_file() else "" for name in names}


def named_files(simulator: SimulatorSpec, home: Path, *, shared: bool = True) -> list[Path]:
    """The programs, templates and data that the simulator names.

    `shared` adds the data that is named from `{home}`, which the simulator itself may write to.
    """
    command = resolve_command(simulator, home)
    names = [*command.programs, *command.copies, *(command.shared if shared else ())]
    paths = [home / name for name in [*names, *simulator.templates]]
    if simulator.python:
        paths += _modules_along(home, simulator.python.partition(":")[0].split("."))
    return [path for path in paths if path.is_file()]


def with_imports(files: Iterable[Path], root: Path) -> list[Path]:
    """The files, the modules that they import from their own folder or from `root`, and the
    scripts beside them that those in other languages name."""
    found: dict[Path, Path] = {}
    waiting = list(files)
    while waiting:
        if (real := (file := waiting.pop()).resolve()) not in found:
            found[real] = file
            if file.suffix == ".py":
                with suppress(SyntaxError, ValueError):  # reported when the file is run
                    waiting.extend(_local_imports(file, root))
            elif is_script(file) and file.stat().st_size <= WATCHED_BYTES:
                waiting.extend(_scripts_named(file))
    return list(found.values())


def file_digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _local_imports(file: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        package, level = getattr(node, "module", None) or "", getattr(node, "level", 0)
        roots = file.parents[level - 1 : level] if level else (file.parent, root)
        for alias in node.names:
            parts = f"{package}.{alias.name}".lstrip(".").split(".")
            if parts[0] != "emodm":  # its stages have versions
                yield from (module for folder in roots for module in _modules_along(folder, parts))


def _scripts_named(file: Path) -> Iterator[Path]:
    """A wrapper starts a path in many ways, such as `$(dirname "$0")/` or `$here/`."""
    for word in set(re.findall(r"[\w./-]+", file.read_text(errors="replace"))):
        if SCRIPT_SUFFIXES.fullmatch(Path(word).suffix):
            parts = word.strip("/").split("/")[-NESTED_FOLDERS:]
            paths = (file.parent.joinpath(*parts[start:]) for start in range(len(parts)))
            yield from filter(os.path.isfile, paths)


def _modules_along(folder: Path, parts: list[str]) -> Iterator[Path]:
    for part in parts:
        candidates = folder / f"{part}.py", folder / part / "__init__.py"
        yield from (candidate for candidate in candidates if candidate.is_file())
        folder /= part
