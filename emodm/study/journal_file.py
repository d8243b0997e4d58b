"""An append-only file of JSON entries, in which an entry is either whole or absent.

A line is the CRC-32 of its entry, a space, and the entry. It counts once its newline is written.
"""

import json
import os
import zlib
from pathlib import Path
from typing import Any

from emodm.errors import EmodmError
from emodm.files import atomic

Entry = dict[str, Any]


def encode_entry(entry: Entry) -> bytes:
    text = json.dumps(entry, separators=(",", ":")).encode()
    return b"%08x %s\n" % (zlib.crc32(text), text)


def read_entries(path: Path) -> tuple[list[Entry], int]:
    """The whole entries, and the offset at which they end."""
    content = path.read_bytes()
    *lines, torn = content.split(b"\n")
    entries = []
    for number, line in enumerate(lines or [b""], start=1):
        checksum, _, text = line.partition(b" ")
        if checksum != b"%08x" % zlib.crc32(text):
            raise EmodmError(f"{path}: line {number} is damaged; restore the file from a backup")
        entries.append(json.loads(text))
    return entries, len(content) - len(torn)


def write_entries(path: Path, entries: list[Entry]) -> int:
    """Write or replace the whole file in one step, and return its end."""
    with atomic(path) as draft:
        return draft.write_bytes(b"".join(map(encode_entry, entries)))


def append_entry(path: Path, end: int, entry: Entry) -> int:
    """Put an entry on disk at `end`, over any torn line, and return the new end."""
    line = memoryview(encode_entry(entry))
    with path.open("r+b", buffering=0) as file:
        try:
            file.truncate(file.seek(end))
            while line:
                line = line[file.write(line) :]
            os.fsync(file.fileno())
        except OSError as error:
            file.truncate(end)
            raise OSError(error.errno, error.strerror, str(path)) from None
        return file.tell()
