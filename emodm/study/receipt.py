"""What `tell` reports."""

from dataclasses import dataclass, field

from emodm.arrays import Array
from emodm.simulation.result import Result
from emodm.study.wording import by_reason, counted, id_ranges, itemised, with_ids

OUTSIDE = "Outside the problem, so they teach but stay off the front"


@dataclass
class Receipt:
    """What a table of results does to a study. Every key and item is an id."""

    results: dict[int, Result] = field(default_factory=dict, repr=False)
    partial: dict[int, Result] = field(default_factory=dict, repr=False)
    designs: dict[int, Array] = field(default_factory=dict, repr=False)
    corrected: dict[int, str] = field(default_factory=dict)
    edited: dict[int, str] = field(default_factory=dict)
    outside: dict[int, str] = field(default_factory=dict)
    awaiting: dict[int, str] = field(default_factory=dict)
    """The outputs that are still to come, for designs that have only some."""
    kept: list[int] = field(default_factory=list)
    """Those that were told as NaN where they have a value already."""
    repeated: list[int] = field(default_factory=list)
    blank: list[int] = field(default_factory=list)
    outstanding: list[int] = field(default_factory=list)

    @property
    def failed(self) -> dict[int, str]:
        return {number: r.failure for number, r in self.results.items() if r.failure}

    def __str__(self) -> str:
        lines = [f"Accepted {counted(len(self.results), 'result')}{with_ids(self.results)}."]
        for heading, details in [
            ("Failed", self.failed),
            ("Corrected", self.corrected),
            ("Edited, and stored as simulated", self.edited),
        ]:
            items = [f"id {number}: {details[number]}" for number in sorted(details)]
            lines += itemised(f"{heading}: {len(details)}", items)
        lines += itemised(f"{OUTSIDE}: {len(self.outside)}", by_reason(self.outside))
        lacking = by_reason({number: f"no {names} yet" for number, names in self.awaiting.items()})
        lines += itemised(f"Stored in part, and still outstanding: {len(self.awaiting)}", lacking)
        for heading, group, advice in [
            ("Already told", self.repeated, ""),
            ("Kept despite NaN", self.kept, " To withdraw a value, tell the word `failed`."),
            ("Left blank", self.blank, " Write `failed` in a result that will never come."),
        ]:
            if group:
                lines.append(f"{heading}: {len(group)} ({id_ranges(group)}).{advice}")
        return "\n".join(
            [*lines, f"Outstanding: {len(self.outstanding)}{with_ids(self.outstanding)}."]
        )
