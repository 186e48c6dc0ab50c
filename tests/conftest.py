import os
import shutil
from pathlib import Path

import platformdirs
import pytest
from hypothesis import settings
from parts import write_parts
from projects import write
from samples import QUICK, clusters, ok

from shapescope.core import api
from shapescope.core.media.mesh.demo.synthetic import write_collection
from shapescope.core.media.pretrained import devices

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees the developer's settings, caches or unsaved work."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv(
        "HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
    )
    for kind in ("cache", "state", "config", "log"):
        (home / kind).mkdir()
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(home / kind))
        monkeypatch.setattr(
            platformdirs.PlatformDirs, f"user_{kind}_dir", str(home / kind / "shapescope")
        )
    monkeypatch.setattr(devices, "_chosen", None)
    return home


@pytest.fixture(scope="session")
def meshes(tmp_path_factory):
    """Sixty generated meshes, three in each class's folder. Tests only read them."""
    folder = tmp_path_factory.mktemp("generated") / "meshes"
    write_collection(folder, per_class=3)
    return folder


@pytest.fixture
def own_meshes(meshes, tmp_path):
    return Path(shutil.copytree(meshes, tmp_path / "meshes"))


@pytest.fixture(scope="session")
def built(meshes):
    return api.build(api.Study(), meshes, descriptors=QUICK).study


@pytest.fixture(scope="session")
def parts(tmp_path_factory):
    """A study of machine parts with copies. Tests only read its files."""
    folder = write_parts(tmp_path_factory.mktemp("parts"))
    return api.build(api.Study(), folder, descriptors=QUICK).study


@pytest.fixture
def saved(built, tmp_path):
    api.save_study(built, tmp_path / "shapes.study")
    return tmp_path / "shapes.study"


@pytest.fixture(scope="session")
def data():
    if "SHAPESCOPE_DATA" not in os.environ:
        pytest.skip("SHAPESCOPE_DATA does not name a folder of real data")
    return Path(os.environ["SHAPESCOPE_DATA"])


@pytest.fixture(scope="session")
def downloads():
    pytest.importorskip("transformers")
    if "SHAPESCOPE_DOWNLOADS" not in os.environ:
        pytest.skip("SHAPESCOPE_DOWNLOADS does not allow downloading a model")


@pytest.fixture
def project(own_meshes, tmp_path):
    """A study of 60 meshes with a descriptor, an imported space and its labels."""
    ok("build", tmp_path / "s", own_meshes, "--descriptors", "d2", "--labels", "none")
    ids = api.open_study(tmp_path / "s").collection.ids
    labels = [name.split("/")[0] for name in ids]
    ok("import", tmp_path / "s", write(tmp_path / "mine.csv", ids, clusters(60)[0], label=labels))
    return tmp_path / "s"
