"""Which files of a folder are items, what labels them, and why a folder is refused."""

import json

import pytest
from samples import CASES, ok

from shapescope.core import api
from shapescope.core.build.items.sources import find_items
from shapescope.core.deploy.script import python_script
from shapescope.core.errors import ShapescopeError
from shapescope.core.media.mesh.reading import read_mesh
from shapescope.core.model.collection import Collection

NAMES = ["cat_1.txt", "cat_2.txt", "cat_3.txt", "dog_1.txt", "dog_2.txt", "dog_3.txt"]


def write(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"Some words that tell of {name} at length.")
    return folder


def build(folder, study=None, **options):
    return api.build(study or api.Study(), folder, descriptors=["words"], fuse=False, **options)


def columns(study):
    rows = range(len(study.collection))
    return {each.name: [each.value(row) for row in rows] for each in study.collection.columns}


def test_texts_need_no_file_type(tmp_path):
    texts = ["a/00001.7848dde101aa", "a/15764", "b/1", "b/2.txt"]
    write(tmp_path, [*texts, "LICENSE", "Makefile", "run.py"])
    (tmp_path / "program").write_bytes(b"\x7fELF\2\1\0\0")
    assert list(find_items(tmp_path, Collection()).sources) == texts


def test_a_text_without_a_type_is_a_query(tmp_path):
    folder = write(tmp_path / "f", ["cat", "dog", "elk"])
    write(tmp_path, ["out/dog"])
    found = api.query(build(folder).study, str(tmp_path / "out/dog"), space="words")
    assert found[0][0] == "dog"


@pytest.mark.parametrize(
    "other",
    [
        "@eaDir/a.jpg/M.jpg",
        "#recycle/c.jpg",
        "$RECYCLE.BIN/c.jpg",
        "Thumbnails/a.jpg",
        "thumbs/a.jpg",
    ],
)
def test_thumbnails_and_deleted_files_are_no_items(tmp_path, other):
    write(tmp_path, ["a.jpg", "b.jpg", other])
    assert list(find_items(tmp_path, Collection()).sources) == ["a.jpg", "b.jpg"]


@pytest.mark.parametrize("names", [["fist/1.jpg", "thumbs/1.jpg"], ["thumbnails/1.jpg"]])
def test_a_class_or_a_whole_collection_may_be_called_thumbs(tmp_path, names):
    assert list(find_items(write(tmp_path, names), Collection()).sources) == names


@pytest.mark.parametrize(
    ("names", "given", "cause"),
    [
        ([], ".", "it is empty"),
        (["a.zip"], ".", "unpack a.zip"),
        (["a.zip"], "a.zip", "unpack it"),
        (["a.csv"], ".", "give the file itself: a.csv"),
        (["a.fbx", "b.fbx"], ".", "only 2 .fbx files; .fbx is not a format that is read"),
        (["a.jpg"], "a.jpg", "it is an image, so give the folder"),
        ([], "absent", "check the path"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, names, given, cause):
    with pytest.raises(ShapescopeError, match=cause) as refusal:
        find_items(write(tmp_path, names) / given, Collection())
    assert ("check the path" in str(refusal.value)) == (given == "absent")


def test_a_sliced_3mf_is_refused_for_its_g_code():
    with pytest.raises(ShapescopeError, match="holds G-code"):
        read_mesh(CASES / "collections/sliced_3mf/plate.gcode.3mf")


def test_labels_from_names_are_offered_saved_and_renewed(tmp_path):
    folder = write(tmp_path / "f", NAMES)
    study, notes = build(folder)
    assert study.collection.labels is None
    assert "name_labels" in [getattr(note, "option", "") for note in notes]
    ok("build", tmp_path / "s", folder, "--descriptors", "words", "--labels", "names")
    study = build(write(folder, ["elk_1.txt"]), api.open_study(tmp_path / "s")).study
    assert columns(study) == {"name_start": ["cat"] * 3 + ["dog"] * 3 + ["elk"]}
    assert study.collection.labels == "name_start"
    assert "labels='names'" in python_script(study, "words")


def test_each_split_has_its_own_metadata_whose_labels_beat_the_folders(tmp_path):
    write(tmp_path, ["a/1.txt", "a/2.txt", "b/1.txt", "b/2.txt"])
    (tmp_path / "a/metadata.csv").write_text("id,file_name,label\n1,2.txt,elm\n2,1.txt,ash\n")
    rows = [{"file_name": f"{n}.txt", "label": "oak", "year": 2000 + n} for n in (1, 2)]
    (tmp_path / "b/metadata.jsonl").write_text("\n".join(map(json.dumps, rows)))
    study = build(tmp_path).study
    assert study.collection.labels == "label"
    assert columns(study) == {
        "id": [2, 1, None, None],
        "label": ["ash", "elm", "oak", "oak"],
        "year": [None, None, 2001, 2002],
    }


def test_what_the_metadata_no_longer_has_goes(tmp_path):
    folder, saved = write(tmp_path / "f", NAMES[:3]), tmp_path / "s"
    table = folder / "metadata.csv"
    rows = ["cat_1.txt,x,Ann,Rome", "cat_2.txt,y,Bob,Oslo", "cat_3.txt,y,Cyd,Bern"]
    table.write_text("\n".join(["file_name,label,owner,town", *rows]))
    ok("build", saved, folder, "--descriptors", "words")
    table.write_text("file_name,label,town\ncat_1.txt,,Rome\ncat_2.txt,y,\n")
    study = build(folder, api.open_study(saved)).study
    assert columns(study) == {"label": [None, "y", None], "town": ["Rome", None, None]}
    table.write_bytes(b"PAR1 damaged\n\0\n")
    kept, notes = build(folder, study)
    assert columns(kept) == columns(study) and any("could not be read" in n for n in notes)
    table.unlink()
    study = build(folder, study).study
    assert columns(study) == {} and study.collection.labels is None


@pytest.mark.parametrize(("labels", "in_use"), [("none", None), ("kind", "kind"), ("", "label")])
def test_a_choice_of_labels_outlasts_the_metadata_s_own(tmp_path, labels, in_use):
    rows = [f"{name},{name[:3]},k{name[4]}" for name in NAMES]
    table = write(tmp_path, NAMES) / "metadata.csv"
    table.write_text("\n".join(["file,label,kind", *rows]))
    study = build(tmp_path, build(tmp_path, labels=labels or table).study).study
    assert study.collection.labels == in_use
    assert list(columns(study)) == ["label", "kind"]


def test_what_a_label_file_no_longer_has_goes(tmp_path):
    folder, table = write(tmp_path / "f", NAMES[:3]), tmp_path / "labels.csv"
    table.write_text("id,class,owner\ncat_1,x,Ann\ncat_2,y,Bob\ncat_3,y,Cyd\n")
    study = build(folder, labels=table).study
    table.write_text("id,class\ncat_1,\ncat_2,y\n")
    assert columns(build(folder, study).study) == {"class": [None, "y", None]}


def test_a_site_s_sources_and_indexes_are_no_pages(tmp_path):
    pages = ["_posts/a.md", "html/a.html", "html/deep/search.html", "notes/_sources/b.txt"]
    parts = ["_sources/a.rst.txt", "_static/t.html", "genindex.html", "search.html"]
    write(tmp_path, [*pages, *(f"html/{name}" for name in parts)])
    assert list(find_items(tmp_path, Collection()).sources) == pages
