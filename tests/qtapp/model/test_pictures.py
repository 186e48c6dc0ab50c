import shutil
from dataclasses import replace

from driving import emissions, finish_jobs


def drawn(bench, row, pixels=100):
    bench.pictures.get(bench.study.collection, row, pixels)
    finish_jobs(bench)
    return bench.pictures.get(bench.study.collection, row, pixels)


def test_a_picture_arrives_later_and_is_then_kept(open_bench, built):
    bench = open_bench(built)
    arrived = emissions(bench.pictures.arrived)
    assert bench.pictures.get(built.collection, 0, 100) is None
    finish_jobs(bench)
    picture = bench.pictures.get(built.collection, 0, 100)
    assert len(arrived) == 1 and picture.width() == 128
    bench.history.apply("Removing", built.without("fused"))
    assert bench.pictures.get(built.collection, 0, 120) is picture
    assert drawn(bench, 0, pixels=200).width() == 256


def test_a_missing_file_is_tried_again_after_an_edit(open_bench, built, meshes, tmp_path):
    moved = replace(built, collection=replace(built.collection, folder=tmp_path / "meshes"))
    bench = open_bench(moved)
    assert drawn(bench, 0).isNull()
    shutil.copytree(meshes, tmp_path / "meshes")
    bench.history.apply("Relinking", moved)
    assert not drawn(bench, 0).isNull()


def test_prepared_pictures_are_there_at_once_and_repaint_nothing(bench):
    drawn(bench, 0)
    arrived = emissions(bench.pictures.arrived)
    bench.pictures.prepare(bench.study.collection)
    finish_jobs(bench)
    assert not arrived and bench.pictures.get(bench.study.collection, 30, 100) is not None
