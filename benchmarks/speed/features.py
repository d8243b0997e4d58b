"""A feature of the sweep is a function from the sizes of its input to its steps.

A large input is about ten times the usual one, in one of its sizes. The usual ones are 500
variables, 800 evaluations, eight past runs, and prompts of 200 generations.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass

from steps import Step

Steps = Callable[..., list[Step]]
Sizes = tuple[int | str, ...]


@dataclass(frozen=True)
class Feature:
    """The docstring of `function` describes the input, with a field for each parameter."""

    function: Steps
    sizes: dict[str, Sizes]

    def steps(self, size: str) -> list[Step]:
        return self.function(*self.sizes[size])

    def describe(self, size: str) -> str:
        given = inspect.signature(self.function).bind(*self.sizes[size]).arguments
        words = {key: f"{size:,}" if isinstance(size, int) else size for key, size in given.items()}
        return str(self.function.__doc__).format_map(words)


FEATURES: dict[str, Feature] = {}


def feature(small: Sizes, large: Sizes) -> Callable[[Steps], None]:
    def register(function: Steps) -> None:
        name = function.__name__.removesuffix("_")
        FEATURES[name] = Feature(function, {"small": small, "large": large})

    return register
