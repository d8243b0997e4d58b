import pytest
import torch
from threadpoolctl import threadpool_info

from emodm import EmodmError, device


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


@pytest.mark.parametrize(("setting", "threads"), [("", 1), ("2", 2)])
def test_one_thread_computes_unless_the_user_set_a_count(
    monkeypatch, two_threads, setting, threads
):
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    with device.computing():
        assert torch.get_num_threads() == threads
        assert {p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas"} == {1}
    assert torch.get_num_threads() == 2


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_the_callers_modes_are_set_aside_and_restored(mode):
    torch.set_default_dtype(torch.float64)
    try:
        with mode():
            with device.computing():
                x = torch.ones(1, requires_grad=True)
                (3 * x).sum().backward()
            assert not torch.is_grad_enabled()
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
    assert (x.grad.item(), x.dtype) == (3, torch.float32)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a GPU that cannot compute")
def test_a_gpu_that_is_listed_but_cannot_compute_is_not_used(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert device.resolve_device("auto") == "cpu"
    with pytest.raises(EmodmError, match="cannot compute on this GPU"):
        device.resolve_device("cuda")
