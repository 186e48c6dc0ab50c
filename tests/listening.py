"""A stand-in for a network that knows captions, which sees in a mesh what its class is."""

import numpy as np

from shapescope.core import api
from shapescope.core.arrays import unit_rows
from shapescope.core.media import networks
from shapescope.core.memo import Memo
from shapescope.core.metrics.metric import fit_metric
from shapescope.core.model.recipes import Extracted
from shapescope.core.model.space import Space
from shapescope.core.search import words


def with_text_encoder(study, monkeypatch):
    """Its last component says how `odd` a mesh is: the second of each class is."""
    collection = study.collection
    terms = [*collection.class_names, "odd"]
    odd = [0.5 * name.endswith("02.ply") for name in collection.ids]
    vectors = np.column_stack([np.eye(len(terms) - 1)[collection.classes], odd])
    vectors = unit_rows(
        np.float32(vectors + np.random.default_rng(0).normal(0, 0.02, vectors.shape))
    )

    def embed(model, captions, progress):
        return np.array(
            [[term in each.rstrip(".").split() for term in terms] for each in captions], np.float32
        )

    monkeypatch.setattr(words, "embed_captions", embed)
    monkeypatch.setattr(words, "_embedded", Memo(64))
    monkeypatch.setattr(networks, "can_run_networks", lambda: True)
    monkeypatch.setattr(networks, "needs_download", lambda model: False)
    metric, recipe = fit_metric(vectors, "cosine", "centred"), Extracted("multiview", "", "")
    space = Space("multiview", np.arange(len(vectors)), vectors, tuple(terms), metric, recipe)
    return api.fuse(study.without("fused").adding(space))
