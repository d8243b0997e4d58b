import json
from dataclasses import replace

import numpy as np
import pytest
import safetensors.torch
import torch

import emodm
from emodm import EmodmError, TrainSettings
from emodm.attention.store import compute_attention
from emodm.device import resolve_device

QUICK = TrainSettings(prior={"steps": 3})
PAPER_ONLY = TrainSettings(samplers=("paper",))


@pytest.fixture(scope="module")
def runs():
    """Of different dimensions, lengths and numbers of objectives."""
    return [
        emodm.evolve(emodm.get_problem("zdt1", n_var=8), "nsga2", evaluations=500),
        emodm.evolve(emodm.get_problem("dtlz2", n_var=12, n_obj=3), "nsga2", evaluations=250),
    ]


@pytest.fixture(scope="module")
def model(runs):
    return emodm.train(runs, settings=QUICK)


@pytest.fixture
def file(model, tmp_path):
    model.save(tmp_path / "spar.model")
    return tmp_path / "spar.model"


@pytest.mark.parametrize(("method", "budget"), [("guided", 12), ("paper", None)])
def test_one_file_serves_both_samplers_as_the_model_did(model, file, method, budget):
    problem = emodm.get_problem("zdt2", n_var=8)
    before, after = (
        emodm.minimize(problem, model=m, method=method, evaluations=budget, batch=6)
        for m in (model, emodm.load_model(file))
    )
    np.testing.assert_array_equal(before.designs, after.designs)
    assert after.provenance["training_evaluations"] == 750


def test_training_repeats_to_the_byte(runs, file, tmp_path):
    emodm.train(iter(runs), settings=QUICK).save(tmp_path / "again.model")
    assert (tmp_path / "again.model").read_bytes() == file.read_bytes()


def test_a_single_generation_is_enough():
    problem = emodm.get_problem("zdt1", n_var=5)
    model = emodm.train(emodm.evolve(problem, "nsga2", evaluations=7, population=7), settings=QUICK)
    run = emodm.minimize(problem, model=model, method="paper")
    assert run.evaluations == 200
    assert not run.failed.any()


def test_stored_attention_gives_the_same_noise_model(runs, tmp_path):
    emodm.save_run(runs[0], tmp_path / "p.zarr")
    compute_attention(tmp_path / "p.zarr", tmp_path / "a.zarr")
    stored, computed = (
        emodm.train([tmp_path / "p.zarr"], settings=PAPER_ONLY, attention=attention).noise
        for attention in ([tmp_path / "a.zarr"], None)
    )
    assert torch.equal(stored.prompts[0].moments, computed.prompts[0].moments)
    with pytest.raises(EmodmError, match="another run"):
        emodm.train(runs[1], settings=PAPER_ONLY, attention=[tmp_path / "a.zarr"])


def test_runs_without_populations_serve_the_guided_sampler_only(runs):
    history = replace(runs[0], record="evaluations")
    model = emodm.train(history, settings=QUICK)
    with pytest.raises(EmodmError, match="trained on populations"):
        emodm.minimize(emodm.get_problem("zdt1", n_var=8), model=model, method="paper")
    with pytest.raises(EmodmError, match="learns from populations"):
        emodm.train(history, settings=PAPER_ONLY)


@pytest.mark.parametrize(
    ("given", "message"),
    [([], "nothing to train on"), (["absent"], "no such run store"), ([1.5], "not float")],
)
def test_bad_runs_are_explained(given, message):
    with pytest.raises(EmodmError, match=message):
        emodm.train(given)


def test_a_damaged_model_names_its_file(file):
    whole = file.read_bytes()
    header = 8 + int.from_bytes(whole[:8], "little")
    damaged = [b"", b"variables: {}", whole[:header], whole[:-1]]
    for place in [*range(0, header - 8, header // 40), header, len(whole) - 1]:
        damaged.append(whole[:place] + bytes([whole[place] ^ 16]) + whole[place + 1 :])
    for content in damaged:
        file.write_bytes(content)
        with pytest.raises(EmodmError, match=f"{file} is damaged"):
            emodm.load_model(file)


def test_a_newer_model_is_refused(tmp_path):
    metadata = {"emodm": json.dumps({"format": "emodm model", "version": 99})}
    safetensors.torch.save_file({"a": torch.zeros(1)}, tmp_path / "m", metadata)
    with pytest.raises(EmodmError, match="format version 99"):
        emodm.load_model(tmp_path / "m")


@pytest.mark.parametrize("present", [False, True])
def test_auto_takes_a_gpu_where_there_is_one(monkeypatch, present):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: present)
    monkeypatch.setattr("emodm.device._gpu_fault", lambda: "")
    assert resolve_device("auto") == ("cuda" if present else "cpu")
    assert resolve_device("CPU") == "cpu"


def test_asking_for_an_absent_gpu_is_a_clear_error(runs, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(EmodmError, match="device 'cuda' was asked for"):
        emodm.train(runs, device="cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_model_trained_on_a_gpu_generates_on_either_device(runs, tmp_path, device):
    emodm.train(runs, settings=QUICK, device="cuda").save(tmp_path / "m")
    for method in ("guided", "paper"):
        problem = emodm.get_problem("zdt2", n_var=8)
        run = emodm.minimize(problem, model=tmp_path / "m", method=method, device=device)
        assert not run.failed.any()
