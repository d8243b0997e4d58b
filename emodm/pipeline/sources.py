"""Hashing users' own code and problem files by content, so that editing them reruns their jobs."""

from __future__ import annotations

import ast
import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from emodm.pipeline.versions import digest
from emodm.simulation.simulator import simulator_command

if TYPE_CHECKING:
    from emodm.optimise.file_problem import FileProblem


def content_digest(files: Iterable[Path]) -> str:
    """A hash of the files, and of the modules that they import from their or the working folder."""
    contents: dict[Path, str] = {}
    waiting = [file.resolve() for file in files]
    while waiting:
        if (file := waiting.pop()) not in contents:
            with file.open("rb") as stream:
                contents[file] = hashlib.file_digest(stream, "sha256").hexdigest()
            if file.suffix == ".py":
                with suppress(SyntaxError):  # reported when the file is run
                    waiting.extend(_local_imports(file))
    return digest(*contents.values())


def simulator_files(problem: FileProblem) -> list[Path]:
    """The files beside a problem file that its simulator names: programs, scripts and data."""
    home, words = problem.path.parent, simulator_command(problem.spec, problem.path)
    if problem.spec.simulator and (function := problem.spec.simulator.python):
        return list(_modules_along(home, function.partition(":")[0].split(".")))
    named = [Path(word.rpartition("=")[2].replace("{home}", str(home))) for word in words]
    return [path for path in named if path.is_relative_to(home) and path.is_file()]


def _local_imports(file: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        package, level = getattr(node, "module", None) or "", getattr(node, "level", 0)
        roots = [file.parents[level - 1]] if level else [file.parent, Path.cwd()]
        for alias in node.names:
            parts = f"{package}.{alias.name}".lstrip(".").split(".")
            if parts[0] != "emodm":  # its stages have versions
                yield from (module for root in roots for module in _modules_along(root, parts))


def _modules_along(folder: Path, parts: list[str]) -> Iterator[Path]:
    for part in parts:
        candidates = folder / f"{part}.py", folder / part / "__init__.py"
        yield from (candidate for candidate in candidates if candidate.is_file())
        folder /= part
