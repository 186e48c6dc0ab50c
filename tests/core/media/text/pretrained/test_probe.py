"""A service that swaps its model is noticed."""

from dataclasses import replace

import numpy as np
import pytest
from media_samples import write_texts
from mock_service import vector
from samples import run

from shapescope.core import api
from shapescope.core.arrays import unit_rows
from shapescope.core.errors import ServiceError
from shapescope.core.media.text.pretrained.probe import PROBE_TEXT


def swapped(text):
    return vector(text)[::-1]


def fine_tuned(text):
    """Its vector for the probe has a cosine of 0.98 to the original's."""
    return (np.array(vector(text)) + 0.22 * np.array(swapped(text))).tolist()


def rounding(text, rng=np.random.default_rng(0)):
    return (vector(text) + rng.normal(0, 1e-3, 16)).tolist()


@pytest.fixture
def study(mock, folder, tmp_path):
    api.save_study(api.build(api.Study(), folder, descriptors=mock.name).study, tmp_path / "s")
    return api.open_study(tmp_path / "s")


def assert_made_by(model, study):
    space = study.originals[0]
    texts = [study.collection.load(row).text for row in space.rows.tolist()]
    assert space.vectors == pytest.approx(unit_rows(np.array([*map(model, texts)])), abs=0.01)


@pytest.mark.parametrize("other", [swapped, fine_tuned, lambda text: vector(text) * 2])
def test_a_query_is_refused_while_another_model_answers(mock, study, other):
    assert api.query(study, text=f"keel {id(other)}", space=mock.name)
    mock.model = other
    with pytest.raises(ServiceError, match="has changed"):
        api.query(study, text=f"oven {id(other)}", space=mock.name)
    mock.model = rounding
    assert api.query(study, text=f"oven {id(other)}", space=mock.name)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_exported_recipe_knows_its_model(mock, study, tmp_path):
    api.export(study, mock.name, tmp_path / "x.npz", ready=True)
    mock.model = swapped
    done = run("apply", next(tmp_path.glob("x*.json")), tmp_path / "q.npz", "--text", "keel")
    assert "has changed" in done.stderr and not (tmp_path / "q.npz").exists()


def test_a_build_renews_the_space_and_its_queries_only_for_another_model(
    mock, study, folder, tmp_path
):
    (tmp_path / "asked.txt").write_text("keel\noven\n")
    study = api.queries(study, tmp_path / "asked.txt").study
    mock.model = rounding
    mock.paid.clear()
    study = api.build(study, folder).study
    assert set(mock.paid) == {PROBE_TEXT}
    mock.model = swapped
    (folder / "new.txt").write_text("A new text about a keel.")
    study, notes = api.build(study, folder)
    assert any("the model of the service has changed" in note for note in notes)
    assert_made_by(swapped, study)
    (asked,) = study.query_sets[0].vectors.values()
    assert asked == pytest.approx(np.array([swapped("keel"), swapped("oven")]))


@pytest.mark.parametrize("resumed", [rounding, swapped])
def test_a_swap_stops_a_build_whose_work_serves_only_the_first_model(mock, resumed, tmp_path):
    def swap_later(texts):
        if len(mock.paid) > 64:
            mock.model = swapped

    folder = write_texts(tmp_path / "texts", each=30)
    settings = {"descriptors": mock.name, "cache": tmp_path / "cache", "jobs": 1}
    mock.fault = swap_later
    with pytest.raises(ServiceError, match="has changed"):
        api.build(api.Study(), folder, **settings)
    first = mock.paid[1]
    mock.fault, mock.model = lambda texts: None, resumed
    assert_made_by(resumed, api.build(api.Study(), folder, **settings).study)
    assert mock.paid.count(first) == (2 if resumed is swapped else 1)


@pytest.mark.parametrize("model", [vector, swapped])
def test_an_earlier_space_answers_and_gains_a_probe_if_its_vectors_hold(mock, folder, model):
    (folder / "a.txt").write_text("A keel and a mast. " * 80 + "An oven and a pan. " * 80)
    study = api.build(api.Study(), folder, descriptors=mock.name, fuse=False).study
    space = study.originals[0]
    recipe = replace(space.recipe, version=f"{mock.name} 1 16", prompts=None, probe=None)
    old = study.replacing(replace(space, recipe=recipe))
    assert api.query(old, text="keel", space=mock.name)
    mock.model = model
    after = api.build(old, folder).study.originals[0].recipe
    assert (after.version == recipe.version) == (model is vector)
    assert after.probe and after.agrees_with(space.recipe) == (model is vector)
