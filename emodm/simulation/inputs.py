"""The files that an attempt starts with: its input, its decks, and its own copies of data."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from emodm.simulation.job import Job
from emodm.simulation.layout import INPUT, private_name
from emodm.simulation.templates import filled

Stamps = dict[Path, tuple[int, int]]
"""The size and the time of the last change of each copy."""


def fill_folder(job: Job, work: Path) -> Stamps:
    home, stamps = Path(job.recipe.home), {}

    def copy(source: str | Path, target: str | Path) -> None:
        shutil.copy2(source, _cleared(Path(target)))
        stamps[Path(target)] = _stamp(Path(target))

    for name in job.recipe.copies:
        if (home / name).is_dir():
            shutil.copytree(
                home / name,
                work / private_name(name),
                copy_function=copy,
                ignore_dangling_symlinks=True,
                dirs_exist_ok=True,
            )
        else:
            copy(home / name, work / private_name(name))
    for name in job.recipe.templates:
        stamps.pop(deck := _cleared(work / private_name(name)), None)
        deck.write_bytes(filled((home / name).read_bytes(), job.input))
        shutil.copymode(home / name, deck)
    for reading in job.recipe.readings.values():
        if (of_a_trial_run := work / job.fill(reading.get("file", ""), work)) in stamps:
            del stamps[_cleared(of_a_trial_run)]
    (work / INPUT).write_text(json.dumps(job.input))
    return stamps


def remove_unchanged(copies: Stamps) -> None:
    """A mesh that was only read would otherwise be kept once for every design."""
    for path, stamp in copies.items():
        with suppress(OSError):
            if _stamp(path) == stamp:
                path.unlink()


def _cleared(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    return path


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
