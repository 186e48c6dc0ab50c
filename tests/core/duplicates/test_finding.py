"""Duplicates in every medium, their groups, the decisions on them, and counting them once."""

import csv
import shutil
import zipfile
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import soundfile
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from media_samples import photo, text_rows, write_rows
from parts import as_mesh, bracket, fan, pin, write_parts
from PIL import ImageDraw, ImageEnhance, ImageOps
from samples import clusters, ok, study_of, views_of_one_world
from scipy.ndimage import gaussian_filter

from shapescope.core import api
from shapescope.core.duplicates.cache import Duplicates
from shapescope.core.duplicates.grouping import decide, duplicate_groups, grouped
from shapescope.core.media.copies import Match

BRACKETS = ["bracket.stl", "bracket_drilled.stl", "bracket_inch.ply", "bracket_left.obj"]
BRACKETS += ["bracket_meshed.off"]


def relations(study):
    return {(pair.a, pair.b): pair.relation for pair in api.duplicates(study).pairs}


def rebuilt(study, folder):
    return api.build(study, folder).study


def test_the_command_names_each_relation_and_touches_no_file(parts, tmp_path):
    folder = parts.collection.folder
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}
    api.save_study(parts, tmp_path / "s")
    found = ok("duplicates", tmp_path / "s", "--table", tmp_path / "groups.csv", "--json")
    pairs = {pair["b"]: pair for pair in found["pairs"] if pair["a"] == "bracket.stl"}
    assert [pairs[b]["relation"] for b in BRACKETS[1:]] == ["revised", "scaled", "mirrored", "same"]
    inch = pairs["bracket_inch.ply"]
    assert inch["scale"] == pytest.approx(1 / 25.4, rel=1e-4) and "inches" in inch["note"]
    assert pairs["bracket_drilled.stl"]["deviation"] == pytest.approx(2, abs=0.7)
    assert sorted(found["groups"]) == [BRACKETS, ["flange.stl", "flange_copy.ply"]]
    assert len(found["pairs"]) == 10 + 1
    revised = {p["b"]: p["note"] for p in found["pairs"] if p["a"] == "bracket_drilled.stl"}
    assert (revised["bracket_left.obj"], revised["bracket_meshed.off"]) == ("mirrored", "")
    rows = list(csv.DictReader((tmp_path / "groups.csv").open()))
    assert sorted(row["Item"] for row in rows) == sorted(sum(found["groups"], []))  # noqa: RUF017
    assert "7 items lie in 2 groups" in ok("duplicates", tmp_path / "s").stdout
    assert before == {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.iterdir()}


def test_decisions_survive_renames_and_let_a_deleted_copy_go(tmp_path):
    folder = write_parts(tmp_path / "parts")
    study = api.build(api.Study(), folder, descriptors=["sprh-unsigned"]).study
    study = api.judge(study, "flange.stl", "flange_copy.ply", "distinct")
    study = api.judge(study, "flange.stl", "flange_copy.ply", "alike")
    study = api.judge(study, "bracket.stl", "bracket_left.obj", "copy")
    study = api.judge(study, "fan.stl", "shaft.stl", "copy")
    (folder / "flange_copy.ply").rename(folder / "renamed.ply")
    (folder / "bracket_left.obj").unlink()
    api.save_study(rebuilt(study, folder), tmp_path / "s")
    study = api.open_study(tmp_path / "s")
    assert "bracket_left.obj" not in study.collection.ids
    assert [each.relation for each in study.likenesses] == ["alike"]
    assert [group[0] for group in api.duplicates(study).groups] == ["bracket.stl", "fan.stl"]


def test_counting_once_keeps_one_of_each_group_among_those_that_pass(parts, tmp_path):
    def found(study, **options):
        return sorted(name for name, _ in api.query(study, "shaft.stl", top=20, **options))

    assert found(api.count_once(parts)) == [*BRACKETS[:4], "fan.stl", "flange.stl"]
    assert "fan.stl" not in found(api.count_once(parts), where="id != fan.stl")
    assert found(api.count_once(parts, where="id contains _")) == [*BRACKETS[1:], "flange_copy.ply"]
    confirmed = api.judge(parts, "bracket.stl", "bracket_drilled.stl", "copy")
    assert "bracket_drilled.stl" not in found(api.count_once(confirmed))
    api.save_study(parts, tmp_path / "s")
    assert len(ok("query", tmp_path / "s", "shaft", "--count-once", "--json")["results"]) == 6
    ok("compare", tmp_path / "s", "--count-once", "--cells", tmp_path / "cells.csv")
    assert len((tmp_path / "cells.csv").read_text().splitlines()) == 1 + 7


def test_new_items_end_counting_once(parts, tmp_path):
    folder = write_parts(tmp_path / "parts")
    as_mesh(pin(20, (0, 0, 0), 3, 20)).export(folder / "a-new.stl")
    assert len(api.query(rebuilt(api.count_once(parts), folder), "shaft", top=20)) == 9
    vectors = clusters(30)[0][np.r_[0, :30]]
    grown = study_of({"b": clusters(40)[0]}, study=api.count_once(study_of({"a": vectors})))
    assert len(api.query(grown, "item5", space="b", top=50)) == 39


def test_a_query_by_file_says_whether_the_part_is_there(parts, tmp_path):
    api.save_study(parts, tmp_path / "s")
    as_mesh(fan(), 7).export(tmp_path / "again.stl")
    as_mesh(fan() - pin(1, (0, 0, 0)), 8).export(tmp_path / "bored.stl")
    as_mesh(pin(20, (0, 0, 0), 3, 20)).export(tmp_path / "new.stl")
    told = ok("query", tmp_path / "s", tmp_path / "again.stl").stderr
    assert "Already in the collection as fan.stl (same)" in told
    assert "A revision of fan.stl" in ok("query", tmp_path / "s", tmp_path / "bored.stl").stderr
    assert ok("query", tmp_path / "s", tmp_path / "new.stl", "--json")["duplicates"] == []
    assert [pair.a for pair in api.copies_of_file(parts, tmp_path / "again.stl")] == ["fan.stl"]


def test_a_crowd_of_copies_is_one_group_with_few_pairs(tmp_path):
    for seed in range(30):
        as_mesh(bracket(), seed).export(tmp_path / f"turned-{seed:02}.stl")
        shutil.copy(tmp_path / "turned-00.stl", tmp_path / f"twin-{seed:02}.stl")
    as_mesh(fan()).export(tmp_path / "fan.stl")
    study = api.build(api.Study(), tmp_path, descriptors=["d2"]).study
    found, (group,) = api.duplicates(study), duplicate_groups(study).groups
    assert api.duplicates(decide(study, group, "copy")) == found
    assert not api.duplicates(decide(study, group, "distinct")).pairs
    assert [len(group) for group in found.groups] == [60]
    assert len(found.pairs) < 60 * 10 and {pair.relation for pair in found.pairs} == {"same"}


def test_missing_files_are_named_and_never_matched(tmp_path):
    folder = write_parts(tmp_path / "parts")
    study = api.build(api.Study(), folder, descriptors=["d2"]).study
    assert ("flange.stl", "flange_copy.ply") in relations(study)
    (folder / "flange_copy.ply").unlink()
    found = api.duplicates(study)
    assert found.groups == [BRACKETS] and "1 item could not be read" in found.notes[0]


@given(st.sets(st.sampled_from([*combinations(range(8), 2)])), st.randoms())
def test_groups_never_chain_and_leave_no_item_out(pairs, random):
    matches = {
        pair: Match(random.choice(["same", "revised"]), shared=random.random()) for pair in pairs
    }
    groups = grouped(study_of({"a": np.eye(8)}), Duplicates(matches, [])).groups
    assert all(set(combinations(group.rows, 2)) <= pairs for group in groups)
    assert {row for group in groups for row in group.rows} == {row for p in pairs for row in p}


def test_photos_that_were_resized_saved_again_or_edited(tmp_path):
    for seed in range(12):
        photo(seed).save(tmp_path / f"{seed}.png")
    stamped = photo(5)
    ImageDraw.Draw(stamped).text((5, 5), "Draft", "black", font_size=24)
    copies = [photo(0), photo(1).resize((100, 75)), ImageOps.mirror(photo(2))]
    copies += [photo(3).crop((8, 4, 190, 146)), ImageEnhance.Brightness(photo(4)).enhance(0.7)]
    for seed, copy in enumerate([*copies, stamped]):
        copy.save(tmp_path / f"copy-{seed}.jpg", quality=60)
    study = rebuilt(api.Study(), tmp_path)
    wanted = ["same", "scaled", "mirrored", "revised", "revised", "revised"]
    assert relations(study) == {(f"{n}.png", f"copy-{n}.jpg"): r for n, r in enumerate(wanted)}
    assert api.duplicates(study).pairs[1].scale == 0.5


def test_sounds_that_were_encoded_again_or_cut(tmp_path):
    def take(seed):
        rng = np.random.default_rng(seed)
        return np.sin(np.cumsum(0.2 + gaussian_filter(rng.normal(size=32000), 300) * 2)) * 0.4

    for seed in range(6):
        soundfile.write(tmp_path / f"{seed}.wav", take(seed), 16000)
    soundfile.write(tmp_path / "copy-0.mp3", 0.5 * take(0), 16000)
    soundfile.write(tmp_path / "copy-1.flac", take(1)[::2], 8000)
    soundfile.write(tmp_path / "copy-2.ogg", take(2)[6000:], 16000)
    assert relations(rebuilt(api.Study(), tmp_path)) == {
        ("0.wav", "copy-0.mp3"): "same",
        ("1.wav", "copy-1.flac"): "same",
        ("2.wav", "copy-2.ogg"): "revised",
    }


def test_texts_that_were_typed_again_or_edited(tmp_path):
    text = "My card has not arrived, although it was ordered more than three weeks ago."
    copies = [text, f" {text.replace(' ', '  ')}", text.replace("three", "four")]
    rows = text_rows() + [[f"x{n}", "banking", each] for n, each in enumerate(copies)]
    assert relations(rebuilt(api.Study(), write_rows(tmp_path / "t.csv", rows))) == {
        ("x0", "x1"): "same",
        ("x0", "x2"): "revised",
        ("x1", "x2"): "revised",
    }


def test_bare_vectors_are_the_same_only_if_every_space_says_so():
    first, second = clusters(60)[0], clusters(60, seed=1)[0]
    first[[10, 20]], second[10] = first[0], second[0] * (1 + 1e-6)
    first[[30, 40]] = second[[30, 40]] = 0
    assert relations(study_of({"a": first, "b": second})) == {("item0", "item10"): "same"}


def test_a_change_in_the_narrowest_space_is_noticed():
    spaces = {name: clusters(60, width=9 - n, seed=n)[0] for n, name in enumerate("abcd")}
    for vectors in spaces.values():
        vectors[10] = vectors[0]
    assert relations(study_of(spaces))
    assert not relations(study_of(spaces | {"d": clusters(60, width=6, seed=9)[0]}))


def test_compare_measures_how_far_copies_inflate_it():
    spaces, labels = views_of_one_world({"a": 0.7, "b": 0.9})
    clean, twice = study_of(spaces, labels), np.r_[:300, :150]
    padded = study_of({name: rows[twice] for name, rows in spaces.items()}, labels[twice])
    assert api.compare(clean).ranking.copies == ""
    said, before = api.compare(padded).ranking.copies, api.evaluate(padded, "a")["nn"]
    after = api.evaluate(api.count_once(padded), "a")["nn"]
    assert after == pytest.approx(api.evaluate(clean, "a")["nn"], abs=0.02)
    assert (
        said.startswith("150 items of 450 are copies")
        and f"from {after:.0%} to {before:.0%}" in said
    )
    assert api.compare(api.count_once(padded)).ranking.copies == ""


def test_sizes_are_columns_that_agree_with_trimesh(tmp_path):
    solid = as_mesh(bracket(), 3)
    solid.export(tmp_path / "closed.stl")
    solid.export(tmp_path / "metres.glb")
    trimesh.Trimesh(solid.vertices, solid.faces[:, ::-1]).export(tmp_path / "inside-out.ply")
    trimesh.Trimesh(solid.vertices, solid.faces[1:]).export(tmp_path / "open.off")
    corners = "".join('<vertex x="{}" y="{}" z="{}"/>'.format(*each) for each in solid.vertices)
    faces = "".join('<triangle v1="{}" v2="{}" v3="{}"/>'.format(*each) for each in solid.faces)
    with zipfile.ZipFile(tmp_path / "inches.3mf", "w") as package:
        package.writestr(
            "3D/3dmodel.model",
            f'<model unit="inch"><resources><object id="1"><mesh><vertices>{corners}</vertices>'
            f"<triangles>{faces}</triangles></mesh></object></resources>"
            '<build><item objectid="1"/></build></model>',
        )
    study = api.build(api.Study(), tmp_path, descriptors=["d2"]).study
    api.save_study(study, tmp_path / "s")
    collection = api.open_study(tmp_path / "s").collection

    def facts(name, *columns):
        return [collection.column(each).value(collection.row(name)) for each in columns]

    for name, factor in {"closed": 1, "inside-out": 1, "metres": 1000, "inches": 25.4}.items():
        expected = [*solid.extents * factor, solid.area * factor**2, solid.volume * factor**3]
        measured = facts(name, "size_x", "size_y", "size_z", "area", "volume")
        assert measured == pytest.approx(expected, rel=1e-5)
        assert facts(name, "faces", "unit") == [len(solid.faces), "mm" if factor > 1 else None]
    assert facts("open", "volume") == [None]
    large = api.query(study, "closed", where="size_x > 500 and unit = mm")
    assert sorted(name for name, _ in large) == ["inches.3mf", "metres.glb"]


def test_a_users_column_keeps_its_name_beside_the_measured_one(parts, tmp_path):
    rows = [[name, "north"] for name in parts.collection.ids]
    table = api.read_table(write_rows(tmp_path / "t.csv", rows, ("id", "area")))
    collection = api.add_table(parts, table).study.collection
    assert collection.column("area").value(0) == "north"
    assert collection.column("mesh_area").value(0) == parts.collection.column("area").value(0)


def test_about_this_size_ignores_the_pose(parts):
    names = {name for name, _ in api.query(parts, "bracket.stl", top=20, same_size=True)}
    assert {"bracket_left.obj", "bracket_meshed.off"} <= names
    assert not names & {"bracket_inch.ply", "shaft.stl", "fan.stl"}
    with pytest.raises(api.ShapescopeError, match="Only meshes"):
        api.query(study_of({"a": clusters()[0]}), "item0", same_size=True)


def test_a_build_measures_the_meshes_of_a_study_that_lacks_sizes(parts):
    files = {name: file._replace(size=None) for name, file in parts.collection.files.items()}
    older = replace(parts, collection=replace(parts.collection, files=files))
    assert not older.collection.size_columns
    assert rebuilt(older, parts.collection.folder).collection.files == parts.collection.files
