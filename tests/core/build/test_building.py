import os
import shutil
import socket
import subprocess
import sys
import threading

import numpy as np
import pytest
from media_samples import WRITERS
from PIL import Image
from samples import QUICK, clusters, ok, run, study_of

from shapescope.core import api
from shapescope.core.errors import Cancelled
from shapescope.core.present.scenes.previews import preview


def test_vectors_depend_on_neither_file_order_nor_workers(built, meshes, tmp_path):
    for number, name in enumerate(built.collection.ids):
        shutil.copy(meshes / name, tmp_path / f"{99 - number}.ply")
    study = api.build(api.Study(), tmp_path, descriptors=QUICK, jobs=1).study
    for name in QUICK:
        assert np.array_equal(study.space(name).vectors[::-1], built.space(name).vectors)


def test_a_rebuild_does_only_what_changed_and_says_so(own_meshes):
    study = api.prune(api.build(api.Study(), own_meshes, descriptors=["d2"]).study, "d2", name="p")
    (own_meshes / "car/car-01.ply").unlink()
    shutil.copy(own_meshes / "mug/mug-01.ply", own_meshes / "mug/twin.ply")
    (own_meshes / "mug/mug-02.ply").write_bytes((own_meshes / "mug/mug-02.ply").read_bytes()[:500])
    (own_meshes / "vase/new.off").write_text("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")
    again, notes = api.build(study, own_meshes)
    said = "\n".join(notes)
    assert (
        "Described 1 mesh;" in said
        and "car/car-01.ply" in said
        and "Skipped mug/mug-02.ply" in said
    )
    assert "Identical meshes: mug/mug-01.ply, mug/twin.ply" in said
    fresh = api.build(api.Study(), own_meshes, descriptors=["d2"]).study
    assert np.array_equal(again.space("d2").vectors, fresh.space("d2").vectors)
    assert np.array_equal(
        again.space("p").vectors, study.space("p").transform.transform(fresh.space("d2").vectors)
    )
    assert api.build(again, own_meshes).study.spaces == again.spaces


def test_a_file_swapped_for_one_of_the_same_size_and_date_is_read_again(tmp_path):
    text = "OFF\n4 2 0\n0 0 0\n{} 0 0\n0 1 0\n0 0 1\n3 0 1 2\n3 0 1 3\n"
    for name, length in (("a", 1), ("b", 2)):
        (tmp_path / f"{name}.off").write_text(text.format(length))
    study, before = (
        api.build(api.Study(), tmp_path, descriptors=["d2"]).study,
        (tmp_path / "b.off").stat(),
    )
    (tmp_path / "b.off").write_text(text.format(9))
    os.utime(tmp_path / "b.off", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not np.array_equal(
        api.build(study, tmp_path).study.space("d2").vectors[1], study.space("d2").vectors[1]
    )


def test_a_classification_selects_models_and_names_the_absent(meshes, tmp_path):
    for number, path in enumerate(sorted(meshes.glob("c*/*"))):
        (tmp_path / f"db/m{number}").mkdir(parents=True)
        shutil.copy(path, tmp_path / f"db/m{number}/m{number}.ply")
    (tmp_path / "a.cla").write_text("PSB 1\n2 5\ncar 0 2 1 0\nchair 0 3 3 4 77\n")
    collection = api.build(
        api.Study(), tmp_path, labels=tmp_path / "a.cla", descriptors=["d2"]
    ).study.collection
    assert [(collection.name(row), collection.label(row)) for row in range(len(collection))] == [
        ("m1", "car"),
        ("m0", "car"),
        ("m3", "chair"),
        ("m4", "chair"),
    ]
    assert [entry.id for entry in collection.skipped] == ["77"]


def test_a_build_can_be_cancelled(meshes):
    stop = threading.Event()
    progress = api.Progress(lambda fraction, _: fraction > 0.3 and stop.set(), stop)
    with pytest.raises(Cancelled):
        api.build(api.Study(), meshes, progress=progress)


def table(folder, name, rows):
    (folder / name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return api.read_table(folder / name)


def test_tables_join_by_any_unambiguous_spelling_of_an_id(tmp_path):
    first = table(
        tmp_path,
        "a.csv",
        [["id", "x"], ["db/0/m12/m12.off", 1], ["db/0/m7/m7.off", 2], ["db/1/m100/m100.off", 3]],
    )
    second = table(tmp_path, "b.csv", [["id", "x"], ["100", 30], ["M12", 10], ["stranger", 99]])
    study, notes = api.add_table(api.add_table(api.Study(), first).study, second)
    assert dict(zip(study.space("b").rows, study.space("b").vectors[:, 0])) == {0: 10, 2: 30, 3: 99}
    assert "stranger" in " ".join(notes) and "m7.off" in " ".join(notes)
    assert "2 items that they share" in " ".join(api.compare(study).notes)


def test_rows_without_ids_join_only_at_equal_length(built, tmp_path):
    np.save(tmp_path / "short.npy", clusters(59)[0])
    with pytest.raises(api.ShapescopeError, match="add an id column"):
        api.add_table(built, api.read_table(tmp_path / "short.npy"))


def test_imported_vectors_stay_with_their_items_through_a_rebuild(own_meshes, tmp_path):
    study = api.build(api.Study(), own_meshes, descriptors=["d2"]).study
    rows = [["id", "x"], *([name, number] for number, name in enumerate(study.collection.ids))]
    study = api.add_table(study, table(tmp_path, "mine.csv", rows)).study
    (own_meshes / "aircraft/aircraft-01.ply").unlink()
    study = api.build(study, own_meshes).study
    space = study.space("mine")
    assert {
        study.collection.ids[row]: value for row, value in zip(space.rows, space.vectors[:, 0])
    } == dict(rows[1:])


def test_one_huge_column_does_not_drown_the_rest():
    vectors, labels = clusters(noise=0.5)
    spaces = {"s": np.column_stack([vectors, 1e6 * np.random.default_rng(1).random(len(vectors))])}
    assert api.evaluate(study_of(spaces, labels))["nn"] > 0.95
    assert api.evaluate(study_of(spaces, labels, scale="none"))["nn"] < 0.4


def test_a_column_of_image_paths_gives_previews(tmp_path):
    Image.new("RGB", (9, 9), "red").save(tmp_path / "a.png")
    rows = [["id", "image", "x"], ["a", "a.png", 1], ["b", "gone.png", 2]]
    collection = api.add_table(api.Study(), table(tmp_path, "t.csv", rows)).study.collection
    assert preview(collection, 0, 16)[8, 8].tolist() == [255, 0, 0, 255]
    assert preview(collection, 1, 16) is None


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None
    ) as scheduler:
        address = scheduler.scheduler_address
        command = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            address,
            "--host",
            "127.0.0.1",
        ]
        options = ["--nthreads", "1", "--no-nanny", "--no-dashboard"]
        workers = [
            subprocess.Popen([*command, *options], stderr=subprocess.DEVNULL) for _ in range(2)
        ]
        try:
            with distributed.Client(address, set_as_default=False) as client:
                client.wait_for_workers(2, 120)
            yield address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_vectors(cluster, built, meshes):
    address, workers = cluster
    progress = api.Progress(lambda fraction, _: fraction > 0.4 and workers[0].kill())
    study = api.build(
        api.Study(), meshes, descriptors=QUICK, scheduler=address, progress=progress
    ).study
    assert workers[0].wait(5) != 0 and workers[1].poll() is None
    for name in QUICK:
        assert np.array_equal(study.space(name).vectors, built.space(name).vectors)


@pytest.mark.slow
def test_an_unreachable_scheduler_gets_a_clear_error(meshes, tmp_path):
    pytest.importorskip("distributed")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        done = run(
            "build",
            tmp_path / "s",
            meshes,
            "--scheduler",
            f"tcp://127.0.0.1:{ours.getsockname()[1]}",
        )
    assert done.returncode == 1 and "cannot be reached" in done.stderr


@pytest.mark.slow
def test_a_cluster_describes_images_texts_and_sounds_as_threads_do(cluster, tmp_path):
    for medium, write in WRITERS.items():
        folder = write(tmp_path / medium)
        remote = api.build(api.Study(), folder, scheduler=cluster[0]).study
        for space in api.build(api.Study(), folder).study.originals:
            assert np.allclose(remote.space(space.name).vectors, space.vectors, atol=1e-4)


def test_labels_chosen_after_a_build_select_nothing(project, own_meshes, tmp_path):
    (tmp_path / "few.cla").write_text("PSB 1 1 2 car 0 2 car-01 car-02")
    ok("relabel", project, tmp_path / "few.cla")
    assert "60 items, 1 class" in ok("build", project, own_meshes).stdout
