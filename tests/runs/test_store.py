import errno
import json
import resource
import shutil
import signal
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import xarray
import zarr
from hypothesis import given, settings
from hypothesis import strategies as st

from emodm import EmodmError, Run, load_run, save_run
from emodm.runs import store
from emodm.runs.run import Checkpoint
from emodm.runs.store import RunWriter
from emodm.space.codec import Codec, Objective, Variable


def make_run(n=60, d=7, record="evaluations"):
    rng = np.random.default_rng(n)
    codec = Codec(
        (Variable("höhe", 0.0, 1.0, d),), (Objective("mass"), Objective("k", True)), ("stress",)
    )
    F = rng.random((n, 2))
    F[3:4] = np.nan
    return Run(
        codec,
        rng.random((n, d)),
        F,
        rng.random((n, 1)) - 0.8,
        step=np.arange(n) // 10,
        evaluations=n + 5,
        record=record,
        checkpoints=[Checkpoint(10, np.empty((0, 2))), Checkpoint(20, rng.random((3, 2)))],
        conditions={"load": 4.5, "alloy": "ti64"},
        provenance={"seed": np.int64(3), "trace": [[1, np.eye(2)]]},
    )


@pytest.fixture
def small_shards(monkeypatch):
    """Files of 20 float64 rows of 7 variables, in chunks of 10 by 4."""
    monkeypatch.setattr(store, "SHARD_BYTES", 20 * 7 * 8)
    monkeypatch.setattr(store, "CHUNK_ROWS", 10)
    monkeypatch.setattr(store, "CHUNK_COLUMNS", 4)


@pytest.fixture
def path(tmp_path, small_shards):
    save_run(make_run(), tmp_path / "run.zarr")
    return tmp_path / "run.zarr"


def test_a_run_comes_back_exactly(path):
    run, loaded = make_run(), load_run(path)
    for name in ("designs", "objectives", "constraints", "step", "X", "F"):
        np.testing.assert_array_equal(getattr(loaded, name), getattr(run, name), strict=True)
    for name in ("codec", "evaluations", "record", "conditions"):
        assert getattr(loaded, name) == getattr(run, name)
    assert loaded.provenance == {"seed": 3, "trace": [[1, [[1, 0], [0, 1]]]]}
    assert [(c.evaluations, c.objectives.tolist()) for c in loaded.checkpoints] == [
        (c.evaluations, c.objectives.tolist()) for c in run.checkpoints
    ]


@pytest.mark.filterwarnings("error")
def test_xarray_reads_it_even_after_snakemake_has_stamped_it(path):
    (path / ".snakemake_timestamp").touch()
    data = xarray.open_zarr(path)
    assert data.designs.dims == ("row", "variable")
    np.testing.assert_array_equal(data.designs, make_run().designs)
    assert np.flatnonzero(data.status).tolist() == [3]
    assert data.attrs["evaluations"] == load_run(path).evaluations == 65


def test_prompts_keep_single_precision_designs_and_double_precision_objectives(tmp_path):
    run = make_run(record="populations")
    save_run(run, tmp_path / "p")
    loaded = load_run(tmp_path / "p")
    np.testing.assert_array_equal(loaded.designs[:], run.designs.astype("f4"), strict=True)
    np.testing.assert_array_equal(loaded.objectives, run.objectives, strict=True)


@pytest.mark.parametrize("n", [0, 1, 20, 21])
def test_any_number_of_rows(tmp_path, small_shards, n):
    save_run(make_run(n), tmp_path / "r")
    np.testing.assert_array_equal(load_run(tmp_path / "r").designs[:], make_run(n).designs)


def test_stored_designs_index_as_an_array_does(path):
    stored, designs = load_run(path).designs, make_run().designs
    rows = st.integers(-60, 59)
    masks = st.lists(st.booleans(), min_size=60, max_size=60).map(np.array)

    @settings(max_examples=30, derandomize=True, deadline=None)
    @given(rows | st.slices(60) | masks | st.lists(rows).map(lambda r: np.array(r, dtype=int)))
    def check(index):
        np.testing.assert_array_equal(stored[index], designs[index], strict=True)
        np.testing.assert_array_equal(stored[index, 2:6], designs[index, 2:6], strict=True)

    check()


def flip(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 8] ^= 1
    file.write_bytes(content)


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(file.read_bytes()[:-3]),
        flip,
    ],
    ids=["missing", "empty", "truncated", "flipped"],
)
def test_damage_to_any_file_is_an_error_that_names_it(path, tmp_path, damage):
    files = [file.relative_to(path) for file in path.rglob("*") if file.is_file()]
    assert len(files) == 15
    for number, name in enumerate(files):
        copy = shutil.copytree(path, tmp_path / str(number))
        damage(copy / name)
        with pytest.raises(EmodmError, match=str(copy / name)):
            load_run(copy).designs[:]


def edit_root(path, **changes):
    root = json.loads((path / "zarr.json").read_text())
    root["attributes"] |= changes
    (path / "zarr.json").write_text(json.dumps(root))


def test_a_changed_attribute_is_noticed(path):
    edit_root(path, evaluations=64)
    with pytest.raises(EmodmError, match=r"zarr\.json does not match"):
        load_run(path)


def test_a_newer_format_is_refused(path):
    edit_root(path, version=99)
    with pytest.raises(EmodmError, match=r"format version 99.*upgrade"):
        load_run(path)


def test_a_store_is_replaced_but_other_files_are_not(path, tmp_path):
    save_run(replace(load_run(path), evaluations=1), path)
    assert load_run(path).evaluations == 1
    (tmp_path / "thesis.tex").write_text("years of work")
    zarr.create_group(tmp_path / "climate.zarr")
    for precious in (tmp_path, tmp_path / "thesis.tex", tmp_path / "climate.zarr"):
        with pytest.raises(EmodmError, match="choose another path"):
            save_run(make_run(), precious)
    assert (tmp_path / "thesis.tex").read_text() == "years of work"


def test_an_unfinished_writer_leaves_nothing(tmp_path, small_shards):
    run = make_run()
    with RunWriter(tmp_path / "r", run.codec) as writer:
        writer.append(run.designs, run.objectives, run.constraints, run.step)
    assert not list(tmp_path.iterdir())


def test_a_write_that_runs_out_of_room_leaves_the_older_store_whole(tmp_path):
    save_run(make_run(), tmp_path / "r")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))
    try:
        with pytest.raises(OSError, match=f"Errno {errno.EFBIG}"):
            save_run(make_run(1000, 200), tmp_path / "r")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [entry.name for entry in tmp_path.iterdir()] == ["r"]
    assert load_run(tmp_path / "r").designs[:].shape == (60, 7)


def test_a_killed_writer_leaves_no_store(path, tmp_path):
    code = """
import os, sys
from emodm.runs import store
store.SHARD_BYTES, run = 500, store.load_run(sys.argv[1])
with store.RunWriter(sys.argv[2], run.codec) as writer:
    writer.append(run.designs[:], run.objectives, run.constraints, run.step)
    os.kill(os.getpid(), 9)
"""
    killed = subprocess.run([sys.executable, "-c", code, path, tmp_path / "new"], check=False)
    assert killed.returncode == -signal.SIGKILL
    with pytest.raises(EmodmError, match="no such run store"):
        load_run(tmp_path / "new")


def test_a_writer_does_not_hold_the_designs_it_has_written(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "SHARD_BYTES", 2**20)
    run = make_run(100, 1000)
    tracemalloc.start()
    with RunWriter(tmp_path / "r", run.codec) as writer:
        for step in range(50):
            writer.append(run.designs, run.objectives, run.constraints, step)
        writer.finish(evaluations=5000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert load_run(tmp_path / "r").designs.shape == (5000, 1000)
    assert peak < 5000 * 1000 * 4 / 2
