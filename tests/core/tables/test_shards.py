"""The files into which a table was split are rows of one space."""

import numpy as np
import pytest
from media_samples import text_rows, write_rows
from samples import clusters, ok, run

from shapescope.core import api

VECTORS = clusters(36, width=4)[0].astype(np.float32)
IDS = [f"i{n}" for n in range(36)]


def write(folder, pattern, *, ids, count=12):
    paths = [folder / pattern.format(n=n) for n in range(count)]
    for path, rows in zip(paths, np.array_split(np.arange(36), count)):
        np.savez(path, vectors=VECTORS[rows], **({"ids": np.array(IDS)[rows]} if ids else {}))
    return sorted(paths)  # as a shell lists them, with 10 before 2


@pytest.mark.parametrize(
    ("pattern", "ids"),
    [("emb-{n:05}-of-00012.npz", False), ("emb_part{n}.npz", False), ("emb_{n}.npz", True)],
)
def test_shards_are_one_space_in_their_order_also_when_imported_again(pattern, ids, tmp_path):
    paths = write(tmp_path, pattern, ids=ids)
    for given in (paths, paths[::-1], paths[:1]):
        ok("import", tmp_path / "s", *given)
        study = api.open_study(tmp_path / "s")
        assert study.names == ["emb"] and np.array_equal(study.space("emb").vectors, VECTORS)
    assert study.sources() == set(paths)


def test_numbered_files_of_the_same_items_stay_spaces(tmp_path):
    for n in (1, 2):
        np.save(tmp_path / f"layer_{n}.npy", VECTORS * n)
        np.savez(tmp_path / f"batch_{n}.npz", vectors=VECTORS * n, ids=IDS)
    for pattern in ("layer", "batch"):
        paths = sorted(tmp_path.glob(f"{pattern}*"))
        ok("import", tmp_path / pattern, *paths, "--no-fuse")
        assert api.open_study(tmp_path / pattern).names == [path.stem for path in paths]
        assert "fits one table" in run("import", tmp_path / "s", *paths, "--name", "a").stderr


def test_missing_shards_are_told(tmp_path):
    paths = write(tmp_path, "t-{n}-of-3.npz", ids=True, count=3)
    assert "only 2 of the table's 3" in ok("import", tmp_path / "s", *paths[:2]).stderr
    paths[1].unlink()
    assert "t-1-of-3.npz: there is no such" in run("import", tmp_path / "s", paths[0]).stderr


def test_a_build_reads_all_the_shards_of_its_table(tmp_path):
    rows = text_rows()
    for n, part in enumerate((rows[:5], rows[5:])):
        path = write_rows(tmp_path / f"t-{n}-of-2.csv", part, ("id", "class", "text"))
    study = api.build(api.Study(), path, descriptors=["words"]).study
    assert study.collection.ids == [row[0] for row in rows]
