"""The choice of a device, and turns on one that only a single thread may use."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from media_samples import write_texts
from samples import ok, run

from shapescope.core import api
from shapescope.core.media.plugins import find_extractor
from shapescope.core.media.pretrained import devices
from shapescope.core.media.registry import IMAGE, SOUND, TEXT

tiny = pytest.importorskip("tiny_models")
torch = pytest.importorskip("torch")


@pytest.fixture
def two_gpus(monkeypatch):
    monkeypatch.delenv("SHAPESCOPE_DEVICE", raising=False)
    monkeypatch.setattr(torch.accelerator, "is_available", lambda: True)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda: torch.device("cuda"))
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: 2)


def test_a_call_outranks_the_environment_and_that_the_best_device(two_gpus, monkeypatch):
    assert devices.present_device() == "cuda"
    monkeypatch.setenv("SHAPESCOPE_DEVICE", "cpu")
    assert devices.present_device() == "cpu"
    api.use_device("CUDA:1")
    assert devices.present_device() == "cuda:1"
    api.use_device(None)
    assert devices.present_device() == "cpu"


@pytest.mark.parametrize("device", ["cuda:2", "mps", "gpu"])
def test_a_device_that_is_absent_is_refused(two_gpus, device):
    with pytest.raises(api.ShapescopeError, match=f"no device '{device}'"):
        api.use_device(device)
        devices.present_device()


def test_a_command_loads_its_model_anew_on_the_device_that_it_is_given(tmp_path):
    model = f"network:{tiny.save_tiny('bert', tmp_path / 'model')}"
    folder = write_texts(tmp_path / "texts", each=2)
    ok("--device", "cpu", "build", tmp_path / "s", folder, "--descriptors", model)
    done = run("--device", "cuda:99", "query", tmp_path / "s", "--text", "keel", "--space", model)
    assert "no device 'cuda:99'" in done.stderr


@pytest.mark.parametrize(("medium", "kind"), [(TEXT, "bert"), (IMAGE, "vit"), (SOUND, "wav2vec2")])
def test_threads_take_turns_where_only_one_may_work(medium, kind, tmp_path, monkeypatch):
    """The processor stands in for Apple's GPU. Reading a result back counts as work on it."""
    api.use_device("cpu")
    extractor = find_extractor(medium, f"network:{tiny.save_tiny(kind, tmp_path)}")
    working, most = set(), []

    def watched(function):
        def call(*arguments, **keywords):
            working.add(threading.get_ident())
            time.sleep(0.005)
            most.append(len(working))
            working.remove(threading.get_ident())
            return function(*arguments, **keywords)

        return call

    def most_at_once():
        most.clear()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(extractor.describe, [[medium.example()]] * 4))
        return max(most)

    monkeypatch.setattr(torch.Tensor, "cpu", watched(torch.Tensor.cpu))
    monkeypatch.setattr(torch.nn.functional, "linear", watched(torch.nn.functional.linear))
    assert most_at_once() > 1
    monkeypatch.setitem(devices._LOCKS, "cpu", devices._LOCKS["mps"])
    assert most_at_once() == 1
