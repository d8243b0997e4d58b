"""The process that watches over one design's evaluation, and leaves its result on disk.

It outlives the program that started it, so an evaluation that is under way when that program is
killed still ends, or times out, and is found by the next run. It starts once for every design, and
so loads no large library.
"""

import fcntl
import json
import shlex
import signal
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from emodm.errors import EmodmError
from emodm.simulation.inputs import fill_folder, remove_unchanged
from emodm.simulation.job import Job, read_object
from emodm.simulation.layout import LOG, OUTPUT
from emodm.simulation.logs import Log
from emodm.simulation.processes import execute
from emodm.simulation.readings import LARGEST_BYTES, read_outputs
from emodm.simulation.result import Result, failed
from emodm.simulation.sources import edited, present_digests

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
        sources, home = job.recipe.sources, Path(job.recipe.home)
        if names := edited(sources, present_digests(sources, home)):
            log.note(f"not run, since {names[0]} was edited or removed")
            return
        for _ in range(job.recipe.retries + 1):
            if not (result := _attempt(job, log, lock.fileno())).failure:
                break
        if result.failure and job.recipe.copies:
            name = job.recipe.copies[0]
            log.note(f"the command got a copy of {name}; {{home}}/{name} is the original")
        job.store(result, present_digests(sources, home))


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

    work.mkdir()
    try:
        copies = fill_folder(job, work)
    except (OSError, EmodmError) as error:
        log.note(str(error))
        return failed(recipe.outputs, "its input files could not be written")
    start = time.monotonic()
    failure = execute(command, work, relay, timeout=recipe.timeout, grace=recipe.grace, lock=lock)
    seconds = time.monotonic() - start
    remove_unchanged(copies)
    result = failed(recipe.outputs, failure) if failure else _outputs(job, work, printed, log)
    return replace(result, seconds=seconds)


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
