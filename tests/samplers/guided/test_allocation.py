import numpy as np

from emodm.samplers.guided.allocation import Source, allocate, history_is_useless


def test_places_go_to_the_source_that_gains_and_none_to_an_absent_one():
    rng, sources = np.random.default_rng(0), np.tile([Source.DIRECT, Source.SUBSPACE], 50)
    Z = np.where(sources[:, None] == Source.DIRECT, np.linspace(1, 0, 100)[:, None], 2.0) * [1, 1]
    counts = allocate(1000, Z, sources, np.array([1.0, 3, 1]), rng)
    assert counts[Source.DIRECT] > 700
    assert counts.min() > 0
    assert allocate(1000, Z, sources, np.array([1.0, 0, 0]), rng)[Source.SUBSPACE] == 0


def test_a_history_is_useless_if_blind_designs_do_as_well():
    Z, sources = np.random.default_rng(0).random((200, 2)), np.repeat([-2, -1], 100)
    assert history_is_useless(Z + 0.1 * (sources != Source.BLIND)[:, None], sources)
    assert not history_is_useless(Z + (sources == Source.BLIND)[:, None], sources)
