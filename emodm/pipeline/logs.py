"""A job's log, and the account of failed jobs that is read back from the logs."""

import os
import re
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from emodm.errors import EmodmError
from emodm.pipeline.jobs import with_seeds
from emodm.text import listed

FAILED = "\nfailed: "
"""What stands before the cause, at the end of a failed job's log."""

LISTED_CAUSES = 10


@contextmanager
def output_to(log: Path) -> Iterator[None]:
    """Redirect the descriptors themselves, to catch compiled code and simulators as well."""
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with log.open("w") as file:
        for descriptor in saved:
            os.dup2(file.fileno(), descriptor)
    try:
        yield
    finally:
        sys.stdout.flush()
        for descriptor, original in saved.items():
            os.dup2(original, descriptor)
            os.close(original)


def cause(error: BaseException) -> str:
    """The error in one line, with the place in the working folder's own code that raised it."""
    if isinstance(error, EmodmError):
        return str(error)
    text = f"{type(error).__name__}: {error}"
    libraries = Path(sys.prefix), Path(__file__).parents[1]
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(frame.filename)
        if file.is_relative_to(Path.cwd()) and not any(map(file.is_relative_to, libraries)):
            return f"{file.relative_to(Path.cwd())}, line {frame.lineno}: {text}"
    return text


def note_failure(log: Path, why: str) -> None:
    """For a job that could not write its cause itself."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a", errors="replace") as file:
        print(FAILED + why, file=file)


def noted_failure(log: Path) -> str:
    """The cause at the end of a log, if there is one."""
    text = log.read_text(errors="replace") if log.exists() else ""
    _, failed, why = text.rpartition(FAILED)
    return why.strip() if failed else ""


def failures(folder: Path, since: float, title: Callable[[str], str]) -> str:
    """Each cause once, with its jobs and one log. A mistake in a module fails every seed alike."""
    logs = defaultdict(list)
    for log in sorted(folder.rglob("*.log")):
        if log.stat().st_mtime >= since and (why := noted_failure(log)):
            logs[why].append(log)
    lines = [
        f"error in {len(found)} job{'s' * (len(found) > 1)}: {why}\n"
        f"    {listed(_titles(found, title))}\n    log: {found[0]}"
        for why, found in list(logs.items())[:LISTED_CAUSES]
    ]
    return "\n".join([*lines, "The other results are kept, and the same command runs the rest."])


def _titles(logs: list[Path], title: Callable[[str], str]) -> list[str]:
    seeds: dict[str, list[int]] = defaultdict(list)
    for log in logs:
        if seed := re.fullmatch(r"seed-(\d+)", log.stem):
            seeds[log.parent.name].append(int(seed[1]))
        else:
            seeds[log.stem] = []
    return [with_seeds(title(name), sorted(own)) for name, own in seeds.items()]
