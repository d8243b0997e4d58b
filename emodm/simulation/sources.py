"""The files that make up a simulator, and digests that show when one of them is edited."""

import ast
import hashlib
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from emodm.simulation.layout import INPUT, OUTPUT
from emodm.simulation.spec import SimulatorSpec


def fingerprint(simulator: SimulatorSpec | None, home: Path) -> dict[str, str]:
    """The digest of each of the simulator's files, by its path from `home`."""
    files = with_imports(named_files(simulator, home), home) if simulator else []
    return {Path(os.path.relpath(file, home)).as_posix(): file_digest(file) for file in files}


def edited(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """The files that two fingerprints disagree on. One that was not needed before is scratch."""
    return [name for name, digest in before.items() if now.get(name, digest) != digest]


def named_files(simulator: SimulatorSpec, home: Path) -> list[Path]:
    """The programs, scripts and data near `home` that the simulator names."""
    if simulator.python:
        return list(_modules_along(home, simulator.python.partition(":")[0].split(".")))
    words = shlex.split(simulator.command or "")
    names = [re.sub(r"^\{home\}/", "", word.rpartition("=")[2]) for word in words]
    paths = [home / name for name in names if Path(name).name not in (INPUT, OUTPUT)]
    return [path for path in paths if path.is_relative_to(home) and os.path.isfile(path)]  # noqa: PTH113


def with_imports(files: Iterable[Path], root: Path) -> list[Path]:
    """The files, and the modules that they import from their own folder or from `root`."""
    found: dict[Path, Path] = {}
    waiting = list(files)
    while waiting:
        if (real := (file := waiting.pop()).resolve()) not in found:
            found[real] = file
            if file.suffix == ".py":
                with suppress(SyntaxError, ValueError):  # reported when the file is run
                    waiting.extend(_local_imports(file, root))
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


def _modules_along(folder: Path, parts: list[str]) -> Iterator[Path]:
    for part in parts:
        candidates = folder / f"{part}.py", folder / part / "__init__.py"
        yield from (candidate for candidate in candidates if candidate.is_file())
        folder /= part
