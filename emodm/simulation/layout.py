"""Where things lie in a design's folder, which also has a subfolder for each attempt."""

from pathlib import Path

JOB, LOG, RESULT = "job.json", "log.txt", "result.json"
INPUT, OUTPUT = "input.json", "output.json"


def design_folder(root: Path, number: int) -> Path:
    return root / f"{number:06d}"
