"""The one loop that evaluates designs, and counts each against the budget."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Protocol

from threadpoolctl import ThreadpoolController
from tqdm.auto import tqdm

from emodm.arrays import Array
from emodm.optimise.evaluation import Batch, Evaluator


class Sampler(Protocol):
    """Proposes designs on the unit cube and learns from their results. It never evaluates."""

    def ask(self, n: int) -> Array:
        """At most n designs. None at all means that the sampler has finished."""

    def tell(self, U: Array, F: Array, G: Array) -> None:
        """Take results. A row of NaN is a failed evaluation."""


def drive(
    sampler: Sampler,
    evaluate: Evaluator,
    evaluations: int,
    batch: int,
    *,
    first: Array | None = None,
    blank_failures: bool = False,
    progress: bool = True,
) -> Iterator[Batch]:
    """Ask, evaluate and tell until the budget is spent, yielding each batch once it is told.

    The `first` designs are evaluated as they are, before any is asked for. `blank_failures` is for
    a sampler that cannot tell a failure such as 1e30 from a result: it gets NaN instead.
    """
    codec, spent, one_thread = evaluate.codec, 0, _one_blas_thread()
    with tqdm(total=evaluations, unit="eval", delay=1, disable=None if progress else True) as bar:
        while (room := min(batch, evaluations - spent)) > 0:
            if first is not None and len(X := first[spent : spent + room]):
                U = codec.encode(X)
            else:
                with one_thread():
                    if not len(U := sampler.ask(room)):
                        break
                    X = codec.decode(U)
            told = evaluate(X)
            if blank_failures:
                told.F[told.failed], told.G[told.failed] = float("nan"), float("nan")
            with one_thread():
                sampler.tell(U, told.F, told.G)
            spent += len(U)
            bar.update(len(U))
            yield told
    evaluate.finish()


def _one_blas_thread() -> Callable[[], AbstractContextManager[object]]:
    """For the sampler, as idle threads spin on a busy machine. The problem keeps the user's."""
    pools = ThreadpoolController().select(user_api="blas")
    several = any(pool["num_threads"] > 1 for pool in pools.info())
    return partial(pools.limit, limits=1) if several else nullcontext
