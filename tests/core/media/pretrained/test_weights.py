"""A space keeps to the weights that made it. The models are tiny, and the hub is a stand-in."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from media_samples import TOPICS, sentence

from shapescope.core import api
from shapescope.core.media.pretrained import networks
from shapescope.core.media.registry import TEXT

torch = pytest.importorskip("torch")
hf = pytest.importorskip("transformers")
hub = pytest.importorskip("huggingface_hub")

TEXTS = [sentence(topic, number) for topic in TOPICS for number in range(3)]


def save_model(folder, seed):
    torch.manual_seed(seed)
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *" ".join(TOPICS.values()).split()]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = hf.BertConfig(vocab_size=len(tokens), num_hidden_layers=1, **sizes)
    hf.BertModel(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(tokens))


@pytest.fixture(autouse=True)
def asked(tmp_path, monkeypatch):
    """The revisions that were asked of a hub that cannot be reached."""

    def download(name, revision, **_):
        revisions.append(revision)
        raise ConnectionError("unreachable")

    revisions = []
    monkeypatch.setattr(hub, "snapshot_download", download)
    monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(networks, "_gains_by_bfloat16", lambda device: False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts").mkdir()
    for number, text in enumerate(TEXTS):
        (tmp_path / f"texts/{number:02}.txt").write_text(text)
    return revisions


def publish(tmp_path, seed):
    home, revision = tmp_path / "cache/models--a--b", str(seed) * 40
    save_model(home / "snapshots" / revision, seed)
    (home / "refs").mkdir(exist_ok=True)
    (home / "refs/main").write_text(revision)
    return home / "snapshots" / revision


def built(tmp_path, model):
    study = api.build(api.Study(), tmp_path / "texts", descriptors=[f"network:{model}"]).study
    api.save_study(study, tmp_path / "s")
    return api.open_study(tmp_path / "s")


def assert_queries_fit(study):
    space = study.originals[0]
    found = space.recipe.find(TEXT).describe([TEXT.prepare(study.collection.load(0))])
    assert found[0] == pytest.approx(space.vectors[0], abs=1e-5)


def rebuilt(study, tmp_path, *, renewed):
    outcome = api.build(study, tmp_path / "texts")
    after, notes = outcome.study, outcome.notes
    assert any("has changed" in note for note in notes) == renewed
    assert np.array_equal(after.originals[0].vectors, study.originals[0].vectors) != renewed
    assert_queries_fit(after)
    return after


def test_a_query_uses_the_recorded_revision_and_a_build_the_new_one(tmp_path, asked):
    first = publish(tmp_path, 1)
    study = built(tmp_path, "a/b")
    publish(tmp_path, 2)
    assert_queries_fit(study)
    assert rebuilt(study, tmp_path, renewed=True).originals[0].recipe.weights.revision == "2" * 40
    assert not asked
    shutil.rmtree(first)
    assert networks.needs_download(study.originals[0].recipe.weights)
    with pytest.raises(api.ShapescopeError, match="Revision 111111111111 of 'a/b'"):
        assert_queries_fit(study)
    assert asked == ["1" * 40]


def test_a_relative_folder_works_from_anywhere_until_its_weights_change(tmp_path, monkeypatch):
    save_model(tmp_path / "model", 1)
    study = built(tmp_path, "model")
    save_model(tmp_path / "elsewhere/model", 3)
    monkeypatch.chdir(tmp_path / "elsewhere")
    (tmp_path / "model/README.md").write_text("A model card")
    rebuilt(study, tmp_path, renewed=False)
    save_model(tmp_path / "model", 2)
    with pytest.raises(api.ShapescopeError, match="has changed since this space was built"):
        assert_queries_fit(study)
    study = api.prune(study, "network:model", name="short", keep=0.5)
    after = rebuilt(study, tmp_path, renewed=True)
    fresh = api.prune(after, "network:model", name="fresh", keep=0.5)
    assert np.array_equal(after.space("short").vectors, fresh.space("fresh").vectors)


def test_a_space_keeps_its_precision_on_another_processor(tmp_path, monkeypatch):
    save_model(tmp_path / "model", 1)
    study = built(tmp_path, "model")
    monkeypatch.setattr(networks, "_gains_by_bfloat16", lambda device: True)
    after = rebuilt(study, tmp_path, renewed=False)
    assert after.originals[0].recipe.find(TEXT).weights.precision == "float32"


def test_a_space_without_a_revision_gets_one_if_its_vectors_still_hold(tmp_path):
    save_model(tmp_path / "model", 1)
    study = built(tmp_path, "model")
    space = study.originals[0]
    recipe = replace(space.recipe, version="network:model 1 16", weights=None)
    old = replace(study, spaces=(replace(space, recipe=recipe),))
    assert_queries_fit(old)
    adopted = rebuilt(old, tmp_path, renewed=False)
    assert adopted.originals[0].recipe.weights == space.recipe.weights
    assert adopted.originals[0].recipe.agrees_with(space.recipe)
    rebuilt(adopted, tmp_path, renewed=False)
    save_model(tmp_path / "model", 2)
    assert not rebuilt(old, tmp_path, renewed=True).originals[0].recipe.agrees_with(space.recipe)
    rebuilt(adopted, tmp_path, renewed=True)


@pytest.mark.parametrize(
    ("kind", "cause"), [("own.Step", "cannot be run"), ("sentence_transformers.Dense", "safely")]
)
def test_a_step_that_needs_code_or_a_pickle_is_refused(kind, cause, tmp_path):
    save_model(tmp_path / "model", 1)
    (tmp_path / "model/modules.json").write_text(json.dumps([{"path": "1_Step", "type": kind}]))
    (tmp_path / "model/1_Step").mkdir()
    torch.save({}, tmp_path / "model/1_Step/pytorch_model.bin")
    with pytest.raises(api.ShapescopeError, match=cause):
        built(tmp_path, "model")


def test_a_model_cannot_pass_arguments_to_its_loaders(tmp_path):
    save_model(tmp_path / "model", 1)
    before = built(tmp_path, "model").originals[0].vectors
    settings = {"tokenizer_name_or_path": "./absent", "model_args": {"variant": "absent"}}
    (tmp_path / "model/sentence_bert_config.json").write_text(json.dumps(settings))
    (tmp_path / "model/modules.json").write_text('[{"path": "", "type": "own.Transformer"}]')
    after = api.build(api.Study(), "texts", descriptors="network:model").study
    assert after.originals[0].vectors == pytest.approx(before, abs=1e-6)
