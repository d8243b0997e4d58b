"""Finding a study's problem file, and so its simulator, after folders have moved."""

import os
from pathlib import Path


def path_from(study: Path, source: Path) -> str:
    """The way from a study to its problem file, which stays the same when their project moves."""
    source = source.parent.resolve() / source.name
    if source.anchor != study.resolve().anchor:
        return source.as_posix()
    return Path(os.path.relpath(source, study.resolve())).as_posix()


def find_source(study: Path, absolute: str, relative: str) -> Path:
    """The project's own file if it was moved or copied whole, and the old one if the study left."""
    beside, old = Path(os.path.normpath(study.resolve() / relative)), Path(absolute)
    return beside if beside.exists() or not old.parent.exists() else old


def guess_path_from(study: Path, absolute: str) -> str:
    """`path_from` for a study that recorded only where the file was. The nearest match counts."""
    if not (old := Path(absolute)).exists():
        for project in study.resolve().parents:
            for start in range(len(old.parts) - 1, 0, -1):
                if (moved := project.joinpath(*old.parts[start:])).is_file():
                    return path_from(study, moved)
    return path_from(study, old)
