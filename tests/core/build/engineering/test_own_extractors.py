import threading

import numpy as np
import pytest
from own_extractors import HEIGHTS, LINE_OF_VALUES, failing_on, has_run, write_plugin
from samples import ok, run

from shapescope.core import api
from shapescope.core.build.engineering.templates import write_template
from shapescope.core.errors import Cancelled
from shapescope.core.media import plugins
from shapescope.core.media.registry import MEDIA

MUG = "mug/mug-01.ply"


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.setattr(plugins, "_plugins", {})
    return write_plugin(tmp_path / "mine.py")


def test_an_edit_keeps_the_last_version_unless_the_vectors_are_the_same(built, plugin, tmp_path):
    first = api.run_plugin(built, plugin)
    write_plugin(plugin, "shape.radii  # a comment")
    assert api.run_plugin(first, plugin).names == first.names
    second = api.run_plugin(first, write_plugin(plugin, HEIGHTS))
    assert second.space("slices-v1").key == first.space("slices").key != second.space("slices").key
    assert second.space("fused") is built.space("fused")
    api.save_study(second, tmp_path / "s")
    earlier = api.open_study(tmp_path / "s").space("slices-v1").extracted
    assert earlier.is_earlier and "shape.radii" in earlier.plugin.source


def test_keyword_defaults_are_settings_whose_variants_follow_the_code(built, plugin):
    study = api.vary(api.run_plugin(built, plugin), "slices", "bins", 6)
    assert api.settings_of(study, "slices").record["settings"][0]["default"] == 12
    before = study.space("slices:bins=6")
    study = api.run_plugin(study, write_plugin(plugin, HEIGHTS))
    after = study.space("slices:bins=6")
    assert before.dimensions == after.dimensions == 6 and before.key != after.key
    with pytest.raises(api.ShapescopeError, match="cannot be 1000000000"):
        api.vary(study, "slices", "bins", 10**9)


def test_an_error_names_its_line_and_its_item(built, plugin, meshes):
    write_plugin(plugin, failing_on(api.read_mesh(meshes / MUG)))
    with pytest.raises(
        api.ShapescopeError, match=f"{MUG}.*line {LINE_OF_VALUES} of mine.py: Value"
    ):
        api.run_plugin(built, plugin)
    for values, cause in (("1 +", "SyntaxError"), ("__import__('sys').exit()", "SystemExit")):
        with pytest.raises(api.ShapescopeError, match=f"line {LINE_OF_VALUES} of mine.py: {cause}"):
            api.run_plugin(built, write_plugin(plugin, values))


def test_what_was_pruned_stays_with_its_version_and_a_fusion_takes_the_new_one(
    built, plugin, tmp_path
):
    first = api.prune(api.run_plugin(built, plugin), "slices", name="small", keep=0.5)
    first = api.fuse(first, weights={"slices": 1, "d2": 1})
    api.save_study(api.run_plugin(first, write_plugin(plugin, HEIGHTS)), tmp_path / "s")
    second = api.open_study(tmp_path / "s")
    assert second.space("small").parents == ("slices-v1",)
    assert second.space("small").key == first.space("small").key
    assert second.space("fused").key != first.space("fused").key


def test_cancelling_ends_an_endless_loop(built, plugin):
    write_plugin(
        plugin, "any(False for _ in iter(int, 1)) if len(shape.faces) > 4 else shape.radii"
    )
    before, progress = set(threading.enumerate()), api.Progress()
    threading.Timer(0.3, progress.stop.set).start()
    with pytest.raises(Cancelled):
        api.run_plugin(built, plugin, progress=progress)
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()


def test_a_build_runs_the_file_as_it_is_now_and_says_so(meshes, plugin):
    api.load_plugin(plugin)
    first = api.build(api.Study(), meshes / "mug", descriptors="slices").study
    write_plugin(plugin, HEIGHTS)
    second, notes = api.build(first, meshes / "mug")
    assert second.space("slices-v1").key == first.space("slices").key != second.space("slices").key
    assert any("stays as 'slices-v1'" in note for note in notes)
    assert api.build(second, meshes / "mug").study.names == second.names


def test_a_study_runs_its_file_only_as_the_user_has_allowed_it(meshes, plugin, tmp_path):
    study, file = tmp_path / "theirs", meshes / MUG
    write_plugin(plugin, "np.abs(shape.normals[:, 0] * shape.points[:, 1]) * 5")
    built = ok("--plugin", plugin, "build", study, meshes, "--descriptors", "shells,slices")
    assert has_run(plugin) and "'slices' has joined fused" in built.stderr

    def afresh(*arguments):
        plugins._plugins.clear()
        return run(*arguments)

    found = afresh("query", study, file, "--space", "fused")
    assert MUG in found.stdout and "Searched without slices" in found.stderr
    assert afresh("compare", study, "--seeds", 1).returncode == 0
    assert "keeps its vectors" in afresh("build", study, meshes).stderr
    own = ["query", study, file, "--space", "slices"]
    for command in (own, ["vary", study, "slices"], ["vary", study, "slices", "bins"]):
        assert "runs only if you agree" in afresh(*command).stderr
    assert not has_run(plugin)

    ok("plugins", "--allow", plugin)
    assert MUG in afresh(*own).stdout and has_run(plugin)
    ok("plugins", "--withdraw", plugin)
    assert afresh(*own).returncode == 1 and not has_run(plugin)

    ok("plugins", "--allow", plugin)
    write_plugin(plugin, HEIGHTS)  # as by unpacking someone's next archive over it
    assert "keeps its vectors" in afresh("build", study, meshes).stderr and not has_run(plugin)


@pytest.mark.parametrize("medium", MEDIA.values(), ids=MEDIA)
def test_each_template_works_under_any_file_name(medium, plugin):
    path = plugin.with_name("2 class.py")
    write_template(path, medium)
    api.load_plugin(path)
    extractor = plugins.find_extractor(medium, "my-2-class")
    assert extractor.settings and np.ptp(extractor.describe([medium.example()])) > 0


@pytest.mark.parametrize("edited", ["POWER", "HELPER", "PATTERN"])
@pytest.mark.parametrize("in_a_notebook", [False, True])
def test_an_edited_attribute_method_or_pattern_is_another_version(plugin, edited, in_a_notebook):
    code = """import re
from shapescope.core import api
class Counter:
    power = POWER
    def helper(self, n): return n + HELPER
    def __call__(self, text): return [self.helper(len(pattern.findall(text))) ** self.power]
pattern = re.compile("[a-z]{PATTERN}")
api.register(Counter(), medium="text")
"""
    versions = set()
    for value in "12":
        text = code.replace(edited, value)
        for other in ("POWER", "HELPER", "PATTERN"):
            text = text.replace(other, "1")
        if in_a_notebook:
            exec(text, {"__name__": "__main__"})
        else:
            plugin.write_text(text)
            api.load_plugin(plugin)
        versions.add(plugins.find_extractor(MEDIA["text"], "counter").version)
    assert len(versions) == 2
