"""Tiny models with random weights, saved as their makers would. Needs the `neural` extra."""

import json

import torch
import transformers as hf
from media_samples import TOPICS
from safetensors.torch import load_file, save_file

TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "query", "passage", ":"]
TOKENS += dict.fromkeys(" ".join(TOPICS.values()).split())
SIZES = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
    "initializer_range": 0.3,
}
VISION = SIZES | {"image_size": 32, "patch_size": 8}


def _clip():
    text = SIZES | {"vocab_size": len(TOKENS), "eos_token_id": 3, "bos_token_id": 2}
    return hf.CLIPModel(hf.CLIPConfig(text_config=text, vision_config=VISION))


def _wav2vec2():
    sizes = {"conv_dim": [8, 8], "conv_stride": [5, 4], "conv_kernel": [10, 4]}
    return hf.Wav2Vec2Model(hf.Wav2Vec2Config(num_conv_pos_embedding_groups=2, **sizes, **SIZES))


_MODELS = {
    "bert": lambda: hf.BertModel(hf.BertConfig(vocab_size=len(TOKENS), **SIZES)),
    "vit": lambda: hf.ViTModel(hf.ViTConfig(**VISION)),
    "resnet": lambda: hf.ResNetModel(
        hf.ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[1])
    ),
    "clip": _clip,
    "wav2vec2": _wav2vec2,
}


def save_tiny(kind, folder):
    torch.manual_seed(0)
    _MODELS[kind]().save_pretrained(folder)
    if kind in ("bert", "clip"):
        (folder / "vocab.txt").write_text("\n".join(TOKENS))
        (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "BertTokenizer"}')
    if kind == "wav2vec2":
        hf.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    elif kind != "bert":
        size = {"height": 32, "width": 32}
        settings = {"image_processor_type": "ViTImageProcessor", "size": size}
        (folder / "preprocessor_config.json").write_text(json.dumps(settings))
    return folder


def configure(folder, settings, part=None):
    """Add `settings` to the model's configuration, or to that of one `part`."""
    config = json.loads((folder / "config.json").read_text())
    (config[part] if part else config).update(settings)
    (folder / "config.json").write_text(json.dumps(config))


def remove_weights(folder, word):
    weights = load_file(folder / "model.safetensors")
    kept = {name: value.clone() for name, value in weights.items() if word not in name}
    assert len(kept) < len(weights)
    (folder / "model.safetensors").unlink()
    save_file(kept, folder / "model.safetensors", {"format": "pt"})
