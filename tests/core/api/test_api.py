"""The API does what the commands do."""

import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from samples import clusters, ok, run

from shapescope.core import api
from shapescope.core.transforms import refresh


@pytest.fixture(scope="module")
def numbered():
    return api.from_arrays({"one": clusters()[0], "two": clusters(seed=1)[0]}, labels=clusters()[1])


@pytest.mark.parametrize(
    "call",
    [
        lambda study, wrap: api.query(study, "0", good=wrap("12")),
        lambda study, wrap: api.query(study, "0", bad=wrap(16)),
        lambda study, wrap: api.set_apart(study, "one", wrap("12")),
        lambda study, wrap: api.tag(study, wrap("12"), "t").collection.column("t").values.tolist(),
        lambda study, wrap: api.next_question(study, skip=wrap("12")),
        lambda study, wrap: list(api.compare(study, wrap("one")).maps),
        lambda study, wrap: api.fuse(study, wrap("one")).space("fused").weights,
    ],
)
def test_a_lone_name_is_one_name(numbered, call):
    assert call(numbered, lambda name: name) == call(numbered, lambda name: [name])


def test_a_lone_descriptor_is_one_descriptor(meshes):
    assert api.build(api.Study(), meshes, descriptors="d2", fuse=False).study.names == ["d2"]


def test_a_parent_is_not_removed_with_its_children_unasked(built, saved):
    parent = built.space("fused").parents[0]
    with pytest.raises(api.ShapescopeError) as refusal:
        api.remove(built, parent)
    assert str(refusal.value) in run("remove", saved, parent).stderr
    assert not {parent, "fused"} & set(api.remove(built, parent, children=True).names)


def test_a_damaged_space_is_named_on_opening(saved):
    shutil.rmtree(saved / "arrays")
    with pytest.warns(UserWarning, match="did not open") as caught:
        api.open_study(saved)
    assert all(str(each.message) in ok("info", saved).stderr for each in caught)


def test_in_a_large_study_fused_waits_until_it_is_searched(numbered, tmp_path, monkeypatch):
    monkeypatch.setattr(refresh, "FUSE_AT_ONCE", 100)
    path = tmp_path / "s"
    for name in ("one", "two"):
        np.save(tmp_path / f"{name}.npy", numbered.space(name).vectors)
    assert "first searched" in ok("import", path, tmp_path / "one.npy", tmp_path / "two.npy").stderr
    ok("query", path, "7", "--space", "one")
    waiting, expected = api.open_study(path), api.query(numbered, "7")
    assert waiting.names == ["one", "two"] and api.query(waiting, "7") == expected
    assert api.query(api.remove(waiting, "fused"), "7") != expected
    found = ok("query", path, "7", "--json")["results"]
    assert [(each["id"], each["distance"]) for each in found] == expected
    made = api.open_study(path)
    assert "fused" in made.names and not made.fusion_waits
    np.save(tmp_path / "three.npy", clusters(seed=2)[0])
    assert api.add_table(made, api.read_table(tmp_path / "three.npy")).study.fusion_waits


@pytest.mark.parametrize(
    ("arguments", "make"),
    [
        (["prune", "sprh"], lambda study: api.prune(study, "sprh", name="new")),
        (["learn", "sprh"], lambda study: api.learn(study, "sprh", name="new")),
        (["fuse"], lambda study: api.fuse(study, name="new")),
    ],
)
def test_a_script_hears_what_the_command_says_of_a_new_space(built, saved, arguments, make):
    with pytest.warns(api.NoteWarning, match="^new: ") as caught:
        make(built)
    said = ok(arguments[0], saved, *arguments[1:], "--name", "new").stdout
    assert str(caught[0].message) in said and caught[0].filename == __file__


def test_a_listing_has_the_json_and_the_lines_of_the_command(built, saved):
    item = built.collection.ids[3]
    hits = api.query(built, item, top=4)
    listing = api.listing(built, hits)
    assert listing.record == ok("query", saved, item, "--top", 4, "--json")
    assert listing.lines == ok("query", saved, item, "--top", 4).stdout.splitlines()
    assert pickle.loads(pickle.dumps(hits)) == hits == [*hits] and len(pickle.dumps(hits)) < 500


def test_help_loads_no_part_of_the_engine():
    code = "import sys, shapescope.cli.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
