"""Where things lie in a design's folder, which also has a subfolder for each attempt."""

from pathlib import Path, PurePath

JOB, LOG, RESULT = "job.json", "log.txt", "result.json"
INPUT, OUTPUT = "input.json", "output.json"


def design_folder(root: Path, number: int) -> Path:
    return root / f"{number:06d}"


def private_name(name: str) -> str:
    """Where an attempt keeps its own copy of a file that is named from the problem's folder."""
    path = PurePath(name)
    return path.name if path.anchor else "/".join(part for part in path.parts if part != "..")
