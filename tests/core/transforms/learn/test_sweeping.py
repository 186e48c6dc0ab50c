import numpy as np
import pytest
from samples import clusters, study_of, views_of_one_world

from shapescope.core import api
from shapescope.core.transforms.learn.learning import Corpus
from shapescope.core.transforms.learn.sweeping import sweep

POINTS, LABELS = clusters()


@pytest.mark.parametrize("labels", [LABELS, None])
def test_the_sweep_covers_each_reduction_size_and_trial(labels):
    study = study_of({"raw": np.abs(POINTS)}, labels)
    found = sweep(study, "raw", corpus=Corpus(np.abs(POINTS)), sizes=[10, 120], trials=2)
    assert (
        found.quality.shape == (3, 2, 2) and (found.reduction_seconds < found.total_seconds).all()
    )
    assert found.quality[:, 1].mean() > found.quality[:, 0].mean()
    assert len(found.baselines) == 4 * found.labelled
    if labels is not None:
        assert found.baselines["as it is"] == pytest.approx(api.evaluate(study, "raw")["map"])


def test_each_point_of_a_sweep_is_the_score_of_that_reduction_at_that_size():
    spaces, labels = views_of_one_world({"raw": 0.7}, count=120)
    study = study_of(spaces, labels)
    found = sweep(study, "raw", trials=1)
    for method, quality in zip(("erc", "kmeans", "qrs"), found.quality[:, -1, 0]):
        settings = api.Settings(reduce=method, samples=found.sizes[-1])
        vectors = api.learn(study, "raw", name="s", settings=settings).space("s").vectors
        alone = study_of({"s": vectors}, labels, metric="cosine", scale="none")
        assert quality == pytest.approx(api.evaluate(alone, "s")["map"], abs=1e-4)
    assert len(set(found.quality[:, -1, 0])) == 3
