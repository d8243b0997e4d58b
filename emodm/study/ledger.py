"""The state of a study, as the events of its journal build it up. Nothing here writes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emodm.simulation.result import Result
from emodm.study.journal_file import Entry
from emodm.study.problem_fields import Label
from emodm.study.problem_file import ProblemSpec
from emodm.study.whereabouts import find_source, path_from


@dataclass(frozen=True)
class Setup:
    """A problem, the file that it came from, its budget, and its simulator's files' digests."""

    spec: ProblemSpec
    source: Path
    budget: int
    fingerprint: Mapping[str, str]

    def entry(self, study: Path) -> Entry:
        return {
            "event": "problem",
            "problem": self.spec.model_dump(exclude_defaults=True),
            "source": str(self.source),
            "relative": path_from(study, self.source),
            "budget": self.budget,
            "fingerprint": self.fingerprint,
        }


class Ledger:
    """Every key and member is an id. `batch`, `from_history` and `guided` have one item for each.

    A design has a result, or is `pending`, `waiting` or `withdrawn`.
    """

    setup: Setup
    known: ProblemSpec
    """The problem with every choice that a design holds. Former ones follow the present ones."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.results: dict[int, Result] = {}
        self.partial: dict[int, Result] = {}
        """The outputs so far of designs that await others."""
        self.waiting: set[int] = set()
        """Added without a result, and not yet handed out."""
        self.withdrawn: set[int] = set()
        """Left outside the problem by an amendment before they had a result."""
        self.added: set[int] = set()
        """Added with a result, at no cost."""
        self.incomplete: set[int] = set()
        """Sound results that lack an output which the problem gained later."""
        self.outside: dict[int, str] = {}
        """Why the problem does not allow a design."""
        self.reference: int | None = None
        self.batch: list[int] = []
        self.from_history: list[bool] = []
        self.guided: list[bool] = []
        self.restarts = 0
        self.amended_after = 0
        """How many designs there were at the last amendment."""
        self._former: dict[str, list[Label]] = {}
        self._places: list[tuple[str, int]] = []
        self._indexed: set[str] = set()
        self._last_batch, self._entries = "", 0

    def __len__(self) -> int:
        return len(self._places)

    @property
    def spec(self) -> ProblemSpec:
        return self.setup.spec

    @property
    def source(self) -> Path:
        return self.setup.source

    @property
    def budget(self) -> int:
        return self.setup.budget

    @property
    def spent(self) -> int:
        """The designs that count against the budget, with a result or outstanding."""
        return len(self) - len(self.added) - len(self.waiting) - len(self.withdrawn)

    @property
    def left(self) -> int:
        return max(0, self.budget - self.spent)

    @property
    def evaluated(self) -> int:
        """The results that cost budget."""
        return len(self.results.keys() - self.added)

    @property
    def pending(self) -> list[int]:
        unsettled = range(1, len(self) + 1) - self.results.keys()
        return sorted(unsettled - self.waiting - self.withdrawn)

    @property
    def failures(self) -> dict[int, str]:
        """The failures that were plain when they came in. `Findings` has them all."""
        return {number: r.failure for number, r in sorted(self.results.items()) if r.failure}

    def _apply(self, entry: Entry) -> None:
        self._entries += 1
        if entry.get("indexed"):
            self._indexed.add(entry["file"])
        match entry["event"]:
            case "problem":
                self._set_up(entry)
            case "batch":
                self._last_batch = entry["file"]
                self._extend(entry, entry["from_history"])
            case "handed out":
                self.waiting -= set(entry["ids"])
            case "results":
                for row, number in enumerate(entry.get("edited", ())):
                    self._places[number - 1] = (entry["file"], row)
                    self.outside.pop(number, None)
                self._take(entry)
            case "added":
                self.waiting |= set(self._extend(entry, [False] * entry["count"]))
                self.added |= self.waiting & {row[0] for row in entry["results"]}
                self.reference = entry["reference"] or self.reference
                self._take(entry)
            case "amended":
                self._amend(entry)
            case "reopen":
                self.restarts += entry["restart"]
                self.incomplete -= set(entry["ids"])
                for number in entry["ids"]:
                    del self.results[number]

    def _set_up(self, entry: Entry) -> None:
        spec = ProblemSpec.model_validate(entry["problem"])
        source = find_source(self.path, entry["source"], entry["relative"])
        self.setup = Setup(spec, source, entry["budget"], entry["fingerprint"])
        self.known = spec.with_choices(self._former)

    def _extend(self, entry: Entry, from_history: list[bool]) -> range:
        count = len(from_history)
        self._places += [(entry["file"], row) for row in range(count)]
        self.batch += [self.batch[-1] + 1 if self.batch else 1] * count
        self.from_history += map(bool, from_history)
        self.guided += [entry.get("guided", False)] * count
        return range(len(self) - count + 1, len(self) + 1)

    def _take(self, entry: Entry) -> None:
        self.partial |= {number: Result(*rest) for number, *rest in entry.get("partial", ())}
        self.outside |= dict(entry.get("outside", ()))
        for number, *rest in entry["results"]:
            self.results[number] = Result(*rest)
            self.partial.pop(number, None)
            for group in self.waiting, self.withdrawn, self.incomplete:
                group.discard(number)

    def _amend(self, entry: Entry) -> None:
        self._former, self._last_batch, self.outside = entry["former"], "", {}
        self._set_up(entry)
        self.amended_after = len(self)
        if "file" in entry:
            self._places = [(entry["file"], row) for row in range(len(self))]
        self._take(entry)
        self.incomplete = set(entry["incomplete"])
        outside = {i for i in self.outside if i not in self.results and i != self.reference}
        self.waiting = (self.waiting | self.withdrawn) - outside
        self.withdrawn = outside


def result_rows(results: Mapping[int, Result]) -> list[list[Any]]:
    return [[i, list(r.values), r.failure, dict(r.extras), r.seconds] for i, r in results.items()]
