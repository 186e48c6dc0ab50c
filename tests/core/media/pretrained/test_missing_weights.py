"""A model is refused if its vectors would depend on anything that its files lack."""

import pytest

from shapescope.core import api
from shapescope.core.media.image.descriptors.captions import embed_captions
from shapescope.core.media.plugins import find_extractor
from shapescope.core.media.pretrained import networks
from shapescope.core.media.pretrained.weights import Weights
from shapescope.core.media.registry import IMAGE, MESH, SOUND, TEXT

tiny = pytest.importorskip("tiny_models")


def found(medium, folder):
    return find_extractor(medium, f"{medium.network_prefix}:{folder}")


@pytest.mark.parametrize(
    ("medium", "kind", "word"),
    [
        (TEXT, "bert", "position_embeddings"),
        (TEXT, "bert", "query.weight"),
        (TEXT, "bert", "output.LayerNorm.bias"),
        (IMAGE, "vit", "cls_token"),
        (IMAGE, "resnet", "running_mean"),
        (IMAGE, "clip", "visual_projection"),
        (MESH, "vit", "cls_token"),
        (SOUND, "wav2vec2", "k_proj"),
    ],
)
def test_a_model_that_lacks_a_weight_is_refused_with_its_name(medium, kind, word, tmp_path):
    tiny.remove_weights(tiny.save_tiny(kind, tmp_path), word)
    with pytest.raises(api.ShapescopeError, match=f"lack weights.*{word}"):
        found(medium, tmp_path)


@pytest.mark.parametrize(
    ("medium", "kind", "word"),
    [(TEXT, "bert", "pooler"), (IMAGE, "clip", "text_"), (SOUND, "wav2vec2", "masked_spec")],
)
def test_weights_that_are_not_used_may_be_absent(medium, kind, word, tmp_path, monkeypatch):
    monkeypatch.setattr(networks, "_gains_by_bfloat16", lambda device: False)
    whole = found(medium, tiny.save_tiny(kind, tmp_path / "whole"))
    tiny.remove_weights(tiny.save_tiny(kind, tmp_path / "part"), word)
    items = [medium.example()]
    vectors = found(medium, tmp_path / "part").describe(items)
    assert vectors == pytest.approx(whole.describe(items), abs=1e-5)


def test_captions_are_refused_without_the_text_tower(tmp_path):
    tiny.remove_weights(tiny.save_tiny("clip", tmp_path), "text_projection")
    with pytest.raises(api.ShapescopeError, match=r"lack weights.*text_projection"):
        embed_captions(Weights(str(tmp_path)), ["keel"])


def test_a_model_without_its_vocabulary_is_refused(tmp_path):
    (tiny.save_tiny("bert", tmp_path) / "vocab.txt").unlink()
    with pytest.raises(api.ShapescopeError, match="lacks its tokenizer"):
        found(TEXT, tmp_path)


def test_a_model_is_not_run_by_another_class_than_its_makers_name(tmp_path):
    own = {"auto_map": {"AutoModel": "makers/code--modeling.OwnBertModel"}}
    tiny.configure(tiny.save_tiny("bert", tmp_path), own)
    with pytest.raises(api.ShapescopeError, match="needs its own code"):
        found(TEXT, tmp_path)
