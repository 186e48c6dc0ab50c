import pytest
from samples import CASES

from shapescope.core import api
from shapescope.core.tables.labels.folders import (
    folder_labels,
    folders_are_classes,
    name_labels,
    names_are_classes,
)


def test_a_folder_a_model_below_a_folder_a_class_builds_with_those_classes():
    built = api.build(api.Study(), CASES / "more-meshes/shapenet", descriptors=["d2"]).study
    assert built.collection.summary() == "6 items, 2 classes"
    assert folder_labels(built.collection.ids) == ["02000000"] * 3 + ["02000111"] * 3


@pytest.mark.parametrize(
    "layout",
    [
        "{kind}/{model}/models/model_normalized.obj",
        "release/{kind}/{model}/model.obj",
        "{kind}/{split}/{kind}_{number:04}.off",
        "set/{split}/{kind}/{kind}_{number:04}.off",
        "{kind}/{split}/{model}/mesh.ply",
        "{kind}/meshes/{model}.stl",
    ],
)
def test_common_layouts_give_their_classes(layout):
    kinds = ["night_stand", "night_stand", "bed", "bed"]
    ids = [
        layout.format(kind=kind, model=f"7f{n}c", number=n, split=("train", "test")[n % 2])
        for n, kind in enumerate(kinds)
    ]
    assert folders_are_classes(ids)
    assert folder_labels(ids) == kinds


def test_a_loose_file_does_not_hide_the_classes():
    ids = [f"{kind}/{kind}{n}/models/a.obj" for kind in ("bed", "cup") for n in range(4)]
    assert folder_labels([*ids, "query.obj"]) == ["bed"] * 4 + ["cup"] * 4 + [""]


@pytest.mark.parametrize(
    "ids",
    [
        [f"db/{n // 3}/m{n}/m{n}.off" for n in range(9)],
        [f"{start}/{start}{n}e/model.obj" for start in ("a0", "ff") for n in range(3)],
        [f"{n}abc/models/model.obj" for n in range(6)],
        [f"{rev}/{part}/mesh.stl" for rev in ("old", "new") for part in ("bracket", "housing")],
    ],
    ids=["numbered shards", "hash shards", "only models", "revisions"],
)
def test_other_layouts_are_not_taken_for_classes(ids):
    assert not folders_are_classes(ids)


@pytest.mark.parametrize(
    "folders",
    [
        "images/train2017 images/val2017",
        "train/images train/masks val/images val/masks",
        "set-train set-test",
        "trainA trainB testA testB",
        "JPEGImages SegmentationClass/gt",
        "glbs/000-000 glbs/000-001",
        "audio/fold1 audio/fold2",
        "part-00000 part-00001",
        "DCIM/100CANON DCIM/101CANON",
        "2021-03-04 2021-03-05",
    ],
)
def test_splits_shards_and_masks_are_classes_only_on_request(folders):
    ids = [f"{folder}/{i}x{n}.png" for i, folder in enumerate(folders.split()) for n in range(3)]
    assert not folders_are_classes(ids)
    assert len(set(folder_labels(ids))) == len(folders.split())


def test_folders_that_repeat_the_first_digits_are_no_classes():
    assert not folders_are_classes([f"00{k}/00{k}01{n}.mp3" for k in "01" for n in range(3)])
    assert folders_are_classes([f"{k}/{k}_ann_{n}.wav" for k in "01" for n in range(3)])


@pytest.mark.parametrize(
    ("folders", "classes"),
    [
        ("train/cat test/cat train/dog test/dog", "cat cat dog dog"),
        ("seg_train/cat seg_test/cat seg_train/dog", "cat cat dog"),
        ("train/train train/bus val/train val/bus", "train bus train bus"),
        ("freight_train bullet_train test_tube", "freight_train bullet_train test_tube"),
        ("cat/images cat/masks dog/images dog/masks", "cat cat dog dog"),
        ("mask no_mask", "mask no_mask"),
        ("batch1/cat batch2/cat batch2/dog", "cat cat dog"),
        ("0-10 10-20", "0-10 10-20"),
        ("101_horse 102_zebra", "101_horse 102_zebra"),
    ],
)
def test_classes_are_found_beside_splits_and_may_be_named_like_them(folders, classes):
    ids = [f"{folder}/{n}.png" for n in range(3) for folder in folders.split()]
    assert folders_are_classes(ids)
    assert folder_labels(ids) == classes.split() * 3


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("cat.0.jpg", "cat"),
        ("a/sea_lion_12.jpg", "sea_lion"),
        ("7_ann_0.wav", "7"),
        ("dog001.jpg", "dog"),
        ("cow (1).jpg", "cow"),
        ("elk_a3f9.jpg", "elk"),
        ("oak-leaf.png", "oak"),
        ("n0144_18.jpg", "n0144"),
        ("12.png", ""),
    ],
)
def test_the_start_of_a_name(name, label):
    assert name_labels([name]) == [label]


@pytest.mark.parametrize(
    ("starts", "expected"),
    [("cat dog", True), ("0 1", True), ("cat", False), ("IMG DSC", False), ("train test", False)],
)
def test_names_are_offered_only_where_their_starts_say_something(starts, expected):
    ids = [f"{start}_{n}.jpg" for start in starts.split() for n in range(4)]
    assert names_are_classes(ids) == expected


def test_folders_are_classes_only_where_they_look_it():
    modelnet = [
        f"{kind}/{part}/{kind}_{n}.off"
        for kind in ("bed", "cup")
        for part in ("train", "test")
        for n in (1, 2)
    ]
    assert folders_are_classes(modelnet) and folder_labels(modelnet) == ["bed"] * 4 + ["cup"] * 4
    assert not folders_are_classes([f"db/0/m{n}/m{n}.off" for n in range(9)])
    assert not folders_are_classes(
        [f"{rev}/{part}.stl" for rev in ("v1", "v2") for part in ("bracket", "housing")]
    )
