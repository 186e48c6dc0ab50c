from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh
from PIL import Image

from shapescope.core.media.mesh.descriptors import multiview
from shapescope.core.media.mesh.mesh import make_mesh
from shapescope.core.media.mesh.shape import Shape
from shapescope.core.media.pretrained.weights import Weights

PINNED = Path(__file__).with_name("network_views.png")


def network_input(monkeypatch):
    """Return, side by side, the upright view and the 14 others that a model gets of one shape."""
    batches = []

    def embed(pixels):
        batches.append(pixels.numpy())
        return np.ones((len(pixels), 2), np.float32)

    config = SimpleNamespace(model_type="recorder", image_size=48)
    model = SimpleNamespace(config=config, processor=None, embed=embed)
    monkeypatch.setattr(multiview, "image_model", lambda _: model)
    ball = trimesh.creation.icosphere(1).apply_translation([0.9, 0.8, 0.3])
    solid = ball + trimesh.creation.box([4, 0.7, 2.3])
    shapes = [Shape(make_mesh(np.array(solid.vertices), np.array(solid.faces)))]
    weights = Weights("recorder")
    upright, all_around = (multiview.multiview(name, weights) for name in ("a", "a@14"))
    batches.clear()
    upright.describe(shapes)
    all_around.describe(shapes)
    views = np.concatenate([batches[0][:1], batches[-1]]).transpose(0, 2, 3, 1)
    return np.round((np.hstack(views) + 1) * 127.5).astype(np.uint8)


def test_networks_see_what_saved_vectors_were_made_from(monkeypatch):
    """If this must change, so must the extractors' versions."""
    pytest.importorskip("torch")
    errors = np.abs(network_input(monkeypatch).astype(int) - np.array(Image.open(PINNED)))
    # Another processor may round a grey the other way, or give a sample on an edge to a neighbour.
    assert (errors > 0).mean() < 0.01
    assert (errors > 1).mean() < 0.001
