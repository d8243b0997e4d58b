"""Telling the stored formats apart, without loading the libraries that read them."""

from pathlib import Path

from emodm.errors import EmodmError

JOURNAL, ZARR_ROOT = "journal.log", "zarr.json"


def is_study(path: str | Path) -> bool:
    return (Path(path) / JOURNAL).is_file()


def is_store(path: str | Path) -> bool:
    return (Path(path) / ZARR_ROOT).is_file()


def require_known_version(path: Path, version: object, newest: int) -> None:
    if isinstance(version, int) and version > newest:
        raise EmodmError(
            f"{path} has format version {version}, and this emodm reads up to {newest}; "
            "upgrade emodm"
        )
