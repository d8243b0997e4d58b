"""The process that watches over one design's evaluation, and leaves its result on disk.

It outlives the program that started it, so an evaluation that is under way when that program is
killed still ends, or times out, and is found by the next run. It starts once for every design, and
so loads no large library.
"""

import fcntl
import json
import shlex
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from emodm.simulation.job import Job, read_object
from emodm.simulation.layout import INPUT, LOG, OUTPUT, private_name
from emodm.simulation.logs import Log
from emodm.simulation.processes import execute
from emodm.simulation.readings import LARGEST_BYTES, read_outputs
from emodm.simulation.result import Result, failed
from emodm.simulation.sources import first_edited
from emodm.simulation.templates import filled

QUOTED_CHARACTERS = 300
"""How much of an output that was not accepted goes into the log."""


def supervise(folder: Path) -> None:
    """Evaluate the folder's job, unless an earlier worker has done so or is about to."""
    signal.signal(signal.SIGTERM, _leave)
    with (folder / ".lock").open("a") as lock, closing(Log(folder / LOG)) as log:
        with suppress(OSError):  # Without locks the work may be done twice, in separate folders.
            fcntl.flock(lock, fcntl.LOCK_EX)
        if (job := Job.read(folder)).result():
            return
        for _ in range(job.recipe.retries + 1):
            if name := first_edited(job.recipe.sources, Path(job.recipe.home)):
                log.note(f"not run, since {name} was edited or removed")
                return
            if not (result := _attempt(job, log, lock.fileno())).failure:
                break
        job.store(result)


def _leave(*_: object) -> None:
    """A second SIGTERM must not cut short the simulator's grace."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    sys.exit(1)


def _attempt(job: Job, log: Log, lock: int) -> Result:
    recipe, printed = job.recipe, bytearray()
    taken = {path.name for path in job.folder.glob("attempt-*")}
    names = (f"attempt-{number}" for number in range(1, len(taken) + 2))
    work = job.folder / next(name for name in names if name not in taken)
    command = [job.fill(word, work) for word in recipe.command]
    log.note(f"{work.name}: {shlex.join(command)}")
    keep = any(not reading.get("file") for reading in recipe.readings.values())

    def relay(content: bytes) -> None:
        log.write(content)
        if keep and len(printed) <= LARGEST_BYTES:
            printed.extend(content)

    with _inputs(job, work):
        start = time.monotonic()
        failure = execute(
            command, work, relay, timeout=recipe.timeout, grace=recipe.grace, lock=lock
        )
        seconds = time.monotonic() - start
        result = failed(recipe.outputs, failure) if failure else _outputs(job, work, printed, log)
    return replace(result, seconds=seconds)


@contextmanager
def _inputs(job: Job, work: Path) -> Iterator[None]:
    """Fill the attempt's folder. Copies that the simulator only read are removed afterwards."""
    home, stamps = Path(job.recipe.home), {}

    def copy(source: str | Path, target: str | Path) -> None:
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        Path(target).unlink(missing_ok=True)
        shutil.copy2(source, target)
        stamps[Path(target)] = _stamp(Path(target))

    work.mkdir()
    for name in job.recipe.copies:
        if (home / name).is_dir():
            shutil.copytree(
                home / name, work / private_name(name), copy_function=copy, dirs_exist_ok=True
            )
        else:
            copy(home / name, work / private_name(name))
    for name in job.recipe.templates:
        (target := work / private_name(name)).parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        stamps.pop(target, None)
        target.write_bytes(filled((home / name).read_bytes(), job.input))
        shutil.copymode(home / name, target)
    for reading in job.recipe.readings.values():
        if (stale := work / job.fill(reading.get("file", ""), work)) in stamps:
            stale.unlink(missing_ok=True)
    (work / INPUT).write_text(json.dumps(job.input))
    try:
        yield
    finally:
        for path, stamp in stamps.items():
            with suppress(OSError):
                if _stamp(path) == stamp:
                    path.unlink()


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _outputs(job: Job, work: Path, printed: bytearray, log: Log) -> Result:
    recipe, written = job.recipe, read_object(work / OUTPUT)
    if written is None and not recipe.readings:
        log.note('the command must write an object such as {"mass": 3.2} to the file {output}')
        exists = (work / OUTPUT).exists()
        cause = "the output is not a JSON object" if exists else "wrote no output"
        return failed(recipe.outputs, cause)
    read, faults = read_outputs(recipe.readings, lambda name: work / job.fill(name, work), printed)
    for name, fault in faults.items():
        log.note(f"{name}: {fault}")
    found = {k: v for k, v in (written or {}).items() if k not in recipe.readings} | read
    if (result := job.judge(found)).failure:
        log.note(f"the output was {json.dumps(found):.{QUOTED_CHARACTERS}}")
    return result


if __name__ == "__main__":
    supervise(Path(sys.argv[1]))
