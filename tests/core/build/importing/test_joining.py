"""A row goes to the item that it describes, or the user is told."""

import shutil

import numpy as np
import pytest
from samples import ok, run, views_of_one_world

from shapescope.core import api
from shapescope.core.model.identity import IdIndex


@pytest.fixture(scope="module")
def numbered(meshes, tmp_path_factory):
    """A study of 1.off to 12.off, which sort as 1, 10, 11, 12, 2."""
    folder = tmp_path_factory.mktemp("numbered")
    for number, path in enumerate(sorted(meshes.glob("*/*"))[:12], 1):
        shutil.copy(path, folder / f"{number}.ply")
    return api.build(api.Study(), folder, descriptors=["shells"]).study


def table(folder, header, numbers, **options):
    (folder / "t.csv").write_text(header + "".join(f"{n},{n}.5,0.25\n" for n in numbers))
    return api.read_table(folder / "t.csv", api.TableOptions(**options))


@pytest.mark.parametrize("header", ["", ",x,y\n", '"","x","y"\n', "no,x,y\n", "id,x,y\n"])
def test_numbers_that_count_are_ids_all_the_same(numbered, tmp_path, header):
    study = api.add_table(numbered, table(tmp_path, header, range(1, 13)), fuse=False).study
    assert [f"{x:.0f}.ply" for x in study.space("t").vectors[:, 0] - 0.5] == study.collection.ids


def test_row_numbers_that_name_only_some_items_are_refused(numbered, tmp_path):
    with pytest.raises(api.ShapescopeError, match="may be ids or row numbers"):
        api.add_table(numbered, table(tmp_path, ",x,y\n", range(12)))
    by_order = table(tmp_path, ",x,y\n", range(12), id_column="none")
    assert api.add_table(numbered, by_order).study.space("t").vectors[3].tolist() == [3.5, 0.25]


def test_row_numbers_that_name_no_item_join_by_order(built, tmp_path):
    study, notes = api.add_table(built, table(tmp_path, ",x,y\n", range(60)), fuse=False)
    assert study.space("t").vectors[7, 0] == 7.5 and "the study's order" in " ".join(notes)


@pytest.mark.parametrize(
    ("ids", "name", "found"),
    [
        (["3", "4"], "M3", []),
        (["M3.stl", "M4.stl"], "3", []),
        (["5.png", "6.png"], "M5", []),
        (["5.png", "6.png"], "m5", []),
        (["m5.png", "m6.png"], "5", []),
        (["m3", "4"], "3", []),
        (["db/0/m12/m12.off"], "12", [0]),
        (["db/0/m12/m12.off"], "M12", [0]),
        (["12", "13"], "m12", [0]),
        (["012.off"], "12.0", [0]),
    ],
)
def test_only_psbs_own_spelling_drops_the_m(ids, name, found):
    assert IdIndex(ids).find(name) == found


def test_ids_come_back_from_an_export_as_they_were(tmp_path):
    ids = ["-12", "=1+1", "+a", "@b", "'=c", "'plain", "-x"]
    np.savez(tmp_path / "a.npz", ids=ids, vectors=np.eye(7))
    ok("import", tmp_path / "s", tmp_path / "a.npz")
    assert api.open_study(tmp_path / "s").collection.ids == ids
    ok("export", tmp_path / "s", "a", tmp_path / "b.csv")
    assert "\n'=1+1," in (tmp_path / "b.csv").read_text()
    assert api.read_table(tmp_path / "b.csv").ids == ids


def test_labels_of_plus_and_minus_one_are_two_classes(tmp_path):
    (tmp_path / "t.csv").write_text("id,label,x\na,+1,0.5\nb,-1,1.5\nc,1,2.5\nd,-1.0,3.5\n")
    assert api.read_table(tmp_path / "t.csv").labels == ["1", "-1", "1", "-1"]


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_join_by_row_order_is_checked(tmp_path, shuffled):
    spaces = views_of_one_world({"a": 0.5, "b": 0.6, "c": 0.2})[0]
    if shuffled:
        spaces["c"] = np.random.default_rng(0).permutation(spaces["c"])
    for name, vectors in spaces.items():
        np.save(tmp_path / f"{name}.npy", vectors)
    ok("import", tmp_path / "s", *sorted(tmp_path.glob("*.npy")))
    found = ok("compare", tmp_path / "s", "--json", "--seeds", 1)
    assert ("Probably shuffled: c." in found["verdict"]) == shuffled == (found["best"] != "c")
    assert ("c" in api.open_study(tmp_path / "s").space("fused").weights) != shuffled


def test_labels_in_another_order_stop_a_join_by_row_order(tmp_path):
    for name, labels in (("a", [0, 0, 1, 1]), ("b", [0, 1, 0, 1])):
        np.savez(tmp_path / f"{name}.npz", vectors=np.eye(4), y=labels)
    assert "another order" in run("import", tmp_path / "s", *sorted(tmp_path.glob("*.npz"))).stderr
