"""The steps that a feature is timed in. Each runs in a process of its own."""

import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

Work = Callable[[], object]

CALL_SECONDS = Path("call_seconds.txt")
"""Where a process leaves the time of its call, which is less than its own."""

WATCHER = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(code)
"""
"""A process's peak memory starts at its parent's, so each step gets a small parent."""


@dataclass(frozen=True)
class Setup:
    """Writes input files, and is not timed."""

    work: Work

    def run(self) -> None:
        self.work()


@dataclass(frozen=True)
class Timed:
    task: str
    needed: bool = field(default=False, kw_only=True)
    """Whether later steps use its files, so that it runs before them even when it is not timed."""


@dataclass(frozen=True)
class Call(Timed):
    """A Python call. `prepare` does the imports and returns it, so only the call is timed."""

    prepare: Callable[[], Work]
    through: str = "Python"
    repeat: bool = False
    """For a quick call that changes nothing: warm it up, then take the mean over 0.2 s."""

    def run(self) -> None:
        timer = timeit.Timer(self.prepare(), "gc.enable()", timer=time.process_time)
        calls, seconds = 1, timer.timeit(1)
        if self.repeat:
            calls, seconds = timer.autorange()
        CALL_SECONDS.write_text(str(seconds / calls))


@dataclass(frozen=True)
class Job(Timed):
    """Jobs of the pipeline, timed with Python's start and the imports, as on a cluster."""

    work: Work
    through = "pipeline"

    def run(self) -> None:
        self.work()


@dataclass(frozen=True)
class Command(Timed):
    """`emodm` with these arguments, timed from start to end."""

    arguments: str
    through = "CLI"


Step = Setup | Call | Job | Command


def measure(arguments: list[str], folder: Path) -> tuple[float, int]:
    """Run Python on one thread. Return its CPU seconds, children included, and its peak MB."""
    watcher = subprocess.run(
        [sys.executable, "-S", "-c", WATCHER, sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    if watcher.returncode:
        sys.exit(f"python {' '.join(arguments)} failed:\n{watcher.stderr}")
    seconds, peak = watcher.stdout.split()
    if (own := folder / CALL_SECONDS).exists():
        seconds = own.read_text()
        own.unlink()
    return float(seconds), int(peak) >> (20 if sys.platform == "darwin" else 10)
