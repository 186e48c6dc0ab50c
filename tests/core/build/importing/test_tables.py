import shutil

import numpy as np
import pytest
from projects import write
from samples import CASES, clusters, ok

from shapescope.core import api


@pytest.mark.parametrize(
    "members", [[], ["d2", "third"], ["d2", "third", "--weight=1", "--weight=1"]]
)
def test_fused_has_every_item_whatever_a_table_covers(own_meshes, tmp_path, members):
    path = tmp_path / "s"
    ok("build", path, own_meshes, "--descriptors", "d2")
    ids = api.open_study(path).collection.ids[:20]
    ok("import", path, write(tmp_path / "third.csv", ids, clusters(20)[0]))
    ok("fuse", path, *members)
    shutil.copy(CASES / "meshes/off_plain.off", own_meshes / "late.off")
    ok("build", path, own_meshes)
    assert len(api.open_study(path).space("fused").rows) == 61
    assert len(ok("query", path, "late.off", "--top", 99, "--json")["results"]) == 60


def test_importing_again_renews_the_space_with_its_earlier_choices(tmp_path):
    vectors, labels = clusters(40, width=5)
    ids, home = [f"i{n}" for n in range(40)], tmp_path / "project"
    home.mkdir()
    files = [write(home / part / "t.csv", ids, vectors, digit=labels) for part in "ab"]
    options = ["--label-column", "digit", "--metric", "l2", "--scale", "none", "--no-fuse"]
    ok("import", home / "s", *files, *options)
    home = home.rename(tmp_path / "moved")
    write(home / "b/t.csv", ids, 2 * vectors, digit=labels)
    ok("import", home / "s", home / "b/t.csv", home / "a/t.csv", "--no-fuse")
    other = write(tmp_path / "other.csv", ids, 3 * vectors, digit=labels)
    ok("import", home / "s", other, "--name", "t", "--no-fuse")
    study = api.open_study(home / "s")
    assert study.names == ["t", "t-2"]
    for space, factor in zip(study.spaces, (3, 2)):
        assert space.vectors == pytest.approx(factor * vectors)
        assert (space.metric.name, space.metric.scaling) == ("l2", "none")
    renewed = api.add_table(study, api.read_table(home / "b/t.csv"), fuse=False).study
    assert renewed.space("t-2").dimensions == 5


X = np.random.default_rng(0).normal(size=(12, 5)).astype(np.float32)
IDS = [f"c{n}" for n in range(12)]


@pytest.mark.parametrize("header", ["name\tlabel", "word\tcount", ""])
@pytest.mark.parametrize("names", [IDS, [*IDS[:11], "c0"]])
def test_tensorboards_metadata_goes_with_its_vectors_by_order(tmp_path, header, names):
    names = [f"word-{chr(97 + int(name[1:]))}" for name in names]
    np.savetxt(tmp_path / "vectors.tsv", X, delimiter="\t")
    lines = [header, *(f"{name}\t{n % 2}" for n, name in enumerate(names))] if header else names
    (tmp_path / "metadata.tsv").write_text("\n".join(lines))
    study = api.Study()
    for name in ("vectors.tsv", "metadata.tsv", "metadata.tsv"):
        study = api.add_table(study, api.read_table(tmp_path / name)).study
    assert len(study.collection) == 12 and len(study.names) == 1
    assert names in [column.values.tolist() for column in study.collection.columns]
