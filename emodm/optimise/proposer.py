"""A sampler for callers that evaluate designs themselves, and may change, add or drop some."""

from collections.abc import Callable

import numpy as np

from emodm.arrays import Array
from emodm.optimise.ledger import Ledger
from emodm.samplers.guided.sampler import GuidedSampler
from emodm.samplers.methods import Method
from emodm.space.codec import Codec
from emodm.space.conditions import Conditions

GUIDED_TRIES, REPAIR_TRIES = 3, 30
"""A repair may turn new designs into old ones. Others take their place: guided, and then random."""


class Proposer:
    """Speaks the problem's own units, and learns from the designs that were really evaluated."""

    def __init__(
        self,
        method: Method,
        codec: Codec,
        budget: int,
        seed: int,
        conditions: Conditions,
    ) -> None:
        self._codec, self._seed = codec, seed
        self._sampler = method.sampler(codec, budget, seed, conditions)
        self.ledger = Ledger(codec, budget)
        self._waiting: dict[bytes, Array] = {}
        self._seen: set[bytes] = set()

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    @property
    def spent(self) -> int:
        return self.waiting + len(self.ledger)

    def hold(self, X: Array) -> None:
        """Note designs that are about to be evaluated, and came from elsewhere."""
        self._sampler.hold(U := self._codec.encode(X))
        self._wait_for(X, U)

    def ask(self, n: int, repair: Callable[[Array], Array] | None = None) -> Array:
        found: list[Array] = []
        codec = self._codec
        guided, changed = isinstance(self._sampler, GuidedSampler), False
        rng = np.random.default_rng([self._seed, self.spent])
        for attempt in range(REPAIR_TRIES if repair and guided else 1):
            if (wanted := n - len(found)) <= 0:
                break
            if attempt >= GUIDED_TRIES:
                U, changed = codec.snap(rng.random((wanted, codec.n_var))), True
            elif not len(U := self._sampler.ask(wanted)):
                break
            X = proposed = codec.decode(U)
            if repair:
                X = repair(proposed)
                moved = (proposed != X).any(axis=1)
                U, changed = np.where(moved[:, None], codec.encode(X), U), changed or moved.any()
            for x, u in zip(X, U, strict=True):
                if not guided or _key(x) not in self._seen:
                    found.append(x)
                    self._wait_for(x[None], u[None])
        if changed:
            self._forget_dropped()
        return np.array(found, dtype=float).reshape(-1, codec.n_var)

    def tell(self, X: Array, F: Array, G: Array) -> None:
        """A design that was not handed out takes the place of the oldest that still waits."""
        U, strangers = self._codec.encode(X), 0
        for i, key in enumerate(map(_key, X)):
            self._seen.add(key)
            if key in self._waiting:
                U[i] = self._waiting.pop(key)
            else:
                strangers += 1
        self.ledger.add(X, F, G)
        self._sampler.tell(U, F, G)
        if replaced := list(self._waiting)[:strangers]:
            for key in replaced:
                del self._waiting[key]
                self._seen.remove(key)
            self._forget_dropped()

    def _wait_for(self, X: Array, U: Array) -> None:
        for key, u in zip(map(_key, X), U, strict=True):
            self._waiting[key] = u
            self._seen.add(key)

    def _forget_dropped(self) -> None:
        """Have the guided sampler forget proposals whose results will never come."""
        if isinstance(self._sampler, GuidedSampler):
            waiting = np.reshape(list(self._waiting.values()), (-1, self._codec.n_var))
            self._sampler.hold_only(waiting)


def _key(design: Array) -> bytes:
    return (design + 0.0).tobytes()
