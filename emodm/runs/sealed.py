"""Zarr stores that cannot be damaged unnoticed.

Zarr reads a missing chunk as zeros. So the root of a sealed store lists the size and checksum of
every other file, and carries a checksum of its own attributes.
"""

from __future__ import annotations

import json
import warnings
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import DTypeLike, NDArray
from zarr.codecs import ZstdCodec

from emodm.errors import EmodmError
from emodm.files import atomic
from emodm.runs.formats import ZARR_ROOT, is_store, is_study, require_known_version

FORMAT_VERSIONS = {"run": 3, "attention": 1}


class Draft:
    """A store that is being written under a temporary name."""

    def __init__(self, folder: Path) -> None:
        self.attributes: dict[str, Any] = {}
        self._folder = folder

    def create(
        self,
        name: str,
        axes: Sequence[str],
        shape: Sequence[int],
        dtype: DTypeLike,
        chunks: Sequence[int],
        shards: Sequence[int] | None = None,
    ) -> zarr.Array[Any]:
        """Add an array that the caller fills."""
        return zarr.create_array(
            self._folder / name,
            shape=tuple(shape),
            dtype=np.dtype(dtype),
            chunks=tuple(max(size, 1) for size in chunks),
            shards=None if shards is None else tuple(shards),
            compressors=ZstdCodec(level=3, checksum=True),
            dimension_names=list(axes),
            chunk_key_encoding={"name": "default", "separator": "."},
            config={"write_empty_chunks": True},
        )

    def add(self, name: str, axes: Sequence[str], values: NDArray[Any]) -> None:
        """Add a small array as one chunk."""
        array = self.create(name, axes, values.shape, values.dtype, values.shape)
        if values.size:
            array[...] = values

    def seal(self, kind: str) -> None:
        files = {
            path.relative_to(self._folder).as_posix(): [path.stat().st_size, _checksum(path)]
            for path in sorted(self._folder.glob("*/*"))
        }
        header = {"format": f"emodm {kind}", "version": FORMAT_VERSIONS[kind]}
        text = json.dumps({**header, **self.attributes, "files": files}, default=_plain)
        attributes = json.loads(text)
        zarr.create_group(self._folder, attributes={**attributes, "checksum": _seal(attributes)})
        with warnings.catch_warnings():
            # xarray wants consolidated metadata; zarr warns that it is an extension of its format.
            warnings.filterwarnings("ignore", "Consolidated metadata")
            zarr.consolidate_metadata(self._folder)


@contextmanager
def write_sealed(path: str | Path, kind: str) -> Iterator[Draft]:
    """Yield a draft, and on success seal it and move it to `path`, replacing an older store."""
    path = Path(path)
    replaceable = is_store(path) and f'"emodm {kind}"'.encode() in (path / ZARR_ROOT).read_bytes()
    if path.exists() and not replaceable and (path.is_file() or any(path.iterdir())):
        raise EmodmError(f"{path} exists and is not an emodm {kind} store; choose another path")
    with atomic(path) as folder:
        draft = Draft(folder)
        yield draft
        draft.seal(kind)


class SealedStore:
    """A finished store. Sizes are checked at once, and a file's checksum when it is first read."""

    def __init__(self, path: str | Path, kind: str) -> None:
        self.path, self._kind = Path(path).absolute(), kind
        self.attributes = self._read_root()
        self._unverified: dict[str, list[int]] = dict(self.attributes["files"])
        for name, (size, _) in self._unverified.items():
            if not (file := self.path / name).is_file():
                raise self._damaged(name, "is missing")
            if (found := file.stat().st_size) != size:
                raise self._damaged(name, f"has {found} bytes instead of {size}")

    def open(self, name: str) -> zarr.Array[Any]:
        """An array whose chunks the caller must `verify` before reading them."""
        self.verify(f"{name}/{ZARR_ROOT}")
        return zarr.open_array(self.path / name, mode="r", zarr_format=3)

    def read(self, name: str) -> NDArray[Any]:
        """A whole array, verified."""
        self.verify(*(file for file in self.attributes["files"] if file.startswith(f"{name}/")))
        return np.asarray(self.open(name)[...])

    def verify(self, *names: str) -> None:
        for name in names:
            expected = self._unverified.get(name)
            if expected and _checksum(self.path / name) != expected[1]:
                raise self._damaged(name, "does not match its checksum")
            self._unverified.pop(name, None)

    def _read_root(self) -> dict[str, Any]:
        if not self.path.exists():
            raise EmodmError(f"{self.path}: no such {self._kind} store")
        if self.path.is_file():
            raise EmodmError(f"{self.path} is a file, but {self._kind} stores are zarr folders")
        if is_study(self.path):
            raise EmodmError(f"{self.path} is a study; open it with `emodm.Study`")
        if not (root := self.path / ZARR_ROOT).is_file():
            raise EmodmError(f"{root} is missing: this is no whole {self._kind} store")
        try:
            attributes = dict(json.loads(root.read_bytes())["attributes"])
        except (ValueError, KeyError, TypeError):
            raise self._damaged(ZARR_ROOT, "cannot be read") from None
        if attributes.get("format") != f"emodm {self._kind}":
            raise EmodmError(f"{root} does not describe an emodm {self._kind} store")
        require_known_version(root, attributes.get("version"), FORMAT_VERSIONS[self._kind])
        if attributes.pop("checksum", None) != _seal(attributes):
            raise self._damaged(ZARR_ROOT, "does not match its checksum")
        return attributes

    def _damaged(self, name: str, fault: str) -> EmodmError:
        return EmodmError(
            f"{self.path / name} {fault}: the store is damaged; "
            f"restore {self.path.name} from a copy, or delete it and make it again"
        )


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _seal(attributes: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(attributes, sort_keys=True).encode())


def _plain(value: object) -> object:
    """What JSON should hold for a value that it has no type for."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
