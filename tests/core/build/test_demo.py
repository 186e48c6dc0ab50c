import pytest

from shapescope.core import api
from shapescope.core.build import demo
from shapescope.core.media.mesh.demo import synthetic
from shapescope.core.storage.folder import StudyFolder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("demo") / "demo")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(synthetic, "CLASSES", synthetic.CLASSES[:3])
        demo.write_demo(folder)
    return folder


def test_the_tour_plays_and_its_duel_is_between_the_weakest_space_and_the_best(folder):
    study = folder.load()
    assert len(study.talk) == 6 and not api.check_talk(study).problems
    tiers = {each.name: api.evaluate(study, each.name)["first_tier"] for each in study.originals}
    weakest, best = study.talk[3].spaces
    assert (tiers[weakest], tiers[best]) == (min(tiers.values()), max(tiers.values()))


def test_a_saved_demo_is_opened_and_not_built_again(folder, monkeypatch):
    monkeypatch.delattr(demo, "build")
    assert demo.saved_demo(folder).names == folder.load().names
