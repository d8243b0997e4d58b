"""A design's log, which keeps its start and its end however much the simulator prints."""

import os
from pathlib import Path

LARGEST_BYTES, KEPT_BYTES = 1_000_000, 250_000
"""A log that passes the first size keeps the second of each end. So 1,000 logs fit in 1 GB."""

SHOWN_LINES, SHOWN_BYTES = 15, 3000
"""How much of the end of a log an error shows."""


class Log:
    def __init__(self, path: Path) -> None:
        self._file = path.open("a+b", buffering=0)

    def write(self, content: bytes) -> None:
        self._file.write(content)
        if self._file.tell() > LARGEST_BYTES:
            self._file.seek(-KEPT_BYTES, os.SEEK_END)
            end = self._file.read()
            self._file.truncate(KEPT_BYTES)
            self._file.write(b"\n--- the middle of this log was left out\n" + end)

    def note(self, text: str) -> None:
        self.write(f"--- {text}\n".encode(errors="replace"))

    def close(self) -> None:
        self._file.close()


def last_lines(path: Path) -> list[str]:
    with path.open("rb") as log:
        log.seek(max(0, path.stat().st_size - SHOWN_BYTES))
        return log.read().decode(errors="replace").splitlines()[-SHOWN_LINES:]
