import json
import shutil

import numpy as np
import pytest
from listening import with_text_encoder
from samples import CASES, ok
from talks import bookmarks_of

from shapescope.core import api
from shapescope.core.mapping.atlas import explore
from shapescope.core.media.registry import MESH
from shapescope.core.search.word_search import find_text_encoder, read_vocabulary


@pytest.fixture
def study(built, monkeypatch):
    return with_text_encoder(built, monkeypatch)


def kinds(found):
    return [name.split("/")[0] for name, _ in found]


@pytest.mark.parametrize("space", [None, "multiview"])
def test_words_find_what_they_name_among_the_filtered_items(study, space):
    assert kinds(api.query(study, text="teapot", space=space, top=3)) == ["teapot"] * 3
    assert "teapot" not in kinds(
        api.query(study, text="teapot", space=space, where="folder != teapot")
    )


def test_feedback_brings_in_the_other_spaces(study):
    with pytest.raises(api.ShapescopeError, match="Mark a good result"):
        api.query(study, text="mug", space="d2")
    found = api.query(study, text="mug", space="d2", good=["vase-01"], bad=["mug-03"], top=60)
    assert (found[0][0], found[-1][0]) == ("vase/vase-01.ply", "mug/mug-03.ply")


def test_words_qualify_an_example(study):
    plain = api.query(study, "mug-01", space="multiview", top=2)
    assert [name for name, _ in plain] == ["mug/mug-03.ply", "mug/mug-02.ply"]
    assert api.query(study, "mug-01", text="odd", space="multiview")[0][0] == "mug/mug-02.ply"


def test_without_a_network_words_search_names_and_say_so(saved):
    done = ok("query", saved, "--text", "TEAPOT 02")
    assert "teapot-02" in done.stdout and "teapot-01" not in done.stdout
    assert "'multiview'" in done.stderr and "by what they show" in done.stderr


def test_a_model_names_regions_from_the_users_vocabulary(study, tmp_path):
    (tmp_path / "terms.txt").write_bytes(
        "\r\n".join(["", *study.collection.class_names]).encode("utf-16")
    )
    api.save_study(
        api.use_vocabulary(study, read_vocabulary(tmp_path / "terms.txt")), tmp_path / "s"
    )
    study = api.relabel(api.open_study(tmp_path / "s"), "none").study
    trained = api.compare(study, ["multiview"]).maps["multiview"]
    found = explore(study, study.space("multiview"), trained)
    assert "a model chose the names" in found.summary
    for code, name in enumerate(found.names):
        assert set(name.split(", ")) <= {
            study.collection.ids[row].split("/")[0] for row in found.rows_of(code)
        }


def test_a_talk_is_saved_and_follows_a_renamed_item(own_meshes, tmp_path):
    study = api.bookmark(
        api.build(api.Study(), own_meshes, descriptors=["d2"]).study, "mug-01", text="vase"
    )
    (own_meshes / "mug/mug-01.ply").rename(own_meshes / "mug/cup.ply")
    api.save_study(api.build(study, own_meshes).study, tmp_path / "s")
    study = api.open_study(tmp_path / "s")
    assert (
        bookmarks_of(study)[0].among(study.collection).name(study.collection) == "cup, but “vase”"
    )


@pytest.mark.parametrize(
    ("name", "model"), [("multiview", "facebook/dinov2-small"), ("multiview:a/b", "a/b")]
)
def test_a_multiview_space_of_format_1_keeps_its_model_and_views(tmp_path, name, model):
    folder = shutil.copytree(CASES / "format-1.study", tmp_path / "s")
    manifest = json.loads((folder / "study.json").read_text())
    entry = manifest["spaces"][0]
    given = entry["recipe"]["parameters"] | {"version": f"{name} 1 768"}
    manifest["spaces"].append(
        entry | {"name": name, "recipe": entry["recipe"] | {"parameters": given}}
    )
    (folder / "study.json").write_text(json.dumps(manifest))
    study = api.open_study(folder)
    recipe = study.space(name).recipe
    assert recipe.version == f"{recipe.extractor} 1 768" and recipe.extractor.endswith("@14")
    assert MESH.model_of(recipe.extractor) == model and find_text_encoder(study) is None


def test_a_copy_comes_first_although_one_member_sees_it_otherwise(study):
    study = api.fuse(study, weights={"multiview": 5, "depth": 1, "sprh": 1})
    fused = study.space("fused")
    parts = [
        study.space(name).vectors[[30 if name == "multiview" else 0]] for name in fused.parents
    ]
    assert np.argmin(fused.distances_to(fused.transform.transform(*parts))) == 0
