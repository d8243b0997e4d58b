import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import xarray
from distributed import LocalCluster
from scipy.special import softmax

from emodm import EmodmError, Run, load_run, save_run
from emodm.attention import steps
from emodm.attention.information import mutual_information
from emodm.attention.store import compute_attention, load_attention
from emodm.runs import store
from emodm.space.codec import Codec, Objective, Variable

SIZES = [30, 30, 27, 30, 1, 30, 30, 30]


def make_prompt(seed):
    """Ragged, thinned populations that straddle files, with failures and one wholly failed step."""
    step = np.repeat(np.arange(len(SIZES)) * 5, SIZES)
    X = np.random.default_rng(seed).random((len(step), 9), dtype=np.float32)
    F = np.column_stack([X[:, 0], X[:, 6] + 0.1 * X[:, 1]]).astype(float)
    F[[2, 40]] = F[step == 30] = np.nan
    codec = Codec((Variable("x", 0.0, 1.0, 9),), (Objective("a"), Objective("b")))
    return Run(codec, X, F, F[:, :0], step, len(step), "populations")


def expected(run):
    groups = [(run.step == step) & ~run.failed for step in (0, 5, 10, 15, 20, 25, 35)]
    return np.stack([mutual_information(run.designs[g], run.objectives[g]) for g in groups])


@pytest.fixture
def prompts(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "SHARD_BYTES", 50 * 9 * 4)
    monkeypatch.setattr(store, "CHUNK_COLUMNS", 4)
    monkeypatch.setattr(steps, "BLOCK_ROWS", 50)
    for seed in range(2):
        save_run(make_prompt(seed), tmp_path / f"prompt{seed}.zarr")
    return [tmp_path / f"prompt{seed}.zarr" for seed in range(2)]


def test_the_store_holds_the_array_estimate_of_every_step(prompts, tmp_path):
    compute_attention(prompts[0], tmp_path / "a.zarr", threads=2)
    data, truth = xarray.open_zarr(tmp_path / "a.zarr"), expected(make_prompt(0))
    assert data.information.dims == ("step", "objective", "variable")
    assert data.step.values.tolist() == [0, 5, 10, 15, 20, 25, 35]
    np.testing.assert_allclose(data.information, truth, atol=1e-7)
    weights = load_attention(tmp_path / "a.zarr").weights
    np.testing.assert_allclose(weights, softmax(truth.mean(axis=1), axis=1), atol=1e-6)
    assert set(np.argsort(weights[0])[-2:]) == {0, 6}


@pytest.mark.parametrize("threads", [1, 2])
def test_it_keeps_to_its_threads(prompts, tmp_path, monkeypatch, threads):
    used = set()

    def spy(U, F):
        used.add(threading.get_ident())
        return mutual_information(U, F)

    monkeypatch.setattr(steps, "mutual_information", spy)
    compute_attention(prompts[0], tmp_path / "a.zarr", threads=threads)
    assert 1 <= len(used) <= threads


def test_two_jobs_at_once_on_real_workers_do_not_collide(prompts, tmp_path):
    outputs = [tmp_path / "a.zarr", tmp_path / "b.zarr"]
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        ThreadPoolExecutor(2) as pool,
    ):
        address = cluster.scheduler_address
        list(pool.map(lambda a, b: compute_attention(a, b, scheduler=address), prompts, outputs))
        assert cluster.scheduler.n_tasks >= 8
    for seed, output in enumerate(outputs):
        found = load_attention(output).information
        np.testing.assert_allclose(found, expected(make_prompt(seed)), atol=1e-7)


def test_a_bad_scheduler_address_is_explained(prompts, tmp_path):
    with pytest.raises(EmodmError, match="cannot reach the dask scheduler at pigeon://"):
        compute_attention(prompts[0], tmp_path / "a.zarr", scheduler="pigeon://loft")


def test_a_damaged_prompt_names_its_file_and_gives_no_store(prompts, tmp_path):
    shard = prompts[0] / "designs" / "c.2.0"
    shard.write_bytes(bytes(shard.stat().st_size))
    with pytest.raises(EmodmError, match=str(shard)):
        compute_attention(prompts[0], tmp_path / "a.zarr")
    assert not (tmp_path / "a.zarr").exists()


def test_mixed_up_stores_are_refused(prompts, tmp_path):
    compute_attention(prompts[0], tmp_path / "a.zarr")
    with pytest.raises(EmodmError, match="another run"):
        load_attention(tmp_path / "a.zarr", of=load_run(prompts[1]))
    with pytest.raises(EmodmError, match="not describe an emodm run store"):
        load_run(tmp_path / "a.zarr")
    with pytest.raises(EmodmError, match="choose another path"):
        compute_attention(prompts[0], prompts[0])


def test_a_run_without_results_is_refused(tmp_path):
    run = make_prompt(0)
    save_run(replace(run, objectives=run.objectives * np.nan), tmp_path / "p.zarr")
    with pytest.raises(EmodmError, match="every evaluation failed"):
        compute_attention(tmp_path / "p.zarr", tmp_path / "a.zarr")
