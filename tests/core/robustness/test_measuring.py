"""Robustness: extractors whose blind spots are known, copies, imported spaces and the cache."""

import io
import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from PIL import Image
from samples import ok

from shapescope.core import api
from shapescope.core.errors import Cancelled, ShapescopeError
from shapescope.core.media import plugins
from shapescope.core.media.registry import MEDIA, MESH, SOUND, TEXT
from shapescope.core.search.answering import answer
from shapescope.core.search.queries.changed import change_named

CALLS = []


def hues(picture):
    CALLS.append(1)
    return np.asarray(picture.image).mean(axis=(0, 1))


def outline(picture):
    return picture.grey(8).ravel() - picture.grey(8).mean()


@pytest.fixture
def photos(tmp_path, monkeypatch):
    """Each has its own tint and its own pattern of light."""
    monkeypatch.setattr(plugins, "_plugins", {})
    api.register(hues, medium="image", metric="l2")
    api.register(outline, medium="image", metric="cosine")
    rng, folder = np.random.default_rng(0), tmp_path / "photos"
    folder.mkdir()
    for number in range(12):
        light = np.kron(rng.uniform(0.3, 1, (4, 4)), np.ones((8, 8)))[..., None]
        Image.fromarray(np.uint8(light * rng.uniform(60, 255, 3))).save(folder / f"{number}.png")
    return folder


def study_of(folder):
    return api.build(api.Study(), folder, descriptors=["hues", "outline"], fuse=False).study


def test_each_space_fails_where_it_must(photos):
    study = study_of(photos)
    found = api.robustness(study, changes=["turn", "grey"])
    assert found.found("hues")["turn"] == found.found("outline")["grey"] == 1
    assert max(found.found("hues")["grey"], found.found("outline")["turn"]) <= 0.5
    assert found.sentence("hues") == "Ignores turns; depends on colour."
    assert [next(iter(found.ranked([name]))) for name in ("turn", "grey")] == ["hues", "outline"]
    turn = found.changes[0]
    for row, first in found.failures("outline", turn)[:3]:
        asked = found.query(row, turn, turn.usual)
        assert answer(study, asked, study.space("outline"), 1).rows[0] == first != row


def test_a_copy_counts_as_found(photos):
    for number in range(12):
        shutil.copy(photos / f"{number}.png", photos / f"again {number}.png")
    assert api.robustness(study_of(photos), changes=["turn"]).found("hues") == {"turn": 1}


def test_a_moved_copy_of_a_mesh_counts_as_found(own_meshes):
    for path in sorted(own_meshes.glob("mug/*")):
        turned = change_named(MESH, "turn").apply(api.read_mesh(path), 90)
        path.with_stem(f"turned {path.stem}").write_bytes(turned)
    study = api.build(
        api.Study(), own_meshes / "mug", descriptors=["d2", "depth"], fuse=False
    ).study
    assert api.robustness(study, changes=["turn"]).found("depth") == {"turn": 1}


def test_work_resumes_and_is_not_done_twice(photos, tmp_path):
    api.save_study(study_of(photos), tmp_path / "s.study")
    study = api.open_study(tmp_path / "s.study")
    progress = api.Progress(lambda _, text: text.endswith(" 6/12") and progress.stop.set())
    with pytest.raises(Cancelled):
        api.robustness(study, ["hues"], changes=["mirror"], progress=progress)
    for most in (16, 0):  # of 24; the cancelled threads may still add a few
        CALLS.clear()
        assert api.robustness(study, ["hues"], changes=["mirror"]).found("hues") == {"mirror": 1}
        assert len(CALLS) <= most


def test_an_imported_space_takes_part_through_exported_items(photos, tmp_path):
    def vectors(folder, name):
        paths = sorted(folder.iterdir())
        means = [np.asarray(Image.open(path)).mean(axis=(0, 1)) for path in paths]
        np.savez(tmp_path / name, ids=[path.name for path in paths], vectors=means)
        return tmp_path / name

    path = tmp_path / "s.study"
    api.save_study(study_of(photos), path)
    ok("import", path, vectors(photos, "means.npz"), "--metric", "l2", "--scale", "none")
    assert "means" not in api.robustness(api.open_study(path), changes=["grey"]).hits
    ok("robustness", path, "--export", tmp_path / "changed")
    changed = vectors(tmp_path / "changed/queries", "asked.npz")
    ok("queries", path, changed, "--space", "means", "--answers", tmp_path / "changed/answers.csv")
    spaces = {each["name"]: each for each in ok("robustness", path, "--json")["spaces"]}
    assert spaces["means"]["curves"] == spaces["hues"]["curves"]
    assert "fused" in spaces


def test_labels_change_nothing_and_smaller_spaces_take_part(built):
    study = api.prune(built, built.names[0], name="small", bytes=4)
    plain = api.relabel(study, "none").study
    found = [api.robustness(each, items=6, changes=["cut"]) for each in (study, plain)]
    assert found[0].ranked() == found[1].ranked() and "small" in found[0].hits


def test_vectors_alone_are_refused():
    with pytest.raises(ShapescopeError, match="only vectors"):
        api.robustness(api.from_arrays({"a": np.eye(5)}))


def test_a_cut_removes_its_share_of_the_area(built):
    mesh = built.collection.load(0)
    part = MESH.load(change_named(MESH, "cut").apply(mesh, 0.4))
    assert part.area / mesh.area == pytest.approx(0.6, abs=0.03)
    upright = replace(mesh, z_is_up=True)
    assert MESH.load(change_named(MESH, "noise").apply(upright, 0.01)).z_is_up


@pytest.mark.parametrize(
    ("name", "strength", "hertz", "seconds"), [("pitch", 12, 880, 1), ("tempo", 1, 440, 0.5)]
)
def test_pitch_and_tempo_change_one_at_a_time(name, strength, hertz, seconds):
    file = io.BytesIO()
    soundfile.write(file, np.sin(np.arange(16000) * 2 * np.pi * 440 / 16000), 16000, format="WAV")
    samples = SOUND.load(
        change_named(SOUND, name).apply(SOUND.load(file.getvalue()), strength)
    ).samples()
    assert len(samples) / 16000 == pytest.approx(seconds, rel=0.01)
    peak = np.abs(np.fft.rfft(samples)).argmax() * 16000 / len(samples)
    assert peak == pytest.approx(hertz, rel=0.01)


@pytest.mark.parametrize(
    "text", ["a", "Two words", "语言模型很好用。真的。", "One. And then another one."]
)
def test_every_text_survives_every_change(text):
    for change in MEDIA["text"].changes:
        assert change.apply(TEXT.load(text), 0) == text
        assert all(change.apply(TEXT.load(text), each).strip() for each in change.strengths)


def test_a_change_that_alters_nothing_is_not_said_to_be_ignored(photos):
    for path in photos.iterdir():
        Image.open(path).convert("L").save(path)
    found = api.robustness(study_of(photos), changes=["turn", "grey"])
    assert found.sentence("hues") == "Ignores turns."
    assert any("tests nothing, under: Grey" in note for note in found.notes)


@pytest.mark.parametrize("options", [{"where": "id = mug/mug-01.ply"}, {"items": 2}])
def test_a_handful_of_items_supports_no_claim(built, options):
    view = built.where(options.get("where"))
    found = api.robustness(view, "d2", items=options.get("items", 60), changes=["mirror"])
    assert found.sentence("d2") == "Too few items to tell."
