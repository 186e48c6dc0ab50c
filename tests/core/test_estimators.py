import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from samples import clusters, study_of
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from shapescope.core import api, estimators

VECTORS, LABELS = clusters(200, width=40, noise=1.5)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [*(getattr(estimators, name)() for name in estimators.__all__), estimators.Pruner(bytes=8)],
    ids=repr,
)
def test_each_passes_scikit_learns_checks(estimator):
    check_estimator(estimator)


def test_they_are_tuned_in_a_pipeline():
    steps = estimators.Pruner(), estimators.ManifoldLearner(8), KNeighborsClassifier()
    search = GridSearchCV(make_pipeline(*steps), {"pruner__keep": [0.05, 0.9]}, cv=2)
    assert search.fit(VECTORS, LABELS).best_params_ == {"pruner__keep": 0.9}
    assert search.best_score_ > 0.8


def test_they_give_the_vectors_and_the_map_of_a_study():
    study = study_of({"s": VECTORS})
    made = {
        estimators.Pruner(0.5): api.prune(study, "s", name="new", keep=0.5),
        estimators.Pruner(bytes=8): api.prune(study, "s", name="new", bytes=8),
        estimators.ManifoldLearner(): api.learn(study, "s", name="new"),
    }
    for estimator, after in made.items():
        space, rows = after.space("new"), estimator.fit_transform(VECTORS)
        assert rows == pytest.approx(space.vectors, abs=1e-5)
        assert estimator.distances(rows[:3], rows) == pytest.approx(
            space.distances_from(np.arange(3)), abs=1e-4
        )
    som = estimators.SelfOrganizingMap().fit(study.space("s").points)
    assert som.labels_.tolist() == api.compare(study).maps["s"].som.cells.tolist()


def test_a_recipe_loads_and_finds_a_frames_columns_by_name(tmp_path):
    study = api.learn(api.prune(study_of({"s": VECTORS}), "s", name="p", keep=0.5), "p", name="l")
    api.export(study, "l", tmp_path / "r.json")
    loaded = estimators.ManifoldLearner.from_recipe(tmp_path / "r.json")
    frame = pd.DataFrame(VECTORS, columns=study.space("s").components)
    for given in (VECTORS, frame.iloc[:, ::-1]):
        assert loaded.transform(given) == pytest.approx(study.space("l").vectors, abs=1e-5)


@pytest.mark.slow
def test_they_import_no_qt():
    code = "import sys, shapescope.core.estimators; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_plain_arrays_are_compared_and_show_themselves():
    noise = np.random.default_rng(1).standard_normal((200, 30), np.float32)
    found = api.compare({"<b>good</b>": VECTORS, "noise": noise}, labels=LABELS)
    assert found.ranking.best == "<b>good</b>" and found.ranking.basis == "labels"
    page = found._repr_html_()
    assert "&lt;b&gt;good" in page and "<b>good" not in page and "data:image/png" in page
    assert "noise: first tier" in repr(found) and noise.flags.writeable
    with pytest.raises(api.ShapescopeError, match="cannot be paired"):
        api.compare({"a": VECTORS, "b": noise[:50]})


def test_frames_join_by_their_index():
    frame = pd.DataFrame(VECTORS, index=[f"item {i}" for i in range(200)])
    for shuffled, ids in ((frame[::-1], None), (frame[::-1], frame.index)):
        study = api.from_arrays({"a": frame, "b": shuffled}, ids=ids, fuse=False)
        assert np.array_equal(study.space("a").vectors, study.space("b").vectors)


def test_a_study_can_be_the_corpus(tmp_path):
    study, corpus = study_of({"s": VECTORS[:60]}), study_of({"s": VECTORS[60:]})
    direct = api.learn(study, "s", name="l", corpus=corpus).space("l")
    api.save_study(corpus, tmp_path / "c")
    assert np.array_equal(
        direct.vectors, api.learn(study, "s", name="l", corpus=tmp_path / "c").space("l").vectors
    )
