"""The `simulator` section of a problem file."""

import re
import shlex
from difflib import get_close_matches
from pathlib import PurePath
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    field_validator,
    model_validator,
)

from emodm.errors import unknown
from emodm.simulation.job import PLACEHOLDERS
from emodm.simulation.layout import INPUT, OUTPUT, private_name

_SHELL_WORDS = {"|", "||", "&&", ";", "&", ">", ">>", "<", "2>", "2>&1"}
_SECONDS = {
    **dict.fromkeys(("", "s", "sec", "second"), 1),
    **dict.fromkeys(("m", "min", "minute"), 60),
    **dict.fromkeys(("h", "hr", "hour"), 3600),
    **dict.fromkeys(("d", "day"), 86_400),
}


def _duration(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    parts = re.fullmatch(r"([\d.]+(?:e-?\d+)?)\s*([a-z]*)", value.strip().lower())
    unit = parts and (parts[2].removesuffix("s") if len(parts[2]) > 2 else parts[2])
    if not parts or unit not in _SECONDS:
        raise ValueError(f"write a time such as 90s, 20min or 2h; found {value!r}")
    return float(parts[1]) * _SECONDS[unit]


class ReadingSpec(BaseModel):
    """Where an output stands in a log. With no `file`, that is what the command prints."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    file: str = ""
    after: str | None = None
    pattern: str | None = None

    @field_validator("file")
    @classmethod
    def _check_file(cls, file: str) -> str:
        if PurePath(file).anchor or ".." in PurePath(file).parts or "{home}" in file:
            raise ValueError("must lie in the design's own folder, or all jobs would share it")
        return file

    @field_validator("pattern")
    @classmethod
    def _check_pattern(cls, pattern: str | None) -> Any:
        try:
            groups = re.compile(pattern or "").groups
        except re.error as error:
            raise ValueError(f"is no regular expression: {error}") from None
        if groups > 1:
            raise ValueError("needs one group, around the number; write the others as (?:...)")
        return pattern

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        given = [text for text in (self.after, self.pattern) if text is not None]
        if len(given) != 1 or not given[0].strip():
            raise ValueError("give either `after`, the text before the number, or `pattern`")
        return self


class SimulatorSpec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    command: str | None = None
    python: str | None = None
    templates: tuple[str, ...] = ()
    outputs: dict[str, ReadingSpec] = Field(default_factory=dict)
    timeout: Annotated[FiniteFloat | None, BeforeValidator(_duration)] = Field(None, gt=0)
    retries: int = Field(0, ge=0, le=100)

    @field_validator("command", mode="before")
    @classmethod
    def _check_command(cls, command: Any) -> Any:
        if isinstance(command, list):
            command = shlex.join(map(str, command))
        if not isinstance(command, str):
            return command
        if not (words := shlex.split(command)):
            raise ValueError("is empty; name the program to run")
        if shell := _SHELL_WORDS.intersection(words):
            raise ValueError(f"runs without a shell, so `{min(shell)}` needs a script around it")
        for name in re.findall(r"(?<!\$)\{(\w+)\}", command):
            if name not in PLACEHOLDERS and get_close_matches(name.lower(), PLACEHOLDERS, 1, 0.7):
                raise ValueError(unknown("placeholder", name, PLACEHOLDERS))
        return command

    @field_validator("templates", mode="before")
    @classmethod
    def _one_or_many(cls, templates: Any) -> Any:
        return [templates] if isinstance(templates, str) else templates or ()

    @field_validator("templates")
    @classmethod
    def _check_templates(cls, templates: tuple[str, ...]) -> Any:
        taken = {INPUT, OUTPUT}
        for name in map(private_name, templates):
            if name in taken:
                raise ValueError(f"the design's folder would hold {name} twice; rename the file")
            taken.add(name)
        return templates

    @field_validator("python")
    @classmethod
    def _check_python(cls, function: str | None) -> Any:
        if function is not None and not re.fullmatch(r"[\w.]+:[\w.]+", function):
            raise ValueError(f"write `module:function`; found {function!r}")
        if function is not None and ".py:" in function:
            raise ValueError(f"leave out the .py: write {function.replace('.py:', ':')}")
        return function

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if (self.command is None) == (self.python is None):
            raise ValueError("give either `command` or `python`")
        return self
