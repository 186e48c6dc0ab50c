"""A stand-in for a network that knows captions, which sees in a mesh what its class is."""

import numpy as np

from shapescope.core import api
from shapescope.core.algorithms.distances.metric import fit_metric
from shapescope.core.arrays import unit_rows
from shapescope.core.media.pretrained import networks
from shapescope.core.memo import Memo
from shapescope.core.model.recipes import Extracted
from shapescope.core.model.space import Space
from shapescope.core.search import picture_search, word_search
from shapescope.core.search.queries import parsing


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

    monkeypatch.setattr(word_search, "embed_captions", embed)
    monkeypatch.setattr(word_search, "_embedded", Memo(64))
    monkeypatch.setattr(networks, "can_run_networks", lambda: True)
    monkeypatch.setattr(networks, "needs_download", lambda model: False)
    metric, recipe = fit_metric(vectors, "cosine", "centred"), Extracted("multiview", "", "")
    space = Space("multiview", np.arange(len(vectors)), vectors, tuple(terms), metric, recipe)
    return api.fuse(study.without("fused").adding(space))


def with_sight(study, monkeypatch):
    """As above, and a drawing shows a vase if it is tall, and else a car. A photo shows a mug.

    A drawing also leans far towards gears, which are what the word "sketch" means.
    """
    study = with_text_encoder(study, monkeypatch)
    terms = study.space("multiview").components
    axes = dict(zip(terms, np.eye(len(terms), dtype=np.float32)))
    embed = word_search.embed_captions

    def embed_captions(model, captions, progress):
        return embed(model, [each.replace("sketch", "gear") for each in captions], progress)

    def embed_drawing(model, ink):
        return 0.3 * axes["vase" if len(ink) > ink.shape[1] else "car"] + 0.5 * axes["gear"]

    monkeypatch.setattr(word_search, "embed_captions", embed_captions)
    monkeypatch.setattr(picture_search, "embed_drawing", embed_drawing)
    monkeypatch.setattr(picture_search, "describe_pictures", lambda model, photos: [axes["mug"]])
    monkeypatch.setattr(picture_search, "_embedded", Memo(64))
    monkeypatch.setattr(networks, "pinned", lambda model: model)
    monkeypatch.setattr(parsing, "image_model", lambda model: None)
    monkeypatch.setattr(parsing, "pinned", lambda model: model)
    return study
