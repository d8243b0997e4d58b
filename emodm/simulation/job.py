"""One design's evaluation as it is handed to a worker, and the result that the worker leaves.

A worker starts once for every design and imports this, so it keeps to the standard library.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from emodm.files import atomic
from emodm.simulation.layout import INPUT, JOB, OUTPUT, RESULT
from emodm.simulation.result import Result, judge

PLACEHOLDERS = ("input", "output", "folder", "id", "home")

GRACE_SECONDS = 10
"""From SIGTERM to SIGKILL: enough to hand back a licence, and less than SLURM's own 30 s."""

_PLACEHOLDER = re.compile(rf"(?<!\$)\{{({'|'.join(PLACEHOLDERS)})\}}")


@dataclass(frozen=True)
class Recipe:
    """How any design is run. Files are named from `home`, the problem file's folder."""

    home: str
    outputs: Mapping[str, Sequence[float]]
    """The plausible range of each output that a design must give."""
    command: Sequence[str] = ()
    copies: Sequence[str] = ()
    templates: Sequence[str] = ()
    readings: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    sources: Mapping[str, str] = field(default_factory=dict)
    """Digests of the files that must not change while designs run."""
    vouched: bool = False
    """Whether the user has had to vouch for any edit that led to these `sources`."""
    timeout: float | None = None
    retries: int = 0
    grace: float = GRACE_SECONDS


@dataclass(frozen=True)
class Job:
    """`key` is a digest of the input and the simulator. A result counts only if it bears it."""

    folder: Path
    id: int
    input: Mapping[str, Any]
    key: str
    recipe: Recipe

    @classmethod
    def read(cls, folder: Path) -> Self:
        fields = json.loads((folder / JOB).read_bytes())
        return cls(folder, recipe=Recipe(**fields.pop("recipe")), **fields)

    def write(self) -> None:
        self._adopt_unkeyed_result()
        fields = {"id": self.id, "input": self.input, "key": self.key}
        _write(self.folder / JOB, fields | {"recipe": asdict(self.recipe)})

    def result(self) -> Result | None:
        """None also where the file is damaged, or another input or simulator made it.

        A run during which a source was edited is of neither version, unless they are the same.
        """
        stored = _read(self.folder / RESULT)
        with suppress(KeyError, TypeError, ValueError):
            before, after = stored.pop("sources")
            same = after == self.recipe.sources and (before == after or self.recipe.vouched)
            if stored.pop("key") == self.key and same:
                return Result(**stored)
        return None

    def store(self, result: Result, sources: Mapping[str, str] = {}) -> None:
        """`sources` are the digests as they are at the end of the run."""
        origin = {"key": self.key, "sources": [self.recipe.sources, sources]}
        _write(self.folder / RESULT, asdict(result) | origin)

    def judge(self, found: Mapping[str, Any]) -> Result:
        """An input that the simulator echoes is no output."""
        return judge({k: v for k, v in found.items() if k not in self.input}, self.recipe.outputs)

    def fill(self, word: str, work: Path) -> str:
        """A word of the command, for the attempt in the folder `work`."""
        values = work / INPUT, work / OUTPUT, work, self.id, self.recipe.home
        return _PLACEHOLDER.sub(lambda name: str(values[PLACEHOLDERS.index(name[1])]), word)

    def _adopt_unkeyed_result(self) -> None:
        """In a study of format 1, the job beside a result says what it was made from."""
        stored, job = _read(self.folder / RESULT), _read(self.folder / JOB)
        same_outputs = list(job.get("outputs", ())) == list(self.recipe.outputs)
        if stored and "key" not in stored and job.get("input") == self.input and same_outputs:
            with suppress(TypeError):
                self.store(Result(**stored), self.recipe.sources)


def read_object(path: Path) -> dict[str, Any] | None:
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _read(path: Path) -> dict[str, Any]:
    return read_object(path) or {}


def _write(path: Path, fields: Mapping[str, Any]) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps(fields))
