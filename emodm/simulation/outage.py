"""Telling an outage of the simulator, such as a licence server's, from a region of bad designs.

A failure counts only once the simulator has shown that it works: by a later design that succeeds,
or by a check, which runs a known good design again.
"""

import math
from typing import Generic, NamedTuple, TypeVar

from emodm.errors import EmodmError

Key = TypeVar("Key")

SUSPICIOUS_FAILURES = 8
"""A simulator that fails on half of all designs has such a streak once in 256 times."""

FAILED_CHECKS = 3
"""An outage needs so many besides the streak, as a simulator may also fail at random."""


class Outage(EmodmError):
    """The simulator does not work, whatever the design. Its failures say nothing of the designs."""


class Span(NamedTuple):
    """When an evaluation ran. Only those that overlap in time need one."""

    start: float
    end: float


_EARLIER, _LATER = Span(-math.inf, -math.inf), Span(math.inf, math.inf)


class Watch(Generic[Key]):
    """Holds failures back. `succeeded` and `checked` return those that count from now on.

    `patience` is the streak that raises suspicion until the first success.
    """

    def __init__(self, patience: int = SUSPICIOUS_FAILURES) -> None:
        self.held: dict[Key, Span] = {}
        self._patience, self._streak, self._failed_checks = patience, 0, 0

    @property
    def suspicious(self) -> bool:
        """Whether new designs should wait for a check."""
        return self._streak >= self._patience or self._failed_checks > 0

    @property
    def down(self) -> bool:
        return self._streak >= self._patience and self._failed_checks >= FAILED_CHECKS

    def failed(self, key: Key, span: Span = _EARLIER) -> None:
        self.held[key] = span
        self._streak += 1

    def succeeded(self, span: Span = _LATER) -> list[Key]:
        """A run that began before an outage may well end in it, so it vouches from its start."""
        cleared = [key for key, failure in self.held.items() if failure.end <= span.start]
        for key in cleared:
            del self.held[key]
        if not (self.held and self.suspicious):
            self._patience, self._streak, self._failed_checks = SUSPICIOUS_FAILURES, 0, 0
        return cleared

    def checked(self, worked: bool, span: Span = _LATER) -> list[Key]:
        if worked:
            self._streak = self._failed_checks = 0
            return self.succeeded(span)
        if self.held:
            self._streak += 1
            self._failed_checks += 1
        return []
