"""A new kind of transform needs its class and one line, and nothing else."""

from dataclasses import dataclass

import numpy as np
import pytest
from media_samples import text_rows, write_rows
from projects import damage, write
from samples import clusters

from shapescope.core import api
from shapescope.core.algorithms.distances.metric import Metric
from shapescope.core.arrays import FloatArray
from shapescope.core.deploy.script import python_script
from shapescope.core.model.transform import UNFITTED
from shapescope.core.present.recipe_words import recipe_in_words
from shapescope.core.transforms.reduction import Fit, Reduction
from shapescope.core.transforms.registry import TRANSFORMS

VECTORS, LABELS = clusters(90, classes=5, noise=2)
IDS = [f"i{number}" for number in range(90)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Landmarks(Reduction):
    """Each item's distances to the first `count` items that it was fitted to."""

    kind = "landmarks"
    count: int = 4
    state: FloatArray = UNFITTED

    def fit(self, training, progress):
        names = tuple(f"landmark {number}" for number in range(self.count))
        return Fit(training.vectors[: self.count], names, Metric("l2"))

    def transform(self, vectors):
        return to_landmarks(vectors, self.state)

    def describe(self):
        return f"Distances to {self.count} landmarks."


def to_landmarks(vectors, landmarks):
    return np.linalg.norm(vectors[:, None] - landmarks, axis=2)


@pytest.fixture(autouse=True)
def registered():
    TRANSFORMS.append(Landmarks)
    yield
    TRANSFORMS.remove(Landmarks)


@pytest.fixture
def study(tmp_path):
    table = api.read_table(write(tmp_path / "t.csv", IDS, VECTORS, label=LABELS))
    return api.derive(api.add_table(api.Study(), table).study, "landmarks", "t", name="l", count=6)


def test_it_is_saved_searched_and_described(study, tmp_path):
    api.save_study(study, tmp_path / "s")
    opened = api.open_study(tmp_path / "s")
    assert opened.space("l").vectors == pytest.approx(to_landmarks(VECTORS, VECTORS[:6]), abs=1e-4)
    assert api.query(opened, vector=VECTORS[7], space="l", top=1)[0][0] == "i7"
    assert recipe_in_words(opened, opened.space("l")).startswith("Distances to 6 landmarks.")


def test_a_rebuild_keeps_its_fit_for_new_items(study, tmp_path):
    rows = np.vstack([VECTORS + 1, VECTORS[:1]])
    table = api.read_table(write(tmp_path / "t.csv", [*IDS, "new"], rows))
    again = api.add_table(study, table).study.space("l")
    assert again.vectors == pytest.approx(to_landmarks(rows, VECTORS[:6]), abs=1e-4)


def test_a_rebuild_fits_it_again_when_the_components_are_new(tmp_path):
    table = write_rows(tmp_path / "t.csv", text_rows())
    study = api.build(api.Study(), table, descriptors=["lsa"]).study
    study = api.derive(study, "landmarks", "lsa", name="l")
    study = api.build(study, write_rows(table, text_rows(12))).study
    parent = study.space("lsa").vectors
    assert study.space("l").vectors == pytest.approx(to_landmarks(parent, parent[:4]), abs=1e-4)


def test_it_is_restored_after_damage(study, tmp_path):
    api.save_study(study, tmp_path / "s")
    damage(tmp_path / "s", "l")
    opened = api.open_study(tmp_path / "s")
    restored = api.add_table(opened, api.read_table(tmp_path / "t.csv")).study
    assert opened.damaged and np.array_equal(restored.space("l").vectors, study.space("l").vectors)


def test_it_is_cross_validated(study):
    hits = []
    for fold in np.array_split(np.random.default_rng(0).permutation(90), 3):
        points = to_landmarks(VECTORS, np.delete(VECTORS, fold, axis=0)[:6])
        nearest = to_landmarks(points[fold], points).argsort(axis=1)[:, 1]
        hits += list(LABELS[nearest] == LABELS[fold])
    points = study.space("l").vectors
    in_sample = np.mean(LABELS[to_landmarks(points, points).argsort(axis=1)[:, 1]] == LABELS)
    assert api.evaluate(study, "l")["nn"] == pytest.approx(np.mean(hits)) != in_sample


def test_its_script_makes_it_again(study):
    exec(python_script(study, "l"), made := {})
    assert np.array_equal(made["space"].vectors, study.space("l").vectors)


def test_an_unknown_kind_is_named(study):
    with pytest.raises(api.ShapescopeError, match=r"no transform 'other'.*landmarks"):
        api.derive(study, "other", "t", name="x")
