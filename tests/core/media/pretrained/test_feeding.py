import subprocess
import sys

import numpy as np
import pytest
from media_samples import write_texts

from shapescope.core import api
from shapescope.core.media.mesh.descriptors import multiview
from shapescope.core.media.pretrained.feeding import Feeder


def device_with_room(room, sizes, tried):
    def run(batch):
        tried.append(len(sizes[batch]))
        if len(sizes[batch]) * sizes[batch][0] > room:
            raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")
        return np.arange(len(sizes))[batch]

    return run


def test_batches_shrink_once_when_memory_runs_out_and_lose_no_input():
    sizes, tried = [10] * 40 + [1] * 100, []
    feeder = Feeder(320)
    assert feeder.feed(device_with_room(100, sizes, tried), sizes).tolist() == list(range(140))
    assert tried == [32, 16, *[8] * 5, 80, 20]


def test_one_input_that_is_too_large_fails_and_so_does_any_other_error():
    with pytest.raises(RuntimeError, match="out of memory"):
        Feeder(64).feed(device_with_room(4, [5] * 9, []), [5] * 9)

    def broken(batch):
        raise RuntimeError("shapes do not match")

    feeder = Feeder(64)
    with pytest.raises(RuntimeError, match="shapes"):
        feeder.feed(broken, [1] * 9)
    assert feeder.room == 64


def test_a_build_tokenises_each_text_once(tmp_path, monkeypatch):
    tiny = pytest.importorskip("tiny_models")
    from transformers import PreTrainedTokenizerBase

    seen, call = [], PreTrainedTokenizerBase.__call__

    def counted(self, text=None, *arguments, **keywords):
        seen.extend([text] if isinstance(text, str) else text)
        return call(self, text, *arguments, **keywords)

    monkeypatch.setattr(PreTrainedTokenizerBase, "__call__", counted)
    texts = [f"keel {number}" for number in range(40)]
    (table := tmp_path / "texts.csv").write_text("\n".join(["text", *texts]))
    model = f"network:{tiny.save_tiny('bert', tmp_path / 'model')}"
    api.build(api.Study(), table, text_column="text", descriptors=[model], fuse=False)
    assert sorted(text for text in seen if text in texts) == sorted(texts)


def test_two_networks_share_a_meshs_views(meshes, tmp_path, monkeypatch):
    tiny = pytest.importorskip("tiny_models")
    drawn, render = [], multiview._upright_views

    def counted(shape, size):
        drawn.append(shape.mesh.digest)
        return render(shape, size)

    monkeypatch.setattr(multiview, "_upright_views", counted)
    monkeypatch.setattr("shapescope.core.build.building.new_costs", lambda *_: {})
    models = [f"multiview:{tiny.save_tiny('vit', tmp_path / name)}" for name in "ab"]
    study = api.build(api.Study(), meshes / "mug", descriptors=models, fuse=False).study
    for file in study.collection.files.values():
        assert drawn.count(file.digest) == 1


@pytest.mark.slow
def test_commands_that_need_no_network_import_no_torch(tmp_path):
    script = """
import sys
from shapescope.cli.main import main
for line in "build s texts", "compare s", "query s --text keel", "duplicates s":
    sys.argv = ["shapescope", *line.split()]
    try:
        main()
    except SystemExit as end:
        assert not end.code
assert not {"torch", "transformers"} & sys.modules.keys()
"""
    write_texts(tmp_path / "texts", each=3)
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)
