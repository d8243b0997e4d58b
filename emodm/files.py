"""Writing files and folders so that a half-written one never looks finished."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path, and move the file or folder written there to `path` on success."""
    path = Path(path)
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise FileExistsError(errno.EEXIST, "Is a device or a pipe; name a file", str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", suffix=".partial", dir=path.parent))
    try:
        draft = scratch / path.name
        yield draft
        for written in [*draft.rglob("*"), draft]:
            sync(written)
        if path.is_dir():
            if not draft.is_dir():
                raise IsADirectoryError(errno.EISDIR, "Is a folder; name a file", str(path))
            path.rename(scratch / f"{path.name}.replaced")
        draft.replace(path)
        sync(path.parent)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def sync(path: Path) -> None:
    """Wait until a file's content, or a folder's list of names, is on disk.

    Windows flushes only a file that is open for writing. Neither it nor some network file systems
    can flush a folder.
    """
    folder = path.is_dir()
    with suppress(OSError) if folder else nullcontext():
        descriptor = os.open(path, os.O_RDONLY if folder else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
