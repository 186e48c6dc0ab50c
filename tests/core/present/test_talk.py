import shutil
from dataclasses import replace

import pytest
from listening import with_text_encoder

from shapescope.core import api
from shapescope.core.media.pretrained import networks
from shapescope.core.model.talk import MapOptions, TalkStep
from shapescope.core.search.queries.item import ItemQuery


def causes(study):
    return [str(each) for each in api.check_talk(study).problems]


def test_a_step_is_saved_whole(built, tmp_path):
    ids = built.collection.ids
    talk = (
        TalkStep(
            ItemQuery(ids[0], good=frozenset(ids[1:3])),
            spaces=("d2", "fused"),
            caption="<b>Ünï</b>",
            rerank=False,
            camera=(10.0, -20.0, 1.5),
        ),
        TalkStep(
            view="all-maps",
            selected=frozenset(ids[3:6]),
            maps=MapOptions(kind="Difference", reference="d2"),
        ),
    )
    api.save_study(replace(built, talk=talk), tmp_path / "s")
    opened = api.open_study(tmp_path / "s")
    assert opened.talk == talk and not causes(opened)


def test_steps_follow_a_renamed_space_and_name_a_removed_one(built):
    study = api.bookmark(built, "mug-01", spaces=["d2", "fused"])
    study = api.rename(study, "d2", "pairs")
    assert study.talk[0].spaces == ("pairs", "fused")
    assert causes(study.without("fused")) == ["Step 1: The space 'fused' is missing."]


def test_a_missing_file_is_named_for_the_steps_that_show_it(own_meshes):
    study = api.build(api.Study(), own_meshes, descriptors=["d2"]).study
    shown = {item for item, _ in api.query(study, "mug-01", top=12)}
    unseen = min(set(study.collection.ids) - shown - {"mug/mug-01.ply"})
    study = api.bookmark(api.bookmark(study, view="all-maps"), "mug-01")
    (own_meshes / unseen).unlink()
    assert not causes(study)
    (own_meshes / min(shown)).unlink()
    assert causes(study) == [f"Step 2: These files are missing or have changed: {min(shown)}."]


def test_a_missing_plug_in_is_named_though_the_fusion_could_do_without(own_meshes, tmp_path):
    study = api.build(api.Study(), own_meshes, descriptors=["d2", "shells"]).study
    lost = study.space("shells")
    lost = replace(lost, recipe=replace(lost.recipe, extractor="my-extractor"))
    study = replace(study, spaces=tuple(lost if s.name == "shells" else s for s in study.spaces))
    outside = shutil.copy(own_meshes / "mug/mug-01.ply", tmp_path)
    study = api.bookmark(api.bookmark(study, "mug-01"), outside, spaces="fused")
    (cause,) = causes(study)
    assert cause.startswith("Step 2: ") and "my-extractor" in cause


def test_a_missing_model_is_named_and_not_downloaded(built, monkeypatch):
    study = api.bookmark(with_text_encoder(built, monkeypatch), text="mug", spaces="multiview")
    monkeypatch.setattr(networks, "needs_download", lambda _: True)
    (cause,) = causes(study)
    assert "siglip" in cause and "not on this computer" in cause


def test_steps_are_reordered_and_dropped_by_their_numbers(built):
    for caption in "abc":
        built = api.bookmark(built, view="ranking", caption=caption)
    assert [step.caption for step in api.arrange_talk(built, [3, 1]).talk] == ["c", "a"]
    with pytest.raises(api.ShapescopeError, match="no step 0; the talk has 3 steps"):
        api.arrange_talk(built, [0])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "needs a query"),
        ({"view": "slides"}, "no view 'slides'"),
        ({"example": "mug-01", "spaces": ["d2", "d2"]}, "twice"),
        ({"view": "ranking", "spaces": "d2"}, "no spaces"),
        ({"view": "ranking", "caption": "x" * 241}, "shorten"),
    ],
)
def test_a_step_that_could_not_play_is_refused(built, arguments, cause):
    with pytest.raises(api.ShapescopeError, match=cause):
        api.bookmark(built, **arguments)
