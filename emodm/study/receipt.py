"""What `tell` reports."""

from dataclasses import dataclass, field

from emodm.arrays import Array
from emodm.simulation.result import Result
from emodm.study.wording import counted, id_ranges, listed


@dataclass
class Receipt:
    """What a table of results does to a study. Every key and item is an id."""

    results: dict[int, Result] = field(default_factory=dict, repr=False)
    designs: dict[int, Array] = field(default_factory=dict, repr=False)
    corrected: dict[int, str] = field(default_factory=dict)
    edited: dict[int, str] = field(default_factory=dict)
    repeated: list[int] = field(default_factory=list)
    blank: list[int] = field(default_factory=list)
    outstanding: list[int] = field(default_factory=list)

    @property
    def failed(self) -> dict[int, str]:
        return {number: r.failure for number, r in self.results.items() if r.failure}

    def __str__(self) -> str:
        ids = f" ({id_ranges(list(self.results))})" if self.results else ""
        lines = [f"Accepted {counted(len(self.results), 'result')}{ids}."]
        for heading, details in [
            ("Failed", self.failed),
            ("Corrected", self.corrected),
            ("Edited, and stored as simulated", self.edited),
        ]:
            if details:
                items = [f"id {number}: {details[number]}" for number in sorted(details)]
                lines.append("\n  ".join([f"{heading}: {len(details)}", *listed(items, 10)]))
        for heading, group, advice in [
            ("Already told", self.repeated, ""),
            ("Left blank", self.blank, " Write `failed` in a result that will never come."),
        ]:
            if group:
                lines.append(f"{heading}: {len(group)} ({id_ranges(group)}).{advice}")
        ids = f" ({id_ranges(self.outstanding)})" if self.outstanding else ""
        return "\n".join([*lines, f"Outstanding: {len(self.outstanding)}{ids}."])
