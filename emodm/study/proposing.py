"""A study's next batch, which depends only on what its journal holds."""

import json
import zlib

import numpy as np

from emodm.arrays import Array
from emodm.device import resolve_device
from emodm.samplers.guided.sampler import GuidedSampler
from emodm.samplers.model import load_model
from emodm.study.journal import Journal
from emodm.study.opening import MODEL
from emodm.study.problem_file import ProblemSpec


def propose(journal: Journal, n: int, device: str) -> list[int]:
    """Record up to n new designs and return their ids.

    The sampler is built anew for every batch, so a resumed study takes the same path through the
    code as an unbroken one.
    """
    spec, codec = journal.spec, journal.spec.codec
    sampler = GuidedSampler(
        codec,
        budget=journal.budget,
        seed=_seed(spec),
        prior=load_model(journal.path / MODEL).prior if journal.history else None,
        conditions=spec.conditions,
        device=resolve_device(device),
        state=journal.sampler_state(),
    )

    def points(ids: list[int]) -> Array:
        X = journal.designs(ids)
        return codec.encode(X.clip(codec.lower, codec.upper, out=X))

    if finished := sorted(journal.results):
        sampler.tell(points(finished), *spec.minimised(journal.outputs()[np.subtract(finished, 1)]))
    if pending := journal.pending:
        sampler.hold(points(pending))
    if not len(U := sampler.ask(n)):
        return []
    return journal.propose(codec.decode(U), sampler.from_history, sampler.state)


def _seed(spec: ProblemSpec) -> int:
    """Other conditions give other designs, so that `tell` can see whose sheet it is given."""
    if not spec.conditions:
        return spec.seed
    return spec.seed ^ zlib.crc32(json.dumps(sorted(spec.conditions.items())).encode())
