from dataclasses import replace

import numpy as np
import pytest
from samples import study_of
from scipy import stats

from shapescope.core.arrays import unit_rows
from shapescope.core.media.registry import MESH
from shapescope.core.memo import Memo
from shapescope.core.search import word_search


def test_words_lose_half_of_what_is_vague_and_are_measured_in_deviations(monkeypatch):
    vectors = np.float32(unit_rows(np.random.default_rng(0).normal(size=(20, 3))))
    study = study_of({"a": vectors})
    encoder = word_search.TextEncoder(study.space("a"), "model", replace(MESH, phrases=("{}",)))

    def embed(model, captions, progress):
        return np.float32([[1, 1, 0] if each == "mug" else [0, 2, 0] for each in captions])

    monkeypatch.setattr(word_search, "embed_captions", embed)
    monkeypatch.setattr(word_search, "_embedded", Memo(64))
    monkeypatch.setattr(word_search, "find_text_encoder", lambda study: encoder)
    fits = stats.zscore(vectors[:, 0])
    found = word_search.word_distances(study, "mug", np.arange(20))
    assert found == pytest.approx(fits.max() - fits, abs=1e-5)
