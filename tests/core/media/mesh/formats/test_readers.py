"""What each format's own rules say is surface, where it lies, and in which unit."""

import csv
import shutil

import pytest
import trimesh
from samples import CASES

from shapescope.core import api
from shapescope.core.media.mesh.reading import READER_VERSIONS, READERS, read_mesh

MORE = CASES / "more-meshes"
with (MORE / "expected.tsv").open() as file:
    EXPECTED = list(csv.DictReader(file, delimiter="\t"))
CUBE = trimesh.creation.box(bounds=[[0, 0, 0], [1, 1, 1]])


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: row["file"])
def test_each_case_gives_its_area_and_extents(row):
    mesh = read_mesh(MORE / row["file"])
    assert mesh.area == pytest.approx(float(row["area"]))
    assert mesh.extents == pytest.approx([*map(float, row["extents"].split())])


def test_a_build_reads_a_file_again_once_its_reader_has_changed(tmp_path, monkeypatch):
    for name in ("prusa_modifier.3mf", "lf_last.ply"):
        shutil.copy(MORE / name, tmp_path)
    with monkeypatch.context() as earlier:
        earlier.setitem(READER_VERSIONS, ".3mf", 1)
        earlier.setitem(READERS, ".3mf", lambda data, path: (CUBE.vertices, CUBE.faces))
        study = api.build(api.Study(), tmp_path, descriptors=["d2"]).study
    collection = api.build(study, tmp_path).study.collection
    assert collection.load(collection.ids.index("prusa_modifier.3mf")).area == 600
