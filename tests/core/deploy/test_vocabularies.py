"""Words that only filtered-out items have leave in no export, and any words are announced."""

import base64
import json

import numpy as np
import pytest
from media_samples import write_rows
from samples import ok

from shapescope.core import api
from shapescope.core.media.text.descriptors.bm25 import BM25

SECRETS = ["4111222233334444", "zorbla"]
PUBLIC = "access = public"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vocabulary")
    rows = [[f"t{n}", f"a card about topic{n % 5} and word{n}", "public"] for n in range(40)]
    rows += [[f"s{n}", f"card {SECRETS[0]} of zorblax no{n}", "secret"] for n in range(9)]
    table = write_rows(folder / "t.csv", rows, ["id", "text", "access"])
    study = api.build(api.Study(), table, descriptors=["default", "lsa@500"]).study
    study = api.prune(study, "words", name="pruned", keep=0.9)
    study = api.prune(study, "pruned", name="shrunk", bytes=64, method="selection")
    api.save_study(study, folder / "s")
    return folder / "s"


def contents(path):
    """The file's text, and that of the arrays in a recipe."""
    if path.suffix == ".npz":
        return " ".join(np.load(path)["components"])
    text = path.read_text(errors="replace")
    fit = json.loads(text)["extractor"]["fit"] if path.suffix == ".json" else {}
    return " ".join([text, *(base64.b64decode(e["base64"]).decode("latin") for e in fit.values())])


@pytest.mark.parametrize("name", ["out.json", "out.csv", "out.npz", "out.dat"])
@pytest.mark.parametrize("space", ["words", "pruned", "shrunk"])
def test_no_excluded_word_leaves(saved, space, name, tmp_path):
    told = ok("export", saved, space, tmp_path / name).stderr
    assert "words of the collection" in told
    assert space != "words" or all(word in contents(tmp_path / name) for word in SECRETS)
    told = ok("export", saved, space, tmp_path / name, "--where", PUBLIC).stderr
    assert "words of the exported items" in told
    assert not any(word in contents(tmp_path / name) for word in SECRETS)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("space", ["shrunk", "lsa", "lsa@500", "characters", "contexts", "bm25"])
def test_the_recipe_still_gives_the_exported_vectors(saved, space, tmp_path):
    study = api.open_study(saved)
    api.export(study, space, recipe := tmp_path / "r.json", where=PUBLIC)
    assert "zorb" not in contents(recipe)
    ok("apply", recipe, saved.parent / "t.csv", tmp_path / "again.npz")
    again = np.load(tmp_path / "again.npz")["vectors"][:40]
    assert again == pytest.approx(study.space(space).vectors[:40], abs=1e-5)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_hash_of_an_excluded_word_stays_out_too(saved, tmp_path):
    code = BM25.fit([SECRETS[0]])["terms"].tobytes().decode("latin")
    for where, is_held in ((None, True), (PUBLIC, False)):
        api.export(api.open_study(saved), "bm25", tmp_path / "r.json", where=where)
        assert (code in contents(tmp_path / "r.json")) == is_held
