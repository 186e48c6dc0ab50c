"""A model's files cannot make a loader fetch or import code."""

import json
import socket

import pytest

from shapescope.core import api
from shapescope.core.media.plugins import find_extractor
from shapescope.core.media.registry import IMAGE, SOUND, TEXT

tiny = pytest.importorskip("tiny_models")
KERNEL = "kernels-community/flash-attn2"


@pytest.fixture(autouse=True)
def fetched(monkeypatch):
    """Whatever is asked of the hub is listed here, and goes nowhere."""

    def fetch(name, *_, **__):
        asked.append(name)
        raise ConnectionError("unreachable")

    asked = []
    monkeypatch.setattr(socket, "getaddrinfo", fetch)
    hub_kernels = pytest.importorskip("transformers.integrations.hub_kernels")
    monkeypatch.setattr(hub_kernels, "get_kernel_hub", fetch, raising=False)
    yield
    assert asked == []


def described(medium, folder):
    return find_extractor(medium, f"network:{folder}").describe([medium.example()])


@pytest.mark.parametrize(
    "settings",
    [
        {"attn_implementation": KERNEL},
        {"attn_implementation": {"": KERNEL, "vision_config": KERNEL}},
        {"attn_implementation": "flash_attention_2"},
        {"_attn_implementation": KERNEL, "_attn_implementation_internal": KERNEL},
        {"experts_implementation": "sonicmoe"},
    ],
)
@pytest.mark.parametrize(
    ("medium", "kind", "part"),
    [
        (TEXT, "bert", None),
        (IMAGE, "clip", None),
        (IMAGE, "clip", "vision_config"),
        (SOUND, "wav2vec2", None),
    ],
)
def test_a_kernel_that_a_configuration_names_is_not_used(medium, kind, part, settings, tmp_path):
    plain = described(medium, tiny.save_tiny(kind, tmp_path / "plain"))
    tiny.configure(tiny.save_tiny(kind, tmp_path / "other"), settings, part)
    assert described(medium, tmp_path / "other") == pytest.approx(plain, abs=1e-6)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"quantization_config": {"quant_method": "mxfp4"}}, "is quantised"),
        ({"text_config": {"quantization_config": {"quant_method": "eetq"}}}, "is quantised"),
        ({"transformers_weights": "adapter_model.bin"}, "weights from a file"),
        ({"configuration_files": ["config.4.0.0.json"]}, "configuration from a file"),
        ({"model_type": "dpt", "backbone": "someone/else"}, "another model"),
        ({"model_type": "timm_wrapper", "architecture": "hf-hub:else"}, "another model"),
        ({"model_type": "rwkv"}, "needs kernels"),
    ],
)
@pytest.mark.parametrize(("medium", "kind"), [(TEXT, "bert"), (IMAGE, "vit")])
def test_a_configuration_that_leads_elsewhere_is_refused(medium, kind, settings, cause, tmp_path):
    tiny.configure(tiny.save_tiny(kind, tmp_path), settings)
    with pytest.raises(api.ShapescopeError, match=cause):
        described(medium, tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("adapter_config.json", {"base_model_name_or_path": "someone/else"}, "is an adapter"),
        ("model.safetensors.index.json", {"weight_map": {"a": "a.bin"}}, "another format"),
    ],
)
def test_a_file_that_leads_elsewhere_is_refused(name, content, cause, tmp_path):
    (tiny.save_tiny("vit", tmp_path) / name).write_text(json.dumps(content))
    with pytest.raises(api.ShapescopeError, match=cause):
        described(IMAGE, tmp_path)
