"""Running a command so that none of its processes outlives it, its timeout, or its worker."""

import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

MARK = "EMODM_ATTEMPT"
"""Descendants inherit this variable, and so are found even if they leave their session."""

POLL_SECONDS = 0.02

SHUTDOWN_SECONDS = 2
"""When a whole job is cancelled, the simulator may get the signal this much before its worker."""

_GUARD = """trap '' HUP INT TERM
read session && read _ || exec "$PYTHON" -P -m "$MODULE" "${session:-0}" "$1" "$2"
"""
"""Waits on a pipe from the worker, and cleans up if that closes early. It is a shell, so that it
is small, and survives when every Python process is killed."""


def execute(
    command: Sequence[str],
    work: Path,
    printed: Callable[[bytes], object],
    *,
    timeout: float | None,
    grace: float,
    lock: int,
) -> str:
    """Run the command in `work`, and return what went wrong. `lock` stays open while it lives."""
    mark = os.urandom(16).hex()
    with _guarded(mark, grace, lock) as tell_guard:
        try:
            process = subprocess.Popen(
                command,
                cwd=work,
                env=os.environ | {MARK: mark, "PWD": str(work)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            return f"could not start {command[0]}: {error.strerror}"
        assert process.stdout is not None
        pipe, code = process.stdout.fileno(), None
        deadline = time.monotonic() + (timeout or float("inf"))
        try:
            tell_guard(process.pid)
            while (code := process.poll()) is None and time.monotonic() < deadline:
                _relay(pipe, printed)
        finally:
            # A run that ends by itself may leave a server behind on purpose, in another session.
            end_all(process.pid, mark if code is None else "", grace, lambda: _relay(pipe, printed))
            process.wait()
            _relay(pipe, printed, wait=0)
    if code is None:
        return f"timed out after {timeout:g} s"
    if abs(code) in (signal.SIGTERM, 128 + signal.SIGTERM):
        time.sleep(SHUTDOWN_SECONDS)
    if code < 0:
        return f"killed by signal {-code} ({signal.strsignal(-code)})"
    return f"exit status {code}" if code else ""


def end_all(session: int, mark: str, grace: float, pause: Callable[[], object]) -> None:
    """SIGTERM, `grace` seconds, then SIGKILL. What a cleanup starts meanwhile gets the rest."""
    alive = _descendants(session, mark, set())
    _send(alive, signal.SIGTERM)
    deadline = time.monotonic() + grace
    # A process that SIGKILL cannot end, as on a hung file system, is given up after as long again.
    while alive and (overdue := time.monotonic() - deadline) < grace:
        if overdue > 0:
            _send(alive, signal.SIGKILL)
        pause()
        alive = _descendants(session, mark, alive)


def _descendants(session: int, mark: str, known: set[psutil.Process]) -> set[psutil.Process]:
    """The living processes that are in the session, bear the mark, or descend from a known one."""
    found = set(known)
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if (session and os.getsid(pid) == session) or (
                mark and psutil.Process(pid).environ().get(MARK) == mark
            ):
                found.add(psutil.Process(pid))
    for process in list(found):
        with suppress(psutil.Error):
            if process.parent() not in found:
                found.update(process.children(recursive=True))
    return set(filter(_lives, found))


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def _send(processes: set[psutil.Process], number: int) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


def _relay(pipe: int, printed: Callable[[bytes], object], wait: float = POLL_SECONDS) -> None:
    """Pass on what is in the pipe, of which Linux holds 1 MiB at most."""
    if select.select([pipe], [], [], wait)[0]:
        if content := os.read(pipe, 1 << 20):
            printed(content)
        else:
            time.sleep(wait / 4)


@contextmanager
def _guarded(mark: str, grace: float, lock: int) -> Iterator[Callable[[int], object]]:
    with subprocess.Popen(
        ["/bin/sh", "-c", _GUARD, "guard", mark, str(grace)],
        env=os.environ | {"PYTHON": sys.executable, "MODULE": __name__},
        stdin=subprocess.PIPE,
        bufsize=0,
        pass_fds=[lock],
        start_new_session=True,
    ) as guard:

        def tell(session: int) -> None:
            assert guard.stdin is not None
            with suppress(BrokenPipeError):
                guard.stdin.write(b"%d\n" % session)

        yield tell
        guard.kill()


if __name__ == "__main__":
    end_all(int(sys.argv[1]), sys.argv[2], float(sys.argv[3]), lambda: time.sleep(POLL_SECONDS))
