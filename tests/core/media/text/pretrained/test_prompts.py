"""Queries and documents each get their own prompt."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from samples import ok

from shapescope.core import api
from shapescope.core.deploy.script import python_script
from shapescope.core.media.plugins import find_extractor
from shapescope.core.media.pretrained import networks
from shapescope.core.media.pretrained.weights import Weights, exact, files_of
from shapescope.core.media.registry import TEXT
from shapescope.core.media.text.pretrained.probe import PROBE_TEXT
from shapescope.core.media.text.pretrained.prompts import Prompts, own_prompts, prompts_by_name

E5 = Prompts("query: ", "passage: ")


@pytest.fixture
def tiny(monkeypatch):
    monkeypatch.setattr(networks, "_gains_by_bfloat16", lambda device: False)
    return pytest.importorskip("tiny_models")


def sent_prompts(mock, texts):
    """The prompts before those `texts` in what the service has had since the last call."""
    sent, mock.paid = mock.paid, []
    return {each.removesuffix(text) for each in sent for text in texts if each.endswith(text)}


@pytest.mark.parametrize(
    ("name", "prompts"),
    [
        ("intfloat/e5-small-v2", E5),
        ("jeffh/intfloat-multilingual-e5-large:f16", E5),
        ("nomic-embed-text:latest", Prompts("search_query: ", "search_document: ")),
        ("all-minilm", Prompts()),
        ("someone/bert-lr-3e5-base", Prompts()),
        ("e5-small-lab/bert", Prompts()),
        ("/models/e5-small-v2", Prompts()),
    ],
)
def test_a_family_is_known_by_its_published_name(name, prompts):
    assert prompts_by_name(name) == prompts


def test_an_instructed_e5_has_no_document_prompt():
    found = prompts_by_name("intfloat/multilingual-e5-large-instruct")
    assert found.query.startswith("Instruct: ") and found.document == ""


@pytest.mark.parametrize(
    ("stated", "default", "prompts"),
    [
        ({}, None, Prompts()),
        ({"query": "q ", "passage": "p "}, "query", Prompts("q ", "p ")),
        ({"query": "q ", "document": ""}, "query", Prompts("q ", "")),
        ({"document": "d "}, "document", Prompts("", "d ")),
        ({"any": "a "}, "any", Prompts("a ", "a ")),
    ],
)
def test_a_folder_has_the_prompts_of_its_files_whatever_its_name(
    stated, default, prompts, tmp_path
):
    (folder := tmp_path / "e5-small-v2").mkdir()
    settings = {"prompts": stated, "default_prompt_name": default}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(settings))
    assert own_prompts(exact(Weights(str(folder)))) == prompts


@pytest.mark.slow
def test_a_copy_of_e5_is_known_by_its_weights(downloads, tmp_path):
    hub = exact(Weights(TEXT.model_of("e5")))
    copy = shutil.copytree(files_of(hub), tmp_path / "model")
    assert own_prompts(hub) == own_prompts(exact(Weights(str(copy)))) == E5


def test_a_service_gets_its_own_prompts_until_the_user_sets_one(mock, folder, tmp_path):
    name = f"service:nomic-embed-text@{mock.address}"
    texts = [path.read_text() for path in folder.rglob("*.txt")]
    build = ["build", tmp_path / "s", folder]
    ask = ["query", tmp_path / "s", "--space", name, "--text", "keel"]
    ok(*build, "--descriptors", name)
    assert sent_prompts(mock, texts) == {"search_document: "}
    ok(*ask)
    assert sent_prompts(mock, ["keel"]) == {"search_query: "}
    ok(*build, "--descriptors", name, "--document-prompt", "")
    assert sent_prompts(mock, texts) == {""}
    ok(*build, "--descriptors", name, "--query-prompt", "Find: ")
    assert sent_prompts(mock, texts) == {""}
    ok(*build)
    assert set(mock.paid) == {PROBE_TEXT}
    ok(*ask)
    assert sent_prompts(mock, ["keel"]) == {"Find: "}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_recipe_and_a_script_keep_the_chosen_prompts(mock, folder, tmp_path):
    chosen = {"query_prompt": "Q: ", "document_prompt": "D: "}
    study, notes = api.build(api.Study(), folder, descriptors=mock.name, **chosen)
    assert f"{mock.name}: The query prompt is 'Q: ', and the document prompt 'D: '." in notes
    api.export(study, mock.name, tmp_path / "x.npz", ready=True)
    recipe = next(tmp_path.glob("x*.json"))
    ok("apply", recipe, tmp_path / "q.npz", "--text", "keel", "--as-queries")
    assert sent_prompts(mock, ["keel"]) == {"Q: "}
    exec(python_script(study, mock.name), made := {})
    assert made["space"].recipe.prompts == Prompts("Q: ", "D: ", are_chosen=True)


def test_a_model_without_known_prompts_is_noted_and_prompts_need_a_model(mock, folder):
    study, notes = api.build(api.Study(), folder, descriptors=mock.name)
    assert any("No prompts are known" in note for note in notes)
    with pytest.raises(api.ShapescopeError, match="name one among the descriptors"):
        api.build(study, folder, descriptors="bm25", query_prompt="Q: ")


def test_a_model_that_takes_an_input_type_is_told_it(mock):
    extractor = find_extractor(TEXT, f"service:nvidia/nv-embedqa-e5-v5@{mock.address}")
    extractor.describe(["keel"])
    assert mock.body["input_type"] == "passage"
    extractor.for_questions(["keel"])
    assert (mock.body["input_type"], mock.body["input"]) == ("query", ["keel"])


def test_an_earlier_space_keeps_its_prompts_until_a_build_renews_it(tiny, folder, tmp_path):
    """Earlier releases gave both the query prompt, wherever "e5" was in a model's name."""
    name = f"network:{tiny.save_tiny('bert', tmp_path / 'e5')}"
    bare = find_extractor(TEXT, name)
    then = {"descriptors": name, "query_prompt": "query: ", "document_prompt": "query: "}
    study = api.build(api.Study(), folder, fuse=False, **then).study
    space, text = study.originals[0], study.collection.load(0).text
    version = " ".join(word for word in space.recipe.version.split() if "prompts:" not in word)
    recipe = replace(space.recipe, version=version, prompts=None)
    api.save_study(study.replacing(replace(space, recipe=recipe)), tmp_path / "s")
    old = api.open_study(tmp_path / "s")
    found = old.originals[0].recipe.find(TEXT)
    expected = bare.describe([f"query: {text}"])[0]
    for vectors in (space.vectors, found.describe([text]), found.for_questions([text])):
        assert vectors[0] == pytest.approx(expected, abs=1e-5)
    assert api.build(old, folder, **then).study.originals[0].recipe.version == version
    study, notes = api.build(old, folder)
    assert f"Described anew, as its prompts have changed: {name}." in notes
    assert study.originals[0].vectors[0] == pytest.approx(bare.describe([text])[0], abs=1e-5)
    assert not np.allclose(study.originals[0].vectors[0], expected, atol=1e-3)
    assert not study.originals[0].recipe.agrees_with(space.recipe)
