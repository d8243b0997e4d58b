"""The process that imports each stage's libraries once, and forks for every job."""

import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from emodm.pipeline.launch import ADDRESS
from emodm.pipeline.stages import STAGES, run_stage

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
"""Thread pools do not survive a fork, so the preloader must never start one."""

SHORT_FOLDER = "/tmp"
"""A socket's path has about 100 characters at most, and a cluster's TMPDIR can be longer."""


def start_preloader() -> subprocess.Popen[bytes] | None:
    """Serve this process's jobs until it ends, however it ends: that closes the returned pipe.

    Where no socket can be made, each job starts its own Python.
    """
    if (listener := _listen(tempfile.gettempdir()) or _listen(SHORT_FOLDER)) is None:
        return None
    with listener:
        os.environ[ADDRESS] = listener.getsockname()
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | ONE_THREAD,
        )


def _listen(parent: str) -> socket.socket | None:
    with suppress(OSError):
        folder = Path(tempfile.mkdtemp(prefix="emodm-", dir=parent))  # only its owner may enter
        try:
            return socket.create_server(str(folder / "jobs"), family=socket.AF_UNIX)
        except OSError:
            shutil.rmtree(folder)
    return None


def serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # finished jobs need no waiting for
    try:
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            # A script that died mid-request, or a stage that cannot be imported, fails alone.
            with listener.accept()[0] as connection, suppress(OSError, json.JSONDecodeError):
                request = json.loads(connection.makefile().readline())
                with suppress(Exception):
                    STAGES[request["stage"]].preload()
                if os.fork() == 0:
                    listener.close()
                    _work(connection, request)
    finally:
        shutil.rmtree(Path(listener.getsockname()).parent)


def _work(connection: socket.socket, request: dict[str, Any]) -> NoReturn:
    def stop_when_abandoned(workflow: int) -> None:
        select.select([connection.fileno(), workflow], [], [])
        os._exit(1)

    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        threading.Thread(target=stop_when_abandoned, args=[os.dup(0)], daemon=True).start()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        connection.sendall(json.dumps(run_stage(**request)).encode() + b"\n")
    finally:
        os._exit(0)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        serve(socket.socket(fileno=int(sys.argv[1])))
