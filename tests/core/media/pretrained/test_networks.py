"""Tiny models with random weights, each held to what its own classes compute."""

import json
import sys

import numpy as np
import pytest
from media_samples import TOPICS, drawing, sentence, tune

from shapescope.core import api
from shapescope.core.media.image.descriptors.quick_network import embed_drawing
from shapescope.core.media.image.drawings import redrawn, strokes_ink
from shapescope.core.media.plugins import find_extractor
from shapescope.core.media.pretrained import networks
from shapescope.core.media.pretrained.weights import Weights
from shapescope.core.media.registry import IMAGE, MESH, SOUND, TEXT

torch = pytest.importorskip("torch")
hf = pytest.importorskip("transformers")

TINY = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}
VISION = TINY | {"image_size": 32, "patch_size": 8, "initializer_range": 0.3}


@pytest.fixture(autouse=True, params=[False, True], ids=["float32", "bfloat16"])
def slack(request, monkeypatch):
    torch.manual_seed(0)
    monkeypatch.setattr(networks, "_gains_by_bfloat16", lambda device: request.param)
    with torch.no_grad():
        yield 2e-3 if request.param else 1e-5


def assert_same_direction(ours, theirs, slack):
    theirs = theirs.flatten(1).numpy()
    assert (1 - (ours * theirs).sum(axis=1) / np.linalg.norm(theirs, axis=1)).max() < slack


IMAGE_MODELS = {
    "swin": (
        lambda: hf.SwinModel(
            hf.SwinConfig(
                image_size=32, embed_dim=8, depths=[1, 1], num_heads=[1, 1], window_size=2
            )
        ),
        lambda model, pixels: model(pixels).last_hidden_state.mean(dim=1),
    ),
    "vit-classifier": (
        lambda: hf.ViTForImageClassification(hf.ViTConfig(**VISION)),
        lambda model, pixels: model.vit(pixels).last_hidden_state[:, 0],
    ),
    "mae": (
        lambda: hf.ViTMAEModel(hf.ViTMAEConfig(**VISION)),
        lambda model, pixels: (
            setattr(model.config, "mask_ratio", 0.0) or model(pixels).last_hidden_state[:, 0]
        ),
    ),
    "siglip": (
        lambda: hf.SiglipModel(hf.SiglipConfig(text_config=TINY, vision_config=VISION)),
        lambda model, pixels: model.vision_model(pixels).pooler_output,
    ),
    "clip": (
        lambda: hf.CLIPModel(hf.CLIPConfig(text_config=TINY, vision_config=VISION)),
        lambda model, pixels: model.visual_projection(model.vision_model(pixels).pooler_output),
    ),
    "resnet": (
        lambda: hf.ResNetModel(hf.ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[1])),
        lambda model, pixels: model(pixels).last_hidden_state.mean(dim=(2, 3)),
    ),
}


def save_image_model(kind, folder):
    (model := IMAGE_MODELS[kind][0]().eval()).save_pretrained(folder)
    settings = {"image_processor_type": "ViTImageProcessor", "size": {"height": 32, "width": 32}}
    (folder / "preprocessor_config.json").write_text(json.dumps(settings))
    return model


@pytest.mark.parametrize("kind", IMAGE_MODELS)
@pytest.mark.slow
def test_an_image_model_is_pooled_as_it_is_meant_to_be(kind, tmp_path, slack):
    model = save_image_model(kind, tmp_path)
    images = [drawing(shape, 0, (32, 32)) for shape in ("disc", "stripes")]
    pixels = torch.tensor(np.array(images) / 127.5 - 1).float().permute(0, 3, 1, 2)
    extractor = find_extractor(IMAGE, f"network:{tmp_path}")
    ours = extractor.describe(list(map(api.Picture, images)))
    assert_same_direction(ours, IMAGE_MODELS[kind][1](model, pixels), slack)
    assert np.array_equal(ours, extractor.describe(list(map(api.Picture, images))))


@pytest.mark.slow
def test_the_quick_embedding_of_a_drawing_is_near_the_exact_one(tmp_path):
    model = save_image_model("siglip", tmp_path)
    ink = strokes_ink([((100, 100), (900, 300), (400, 900))])
    pixels = torch.tensor(np.array([redrawn(ink, 24)]) / 127.5 - 1).float().permute(0, 3, 1, 2)
    exact = model.vision_model(pixels, interpolate_pos_encoding=True).pooler_output
    ours = embed_drawing(networks.pinned(Weights(str(tmp_path))), ink)
    assert_same_direction(ours[None], exact, 0.02)


@pytest.mark.parametrize("views", ["", "@14"])
@pytest.mark.slow
def test_multiview_of_a_masking_model_is_repeatable(views, tmp_path):
    save_image_model("mae", tmp_path)
    extractor = find_extractor(MESH, f"multiview:{tmp_path}{views}")
    assert np.array_equal(*(extractor.describe([MESH.example()]) for _ in range(2)))


def test_a_model_that_needs_timm_says_so(tmp_path, monkeypatch):
    def load(*_, **__):
        raise ImportError("TimmWrapperModel requires the timm library")

    monkeypatch.setattr(sys.modules["transformers"].AutoModel, "from_pretrained", load)
    with pytest.raises(api.ShapescopeError, match=r"install the package.*timm") as caught:
        find_extractor(IMAGE, f"network:{tmp_path}")
    assert "connection" not in str(caught.value)


@pytest.mark.parametrize("pooling", ["cls_token", "mean_tokens", "max_tokens", "lasttoken"])
def test_a_sentence_model_is_prompted_and_pooled_as_its_files_say(pooling, tmp_path, slack):
    from safetensors.torch import save_file

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *" ".join(TOPICS.values()).split()]
    (tmp_path / "vocab.txt").write_text("\n".join(tokens))
    model = hf.BertModel(
        hf.BertConfig(vocab_size=len(tokens), initializer_range=0.3, **TINY)
    ).eval()
    model.save_pretrained(tmp_path)
    dense = torch.nn.Linear(16, 8)
    steps = {"": "Transformer", "1_Pooling": "Pooling", "2_Dense": "Dense", "3": "Normalize"}
    for name, content in {
        "modules.json": [
            {"path": p, "type": f"sentence_transformers.{t}"} for p, t in steps.items()
        ],
        "1_Pooling/config.json": {"word_embedding_dimension": 16, f"pooling_mode_{pooling}": True},
        "2_Dense/config.json": {
            "in_features": 16,
            "out_features": 8,
            "activation_function": "torch.nn.modules.activation.Tanh",
        },
        "sentence_bert_config.json": {"max_seq_length": 9},
        "config_sentence_transformers.json": {
            "prompts": {"p": "oven "},
            "default_prompt_name": "p",
        },
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))
    weights = {f"linear.{name}": value for name, value in dense.state_dict().items()}
    save_file(weights, tmp_path / "2_Dense/model.safetensors")
    texts, tokenizer = ["keel", sentence("banking", 0)], hf.AutoTokenizer.from_pretrained(tmp_path)
    expected = []
    for text in texts:
        batch = tokenizer("oven " + text, truncation=True, max_length=9, return_tensors="pt")
        hidden = model(**batch).last_hidden_state[0]
        pooled = {"c": hidden[0], "me": hidden.mean(0), "ma": hidden.amax(0), "l": hidden[-1]}
        expected.append(dense(next(v for k, v in pooled.items() if pooling.startswith(k))).tanh())
    extractor = find_extractor(TEXT, f"network:{tmp_path}")
    assert_same_direction(extractor.describe(texts), torch.stack(expected), slack)
    assert extractor.fullness(["keel", "keel " * 15]) == pytest.approx([4 / 9, 2])


def test_an_audio_model_is_read_at_the_chosen_layer(tmp_path, slack):
    sizes = {"conv_dim": [8, 8], "conv_stride": [5, 4], "conv_kernel": [10, 4]}
    config = hf.Wav2Vec2Config(
        num_conv_pos_embedding_groups=2, initializer_range=0.3, **sizes, **TINY
    )
    (model := hf.Wav2Vec2Model(config).eval()).save_pretrained(tmp_path)
    hf.Wav2Vec2FeatureExtractor().save_pretrained(tmp_path)
    samples = np.float32(tune("rising", 0))
    batch = torch.tensor((samples - samples.mean()) / samples.std())[None]
    layers = model(batch, output_hidden_states=True).hidden_states
    for layer in (0, 2):
        ours = find_extractor(SOUND, f"network:{tmp_path}@{layer}").describe(
            [api.Recording(samples)]
        )
        assert_same_direction(ours, layers[layer].mean(dim=1), slack)
    network, _ = networks.load_model(networks.pinned(Weights(str(tmp_path))))
    with networks.inference(network):  # the waveform is filtered in float32 in either precision
        filtered = network.feature_extractor.conv_layers[0].conv(batch[None])
    assert torch.equal(filtered, model.feature_extractor.conv_layers[0].conv(batch[None]))
    with pytest.raises(api.ShapescopeError, match="0 to 2"):
        find_extractor(SOUND, f"network:{tmp_path}@3")
