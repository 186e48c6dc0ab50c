"""What a table that is imported again no longer has leaves the study."""

from dataclasses import replace

import numpy as np
import pytest
from media_samples import write_rows
from samples import clusters, ok, study_of
from talks import bookmarks_of, steps

from shapescope.core import api
from shapescope.core.model.judgements import Judgement
from shapescope.core.search.queries.item import ItemQuery

VECTORS = clusters(40, width=3)[0]


def test_a_known_component_is_not_taken_for_classes(tmp_path):
    rows = [(*vector, n % 3) for n, vector in enumerate(VECTORS)]
    path = write_rows(tmp_path / "t.csv", rows, ("x", "y", "z", "rooms"))
    ok("import", home := tmp_path / "s", path, "--role", "rooms=feature")
    ok("queries", home, path, "--space", "t", "--name", "q")
    ok("export", home, "t", tmp_path / "r.json")
    ok("apply", tmp_path / "r.json", path, tmp_path / "out.npz")
    assert api.open_study(home).query_set("q").vectors["t"].shape == (40, 4)
    assert np.load(tmp_path / "out.npz")["vectors"].shape == (40, 4)


@pytest.mark.parametrize(
    ("vectors", "stay"),
    [
        (VECTORS.astype(np.float16), True),
        (np.vstack([-VECTORS[:1], VECTORS[1:], VECTORS + 1]), True),
        (VECTORS[:, ::-1], False),
        (np.vstack([VECTORS[:20], -VECTORS[20:]]), False),
    ],
)
def test_query_vectors_lapse_with_the_vectors_of_their_space(vectors, stay, tmp_path):
    def imported(study, values):
        np.savez(tmp_path / "e.npz", vectors=values, ids=[f"i{n}" for n in range(len(values))])
        return api.add_table(study, api.read_table(tmp_path / "e.npz"))

    study = imported(api.Study(), VECTORS).study
    study, notes = imported(api.queries(study, VECTORS[:5], space="e", name="mine").study, vectors)
    assert ("e" in study.query_set("mine").vectors) == stay
    assert any("'mine' lose their vectors for e" in note for note in notes) != stay


def write(folder, name, rows):
    """A table whose row n has the id `itemNx`, a class, and a cell that only this table has."""
    cells = [(f"item{n}x", f"k{n % 4}", f"{name}-secret{n}x", *VECTORS[n]) for n in rows]
    return write_rows(folder / f"{name}.csv", cells, ("id", "class", f"{name}_note", *"xyz"))


def saved(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


def without(row):
    return [n for n in range(40) if n != row]


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_deleted_row_leaves_table_by_table(order, tmp_path):
    home, (first, second) = tmp_path / "s", order
    ok("import", home, *(write(tmp_path, name, range(40)) for name in "ab"))
    ok("prune", home, "a", "--keep", "0.7")
    ok("import", home, write(tmp_path, first, without(7)))
    collection = api.open_study(home).collection
    assert f"{first}-secret7x".encode() not in saved(home)
    assert (collection.label(7), collection.column(f"{second}_note").present[7]) == ("k3", True)
    assert "has them now: item7x" in ok("import", home, write(tmp_path, second, without(7))).stderr
    assert b"item7x" not in saved(home) and b"secret7x" not in saved(home)
    study = api.open_study(home)
    assert study.collection.ids == [f"item{n}x" for n in without(7)]
    assert study.collection.column("a_note").text(7) == "a-secret8x"
    assert np.allclose(study.space("a").vectors, VECTORS[without(7)])
    assert [space.rows.tolist() for space in study.spaces] == [list(range(39))] * 4


@pytest.mark.parametrize(("name", "row"), [("a", 7), ("b", 27)])
def test_a_deleted_row_leaves_a_space_of_appended_tables(name, row, tmp_path):
    home, rows = tmp_path / "s", {"a": range(20), "b": range(20, 40)}
    options = {"a": [], "b": ["--append"]}
    for each in "ab":
        ok("import", home, write(tmp_path, each, rows[each]), *options[each])
    ok("import", home, write(tmp_path, name, [n for n in rows[name] if n != row]), *options[name])
    study = api.open_study(home)
    assert np.allclose(study.space("a").vectors, VECTORS[without(row)])
    assert study.collection.label_column.present.all()
    assert f"item{row}x".encode() not in saved(home) and f"secret{row}x".encode() not in saved(home)


def test_a_new_batch_under_an_old_name_deletes_nothing(tmp_path):
    ok("import", home := tmp_path / "s", write(tmp_path, "a", range(20)))
    for rows in (range(20, 30), range(30, 40)):
        ok("import", home, write(tmp_path, "b", rows), "--append")
    study = api.open_study(home)
    assert (
        len(study.space("a").rows) == 40 and study.collection.column("b_note").present.sum() == 20
    )


def test_a_row_that_a_table_of_columns_no_longer_has_loses_its_cells(tmp_path):
    ok("import", home := tmp_path / "s", write(tmp_path, "a", range(40)))
    for rows in (range(40), without(7)):
        owners = [(f"item{n}x", f"owner{n}x") for n in rows]
        ok("import", home, write_rows(tmp_path / "m.csv", owners, ("id", "owner")))
    assert b"owner7x" not in saved(home) and b"owner8x" in saved(home)


def test_a_table_that_takes_over_a_space_takes_out_the_rows_that_it_lacks(tmp_path):
    home = tmp_path / "s"
    ok("import", home, *(write(tmp_path, name, range(40)) for name in "ab"))
    ok("import", home, write(tmp_path, "a", without(7)).rename(tmp_path / "v2.csv"), "--name", "a")
    assert b"a-secret7x" not in saved(home) and b"b-secret7x" in saved(home)


def test_an_old_study_keeps_the_labels_that_another_table_may_have_given(tmp_path):
    study = api.Study()
    for name, rows in (("a", range(30)), ("b", range(40))):
        study = api.add_table(study, api.read_table(write(tmp_path, name, rows))).study
    columns = tuple(replace(each, shared_with=None) for each in study.collection.columns)
    study = replace(study, collection=replace(study.collection, columns=columns))
    collection = api.add_table(
        study, api.read_table(write(tmp_path, "a", range(29)))
    ).study.collection
    assert (
        collection.label_column.present[30:].all() and not collection.column("a_note").present[29]
    )


def test_work_on_a_dropped_item_lapses_and_other_work_stays():
    study = study_of({"a": VECTORS}).judging(
        *(Judgement("item1", other, "alike", "user") for other in ("item2", "item39"))
    )
    study = replace(study, talk=steps(ItemQuery("item39"), ItemQuery("item3")))
    study = study_of({"a": VECTORS[:39]}, study=study)
    assert [each.second for each in study.judgements] == ["item2"]
    assert [each.item for each in bookmarks_of(study)] == ["item3"]
