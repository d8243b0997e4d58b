"""What a study's folder holds beside its journal, and the lock that admits one writer."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from emodm.errors import EmodmError
from emodm.runs.formats import JOURNAL, is_store

LOCK, MODEL, EVALUATIONS = ".lock", "history.model", "evaluations"

LOCK_SECONDS = 10
"""Long enough for another `ask` or `tell` to finish."""


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Be a study's only writer. The system frees the lock of a process that dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(path / LOCK)
    try:
        lock.acquire(timeout=LOCK_SECONDS)
    except Timeout:
        raise EmodmError(
            f"{path}: another process is writing to this study, so nothing was changed; "
            "try again when it has finished"
        ) from None
    try:
        yield
    finally:
        lock.release()


def why_no_study(path: Path) -> str:
    if is_store(path):
        return "is a stored run, not a study; use it as `--history`"
    if path.is_file():
        return "is a file, but a study is a folder; check the order of the arguments"
    if inside := sorted(path.glob(f"*/{JOURNAL}")):
        return f"is not a study itself; name one inside it, such as {inside[-1].parent}"
    return (
        f"no study here; start one with `emodm solve PROBLEM {path}` "
        f"or `emodm ask {path} --problem PROBLEM`"
    )
