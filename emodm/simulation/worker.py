"""The process that watches over one design's evaluation, and leaves its result on disk.

It outlives the program that started it, so an evaluation that is under way when that program is
killed still ends, or times out, and is found by the next run. It starts once for every design, and
so keeps to the standard library.

A design's folder holds job.json, log.txt, result.json, and a subfolder for each attempt.
"""

import fcntl
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

from emodm.files import atomic
from emodm.simulation.layout import JOB, LOG, RESULT
from emodm.simulation.result import Result, failed, judge

SHUTDOWN_SECONDS = 2
"""When a whole job is cancelled, the simulator may get the signal this much before its worker."""

QUOTED_CHARACTERS = 300
"""How much of an output that was not accepted goes into the log."""


def read_result(folder: Path) -> Result | None:
    path = folder / RESULT
    return Result(**json.loads(path.read_bytes())) if path.exists() else None


def supervise(folder: Path) -> None:
    """Evaluate the folder's job, unless an earlier worker has done so or is about to."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with (folder / ".lock").open("a") as lock, (folder / LOG).open("ab", buffering=0) as log:
        with suppress(OSError):  # Without locks the work may be done twice, in separate folders.
            fcntl.flock(lock, fcntl.LOCK_EX)
        if read_result(folder):
            return
        job = json.loads((folder / JOB).read_bytes())
        for _ in range(job["retries"] + 1):
            if not (result := _attempt(job, folder, log)).failure:
                break
        with atomic(folder / RESULT) as draft:
            draft.write_text(json.dumps(asdict(result)))


def _attempt(job: dict[str, Any], folder: Path, log: IO[bytes]) -> Result:
    work = folder / f"attempt-{len(list(folder.glob('attempt-*'))) + 1}"
    work.mkdir()
    source, target = work / "input.json", work / "output.json"
    source.write_text(json.dumps(job["input"]))
    fill = {"input": source, "output": target, "folder": work, "id": job["id"], "home": job["home"]}
    placeholder = re.compile(rf"(?<!\$)\{{({'|'.join(fill)})\}}")
    command = [placeholder.sub(lambda name: str(fill[name[1]]), word) for word in job["command"]]
    _note(log, f"{work.name}: {shlex.join(command)}")
    if failure := _execute(command, work, log, job["timeout"]):
        return failed(job["outputs"], failure)
    if (found := _read_object(target)) is None:
        _note(log, 'the command must write an object such as {"mass": 3.2} to the file {output}')
        failure = "the output is not a JSON object" if target.exists() else "wrote no output"
        return failed(job["outputs"], failure)
    if (result := judge(found, job["outputs"])).failure:
        _note(log, f"the output was {json.dumps(found):.{QUOTED_CHARACTERS}}")
    return result


def _read_object(path: Path) -> dict[str, Any] | None:
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _note(log: IO[bytes], text: str) -> None:
    log.write(f"--- {text}\n".encode(errors="replace"))


def _execute(command: list[str], work: Path, log: IO[bytes], timeout: float | None) -> str:
    """Run the command in a process group that ends with it. Return what went wrong."""
    try:
        process = subprocess.Popen(
            command, cwd=work, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
        )
    except OSError as error:
        return f"could not start {command[0]}: {error.strerror}"
    try:
        code = process.wait(timeout)
    except subprocess.TimeoutExpired:
        return f"timed out after {timeout:g} s"
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    if abs(code) in (signal.SIGTERM, 128 + signal.SIGTERM):
        time.sleep(SHUTDOWN_SECONDS)
    if code < 0:
        return f"killed by signal {-code} ({signal.strsignal(-code)})"
    return f"exit status {code}" if code else ""


if __name__ == "__main__":
    supervise(Path(sys.argv[1]))
