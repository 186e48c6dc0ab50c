"""What meshes have, for images, texts and sounds."""

import shutil
import threading

import numpy as np
import pytest
from media_samples import WRITERS, write_images, write_sounds
from samples import ok, run

from shapescope.core import api
from shapescope.core.deploy.script import python_script
from shapescope.core.errors import Cancelled


@pytest.fixture(params=WRITERS)
def medium(request):
    return request.param


@pytest.fixture
def folder(medium, tmp_path):
    return WRITERS[medium](tmp_path / "items")


def by_id(study, name):
    space = study.space(name)
    return dict(zip((study.collection.ids[row] for row in space.rows), map(bytes, space.vectors)))


@pytest.mark.slow
def test_the_whole_job_by_command(medium, folder, tmp_path):
    study, first = tmp_path / "s", min(folder.glob("*/*"))
    (folder / f"broken{first.suffix}").write_bytes(b"\0\1\2" * 40)
    (folder / "other.dng").write_bytes(b"?")
    told = ok("build", study, folder).stderr
    assert f"Skipped broken{first.suffix}: it " in told and "1 .dng file" in told
    assert api.open_study(study).collection.medium.name == medium
    ranking = ok("compare", study, "--json", "--seeds", "1")
    assert ok("evaluate", study, "--space", "fused", "--json")["spaces"][0]["first_tier"] > 0.9
    ok("prune", study, ranking["best"], "--name", "small", "--keep", "0.5")
    ok("learn", study, "small", "--name", "learned")
    outside = shutil.copy(first, tmp_path / f"new{first.suffix}")
    for space in api.open_study(study).names:
        nearest = ok("query", study, outside, "--space", space, "--json")["results"][0]
        assert nearest["id"] == first.relative_to(folder).as_posix(), space
    ok("report", study, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert page.count('<div class="card ') >= 35
    assert page.count("<p>The ") >= 35 if medium == "text" else page.count('alt=""') >= 35
    variables = {}
    exec(python_script(api.open_study(study), "learned"), variables)
    assert np.allclose(variables["space"].vectors, api.open_study(study).space("learned").vectors)


def test_a_build_describes_only_what_is_new(medium, folder, tmp_path):
    first, second, *_ = sorted(folder.glob("*/*"))
    held = first.rename(tmp_path / first.name)
    before = api.build(api.Study(), folder).study
    held.rename(first)
    second.rename(second.with_stem("renamed"))
    after, notes = api.build(before, folder)
    if medium == "text":  # its descriptors are fitted to all the texts
        assert any(note.startswith("Fitted anew") for note in notes)
    else:
        assert notes[0].startswith(f"Described 1 {medium};")
        for space in before.originals:
            assert set(by_id(before, space.name).values()) < set(by_id(after, space.name).values())
    assert api.query(after, shutil.copy(first, tmp_path))[0][0].endswith(first.name)


def test_an_interrupted_build_resumes_and_ends_the_same(medium, folder, tmp_path):
    stop = threading.Event()

    def listen(fraction, text):
        if text.startswith("Describing") and fraction > 0.2:
            stop.set()

    with pytest.raises(Cancelled):
        api.build(
            api.Study(), folder, jobs=4, cache=tmp_path / "c", progress=api.Progress(listen, stop)
        )
    resumed, notes = api.build(api.Study(), folder, cache=tmp_path / "c")
    whole = api.build(api.Study(), folder, jobs=1).study
    assert "needed no work" in notes[0]
    for space in whole.originals:
        assert np.allclose(resumed.space(space.name).vectors, space.vectors, atol=1e-4)


def test_a_plug_in_describes_its_own_medium_only(medium, folder, meshes):
    size = {"image": lambda p: p.image.width, "text": len, "sound": lambda s: len(s.samples)}[
        medium
    ]

    @api.register(medium=medium, name=f"size-of-{medium}")
    def measure(item):
        return [size(item), 1]

    space = api.build(api.Study(), folder, descriptors=[f"size-of-{medium}"]).study.originals[0]
    assert space.dimensions == 2 and space.vectors[:, 0].min() > 30
    with pytest.raises(api.ShapescopeError, match="no descriptor"):
        api.build(api.Study(), meshes, descriptors=[f"size-of-{medium}"])


def test_a_real_mix_asks_and_the_answer_is_remembered(tmp_path):
    write_images(tmp_path / "mix/a")
    write_sounds(tmp_path / "mix/b")
    done = run("build", tmp_path / "s", tmp_path / "mix")
    assert done.returncode == 1 and "18 sounds and 24 images" in done.stderr
    assert "--medium" in done.stderr
    ok("build", tmp_path / "s", tmp_path / "mix", "--medium", "Photos")
    assert "24 needed no work" in ok("build", tmp_path / "s", tmp_path / "mix").stderr
    assert (
        "holds 24 images"
        in run("build", tmp_path / "s", tmp_path / "mix", "--medium", "sound").stderr
    )
    done = run("query", tmp_path / "s", tmp_path / "mix/b/beeps/beeps-0.wav")
    assert "is a sound, but the study holds images" in done.stderr
