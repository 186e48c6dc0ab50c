"""Why two items match, and where a component lies."""

import numpy as np
import pytest
from media_samples import write_images, write_sounds, write_texts
from samples import clusters, ok

from shapescope.core import api
from shapescope.core.errors import Cancelled
from shapescope.core.media.registry import IMAGE, MEDIA, MESH
from shapescope.core.present.scenes.descriptor_inputs import marked_input
from shapescope.core.present.scenes.match_pictures import match_items


def built_from(folder, descriptors):
    return api.build(api.Study(), folder, descriptors=descriptors).study


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("texts")
    write_texts(folder)
    filler = "Nothing of note happened on that day. " * 40
    (folder / "long.txt").write_text(f"{filler}\n\nThe zebra crossed the harbour.\n\n{filler}")
    (folder / "short.txt").write_text("One zebra ate an apple, and the zebra slept.")
    return built_from(folder, ["words", "bm25"])


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return built_from(write_images(tmp_path_factory.mktemp("photos"), each=4), ["layout", "gist"])


def test_a_surface_falls_into_equal_patches_that_leave_holes(built):
    mesh = built.collection.load(0)
    regions = MESH.regions(mesh)
    assert regions.shares == pytest.approx(1 / len(regions), abs=1e-3)
    rest = regions.without(np.arange(len(regions)) < len(regions) // 5)
    assert rest.mesh.area == pytest.approx(0.8 * mesh.area, rel=0.01)


def test_a_removed_stretch_is_cut_out_of_a_sound(tmp_path):
    study = built_from(write_sounds(tmp_path, each=1), ["track"])
    (found,) = api.explain(study, *study.collection.ids[:2], spaces="track")
    regions = found.item.regions
    whole, half = (regions.without(np.arange(20) < count).samples for count in (0, 10))
    assert half[100:] == pytest.approx(whole[len(whole) // 2 + 100 :], abs=1e-5)
    assert found.item.effects.any() and regions.names[0].startswith("0.00 to ")


@pytest.mark.parametrize("options", [None, {"keep": 0.5}, {"bytes": 24}])
def test_the_whole_pair_is_as_far_apart_as_a_search_finds_it(photos, options):
    study = api.prune(photos, "gist", name="less", **options) if options else photos
    space, query = "less" if options else "gist", study.collection.ids[0]
    item, distance = api.query(study, query, space=space)[5]
    assert api.explain(study, query, item, spaces=space)[0].value == pytest.approx(distance, 1e-3)


@pytest.mark.parametrize("space", ["words", "bm25", "fused"])
def test_the_rare_shared_word_explains_an_answer(texts, space):
    (found,) = api.explain(texts, None, "short.txt", text="where is a zebra", spaces=space)
    assert found.query.strongest()[0][0] == found.item.strongest()[0][0] == "zebra"
    shown = match_items([found])[1]
    assert [shown.text[t.start : t.end] for t in shown.tints if t.is_dark] == ["zebra"] * 2


def test_a_question_concerns_the_best_passage_of_a_long_text(texts):
    (found,) = api.explain(texts, None, "long.txt", text="harbour", spaces="bm25")
    assert found.item.regions.shown == found.passage.text and found.passage.start > 0
    assert found.item.strongest()[0] == ("harbour", pytest.approx(found.value))


def test_an_imported_space_says_why_it_cannot_explain():
    study = api.from_arrays({"table": clusters(40)[0]})
    with pytest.raises(api.ShapescopeError, match="comes from a table"):
        api.explain(study, *study.collection.ids[:2], spaces="table")


def test_an_explanation_can_be_cancelled(built):
    progress = api.Progress(lambda done, _: done > 0.1 and progress.stop.set())
    with pytest.raises(Cancelled):
        api.explain(built, *built.collection.ids[7:9], spaces="d2", progress=progress)


@pytest.mark.slow
def test_the_command_sets_two_spaces_side_by_side(built, saved, tmp_path):
    arguments = ["explain", saved, *built.collection.ids[:2], "--space", "d2", "--space", "fused"]
    ok(*arguments, "--figure", tmp_path / "why.png")
    spaces = ok(*arguments, "--json")["spaces"]
    assert [(each["name"], len(each["item"])) for each in spaces] == [("d2", 20), ("fused", 20)]
    assert (tmp_path / "why.png").stat().st_size > 10_000


def test_every_built_in_descriptor_shows_what_it_sees():
    for medium in MEDIA.values():
        assert medium.inputs.keys() == medium.built_in.keys()


@pytest.mark.parametrize("name", ["shells", "voxel", "egi", "cords"])
def test_a_histogram_marks_surface_only_where_it_counts_some(built, name):
    shape = api.Shape(built.collection.load(0))
    values = MESH.built_in[name].describe([shape])[0]
    assert MESH.inputs[name](shape, int(values.argmax()), "").place.any()
    assert not MESH.inputs[name](shape, int(values.argmin()), "").place.any()


@pytest.mark.parametrize("name", IMAGE.inputs)
def test_the_component_that_a_spot_changes_most_is_marked_there(name):
    from PIL import Image

    pixels = np.full((96, 96, 3), 128, np.uint8)
    plain = api.Picture(Image.fromarray(pixels))
    pixels[4:10, 84:92] = (255, 0, 0)
    spotted = api.Picture(Image.fromarray(pixels))
    before, after = IMAGE.built_in[name].describe([plain, spotted])
    _, rows, columns = IMAGE.inputs[name](
        spotted, int((after - before).argmax()), ""
    ).place.nonzero()
    size = len(IMAGE.inputs[name](spotted, 0, "").shown[0])
    assert rows.max() < size / 2 <= columns.min()


def test_a_word_is_marked_in_its_text_and_a_hashed_column_has_no_place(texts):
    space, row = texts.space("words"), texts.collection.row("short.txt")
    found = marked_input(texts, space, space.components.index("zebra"), row)
    assert [found.item.text[start:end] for start, end in found.item.marks] == ["zebra"] * 2
    assert "no one place" in marked_input(texts, texts.space("bm25"), 0, row).sentence


@pytest.mark.parametrize("space", ["words", "lsa", "bm25", "fused"])
@pytest.mark.parametrize("by", ["question", "item"])
def test_the_distance_of_long_texts_is_that_of_the_search(space, by, tmp_path):
    rng = np.random.default_rng(0)
    for number in range(8):
        words = [f"w{n}." if n % 9 == 0 else f"w{n}" for n in rng.integers(300, size=500)]
        (tmp_path / f"{number}.txt").write_text(" ".join(words))
    study = api.build(api.Study(), tmp_path).study
    example, text = (None, " ".join(words[99:110])) if by == "question" else ("0.txt", None)
    item, distance = api.query(study, example, text=text, space=space)[1]
    (found,) = api.explain(study, example, item, text=text, spaces=space)
    assert found.distance == pytest.approx(distance, rel=1e-4)
    assert found.measure == "score" or found.value == found.distance
