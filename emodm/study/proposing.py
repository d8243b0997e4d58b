"""A study's next batch, which depends only on what its journal holds."""

import json
import zlib

import numpy as np

from emodm.arrays import Array
from emodm.device import resolve_device
from emodm.samplers.budget import warn_of_blind_batch
from emodm.samplers.guided.sampler import GuidedSampler
from emodm.samplers.model import load_model
from emodm.study.findings import Findings
from emodm.study.folder import MODEL
from emodm.study.journal import Journal
from emodm.study.problem_file import ProblemSpec

MARK = 5e-5
"""The most by which a study moves its blind designs, as a share of a range. That is far above
single precision, and half of what a probe may differ by and still be known as one."""

GOLDEN_RATIO = (1 + 5**0.5) / 2
"""Its multiples keep the marks of neighbouring seeds apart."""

TOLD_VALUES = 2**18
"""The sampler is told 2 MB of designs at a time, so that their copies stay in the CPU's cache."""


def propose(journal: Journal, n: int, device: str) -> list[int]:
    """Make up to n designs outstanding, within the budget, and return their ids.

    Designs that were added without a result come first.
    """
    n = min(n, journal.left)
    if waiting := sorted(journal.waiting)[:n]:
        journal.hand_out(waiting)
    return waiting + (_sample(journal, n - len(waiting), device) if n > len(waiting) else [])


def _sample(journal: Journal, n: int, device: str) -> list[int]:
    """The sampler is built anew each time, so a resumed study goes as an unbroken one does."""
    spec, codec, found = journal.spec, journal.spec.codec, Findings(journal)
    if not len(journal):
        warn_of_blind_batch(journal.budget, n)
    sampler = GuidedSampler(
        codec,
        budget=journal.budget + len(journal.added),
        seed=_seed(spec),
        prior=load_model(journal.path / MODEL).prior if journal.history else None,
        conditions=spec.condition_values,
        device=resolve_device(device),
        state=journal.sampler_state(),
    )
    learnable, most = np.flatnonzero(found.learnable), max(1, TOLD_VALUES // codec.n_var)
    for start in range(0, len(learnable), most):
        rows = learnable[start : start + most]
        sampler.tell(codec.encode(journal.designs(found.ids[rows])), found.F[rows], found.G[rows])
    if held := sorted({*journal.pending, *journal.incomplete} - journal.outside.keys()):
        sampler.hold(codec.encode(journal.designs(held)))
    guided = not sampler.opening
    if not len(U := sampler.ask(n)):
        return []
    U = U if guided else np.where(sampler.from_history[:, None], U, _marked(U, spec))
    return journal.propose(codec.decode(U), sampler.from_history, sampler.state, guided=guided)


def _marked(U: Array, spec: ProblemSpec) -> Array:
    """Make the probes, which all studies share, this study's own in their fifth digit."""
    shift = MARK * (_seed(spec) % 2**32 * GOLDEN_RATIO % 1)
    return np.asarray(U + shift * np.where(U < 0.5, 1, -1) * ~spec.codec.discrete)


def _seed(spec: ProblemSpec) -> int:
    """Other conditions give other designs, so that `tell` can see whose sheet it is given."""
    if not spec.conditions:
        return spec.seed
    return spec.seed ^ zlib.crc32(json.dumps(sorted(spec.conditions.items())).encode())
