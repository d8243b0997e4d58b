"""What is kept of an evolutionary run: some of its populations, and checkpoints of its front."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil

from emodm.arrays import Array
from emodm.errors import EmodmError
from emodm.evolution.adapter import AlgorithmSampler
from emodm.optimise.evaluation import Batch
from emodm.optimise.ledger import checkpoint_due
from emodm.runs.fronts import scored_rows
from emodm.runs.run import Checkpoint
from emodm.space.codec import Codec


@dataclass
class Recorder:
    """Looks at the algorithm between batches. A generation is `population` evaluations."""

    sampler: AlgorithmSampler
    codec: Codec
    budget: int
    population: int
    stride: int
    """0 keeps nothing but the scored rows of the last population."""
    checkpoints: list[Checkpoint] = field(default_factory=list)
    _told: tuple[Batch, int] | None = None

    def populations(self, batches: Iterator[Batch]) -> Iterator[tuple[Array, Array, Array, int]]:
        """Yield X, F, G and the generation of each population to keep."""
        batch, first, kept, due = None, 0, 0, 0
        for batch in batches:
            first = first or batch.spent
            self._told = batch, ceil((batch.spent - first) / self.population)
            if checkpoint_due(batch.spent - len(batch.X), batch.spent, self.budget):
                self._checkpoint(batch)
            if self.stride and (generation := (batch.spent - first) // self.population) >= due:
                kept, due = batch.spent, generation + self.stride
                yield *self._rows(batch), generation
        if batch is None:
            raise EmodmError("the algorithm proposed no design: its ask() must hand them out")
        if self.checkpoints[-1].evaluations < batch.spent:
            self._checkpoint(batch)
        if kept < batch.spent:
            X, F, G = self._rows(batch)
            rows = slice(None) if self.stride else scored_rows(F, G)
            yield X[rows], F[rows], G[rows], ceil((batch.spent - first) / self.population)

    def present(self) -> tuple[Array, Array, Array, int] | None:
        """The population after the last batch that was told, for a run that is cut short."""
        if self._told is None:
            return None
        return *self._rows(self._told[0]), self._told[1]

    def _checkpoint(self, batch: Batch) -> None:
        held = self.sampler.population(designs=False) or batch
        self.checkpoints.append(Checkpoint(batch.spent, held.F[scored_rows(held.F, held.G)]))

    def _rows(self, batch: Batch) -> tuple[Array, Array, Array]:
        if (held := self.sampler.population()) is None:
            return batch.X, batch.F, batch.G
        return self.codec.decode(held.U), held.F.copy(), held.G.copy()
